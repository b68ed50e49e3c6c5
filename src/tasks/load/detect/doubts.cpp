// What the first lines of a text file show of totals, units and notes among its records.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "base/text.h"
#include "tasks/load/detect/names.h"
#include "tasks/load/detect/sample.h"
#include "tasks/load/detect/screen.h"

namespace longshore::tasks {
namespace {

std::optional<double> AmountOfCell(const SampleCell& cell, char radix) {
  std::string bare;
  const std::string_view text = WithoutSign(Trim(cell.text), FindCurrencySign(cell.text), bare);
  const std::optional<NumberShape> shape = ScanNumber(text, radix);
  std::string plain;
  if (!shape || RespellNumber(text, {.radix = radix, .thousands = shape->group}, plain) != nullptr)
    return std::nullopt;
  return std::strtod(plain.c_str(), nullptr);
}

class DoubtFinder {
 public:
  DoubtFinder(const Sample& sample, FileShape& shape) : is_whole_(sample.is_whole), shape_(shape) {
    for (const SampleLine& line : sample.lines) {
      if (line.width() == shape.fields.size() && !IsRepeatedHeader(line)) lines_.push_back(line);
    }
    value_columns_ = FindValueColumns(lines_, shape.fields.size());
    shape.screening.starts_with_values = value_columns_.front();
  }

  void FindTotals() {
    for (size_t index = 0; index < lines_.size(); ++index) {
      const SampleLine& line = lines_[index];
      if (line.Count(CellKind::kValue) == 0) continue;
      const auto label = std::ranges::find_if(
          line.cells, [](const SampleCell& cell) { return cell.kind != CellKind::kEmpty; });
      if (line.Count(CellKind::kWord) == 0) {
        if (IsLast(index) && index > 2 && line.cells[0].kind == CellKind::kEmpty &&
            IsSum(index, /*in_all=*/true))
          Doubt(line, TotalsReason(line.text));
      } else if (IsAverage(index, label->text)) {
        Doubt(line, TotalsReason(label->text));
      } else if (MentionsTotal(label->text)) {
        const bool is_bare = line.Count(CellKind::kWord) == 1 && HasOnlyAmounts(line);
        const bool is_plain = IsTotalsLabel(label->text);
        if (IsSum(index, /*in_all=*/false) || (is_bare && is_plain && IsLast(index))) {
          Doubt(line, TotalsReason(label->text));
        } else if (is_plain && is_bare) {
          shape_.screening.may_have_totals = false;  // here the word is data
        }
      }
    }
    if (is_whole_) shape_.screening.may_have_totals = false;
  }

  // Rows with words where the others have values. An existing table's types reject most of them.
  void FindWordRows(const FileLoadRequest& request, const Table* table) {
    for (size_t index = 0; index < lines_.size(); ++index) {
      const SampleLine& line = lines_[index];
      if (line.text.starts_with("# ")) continue;  // the screen knows comments
      const size_t words = CountOddWords(line, request);
      const bool is_word_row = words > 0 && line.Count(CellKind::kValue) == 0;
      const bool is_below_header = index == 0 && request.header != false && !request.header_lines;
      if (is_word_row && is_below_header && table == nullptr && HasNoOtherWords(line))
        throw SecondHeaderError(line);
      const bool ends_in_phrase = IsLast(index) && line.cells[0].text.find(' ') != std::string::npos;
      const bool is_sparse =
          line.filled == 1 && (line.width() > 2 || (line.width() == 2 && is_word_row && ends_in_phrase));
      const bool is_footnote = is_sparse && IsLast(index) && index > 0 && line.follows_blank;
      const bool is_odd = table == nullptr ? words > 1 || is_sparse : words > 1 && is_below_header;
      if (!is_footnote && !(is_word_row && is_odd && HasNoOtherWords(line))) continue;
      Doubt(line,
            "the record looks like a heading, a note or a row of units; say --header-lines or --skip-last to "
            "leave such lines out, or --all-rows if it is data");
    }
  }

 private:
  [[nodiscard]] bool IsRepeatedHeader(const SampleLine& line) const {
    const std::vector<std::string>& names = shape_.screening.names;
    const auto is_same = [](const std::string& name, const SampleCell& cell) {
      return SpellsName(cell.text, name);
    };
    return !names.empty() && names.size() <= line.width() &&
           std::equal(names.begin(), names.end(), line.cells.begin(), is_same);
  }

  // Only notes and further totals follow.
  [[nodiscard]] bool IsLast(size_t index) const {
    return is_whole_ && std::all_of(lines_.begin() + static_cast<ptrdiff_t>(index) + 1, lines_.end(),
                                    [](const SampleLine& line) {
                                      return line.Count(CellKind::kValue) == 0 && line.filled == 1;
                                    });
  }

  [[nodiscard]] static bool HasOnlyAmounts(const SampleLine& line) {
    return std::ranges::all_of(line.cells, [](const SampleCell& cell) {
      return cell.kind != CellKind::kValue || AmountOfCell(cell, '.') || AmountOfCell(cell, ',');
    });
  }

  // Of the rows above it, or of those since the last totals, or of all others.
  [[nodiscard]] bool IsSumIn(size_t index, size_t column, char radix) const {
    const std::optional<double> total = AmountOfCell(lines_[index].cells[column], radix);
    if (!total || *total == 0) return false;
    const auto is_total = [&](double sum) { return std::abs(sum - *total) <= std::abs(*total) * 1e-9; };
    double all = 0;
    double group = 0;
    for (size_t row = 0; row < lines_.size(); ++row) {
      if (row == index && (is_total(all) || is_total(group))) return true;
      if (row == index || shape_.screening.doubts.contains(lines_[row].number)) {
        group = 0;
        continue;
      }
      const double amount = AmountOfCell(lines_[row].cells[column], radix).value_or(0);
      all += amount;
      group += amount;
    }
    return is_whole_ && lines_.size() > 2 && is_total(all);
  }

  [[nodiscard]] bool IsSum(size_t index, bool in_all) const {
    size_t sums = 0;
    for (size_t column = 0; column < value_columns_.size(); ++column)
      sums += IsSumIn(index, column, '.') || IsSumIn(index, column, ',') ? 1 : 0;
    return in_all ? sums == lines_[index].filled : sums > 0;
  }

  // The word alone would not do, since it is a usual grade.
  [[nodiscard]] bool IsAverage(size_t index, std::string_view label) const {
    constexpr auto kWords =
        std::to_array<std::string_view>({"average", "avg", "mean", "mittelwert", "durchschnitt", "moyenne"});
    if (index < 2 || !IsLast(index) ||
        std::ranges::none_of(kWords, [&](std::string_view word) { return SameName(word, Trim(label)); }))
      return false;
    for (size_t column = 0; column < value_columns_.size(); ++column) {
      if (IsMeanIn(index, column, '.') || IsMeanIn(index, column, ',')) return true;
    }
    return false;
  }

  // Of the records above it, to the decimals that it shows.
  [[nodiscard]] bool IsMeanIn(size_t index, size_t column, char radix) const {
    const SampleCell& cell = lines_[index].cells[column];
    const std::optional<double> mean = AmountOfCell(cell, radix);
    double sum = 0;
    double count = 0;
    for (const SampleLine& line : std::span(lines_).first(index)) {
      const std::optional<double> amount = AmountOfCell(line.cells[column], radix);
      if (!amount || shape_.screening.doubts.contains(line.number)) continue;
      sum += *amount;
      ++count;
    }
    const int decimals = ScanNumber(Trim(cell.text), radix).value_or(NumberShape()).decimals;
    return mean && count > 1 &&
           std::abs((sum / count) - *mean) <= 0.51 * std::pow(10, -std::min(decimals, 9));
  }

  [[nodiscard]] size_t CountOddWords(const SampleLine& line, const FileLoadRequest& request) const {
    size_t words = 0;
    for (size_t column = 0; column < value_columns_.size(); ++column) {
      const SampleCell& cell = line.cells[column];
      const bool is_null = std::ranges::count(request.nulls, Trim(cell.text)) > 0;
      words += value_columns_[column] && cell.kind == CellKind::kWord && !is_null ? 1 : 0;
    }
    return words;
  }

  // A column that has words in ordinary records too is text.
  [[nodiscard]] bool HasNoOtherWords(const SampleLine& line) const {
    constexpr size_t kMostWordRows = 5;
    size_t word_rows = 0;
    for (const SampleLine& other : lines_) {
      if (&other == &line || shape_.screening.doubts.contains(other.number)) continue;
      for (size_t column = 0; column < value_columns_.size(); ++column) {
        const bool is_shared =
            line.cells[column].kind == CellKind::kWord && other.cells[column].kind == CellKind::kWord;
        if (!value_columns_[column] || !is_shared) continue;
        if (other.Count(CellKind::kValue) > 0 || ++word_rows > kMostWordRows) return false;
        break;
      }
    }
    return true;
  }

  [[nodiscard]] Error SecondHeaderError(const SampleLine& line) const {
    return UserError(fmt::format(
        "{} is {}, with words where the lines below have numbers or dates. If it gives units, say "
        "--header-lines 2; "
        "if the header is here or below, say --skip {} or more; if it is data, say --header-lines 1",
        PlaceOf(line, shape_), QuotedValue(line.text), line.number - 1));
  }

  void Doubt(const SampleLine& line, const std::string& reason) {
    shape_.screening.doubts.emplace(line.number, reason);
  }

  bool is_whole_;
  FileShape& shape_;
  std::vector<SampleLine> lines_;  // those that have the header's width
  std::vector<bool> value_columns_;
};

}  // namespace

void ScreenSample(const Sample& records, FileShape& shape, const FileLoadRequest& request,
                  const Table* table) {
  Screening& screening = shape.screening;
  const bool has_quotes = shape.format.quoting != record::Quoting::kNo;
  screening.comment = request.comment;
  screening.all_rows = request.all_rows;
  screening.quotes_in_doubt = !request.quote;
  screening.escapes_in_doubt =
      has_quotes && !request.backslashes && shape.backslashes == record::Backslashes::kData;
  size_t hashes = 0;
  for (const SampleLine& line : records.lines) {
    hashes += line.text.starts_with('#') && !line.text.starts_with("# ") ? 1 : 0;
    for (const SampleCell& cell : line.cells) {
      const bool is_word = cell.kind == CellKind::kWord || std::ranges::count(request.nulls, cell.text) > 0;
      screening.quotes_all = screening.quotes_all && (cell.quoted || !is_word);
      screening.breaks_in_use = screening.breaks_in_use || cell.text.find('\n') != std::string::npos;
      screening.quotes_in_use = screening.quotes_in_use ||
                                (cell.quoted && line.text.find('\n') == std::string::npos &&
                                 cell.text.find_first_of(shape.format.delimiter + '"') != std::string::npos);
    }
  }
  screening.hash_is_data = hashes * 2 > records.lines.size();
  if (request.all_rows) return;
  DoubtFinder finder(records, shape);
  finder.FindTotals();
  finder.FindWordRows(request, table);
}

}  // namespace longshore::tasks
