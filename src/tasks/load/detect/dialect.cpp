// The delimiter, the line ends and the escapes of a text file.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "record/read/framer.h"
#include "tasks/load/detect/names.h"
#include "tasks/load/detect/sample.h"

namespace longshore::tasks {
namespace {

constexpr std::array kOtherDelimiters = {"|", ";", "\t"};

size_t CountFittingLines(const Sample& sample) {
  const size_t width = UsualWidthOf(sample.lines).cells;
  return std::ranges::count_if(sample.lines, [&](const SampleLine& line) {
    return line.width() == width && line.fault == record::QuoteFault::kNone;
  });
}

size_t CountMisfits(const Sample& sample) { return sample.lines.size() - CountFittingLines(sample); }

bool StartsWithQuoteFault(const std::vector<SampleLine>& lines) {
  return !lines.empty() && lines.front().fault != record::QuoteFault::kNone;
}

// Whether each backslash stands in front of a quote or another backslash, and inside quotes.
bool EscapesOnlyQuotes(const SampleLine& line, std::string_view quote) {
  const std::string_view text = line.text;
  for (size_t at = 0; (at = text.find('\\', at)) != std::string_view::npos; at += 2) {
    if (!text.substr(at + 1).starts_with('\\') && !text.substr(at + 1).starts_with(quote)) return false;
  }
  return std::ranges::all_of(line.cells, [](const SampleCell& cell) {
    return cell.quoted || cell.text.find('\\') == std::string::npos;
  });
}

// Whether its values hold more quotes than backslashes account for.
bool DoublesQuotes(const SampleLine& line, char quote) {
  std::ptrdiff_t count = 0;
  for (const SampleCell& cell : line.cells) count += cell.quoted ? std::ranges::count(cell.text, quote) : 0;
  for (size_t at = 0; (at = line.text.find('\\', at)) != std::string::npos; at += 2)
    count -= line.text[at + 1] == quote ? 1 : 0;
  return count > 0 && line.fault == record::QuoteFault::kNone;
}

class DialectChooser {
 public:
  DialectChooser(FileShape& shape, const FileLoadRequest& request, std::string head, bool at_end)
      : shape_(shape), request_(request), head_(std::move(head)), at_end_(at_end) {}

  Sample Choose() {
    shape_.backslashes = request_.backslashes.value_or(record::Backslashes::kData);
    shape_.mixed_line_ends = false;
    Sample sample = ChooseDelimiter();
    if (HasLoneReturn()) sample = ChooseLineEnds(std::move(sample));
    if (!request_.backslashes && shape_.format.quoting != record::Quoting::kNo)
      sample = ChooseEscapes(std::move(sample));
    if (request_.delimiter.empty() && UsualWidthOf(sample.lines).lines == 0) CheckForHiddenDelimiter();
    return sample;
  }

 private:
  [[nodiscard]] Sample Split() const { return SplitSample(shape_, request_, head_, at_end_); }

  Sample SplitAt(const std::string& delimiter) {
    shape_.format.delimiter = delimiter;
    return Split();
  }

  // The delimiter is the one that gives most records the same width. A comma loses a tie, since it may be in
  // every number.
  Sample ChooseDelimiter() {
    if (!request_.delimiter.empty()) return SplitAt(request_.delimiter);
    const std::vector<SampleLine> lines = SplitAt(",").lines;
    if (!lines.empty() && lines[0].text.starts_with("sep=") && lines[0].text.size() == 5)
      return SplitAt(lines[0].text.substr(4));
    std::string best = ",";
    size_t most = std::max<size_t>(UsualWidthOf(lines).lines, 1);
    for (const char* delimiter : kOtherDelimiters) {
      const std::vector<SampleLine> split = SplitAt(delimiter).lines;
      const size_t count = UsualWidthOf(split).lines;
      if (count < most || (count == most && StartsWithQuoteFault(split))) continue;
      most = count;
      best = delimiter;
    }
    return SplitAt(best);
  }

  // A short file whose quotes cannot be read has too few whole records to show its delimiter.
  void CheckForHiddenDelimiter() {
    const std::string chosen = shape_.format.delimiter;
    const auto is_sound = [](const SampleLine& line) { return line.fault == record::QuoteFault::kNone; };
    for (const std::string_view delimiter : kOtherDelimiters) {
      const std::vector<SampleLine> lines = SplitAt(std::string(delimiter)).lines;
      const auto split = std::ranges::find_if(lines, [](const SampleLine& line) { return line.width() > 1; });
      if (lines.end() - split < 2 || !is_sound(split[0]) || is_sound(split[1])) continue;
      throw UserError(
          fmt::format("{} has quotes that cannot be read if {} parts the fields. If it does, say --delimiter "
                      "{}, and --escape "
                      "quotes if \\\" is a quote; if the file has one column, say --delimiter ,",
                      PlaceOf(split[1], shape_), delimiter == "\t" ? "a tab" : delimiter,
                      delimiter == "\t" ? "tab" : fmt::format("'{}'", delimiter)));
    }
    shape_.format.delimiter = chosen;
  }

  // In a file that has an LF too.
  [[nodiscard]] bool HasLoneReturn() const {
    const std::string text = record::TextToUtf8(head_, shape_.charset);
    for (size_t at = 0; (at = text.find('\r', at)) != std::string::npos && at + 1 < text.size(); ++at) {
      if (text[at + 1] != '\r' && text[at + 1] != '\n') return text.find('\n') != std::string::npos;
    }
    return false;
  }

  // A CR ends lines if it ends a title or the header, if there is no table without it, or if the records
  // then fit as well. Otherwise it is part of a value.
  Sample ChooseLineEnds(Sample plain) {
    const std::string delimiter = shape_.format.delimiter;
    shape_.mixed_line_ends = true;
    Sample mixed = ChooseDelimiter();
    const bool is_one_column = UsualWidthOf(plain.lines).cells == 1;
    const auto has_return = [](const SampleCell& cell) {
      return !cell.quoted && cell.text.find('\r') != std::string::npos;
    };
    const auto first = std::ranges::find_if(
        plain.lines, [&](const SampleLine& line) { return std::ranges::any_of(line.cells, has_return); });
    const auto header = std::ranges::find(plain.lines, UsualWidthOf(plain.lines).cells, &SampleLine::width);
    const bool is_unquoted = first != plain.lines.end();
    if (is_one_column || CountFittingLines(mixed) > CountFittingLines(plain) ||
        (is_unquoted && (first <= header || CountMisfits(mixed) <= CountMisfits(plain))))
      return mixed;
    shape_.mixed_line_ends = false;
    shape_.format.delimiter = delimiter;
    return plain;
  }

  // Backslashes are escapes, throughout, if some record cannot be read otherwise and nothing speaks against
  // it.
  Sample ChooseEscapes(Sample plain) {
    const std::string& quote = shape_.format.close_quote;
    const auto has_escape = [&](const SampleLine& line) {
      return line.text.find('\\' + quote) != std::string::npos;
    };
    if (std::ranges::none_of(plain.lines, has_escape)) return plain;
    shape_.backslashes = record::Backslashes::kInQuotes;
    Sample escaped = Split();
    // In a short file, titles may outnumber the records, and so have the usual width.
    const auto misfits = [](const Sample& sample) {
      const auto sound = std::ranges::count(sample.lines, record::QuoteFault::kNone, &SampleLine::fault);
      return std::pair(CountMisfits(sample), std::ssize(sample.lines) - sound);
    };
    if (misfits(escaped) >= misfits(plain)) {
      shape_.backslashes = record::Backslashes::kData;
      return plain;
    }
    for (const SampleLine& line : escaped.lines) {
      if (DoublesQuotes(line, quote.front())) {
        throw UserError(
            fmt::format("{} doubles a quote, but another line can be read only if \\\" is a quote. If it is, "
                        "say --escape quotes; otherwise --escape none",
                        PlaceOf(line, shape_)));
      }
      if (EscapesOnlyQuotes(line, quote) && (line.fault == record::QuoteFault::kNone || !has_escape(line)))
        continue;
      throw UserError(
          fmt::format("{} escapes quotes with a backslash, but line {} has another use of one. Say --escape "
                      "quotes if only "
                      "\\\" and \\\\ are escapes, --escape all if \\n and \\N are too, or --escape none",
                      shape_.file.name, line.number));
    }
    return escaped;
  }

  FileShape& shape_;
  const FileLoadRequest& request_;
  std::string head_;
  bool at_end_;
};

// One column of numbers with decimal commas looks like two columns under a title.
void CheckForOneColumnOfDecimals(const FileShape& shape, const std::vector<SampleLine>& lines) {
  const auto is_number = [](const SampleLine& line) { return ScanNumber(Trim(line.text), ',').has_value(); };
  const auto split = std::ranges::find_if(lines, [](const SampleLine& line) { return line.width() > 1; });
  if (split == lines.begin() || split == lines.end() ||
      !std::all_of(lines.begin() + 1, lines.end(), is_number))
    return;
  throw UserError(
      fmt::format("{} is {}. If that is one number with a decimal comma, say --delimiter ';'; if "
                  "it is two fields, say --delimiter ,",
                  PlaceOf(*split, shape), QuotedValue(split->text)));
}

void CheckForRareDelimiter(const FileShape& shape, const std::vector<SampleLine>& lines) {
  if (lines.size() < 2 || lines.front().width() > 1) return;
  for (const char mark : std::string_view("~^:\x01\x1F")) {
    const auto count = [&](const SampleLine& line) { return std::ranges::count(line.text, mark); };
    const auto is_alike = [&](const SampleLine& line) { return count(line) == count(lines.front()); };
    const bool is_clock = mark == ':' && lines.back().Count(CellKind::kValue) > 0;
    if (count(lines.front()) == 0 || is_clock || !std::ranges::all_of(lines, is_alike)) continue;
    throw UserError(fmt::format(
        "every line of {0} has {1}. If that parts the fields, say --delimiter {1}; if "
        "the file has one column, say --delimiter ,",
        shape.file.name, mark < ' ' ? fmt::format("$'\\x{:02x}'", mark) : fmt::format("'{}'", mark)));
  }
}

// As PostgreSQL and MySQL write NULL in their own text format.
void CheckForEscapedNulls(const FileShape& shape, const std::vector<SampleLine>& lines) {
  const auto is_null = [](const SampleCell& cell) { return !cell.quoted && cell.text == "\\N"; };
  for (const SampleLine& line : lines) {
    if (std::ranges::none_of(line.cells, is_null)) continue;
    throw UserError(
        fmt::format("{} has \\N. If that is NULL and \\t is a tab, as in a dump, say --escape all; "
                    "if no other backslash is an escape, say --null '\\N'; if it is text, --escape none",
                    PlaceOf(line, shape)));
  }
}

Sample SampleOfFile(FileShape& shape, const FileLoadRequest& request) {
  constexpr size_t kEnoughLines = 20;
  for (size_t bytes = size_t{1} << 16;; bytes *= 16) {
    std::string head = shape.file.Head(bytes);
    const bool at_end = head.size() < bytes;
    Sample sample = DialectChooser(shape, request, std::move(head), at_end).Choose();
    if (at_end || sample.lines.size() >= kEnoughLines ||
        (!sample.lines.empty() && bytes >= record::kMostRecordBytes))
      return sample;
    if (bytes >= record::kMostRecordBytes) throw record::Unframable("its first 16 MiB hold no whole record");
  }
}

}  // namespace

Sample ChooseDialect(FileShape& shape, const FileLoadRequest& request) {
  if (request.quote == "") shape.format.quoting = record::Quoting::kNo;
  if (request.quote && !request.quote->empty())
    shape.format.open_quote = shape.format.close_quote = *request.quote;
  Sample sample;
  try {
    sample = SampleOfFile(shape, request);
  } catch (const record::Unframable& problem) {
    throw SevereError(fmt::format("cannot read {}: {}", shape.file.name, problem.what()));
  }
  std::vector<SampleLine>& lines = sample.lines;
  if (!lines.empty() && lines[0].text == "sep=" + shape.format.delimiter) lines.erase(lines.begin());
  if (request.delimiter.empty()) {
    CheckForOneColumnOfDecimals(shape, lines);
    CheckForRareDelimiter(shape, lines);
  }
  if (!request.backslashes && std::ranges::count(request.nulls, "\\N") == 0)
    CheckForEscapedNulls(shape, lines);
  return sample;
}

}  // namespace longshore::tasks
