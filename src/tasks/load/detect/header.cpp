// Tells a text file's header from the titles, labels and comments above it.

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "tasks/load/detect/names.h"
#include "tasks/load/detect/sample.h"

namespace longshore::tasks {
namespace {

constexpr size_t kMostLinesAboveHeader = 50;

bool StartsWithHash(const SampleLine& line) { return line.text.starts_with('#'); }

// As in: Account:,Main
bool StartsWithLabel(const SampleLine& line) {
  return line.filled <= 2 && line.width() > 0 && Trim(line.cells[0].text).ends_with(':');
}

class HeaderFinder {
 public:
  HeaderFinder(const std::vector<SampleLine>& lines, const FileShape& shape)
      : lines_(std::span(lines).first(std::min(lines.size(), kMostLinesAboveHeader))),
        shape_(shape),
        width_(UsualWidthOf(lines).cells),
        value_columns_(FindValueColumns(lines, width_)) {
    for (const SampleLine& line : lines) {
      if (line.width() == width_) most_filled_ = std::max(most_filled_, line.filled);
    }
  }

  size_t Find(const FileLoadRequest& request, const Table* table) const {
    std::optional<size_t> header = FindByNames(request, table);
    if (!header) header = FindAboveValues();
    if (!header) return FindAmongWords();
    for (size_t index = 0; index < *header; ++index) {
      if (!IsTitle(index, *header)) throw Doubt(index, *header);
    }
    return *header;
  }

 private:
  [[nodiscard]] std::optional<size_t> FindByNames(const FileLoadRequest& request, const Table* table) const {
    std::optional<size_t> best;
    size_t most = 0;
    for (size_t index = 0; index < lines_.size() && table != nullptr; ++index) {
      const SampleLine& line = lines_[index];
      const size_t names = CountKnownNames(line, request, table);
      if (names * 2 <= line.filled || names <= most) continue;
      best = index;
      most = names;
      if (HasHeaderWidth(line) && line.filled * 2 > most_filled_) break;
    }
    return best;
  }

  // The fullest line that has words where the records have values.
  [[nodiscard]] std::optional<size_t> FindAboveValues() const {
    std::optional<size_t> best;
    size_t most = 0;
    bool has_data_above = false;
    for (size_t index = 0; index < lines_.size(); ++index) {
      const SampleLine& line = lines_[index];
      const bool has_words =
          CountInValueColumns(line, CellKind::kWord) > 0 && line.Count(CellKind::kValue) == 0;
      // pandas leaves the name of its index empty.
      const size_t score = line.filled + (line.filled > 1 && line.cells[0].kind == CellKind::kEmpty ? 1 : 0);
      const bool wins_tie =
          best && !has_data_above &&
          (line.follows_blank || StartsWithHash(lines_[*best]) || StartsWithLabel(lines_[*best]));
      if (HasHeaderWidth(line) && has_words && (score > most || (score == most && wins_tie))) best = index;
      if (HasHeaderWidth(line) && (has_words || index == 0)) most = std::max(most, score);
      has_data_above = has_data_above || LooksLikeRecord(line);
    }
    // Below a title may come names that are numbers.
    const bool is_sparse = best && lines_[*best].filled == 1 && most_filled_ > 2;
    return is_sparse ? std::nullopt : best;
  }

  // With no values to tell them by, only what cannot be a header is skipped.
  [[nodiscard]] size_t FindAmongWords() const {
    for (size_t index = 0; index < lines_.size(); ++index) {
      const SampleLine& line = lines_[index];
      const bool is_index_header = line.width() == 2 && width_ == 2 && line.cells[0].kind == CellKind::kEmpty;
      const bool is_lone = line.filled <= 1 && most_filled_ > 1 && !is_index_header;
      const bool is_sound = line.fault == record::QuoteFault::kNone;
      if (is_lone) RequireNoColumnBelow(index);
      if ((is_lone && is_sound) || StartsWithLabel(line) || (StartsWithHash(line) && line.width() != width_))
        continue;
      const size_t next = index + 1;
      if (next == lines_.size() || !is_sound || lines_[next].Count(CellKind::kValue) > 0) return index;
      if (line.filled == 2 && most_filled_ > 2 && IsSetApart(index)) continue;
      const bool is_padded = line.is_closed() && line.width() == width_ && !lines_[next].is_closed() &&
                             lines_[next].filled == width_;
      if (is_padded || line.text.starts_with("# ")) throw Doubt(index, next);
      return index;
    }
    return 0;
  }

  // As under `name`, in lines such as `Smith, John`.
  void RequireNoColumnBelow(size_t index) const {
    const auto below = lines_.subspan(index + 1);
    const auto is_prose = [](const SampleLine& line) { return line.text.find(", ") != std::string::npos; };
    if (shape_.format.delimiter != "," || lines_[index].width() != 1 || StartsWithHash(lines_[index]) ||
        below.empty() || below.front().follows_blank || !is_prose(below.front()) ||
        std::ranges::any_of(below,
                            [&](const SampleLine& line) { return line.width() > 1 && !is_prose(line); }))
      return;
    throw UserError(fmt::format(
        "line {} of {}, {}, may be a title, or the header of one column whose values hold commas. Say --skip "
        "{}, or "
        "name a delimiter that the file lacks, as in --delimiter '|'",
        lines_[index].number, shape_.file.name, QuotedValue(lines_[index].text), lines_[index].number));
  }

  // By a blank line, from the first full one.
  [[nodiscard]] bool IsSetApart(size_t index) const {
    const auto below = lines_.subspan(index + 1);
    const auto full = std::ranges::find_if(below, [](const SampleLine& line) { return line.filled > 2; });
    return full != below.end() && full->follows_blank;
  }

  [[nodiscard]] bool IsTitle(size_t index, size_t header) const {
    const SampleLine& line = lines_[index];
    if (StartsWithHash(line) || StartsWithLabel(line)) return true;
    if (line.fault != record::QuoteFault::kNone) return lines_[header].follows_blank;
    if (LooksLikeRecord(line)) return line.filled <= 2 && width_ > 2 && IsSetApart(index);
    const bool has_values = std::ranges::count(value_columns_, true) > 0;
    if (!has_values && line.width() == width_ && line.filled >= lines_[header].filled)
      return lines_[header].follows_blank && width_ <= 2;
    return line.filled <= 2 || (line.Count(CellKind::kValue) == 0 && line.filled < lines_[header].filled) ||
           (line.width() != width_ && header <= 2);
  }

  [[nodiscard]] Error Doubt(size_t index, size_t header) const {
    return UserError(fmt::format(
        "the header of {} may be line {}, {}, or line {}, {}. Say how many lines are above it: --skip {} or "
        "--skip {}",
        shape_.file.name, lines_[index].number, QuotedValue(lines_[index].text), lines_[header].number,
        QuotedValue(lines_[header].text), lines_[index].number - 1, lines_[header].number - 1));
  }

  [[nodiscard]] bool HasHeaderWidth(const SampleLine& line) const {
    const size_t filled_width = line.width() - (line.is_closed() ? 1 : 0);
    return line.fault == record::QuoteFault::kNone && line.width() + 1 >= width_ &&
           filled_width <= width_ + 1 && (line.width() > 1 || width_ == 1);
  }

  [[nodiscard]] size_t CountInValueColumns(const SampleLine& line, CellKind kind) const {
    size_t count = 0;
    for (size_t column = 0; column < std::min(width_, line.width()); ++column)
      count += value_columns_[column] && line.cells[column].kind == kind ? 1 : 0;
    return count;
  }

  [[nodiscard]] bool LooksLikeRecord(const SampleLine& line) const {
    return line.width() == width_ && CountInValueColumns(line, CellKind::kValue) > 0 &&
           CountInValueColumns(line, CellKind::kWord) == 0;
  }

  std::span<const SampleLine> lines_;
  const FileShape& shape_;
  size_t width_;
  std::vector<bool> value_columns_;
  size_t most_filled_ = 0;
};

}  // namespace

size_t CountKnownNames(const SampleLine& line, const FileLoadRequest& request, const Table* table) {
  ColumnMatcher matcher = table == nullptr ? ColumnMatcher() : ColumnMatcher(*table);
  for (const Assigned& mapped : request.mapped) matcher.Add(mapped.name);
  for (const std::string& ignored : request.ignored) matcher.Add(ignored);
  return std::ranges::count_if(line.cells,
                               [&](const SampleCell& cell) { return matcher.Match(cell.text).has_value(); });
}

size_t FindHeader(const std::vector<SampleLine>& lines, const FileShape& shape,
                  const FileLoadRequest& request, const Table* table) {
  return request.skip ? 0 : HeaderFinder(lines, shape).Find(request, table);
}

}  // namespace longshore::tasks
