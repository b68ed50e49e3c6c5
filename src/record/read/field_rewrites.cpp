#include "record/read/field_rewrites.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/hex.h"
#include "base/text.h"
#include "record/charset.h"
#include "record/read/simd.h"
#include "record/source/files.h"
#include "sql/lexer.h"
#include "value/codes.h"
#include "value/format/format.h"
#include "value/utf8.h"

namespace longshore::record {
namespace {

// The type whose FORMAT phrase says what a VARDATE's does.
Type TypeOfVarDate(const std::string& written) {
  std::string format = ToUpper(written);
  std::ranges::replace(format, ' ', 'B');
  if (const size_t at = format.find("AM"); at != std::string::npos) format.replace(at, 2, "T");
  const auto has = [&](const char* part) { return format.find(part) != std::string::npos; };
  const bool has_time = has("HH");
  const bool has_date = has("Y") || has("D");
  const TypeKind clock = has("Z") ? (has_date ? TypeKind::kTimestampTz : TypeKind::kTimeTz)
                                  : (has_date ? TypeKind::kTimestamp : TypeKind::kTime);
  return {.kind = has_time ? clock : TypeKind::kDate, .scale = has_time ? 6 : 0, .format = format};
}

// A month, day or hour may have one digit. So may the fraction of a second, which means tenths.
std::string WithTwoDigits(std::string_view text) {
  std::string padded;
  for (size_t at = 0; at < text.size(); ++at) {
    const char before = at == 0 ? ' ' : text[at - 1];
    const bool is_alone = sql::IsDigit(text[at]) && !sql::IsDigit(before) &&
                          (at + 1 == text.size() || !sql::IsDigit(text[at + 1]));
    if (is_alone && (before != '.' || text.substr(0, at).find(':') == std::string_view::npos)) padded += '0';
    padded += text[at];
  }
  return padded;
}

}  // namespace

Rewrite RewriteDate(const Type& from, const std::string& format_in, const std::string& format_out,
                    const ValueRules& rules) {
  const Type read = from.IsCharacter() ? TypeOfVarDate(format_in) : from;
  const Type written = TypeOfVarDate(format_out);
  Type plain = read;
  plain.format.clear();
  return {
      {TypeKind::kVarChar},
      [is_text = from.IsCharacter(), parse = Converter(from, read, CastKind::kCast, rules),
       change = Converter(plain, written, CastKind::kCast, rules),
       spell = FormatterFor(written, DateForm::kAnsi).spell](Value& value, Arena& arena) -> Fault {
        if (value.is_null()) return {};
        Value moment = is_text ? arena.CopyText(WithTwoDigits(WithoutOuterBlanks(value.text()))) : value;
        if (is_text && moment.text().empty()) {
          value = Value::Null();
          return {};
        }
        if (parse.Convert(moment, moment, arena) || moment.is_null() || change.Convert(moment, moment, arena))
          return {code::kRecordLength, "is not a date or time of the form that FORMATIN gives"};
        value = arena.CopyText(spell(moment));
        return {};
      }};
}

Rewrite RewriteFileName(bool holds_bytes, const std::string& charset, const Settings& settings) {
  return {{holds_bytes ? TypeKind::kVarByte : TypeKind::kVarChar}, [=](Value& value, Arena& arena) -> Fault {
            const std::string path =
                value.is_null() ? "" : MapPath(WithoutOuterBlanks(value.text()), settings);
            if (path.empty()) {
              value = Value::Null();
              return {};
            }
            if (IsStandardInput(path) || !RegularFileSize(path))
              return {code::kRecordLength, "names no file"};
            try {
              const std::string content = holds_bytes ? ReadFile(path) : TextToUtf8(ReadFile(path), charset);
              if (!holds_bytes && CountValidUtf8(content) < content.size())
                return {code::kUntranslatable, "names a file that is not text of the job's character set"};
              value = arena.CopyText(content);
              return {};
            } catch (const Error& error) {
              return {code::kRecordLength,
                      arena.CopyPhrase(fmt::format("names a file that cannot be used: {}", error.what()))};
            }
          }};
}

Rewrite RewriteHex() {
  return {{TypeKind::kVarByte}, [](Value& value, Arena& arena) -> Fault {
            if (value.is_null()) return {};
            const std::optional<std::string> bytes = BytesOfHex(value.text());
            if (!bytes) return {code::kRecordLength, "is not pairs of hex digits"};
            value = arena.CopyText(*bytes);
            return {};
          }};
}

Rewrite RewriteNull(const Type& type) {
  return {type, [](Value& value, Arena& /*arena*/) -> Fault {
            if (value.is_null()) value = Value::Text("");
            return {};
          }};
}

Rewrite RewriteAsReport(const Type& from, const ValueRules& rules) {
  return {{TypeKind::kVarChar},
          [spell = FormatterFor(from, rules.date_form).spell](Value& value, Arena& arena) -> Fault {
            if (!value.is_null()) value = arena.CopyText(spell(value));
            return {};
          }};
}

}  // namespace longshore::record
