#include "input/file_start.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "input/advice.h"
#include "input/delimited_scanner.h"
#include "input/framer.h"
#include "input/record_shape.h"
#include "input/spec.h"

namespace longshore::input {
namespace {

constexpr size_t kEnoughToJudge = size_t{1} << 20;

void RefuseOtherKinds(std::string_view text) {
  struct Kind {
    size_t offset;
    std::string_view magic;
    const char* advice;
  };
  constexpr std::array<Kind, 3> kKinds = {{
      {257, {"ustar\0", 6}, "this is a tar archive; unpack it, or pipe it in with tar -xO"},
      {0, "\xD0\xCF\x11\xE0\xA1\xB1", "this is an Excel workbook; save it as CSV"},
      {0, "PAR1\x15", "this is a Parquet file; load it with longshore load"},
  }};
  for (const Kind& kind : kKinds) {
    if (text.substr(std::min(kind.offset, text.size())).starts_with(kind.magic))
      throw Unframable(kind.advice);
  }
}

bool HoldsOnlyText(const InputSpec& spec) {
  if (BoundaryOf(spec) == Boundary::kLine) return true;
  return BoundaryOf(spec) == Boundary::kLayout && !spec.indicators &&
         std::all_of(spec.fields.begin(), spec.fields.end(), [](const Field& field) {
           return field.derivation || field.stored.kind == TypeKind::kChar;
         });
}

void ObeyMark(const InputSpec& spec, std::string_view text, FileStart& start) {
  const std::optional<ByteOrderMark> mark = FindByteOrderMark(text);
  if (!mark) return;
  start.mark_bytes = mark->bytes.size();
  start.traits.charset = mark->charset;
  start.traits.scale = Charset(mark->charset).unit_bytes() > Charset(spec.charset).unit_bytes() ? 2 : 1;
}

// A file with no LF at all may end its lines in CR, as old spreadsheets do. EBCDIC has two line ends.
std::optional<std::string> ChooseNewline(const TextRules& rules, std::string_view text, bool final) {
  const size_t feed = rules.FindNewline(text);
  if (rules.newline.size() == 1 && rules.newline != "\n" && text.find(rules.Spell("\u0085")) < feed)
    return "\u0085";
  if (feed < text.size()) return "\n";
  if (!final) return std::nullopt;
  const size_t first_return = rules.Find(text, rules.carriage_return);
  return first_return + rules.carriage_return.size() < text.size() ? "\r" : "\n";
}

// UNFORMAT has no line ends of its own, so one that the layout does not expect would shift every later
// record. False if the first line has not come yet.
bool ExamineUnformatted(const InputSpec& spec, std::string_view text, bool final, FileTraits& traits) {
  const RecordShape shape(spec, traits.scale);
  const size_t record = shape.Measure({});
  const size_t feed = text.find('\n');
  if (feed == std::string_view::npos && !final) return text.size() > record + 1;
  const size_t line = std::min(feed, text.size()) - (text.substr(0, feed).ends_with('\r') ? 1 : 0);
  size_t at = 0;
  for (const Slot& slot : shape.slots()) {
    const size_t size = shape.Locate(slot, {}, at);
    if (at == line && line > 0 && record - line <= 2) traits.line_bytes = line;
    at += size;
  }
  const size_t period = feed + 1;
  const bool regular = feed != std::string_view::npos && text.find('\n', period) == period + feed;
  if (traits.line_bytes > 0 || !regular || record % period == 0 || period % record == 0) return true;
  throw Unframable(
      fmt::format("the lines have {} bytes and a line end, but the layout takes {}; correct its widths, and "
                  "end it with a CHAR(1) field for the line end or use the format TEXT",
                  line, record));
}

bool HasDigit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

// Whether a record names the layout's fields, or has only words where the next has a number.
bool LooksLikeHeader(const InputSpec& spec, const std::vector<std::string>& first,
                     const std::vector<std::string>& second) {
  std::set<std::string> names;
  for (const Field& field : spec.fields) {
    const std::string name = ToLower(field.name);
    names.insert({name, name.substr(name.find('_') + 1)});  // without a prefix such as in_
  }
  const auto is_name = [&](const std::string& item) { return item.size() > 1 && names.contains(item); };
  if (static_cast<size_t>(std::count_if(first.begin(), first.end(), is_name)) * 2 > first.size()) return true;
  for (size_t index = 0; index < std::min(first.size(), second.size()); ++index) {
    if (!first[index].empty() && HasDigit(second[index]) &&
        second[index].find_first_not_of("0123456789+-./:") == std::string::npos) {
      return std::none_of(first.begin(), first.end(), HasDigit);
    }
  }
  return false;
}

// False if the first record that is not blank has not come yet.
bool ExamineFirstRecords(const InputSpec& spec, const TextRules& rules, std::string_view text, bool at_end,
                         FileStart& start) {
  const std::unique_ptr<Framer> framer = MakeFramer(spec, start.traits, rules);
  DelimitedScanner scanner(rules);
  std::vector<std::vector<std::string>> records;
  Arena arena;
  while (!text.empty() && records.size() < 2) {
    if (framer->CutRecords(text, at_end, 1).records == 0) break;
    const Frame frame = framer->Next(text, at_end);
    text.remove_prefix(frame.size);
    scanner.ScanBody(frame.body);
    if (scanner.IsBlank()) continue;
    if (records.empty()) start.traits.first_items = scanner.counted_items();
    records.emplace_back();
    for (const Item& item : scanner.items())
      records.back().push_back(ToLower(Trim(rules.charset.ToUtf8(item.text, arena))));
    if (BoundaryOf(spec) != Boundary::kLine || spec.continue_if) return true;
  }
  if (records.empty()) return false;
  records.resize(2);
  if (spec.source.first_record == 1 && spec.utility != event::Utility::kLoad &&
      LooksLikeHeader(spec, records[0], records[1])) {
    start.notices.push_back(fmt::format(
        "the first line looks like a header, but is read as data; if it is one, {}", HowToSkipHeader(spec)));
  }
  return true;
}

void NoticeUtf8(const TextRules& rules, std::string_view text, FileStart& start) {
  if (rules.charset.is_utf8() || !rules.charset.extends_ascii()) return;
  text = text.substr(0, text.rfind('\n'));
  if (CountPlainAscii(text) == text.size() || CountValidUtf8(text) < text.size()) return;
  start.notices.push_back(fmt::format("the text looks like UTF-8, but is read as {}; if it is, say -c UTF8",
                                      rules.charset.name()));
}

}  // namespace

std::optional<FileStart> ExamineStart(const InputSpec& spec, std::string_view text, bool at_end,
                                      uint64_t first_record) {
  FileStart start{.traits = {.charset = spec.charset, .first_record = first_record}};
  const bool final = at_end || text.size() >= kEnoughToJudge;
  if (HoldsOnlyText(spec)) {
    const bool may_be_mark =
        text.size() < 4 && (text.empty() || text[0] == '\0' || static_cast<uint8_t>(text[0]) >= 0xEF);
    if (may_be_mark && !final) return std::nullopt;
    RefuseOtherKinds(text);
    ObeyMark(spec, text, start);
    text.remove_prefix(start.mark_bytes);
  }
  if (BoundaryOf(spec) == Boundary::kLine) {
    const std::optional<std::string> newline = ChooseNewline(TextRules(spec, start.traits), text, final);
    if (!newline) return std::nullopt;
    start.traits.newline = *newline;
  }
  const TextRules rules(spec, start.traits);
  if (spec.format.framing == script::Framing::kVarText &&
      !ExamineFirstRecords(spec, rules, text, at_end, start) && !final) {
    return std::nullopt;
  }
  if (!HoldsOnlyText(spec)) return start;
  if (BoundaryOf(spec) == Boundary::kLayout && rules.charset.extends_ascii() &&
      !ExamineUnformatted(spec, text, final, start.traits)) {
    return std::nullopt;
  }
  NoticeUtf8(rules, text, start);
  return start;
}

}  // namespace longshore::input
