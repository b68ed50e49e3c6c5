#include "record/read/file_start.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "record/read/advice.h"
#include "record/read/first_records.h"
#include "record/read/framer.h"
#include "record/read/record_shape.h"
#include "record/spec.h"

namespace longshore::record {
namespace {

constexpr size_t kEnoughToJudge = size_t{1} << 20;

// False if the bytes that decide have not come yet. A live pipe is not kept waiting for a tar's.
bool RefuseOtherKinds(std::string_view text, bool may_wait) {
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
  const size_t feed = text.find('\n');
  text = text.substr(0, feed);  // later lines may not have come
  bool is_decided = true;
  for (const Kind& kind : kKinds) {
    const std::string_view seen = text.substr(std::min(kind.offset, text.size()));
    if (seen.starts_with(kind.magic)) throw Unframable(kind.advice);
    if (kind.magic.starts_with(seen) && (kind.offset == 0 || may_wait)) is_decided = false;
  }
  return is_decided || feed != std::string_view::npos;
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
// record. False if the lines that decide have not come yet.
bool ExamineUnformatted(const InputSpec& spec, std::string_view text, bool final, bool may_wait,
                        FileTraits& traits) {
  const RecordShape shape(spec, traits.scale);
  const size_t record = shape.Measure({});
  const size_t longest_line = may_wait ? kEnoughToJudge / 2 : record + 2;
  const size_t feed = text.substr(0, longest_line).find('\n');
  if (feed == std::string_view::npos && text.size() >= longest_line) return true;
  if (feed == std::string_view::npos && !final) return false;
  const size_t line = text.substr(0, feed).find_last_not_of('\r') + 1;
  size_t at = 0;
  for (const Slot& slot : shape.slots()) {
    const size_t size = shape.Locate(slot, {}, at);
    if (at == line && line > 0 && record - line <= 2) traits.line_bytes = line;
    at += size;
  }
  const size_t period = feed + 1;
  if (traits.line_bytes > 0 || feed == std::string_view::npos || record % period == 0 || period % record == 0)
    return true;
  if (text.size() < 2 * period) return final;
  if (text.find('\n', period) != period + feed) return true;
  throw Unframable(
      fmt::format("the lines have {} bytes and a line end, but the layout takes {}; correct its widths, and "
                  "end it with a CHAR(1) field for the line end or use the format TEXT",
                  line, record));
}

// Without INDICATORS, the bits that mark NULLs would be read as the first field.
// False if no record has come yet, or if it `waits` and too few have.
bool CheckForIndicators(const InputSpec& spec, const TextRules& rules, std::string_view text, bool at_end,
                        bool waits, const FileTraits& traits) {
  constexpr size_t kEnoughRecords = 100;
  InputSpec marked = spec;
  marked.indicators = true;
  const RecordShape plain_shape(spec, traits.scale);
  const RecordShape marked_shape(marked, traits.scale);
  const size_t bytes = marked_shape.indicator_bytes();
  const unsigned spare_bits = (1U << ((bytes * 8) - marked_shape.slots().size())) - 1;
  const std::unique_ptr<Framer> framer = MakeFramer(spec, traits, rules);
  size_t records = 0;
  try {
    for (; !text.empty() && records < kEnoughRecords; ++records) {
      const Frame frame = framer->Next(text, at_end);
      if (frame.size == 0) break;
      text.remove_prefix(frame.size);
      const std::string_view body = frame.body;
      if (plain_shape.Measure(body) == body.size() || marked_shape.Measure(body) != body.size() ||
          (static_cast<uint8_t>(body[bytes - 1]) & spare_bits) != 0) {
        return true;
      }
    }
  } catch (const Unframable&) {
    if (records == 0) return true;  // the reader reports it in its place
  }
  if (records == 0 || (waits && records < kEnoughRecords)) return false;
  throw Unframable(
      fmt::format("every record is {} byte{} longer than the layout, just as indicator bits would make it; "
                  "add INDICATORS to "
                  "the .LAYOUT, or a .FILLER for those bytes, or set conversions to teradata to ignore them",
                  bytes, bytes == 1 ? "" : "s"));
}

// FastLoad rejects each such record by itself, and the other formats do not show a record's length.
bool MayLackIndicators(const InputSpec& spec) {
  const Boundary boundary = BoundaryOf(spec);
  return !spec.indicators && !spec.teradata && !spec.exact_length &&
         !TraitsOf(spec.utility).refuses_long_records && spec.format.framing != Framing::kVarText &&
         boundary != Boundary::kLine && boundary != Boundary::kLayout;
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
                                      uint64_t first_record, bool is_stored) {
  FileStart start{.traits = {.charset = spec.charset, .first_record = first_record}};
  const bool final = at_end || text.size() >= kEnoughToJudge;
  const bool may_wait = is_stored || MayWaitForPipe(spec);
  if (HoldsOnlyText(spec)) {
    const bool may_be_mark =
        text.size() < 4 && (text.empty() || text[0] == '\0' || static_cast<uint8_t>(text[0]) >= 0xEF);
    if (may_be_mark && !final) return std::nullopt;
    if (!RefuseOtherKinds(text, may_wait) && !final) return std::nullopt;
    ObeyMark(spec, text, start);
    text.remove_prefix(start.mark_bytes);
  }
  start.traits.mixed_ends = spec.mixed_line_ends;
  if (BoundaryOf(spec) == Boundary::kLine && !spec.mixed_line_ends) {
    const std::optional<std::string> newline = ChooseNewline(TextRules(spec, start.traits), text, final);
    if (!newline) return std::nullopt;
    start.traits.newline = *newline;
  }
  const bool is_delimited = spec.format.framing == Framing::kVarText;
  if (is_delimited && TraitsOf(spec.utility).has_script() &&
      !ExamineFirstRecords(spec, text, at_end, is_stored, start) && !final) {
    return std::nullopt;
  }
  const TextRules rules(spec, start.traits);
  if (MayLackIndicators(spec) &&
      !CheckForIndicators(spec, rules, text, at_end, may_wait && !final, start.traits) && !final)
    return std::nullopt;
  if (!HoldsOnlyText(spec)) return start;
  if (BoundaryOf(spec) == Boundary::kLayout && rules.charset.extends_ascii() &&
      !ExamineUnformatted(spec, text, final, may_wait, start.traits)) {
    return std::nullopt;
  }
  NoticeUtf8(rules, text, start);
  return start;
}

}  // namespace longshore::record
