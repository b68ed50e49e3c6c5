#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "record/charset.h"
#include "record/read/simd.h"

namespace longshore::record {

struct InputSpec;

// What the start of a file shows about the rest. Each of its chunks carries this as its context.
struct FileTraits {
  std::string charset;
  std::string newline = "\n";  // in UTF-8: LF, CR, or the mainframe's NL
  size_t scale = 1;            // 2 when a byte-order mark says UTF-16, and the layout was not sized for that
  size_t first_items = 0;      // that a VARTEXT record may have, without the one after a closing delimiter
  uint64_t first_record = 1;
  size_t line_bytes = 0;     // of UNFORMAT records that are lines, without the fields that take the line end
  size_t all_items = 0;      // as `first_items`, with that one; 0 for any closing delimiter
  bool mixed_ends = false;   // CR ends a line, as LF and CRLF do
  bool backslashed = false;  // one of the first records has \" in quotes

  [[nodiscard]] std::string ToContext() const;
  static FileTraits FromContext(const std::string& context);
};

struct LineSize {
  size_t content = 0;
  size_t whole = 0;  // with its line end
};

// The marks that structure a file's text, spelled in its own character set, and how to find them there.
struct TextRules {
  TextRules(const InputSpec& spec, const FileTraits& traits);

  // Throws a SevereError if the character set cannot spell it.
  [[nodiscard]] std::string Spell(std::string_view utf8) const;

  // The first `mark` on a character boundary, or the size of `text`.
  [[nodiscard]] size_t Find(std::string_view text, std::string_view mark) const;

  [[nodiscard]] size_t FindNewline(std::string_view text) const;

  // Empty if that depends on what follows `text`. Any number of CRs may stand in front of an LF.
  [[nodiscard]] std::optional<LineSize> FirstLine(std::string_view text, bool at_end) const;

  // The first CR in front of the first LF that is no part of its line end, or the size of `text`.
  [[nodiscard]] size_t FindLoneReturn(std::string_view text) const;

  [[nodiscard]] bool HasLineEnd(std::string_view line) const {
    return line.ends_with(newline) || (mixed_ends && line.ends_with(carriage_return));
  }

  [[nodiscard]] std::string_view WithoutLineEnd(std::string_view line) const {
    if (line.ends_with(newline)) line.remove_suffix(newline.size());
    while (line.ends_with(carriage_return)) line.remove_suffix(carriage_return.size());
    return line;
  }

  // Without the Ctrl-Z with which DOS closes a text file.
  [[nodiscard]] std::string_view WithoutEndMark(std::string_view text) const {
    while (!end_mark.empty() && text.ends_with(end_mark)) text.remove_suffix(end_mark.size());
    return text;
  }

  [[nodiscard]] std::string_view Trimmed(std::string_view item) const {
    while (trim_leading && item.starts_with(pad)) item.remove_prefix(pad.size());
    while (trim_trailing && item.ends_with(pad)) item.remove_suffix(pad.size());
    return item;
  }

  // As much of `text` as CutLines and IndexLines can read with `marks`, perhaps nothing.
  [[nodiscard]] std::string_view Scannable(std::string_view text) const {
    if (marks.delimiter.empty()) return {};
    if (!delimiter_escape.empty()) text = text.substr(0, text.find(delimiter_escape));
    return backslashes_first ? text.substr(0, text.find(backslash)) : text;
  }

  Charset charset;
  std::string newline;
  std::string carriage_return;
  std::string blank;
  std::string end_mark;   // empty in EBCDIC
  std::string backslash;  // empty if the character set has none
  std::string delimiter;
  std::string delimiter_escape;  // or empty
  std::string open_quote;        // empty without QUOTE
  std::string close_quote;
  std::string pad;
  bool must_quote = false;
  bool trim_leading = false;
  bool trim_trailing = false;
  bool mixed_ends = false;
  bool backslashes_first = false;   // "a\\b" is read as the original does
  bool tries_both_escapes = false;  // for a field that cannot be read in the first way
  bool escapes_everywhere = false;  // outside quotes too
  ScanMarks marks;
};

}  // namespace longshore::record
