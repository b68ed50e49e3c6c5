// Writes rows shaped like TPC-H's lineitem to stdout, with a unique first column. bench/workload.py has the
// table, and says what the arguments mean.
//
//   lineitem ROWS KEY_STEP SEED SHUFFLED FAULTY_PERCENT COPIES vartext|quoted|fixed|binary

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "value/calendar.h"

namespace longshore {
namespace {

// SplitMix64, so that a row depends only on its key and the seed.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed * 0xD1342543DE82EF95) {}

  int64_t Below(uint64_t limit) {
    uint64_t x = state_ += 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return static_cast<int64_t>((x ^ (x >> 31)) % limit);
  }

  template <size_t N>
  std::string_view OneOf(const std::array<std::string_view, N>& words) {
    return words[Below(N)];
  }

 private:
  uint64_t state_;
};

class RecordWriter {
 public:
  explicit RecordWriter(std::string_view format)
      : binary_(format == "binary"), fixed_(format == "fixed"), quoted_(format == "quoted") {}

  void Integer(int64_t number, size_t bytes) {
    binary_ ? Raw(number, bytes) : Field(std::to_string(number), kNumberWidth);
  }

  void Cents(int64_t cents) {
    binary_ ? Raw(cents, 8) : Field(fmt::format("{}.{:02}", cents / 100, cents % 100), kNumberWidth);
  }

  void Date(int64_t days) {
    const CivilDate date = CivilFromDays(days);
    binary_ ? Raw(IntegerDateFromDays(days), 4)
            : Field(fmt::format("{}-{:02}-{:02}", date.year, date.month, date.day), 10);
  }

  void Text(std::string_view text, size_t width) {
    Field(quoted_ ? fmt::format("\"{}\"", text) : std::string(text), width);
  }

  void EndRecord() {
    if (binary_) {
      const size_t length = record_.size();
      record_.insert(0, {static_cast<char>(length), static_cast<char>(length >> 8)});
    } else if (!fixed_) {
      record_.pop_back();
    }
    record_ += '\n';
    std::fwrite(record_.data(), 1, record_.size(), stdout);
    record_.clear();
  }

 private:
  static constexpr size_t kNumberWidth = 10;

  void Raw(int64_t number, size_t bytes) {
    for (size_t index = 0; index < bytes; ++index) record_ += static_cast<char>(number >> (8 * index));
  }

  void Field(std::string_view text, size_t width) {
    record_ += text;
    fixed_ || binary_ ? record_.append(width - text.size(), ' ') : record_.append("|");
  }

  bool binary_;
  bool fixed_;
  bool quoted_;
  std::string record_;
};

std::string Comment(Dice& dice) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"furiously", "carefully", "quickly", "slyly",       "blithely", "final",  "regular",  "ironic",
       "express",   "pending",   "bold",    "special",     "even",     "silent", "deposits", "requests",
       "accounts",  "packages",  "foxes",   "theodolites", "sleep",    "wake",   "haggle",   "above the"});
  const auto length = static_cast<size_t>(10 + dice.Below(34));
  std::string comment(dice.OneOf(kWords));
  while (comment.size() < length) comment.append(" ").append(dice.OneOf(kWords));
  comment.resize(length);
  if (comment.back() == ' ') comment.back() = '.';
  return comment;
}

// Every column but the key.
void WriteColumns(RecordWriter& out, Dice& dice, bool spoilt) {
  using Words = std::array<std::string_view, 4>;
  const int64_t quantity = 1 + dice.Below(50);
  const int64_t shipped = DaysFromCivil({1992, 1, 2}) + dice.Below(2500);
  out.Integer(1 + dice.Below(200'000), 4);
  out.Integer(1 + dice.Below(10'000), 4);
  out.Integer(1 + dice.Below(7), 4);
  spoilt ? out.Text("many", 10) : out.Cents(quantity * 100);
  out.Cents(quantity * (90'000 + dice.Below(120'000)));
  out.Cents(dice.Below(11));
  out.Cents(dice.Below(9));
  out.Text(dice.OneOf(Words{"A", "N", "N", "R"}), 1);
  out.Text(dice.OneOf(Words{"F", "F", "O", "O"}), 1);
  out.Date(shipped);
  out.Date(shipped - 30 + dice.Below(60));
  out.Date(shipped + 1 + dice.Below(30));
  out.Text(dice.OneOf(Words{"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"}), 25);
  out.Text(
      dice.OneOf(std::to_array<std::string_view>({"AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"})),
      10);
  out.Text(Comment(dice), 44);
}

void Generate(const std::vector<std::string>& arguments) {
  std::vector<uint32_t> order(std::stoul(arguments[0]));
  const int64_t key_step = std::stol(arguments[1]);
  const uint64_t seed = std::stoul(arguments[2]);
  const int faulty_percent = std::stoi(arguments[4]);
  const int copies = std::stoi(arguments[5]);
  std::iota(order.begin(), order.end(), 0);
  if (arguments[3] != "0") std::shuffle(order.begin(), order.end(), std::mt19937_64(seed));
  RecordWriter out(arguments[6]);
  const auto write = [&](size_t index, uint64_t row_seed, bool spoilt) {
    const int64_t key = 1 + (order[index] * key_step);
    Dice dice((row_seed << 40) + key);
    out.Integer(key, 8);
    for (int copy = 0; copy < copies; ++copy) WriteColumns(out, dice, spoilt);
    out.EndRecord();
  };
  Dice faults(seed);
  for (size_t index = 0; index < order.size(); ++index) {
    write(index, seed, false);
    if (faults.Below(100) >= faulty_percent) continue;
    // An extra record, which leaves the table as it is: a bad value, a duplicate row or a repeated key.
    const int64_t kind = faults.Below(3);
    write(faults.Below(index + 1), seed + (kind == 2 ? 1 : 0), kind == 0);
  }
}

}  // namespace
}  // namespace longshore

int main(int count, char** arguments) {
  if (count != 8) return 2;
  longshore::Generate({arguments + 1, arguments + count});
  return std::fflush(stdout) == 0 ? 0 : 1;
}
