#include "input/text_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/document.h"
#include "input/spec.h"

namespace longshore::input {

std::string FileTraits::ToContext() const {
  return Document()
      .Set("charset", charset)
      .Set("newline", newline)
      .Set("scale", scale)
      .Set("first_items", first_items)
      .Set("first_record", first_record)
      .ToJson();
}

FileTraits FileTraits::FromContext(const std::string& context) {
  const Document stored = Document::FromJson(context);
  return {stored.Text("charset"), stored.Text("newline"), stored.Number("scale"),
          stored.Number("first_items"), stored.Number("first_record")};
}

TextRules::TextRules(const InputSpec& spec, const FileTraits& traits)
    : charset(traits.charset),
      newline(Spell(traits.newline)),
      carriage_return(Spell("\r")),
      blank(Spell(" ")),
      backslash(charset.FromUtf8("\\").value_or("")) {
  const script::RecordFormat& format = spec.format;
  if (format.framing != script::Framing::kVarText) return;
  delimiter = Spell(format.delimiter);
  pad = Spell(format.pad);
  trim_leading = format.trim_leading;
  trim_trailing = format.trim_trailing;
  if (format.quoting != script::Quoting::kNo) {
    open_quote = Spell(format.open_quote);
    close_quote = Spell(format.close_quote);
    must_quote = format.quoting == script::Quoting::kYes;
    backslashes_first = spec.teradata && !backslash.empty();
  }
  if (charset.is_searchable() && delimiter.size() <= ScanMarks::kMostDelimiterBytes &&
      open_quote.size() <= 1 && open_quote == close_quote) {
    marks = {delimiter, newline[0], open_quote.empty() ? std::nullopt : std::optional(open_quote[0])};
  }
}

std::string TextRules::Spell(std::string_view utf8) const {
  if (std::optional<std::string> bytes = charset.FromUtf8(utf8)) return *bytes;
  throw SevereError(fmt::format("the character set {} has no '{}'", charset.name(), utf8));
}

size_t TextRules::Find(std::string_view text, std::string_view mark) const {
  if (charset.is_searchable()) return std::min(text.find(mark), text.size());
  const char* const end = text.data() + text.size();
  for (size_t at = 0; at < text.size(); at += charset.Step(text.data() + at, end)) {
    if (text[at] == mark[0] && text.substr(at).starts_with(mark)) return at;
  }
  return text.size();
}

size_t TextRules::FindNewline(std::string_view text) const {
  // No character set has a line end as the later byte of a character, so only UTF-16 needs care.
  size_t at = text.find(newline);
  while (at != std::string_view::npos && at % charset.unit_bytes() != 0) at = text.find(newline, at + 1);
  return std::min(at, text.size());
}

}  // namespace longshore::input
