#include "tasks/load/detect/screen.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "record/read/advice.h"
#include "tasks/load/detect/names.h"
#include "tasks/load/detect/sample.h"
#include "value/codes.h"
#include "value/utf8.h"

namespace longshore::tasks {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr const char* kRestReason =
    "the line may be the rest of the record above it, whose quotes are broken";

constexpr auto kTotalsWords = std::to_array<std::string_view>(
    {"total",        "totals",         "subtotal", "grandtotal", "sum",    "summe",  "gesamt",
     "gesamtsumme",  "gesamtergebnis", "totale",   "totales",    "totaal", "totalt", "totalgénéral",
     "totalgeneral", "итого",          "Итого",    "合計",       "合计",   "总计"});

std::string WithoutMarks(std::string_view text, std::string_view marks) {
  std::string bare = ToLower(text);
  std::erase_if(bare, [&](char letter) { return marks.find(letter) != std::string_view::npos; });
  return bare;
}

std::string LooseHeader(std::string_view bytes, const std::string& filling) {
  if (const auto mark = record::FindByteOrderMark(bytes)) bytes.remove_prefix(mark->bytes.size());
  return WithoutMarks(bytes, filling + "\"_");
}

std::vector<std::string_view> SplitPlainly(std::string_view text, std::string_view mark) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(mark)) != std::string_view::npos;
       text.remove_prefix(end + mark.size()))
    parts.push_back(text.substr(0, end));
  parts.push_back(text);
  return parts;
}

bool HaveLikeKinds(const std::vector<std::string_view>& first, const std::vector<std::string_view>& second) {
  const auto is_alike = [](std::string_view a, std::string_view b) {
    // With its quote, as in 12", a cell is text.
    if (a.find('"') != std::string_view::npos || b.find('"') != std::string_view::npos) return true;
    const auto [low, high] = std::minmax({KindOfCell(a), KindOfCell(b)});
    return low != CellKind::kValue || high != CellKind::kWord;
  };
  return std::ranges::equal(first, second, is_alike);
}

// As psql and other clients end a result.
bool IsRowCount(std::string_view text) {
  if (!text.starts_with('(') || text.size() < 2 || text[1] < '0' || text[1] > '9') return false;
  const std::string words = WithoutMarks(text, "0123456789()s");
  return words == " row" || words == " row affected";
}

bool StartsAsNote(std::string_view text) {
  constexpr auto kNoteWords =
      std::to_array<std::string_view>({"Source", "Sources", "Note", "Notes", "Quelle"});
  const size_t colon = text.substr(0, 8).find(':');
  return colon != std::string_view::npos && std::ranges::any_of(kNoteWords, [&](std::string_view word) {
           return SameName(word, text.substr(0, colon));
         });
}

bool HasInnerLineBreak(std::string_view record) {
  return record.substr(0, record.size() - 1).find('\n') != std::string_view::npos;
}

}  // namespace

bool MayBeSeveralRecords(std::string_view record, std::string_view delimiter, size_t width, bool is_header) {
  constexpr size_t kTooManyForChance = 4;
  if (width < 2 || record.find('\0') != std::string_view::npos) return false;
  std::vector<std::vector<std::string_view>> lines;
  for (const std::string_view line : SplitPlainly(record, "\n")) {
    if (!Trim(line).empty()) lines.push_back(SplitPlainly(line, delimiter));
  }
  const auto fitting = static_cast<size_t>(std::ranges::count(
      lines, width, [](const std::vector<std::string_view>& cells) { return cells.size(); }));
  if (lines.size() >= kTooManyForChance) return fitting * 10 >= lines.size() * 9;
  if (lines.size() < 2 || fitting < lines.size()) return false;
  // As in an address, or other prose.
  if (delimiter == "," && record.find(", ") != std::string_view::npos) return false;
  return is_header ||
         std::ranges::all_of(lines, [&](const auto& cells) { return HaveLikeKinds(cells, lines.front()); });
}

Error SwallowedLinesError(uint64_t record, const std::string& file) {
  return UserError(
      fmt::format("record {} of {} has line breaks in quotes, but each of its lines could be a record. If "
                  "quotes are data in "
                  "this file, say --quote none; if they enclose fields, say --quote '\"'",
                  record, file));
}

bool SpellsName(std::string_view text, std::string_view name) {
  constexpr std::string_view kMarks = " \t\r\n\"_-";
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  // One letter in another case is as likely a value.
  if (name.size() == 1)
    return std::ranges::count(text, name[0]) == 1 && WithoutMarks(text, kMarks) == ToLower(name);
  return WithoutMarks(LowerCaseName(text), kMarks) == WithoutMarks(LowerCaseName(name), kMarks);
}

bool IsTotalsLabel(std::string_view text) {
  constexpr size_t kLongestLabel = 40;
  text = text.substr(0, text.find('('));
  return text.size() <= kLongestLabel && std::ranges::count(kTotalsWords, WithoutMarks(text, " :-*=")) > 0;
}

bool MentionsTotal(std::string_view text) {
  return IsTotalsLabel(text) || std::ranges::any_of(SplitPlainly(text, " "), IsTotalsLabel);
}

std::string TotalsReason(std::string_view label) {
  return fmt::format(
      "the record looks like a totals row, {}; say --skip-last 1 to leave out a last line, or "
      "--all-rows if it is data",
      QuotedValue(label));
}

RecordScreen::RecordScreen(const FileShape& shape)
    : file_name_(shape.file.name),
      screening_(shape.screening),
      delimiter_(shape.format.delimiter),
      quote_(shape.format.quoting == record::Quoting::kNo ? "" : shape.format.open_quote),
      filling_(delimiter_ + std::string(" \t\r\n\0", 5)),
      loose_header_(LooseHeader(shape.header, filling_)),
      width_(shape.stored_fields()),
      first_padding_(std::ranges::find_if(shape.fields, &FileField::is_padding) - shape.fields.begin()),
      broken_(shape) {
  if (screening_.all_rows) screening_.names.clear();
  screening_.names.resize(std::min({screening_.names.size(), width_, first_padding_}));
  for (const std::string& name : screening_.names) {
    const std::string first = WithoutMarks(name, " \"_-").substr(0, 1);
    for (const char letter : first + ToUpper(first) + " \"_")
      starts_name_[static_cast<uint8_t>(letter)] = true;
  }
  // A byte-order mark, or a letter whose other case starts with another byte.
  std::fill(starts_name_.begin() + 0x80, starts_name_.end(), true);
}

void RecordScreen::Apply(record::RecordBatch& batch) {
  CheckQuotes(batch);
  const auto skipped =
      std::ranges::remove_if(batch.bad, [&](record::BadRecord& bad) { return IsSkipped(bad); });
  batch.blank_lines += skipped.size();
  batch.bad.erase(skipped.begin(), skipped.end());
  const size_t split_faults = batch.bad.size();
  size_t passed = 0;
  const auto pass_faults_before = [&](uint64_t number) {
    while (passed < split_faults && batch.bad[passed].number < number) broken_.Pass(batch.bad[passed++]);
  };
  has_quotes_ = !quote_.empty() && std::ranges::any_of(batch.bytes, [&](std::string_view bytes) {
    return bytes.find(quote_[0]) != std::string_view::npos;
  });
  gone_.clear();
  for (size_t row = 0; row < batch.bytes.size(); ++row) {
    const std::string_view bytes = batch.bytes[row];
    pass_faults_before(batch.numbers[row]);
    if (IsBlankRow(bytes) || IsComment(bytes) || IsHeader(batch, row)) {
      ++batch.blank_lines;
    } else if (std::optional<std::string> reason =
                   broken_.MayGoOnIn(bytes) ? kRestReason : Objection(batch, row)) {
      batch.bad.push_back({.number = batch.numbers[row],
                           .bytes = bytes,
                           .code = code::kRecordLength,
                           .reason = std::move(*reason)});
    } else {
      continue;
    }
    gone_.resize(batch.bytes.size());
    gone_[row] = true;
  }
  pass_faults_before(UINT64_MAX);
  if (!gone_.empty()) batch.RemoveRows(gone_);
}

void RecordScreen::CheckQuotes(const record::RecordBatch& batch) const {
  const auto check_lines = [&](std::string_view bytes, uint64_t number) {
    constexpr ptrdiff_t kFewLines = 3;
    if (!HasInnerLineBreak(bytes) ||
        (screening_.quotes_in_use && std::ranges::count(bytes, '\n') <= kFewLines))
      return;
    if (MayBeSeveralRecords(bytes, delimiter_, width_, /*is_header=*/false))
      throw SwallowedLinesError(number, file_name_);
  };
  for (size_t row = 0; screening_.quotes_in_doubt && row < batch.bytes.size(); ++row)
    check_lines(batch.bytes[row], batch.numbers[row]);
  for (const record::BadRecord& bad : batch.bad) {
    if (screening_.quotes_in_doubt) check_lines(bad.bytes, bad.number);
    if (!screening_.escapes_in_doubt || !bad.unsplittable || IsComment(bad.bytes)) continue;
    std::string text(bad.bytes);
    std::erase(text, '\0');  // of UTF-16
    const std::vector<std::string_view> parts = SplitPlainly(text, '\\' + quote_);
    // "C:\" is no escape.
    const auto ends_field = [&](std::string_view rest) {
      return Trim(rest).empty() || rest.starts_with(delimiter_);
    };
    if (std::all_of(parts.begin() + 1, parts.end(), ends_field)) continue;
    throw UserError(
        fmt::format("record {} of {} has a backslash in front of a quote. If that is an escape, say "
                    "--escape quotes or --escape all; if not, say --escape none",
                    bad.number, file_name_));
  }
}

// It may add advice to one that stays.
bool RecordScreen::IsSkipped(record::BadRecord& bad) const {
  if (IsBlankRow(bad.bytes) || IsComment(bad.bytes)) return true;
  if (!screening_.names.empty() && LooseHeader(bad.bytes, filling_) == loose_header_) return true;
  if (bad.bytes.starts_with('#') && bad.code == code::kRecordLength)
    bad.reason += "; if this is a comment, say --comment '#'";
  return false;
}

bool RecordScreen::IsBlankRow(std::string_view bytes) const {
  const char first = bytes[0];
  if (first > '"' && first != filling_[0] && (quote_.empty() || first != quote_[0])) return false;
  if (screening_.all_rows) return false;
  for (size_t at = 0; (at = bytes.find_first_not_of(filling_, at)) != std::string_view::npos; at += 2) {
    if (!screening_.quotes_all || bytes.substr(at, 1) != quote_ || bytes.substr(at + 1, 1) != quote_)
      return false;
    if (bytes.substr(at + 2, 1) == quote_) return false;
  }
  return true;
}

// One that a quote made run on holds more than a comment.
bool RecordScreen::IsComment(std::string_view bytes) const {
  if (screening_.comment.empty()) return false;
  std::string start(bytes.substr(0, 2 * screening_.comment.size()));
  const bool is_utf16 = std::erase(start, '\0') > 0;
  return start.starts_with(screening_.comment) &&
         !HasInnerLineBreak(bytes.substr(0, bytes.size() - (is_utf16 ? 1 : 0)));
}

bool RecordScreen::IsHeader(const record::RecordBatch& batch, size_t row) const {
  const std::vector<std::string>& names = screening_.names;
  if (names.size() < 2 && (names.empty() || !screening_.starts_with_values)) return false;
  const auto text_of = [&](size_t field) {
    const Value value = batch.fields.at(row, field);
    return value.is_null() ? std::string_view() : value.text();
  };
  for (size_t field = 0; field < names.size(); ++field) {
    const std::string_view text = text_of(field);
    if (text.empty() ? !names[field].empty() : !starts_name_[static_cast<uint8_t>(text[0])]) return false;
  }
  bool is_in_order = true;
  for (size_t field = 0; field < names.size(); ++field) {
    if (SpellsName(text_of(field), names[field])) continue;
    is_in_order = false;
    const auto is_spelled = [&](const std::string& name) {
      return name.size() > 1 && SpellsName(text_of(field), name);
    };
    if (std::ranges::none_of(names, is_spelled)) return false;
  }
  if (is_in_order) return true;
  throw UserError(
      fmt::format("record {} of {} is the header again, in another order. Load the parts as separate "
                  "files, or say --all-rows if it is data",
                  batch.numbers[row], file_name_));
}

// As in: 5"Hat, red". The delimiter that went missing in front of the quotes is made up for by the one in
// them.
bool RecordScreen::HasQuotesAcrossFields(const record::RecordBatch& batch, size_t row) const {
  const std::string_view record = batch.bytes[row];
  // Text that was in quotes and has one is copied, so text in the record was not.
  const auto bare_text = [&](size_t field) {
    const Value value = batch.fields.at(row, field);
    return !value.is_null() && LiesIn(record, value.text()) ? value.text() : std::string_view();
  };
  for (size_t last = 1; last < width_; ++last) {
    const Value value = batch.fields.at(row, last);
    if (value.is_null() || !value.text().ends_with(quote_[0]) || bare_text(last).empty()) continue;
    for (size_t field = 0; field < last; ++field) {
      const std::string_view text = bare_text(field);
      const size_t quote = text.find(quote_);
      const bool may_enclose =
          screening_.quotes_in_use || (quote > 0 && quote == text.find_first_not_of(' '));
      if (quote != std::string_view::npos && may_enclose && quote + 1 < text.size() &&
          text[quote + 1] != ' ' && std::ranges::count(text, quote_[0]) % 2 != 0) {
        return true;
      }
    }
  }
  return false;
}

std::optional<std::string> RecordScreen::Objection(const record::RecordBatch& batch, size_t row) const {
  for (size_t field = first_padding_; field < width_; ++field) {
    const Value value = batch.fields.at(row, field);
    if (!value.is_null() && !WithoutOuterBlanks(value.text()).empty())
      return "the record has a value beyond the last name of the header";
  }
  if (has_quotes_ && HasQuotesAcrossFields(batch, row))
    return "a quote opens inside one field and closes in a later one; look for a blank or a missing "
           "delimiter in front of it";
  const std::string_view bytes = batch.bytes[row];
  const Value first = batch.fields.at(row, 0);
  const std::string_view text = first.is_null() ? "" : first.text();
  const bool is_lone = width_ == 1 && (quote_.empty() || bytes.find(quote_) == std::string_view::npos);
  if (is_lone && text.find('\r') != std::string_view::npos && bytes.find('\\') == std::string_view::npos)
    return fmt::format("the record has one field, but {}", record::kMixedEndsAdvice);
  if (!screening_.comment.empty() && bytes.starts_with(screening_.comment))
    return "the line is a comment, but a quote in it runs on into the next line; remove that quote";
  if (screening_.all_rows) return std::nullopt;
  if (!screening_.doubts.empty()) {
    if (const auto found = screening_.doubts.find(batch.numbers[row]); found != screening_.doubts.end())
      return found->second;
  }
  if (bytes[0] == '#' && !screening_.hash_is_data &&
      (text.starts_with("# ") || text.starts_with("##") ||
       (screening_.starts_with_values && !text.starts_with("#N")))) {
    return "the record looks like a comment; say --comment '#' to leave such lines out, or --all-rows if it "
           "is data";
  }
  if (is_lone && screening_.names.size() == 1 && text == screening_.names[0])
    return "the record may be the header again; say --all-rows if it is data";
  const auto is_empty = [&](size_t field) { return batch.fields.at(row, field).is_null(); };
  if (is_lone ? IsRowCount(text)
              : width_ > 1 && is_empty(1) && StartsAsNote(text) &&
                    std::ranges::all_of(std::views::iota(size_t{2}, width_), is_empty))
    return "the record looks like a note below the table; say --skip-last to leave out last lines, or "
           "--all-rows if it is data";
  return screening_.may_have_totals ? ObjectionToTotals(batch.fields, row) : std::nullopt;
}

// A label, and otherwise only numbers.
std::optional<std::string> RecordScreen::ObjectionToTotals(const Batch& fields, size_t row) const {
  size_t field = 0;
  while (field + 1 < width_ && (fields.at(row, field).is_null() || fields.at(row, field).text().empty()))
    ++field;
  if (field + 1 == width_) return std::nullopt;
  const std::string_view label = fields.at(row, field).text();
  const char first = static_cast<char>(label[0] | ' ');
  if (first != 't' && first != 's' && first != 'g' && static_cast<uint8_t>(first) < 0x80) return std::nullopt;
  bool has_number = false;
  for (++field; field < width_; ++field) {
    const std::string_view text = fields.at(row, field).is_null() ? "" : fields.at(row, field).text();
    if (!text.empty() && (text[0] | ' ') >= 'a' && (text[0] | ' ') <= 'z') return std::nullopt;
    has_number = has_number || !text.empty();
  }
  return has_number && IsTotalsLabel(label) ? std::optional(TotalsReason(label)) : std::nullopt;
}

}  // namespace longshore::tasks
