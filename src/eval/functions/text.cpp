// Functions that make text from text.

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/error.h"
#include "eval/functions/shared.h"
#include "value/codes.h"
#include "value/utf8.h"

namespace longshore::eval {
namespace {

constexpr Fault kResultTooLong{code::kTextTooLong, "gives text of more than 16 MiB"};

size_t CountOrZero(Value count) { return static_cast<size_t>(std::max<int64_t>(count.int64(), 0)); }

std::string CountOf(const SqlCall& call, size_t index) {
  return fmt::format(
      "CAST(CASE WHEN {0} < 0 THEN 0 WHEN {0} > 500000000 THEN 500000000 ELSE {0} END AS integer)",
      call[index]);
}

std::string_view LastCharacter(std::string_view text) {
  size_t at = text.size() - 1;
  while (at > 0 && !StartsCharacter(text[at])) --at;
  return text.substr(at);
}

std::string_view TextOrEmpty(Value value) { return value.is_null() ? std::string_view() : value.text(); }

NodePointer MakeCaseChange(const NodePointer& operand, const char* name,
                           void (*change)(std::string_view, std::string&)) {
  return MakeOperation(Action::kStrictCall, name, operand->type, {operand},
                       [change](const Value* args, Value& out, Arena& arena) {
                         thread_local std::string changed;
                         change(args[0].text(), changed);
                         out = arena.CopyText(changed);
                         return Fault{};
                       });
}

NodePointer BindUpperOrLower(Call& call) {
  if (!call.type(0).IsCharacter()) call.TakeText(0);
  return call.tree.text == "UPPER" ? MakeUpperCase(call.args[0])
                                   : MakeCaseChange(call.args[0], "LOWER", LowerCaseText);
}

Fragment PrintUpperOrLower(const SqlCall& call) {
  if (call.tree.text == "UPPER") return PrintUpper(call.printer, call.args[0]);
  return call.Give(LowerCased(call.printer.dialect, call[0]));
}

// A word is a run of letters and digits.
void CapitalizeWords(std::string_view text, std::string& out) {
  out.clear();
  std::string changed;
  for (bool in_word = false; !text.empty(); text = AfterCharacters(text, 1)) {
    (in_word ? LowerCaseText : UpperCaseText)(FirstCharacters(text, 1), changed);
    out += changed;
    in_word = u_isalnum(static_cast<UChar32>(FirstCodePoint(text))) != 0;
  }
}

NodePointer BindInitCap(Call& call) {
  if (!call.type(0).IsCharacter()) call.TakeText(0);
  return MakeCaseChange(call.args[0], "INITCAP", CapitalizeWords);
}

Fragment PrintInitCap(const SqlCall& call) {
  const Printer& printer = call.printer;
  if (!printer.is_duckdb()) return call.Give(CaseChanged(printer.dialect, "initcap", call[0]));
  const std::string word = "\"\x1Aw\"";
  const Fragment first{fmt::format("left({}, 1)", word), call.result};
  return call.Give(fmt::format(
      R"(array_to_string(list_transform(regexp_extract_all({0}, '[\pL\p{{Nd}}]+|[^\pL\p{{Nd}}]|^$'), lambda {1}: {2} || lower(substr({1}, 2))), ''))",
      call[0], word, PrintUpper(printer, first).sql));
}

bool TrimsStart(const sql::Expression& tree) { return tree.text != "TRAILING" && tree.text != "RTRIM"; }
bool TrimsEnd(const sql::Expression& tree) { return tree.text != "LEADING" && tree.text != "LTRIM"; }

// Drops any of the second argument's characters, or blanks.
NodePointer BindTrim(Call& call) {
  const bool leading = TrimsStart(call.tree);
  const bool trailing = TrimsEnd(call.tree);
  const Type type = TextLikeFirst(call);
  call.TakeText(1);
  return call.Strict(
      type, [leading, trailing, has_set = call.args.size() > 1](const Value* args, Value& out, Arena&) {
        std::string_view text = args[0].text();
        const std::string_view set = has_set ? args[1].text() : " ";
        const auto is_dropped = [&](std::string_view character) {
          return set.find(character) != std::string_view::npos;
        };
        while (leading && !text.empty() && is_dropped(FirstCharacters(text, 1)))
          text = AfterCharacters(text, 1);
        while (trailing && !text.empty() && is_dropped(LastCharacter(text)))
          text.remove_suffix(LastCharacter(text).size());
        return GiveText(text, out);
      });
}

Fragment PrintTrim(const SqlCall& call) {
  std::string sql = call[0];
  if (TrimsStart(call.tree)) sql = fmt::format("ltrim({}, {})", sql, call.Or(1, "' '"));
  if (TrimsEnd(call.tree)) sql = fmt::format("rtrim({}, {})", sql, call.Or(1, "' '"));
  return call.Give(sql);
}

NodePointer BindConcat(Call& call) {
  Type type{.kind = call.type(0).IsBytes() ? TypeKind::kVarByte : TypeKind::kVarChar};
  size_t length = 0;
  for (size_t index = 0; index < call.args.size(); ++index) {
    if (type.IsBytes()) call.Take(index, type);
    const Type part = type.IsBytes() ? type : call.TakeText(index);
    length += part.length == 0 ? kLongestText : static_cast<size_t>(part.length);
    type.case_specific = type.case_specific || part.case_specific;
    type.blanks_count = type.blanks_count || part.blanks_count;
  }
  type.length = length < kLongestText ? static_cast<int>(length) : 0;
  return call.Strict(type, [count = call.args.size()](const Value* args, Value& out, Arena& arena) {
    size_t size = 0;
    for (const Value part : std::span(args, count)) size += part.text().size();
    if (size > kLongestText) return kResultTooLong;
    char* end = arena.Allocate(size);
    out = Value::Text({end, size});
    for (const Value part : std::span(args, count)) end += part.text().copy(end, part.text().size());
    return Fault{};
  });
}

Fragment PrintConcat(const SqlCall& call) {
  std::vector<std::string> parts;
  for (const Fragment& arg : call.args) parts.push_back(arg.sql);
  return call.Give('(' + JoinSql(parts, " || ") + ')');
}

NodePointer BindSubstring(Call& call) {
  const bool is_bytes = call.type(0).IsBytes();
  const Type type =
      is_bytes ? Type{.kind = TypeKind::kVarByte, .length = call.type(0).length} : TextLikeFirst(call);
  call.TakeInteger(1);
  call.TakeInteger(2);
  return call.Strict(type, [is_bytes, has_length = call.args.size() > 2](const Value* args, Value& out,
                                                                         Arena&) {
    if (has_length && args[2].int64() < 0)
      return Fault{code::kBadSubstring, "asks SUBSTR for a negative length"};
    const auto before = [&](Int128 position) {
      const auto count = static_cast<size_t>(std::clamp<Int128>(position - 1, 0, args[0].text().size()));
      return is_bytes ? args[0].text().substr(0, count) : FirstCharacters(args[0].text(), count);
    };
    const std::string_view kept = has_length ? before(args[1].integer() + args[2].integer()) : args[0].text();
    return GiveText(kept.substr(before(args[1].integer()).size()), out);
  });
}

// Positions before the first use up length, where DuckDB would count from the end.
Fragment PrintSubstring(const SqlCall& call) {
  const bool is_bytes = call.result.IsBytes();
  const std::string text = is_bytes ? call.printer.Hex(call[0]) : call[0];
  const auto count_before = [&](const std::string& position) {
    return fmt::format(
        "CAST(CASE WHEN {0} < 1 THEN 0 WHEN {0} > 500000000 THEN 500000000 ELSE {0} - 1 END AS integer) * "
        "{1}",
        position, is_bytes ? 2 : 1);
  };
  const bool has_length = call.args.size() > 2;
  const auto is_plain = [&](size_t index) {
    return call.Known(index).value_or(0) > 0 && *call.Known(index) < 500'000'000;
  };
  if (!is_bytes && is_plain(1) && (!has_length || is_plain(2))) {
    return call.Give(fmt::format("substr({}, {}{})", text, *call.Known(1),
                                 has_length ? fmt::format(", {}", *call.Known(2)) : ""));
  }
  // A sum that could overflow lies beyond any text.
  const std::string end =
      fmt::format("CASE WHEN {0} > 500000000 OR ({0} > 0 AND {1} > 500000000) THEN {1} ELSE {0} + {1} END",
                  call[1], call.Or(2, ""));
  const std::string kept = has_length ? fmt::format("left({}, {})", text, count_before(end)) : text;
  const std::string rest = fmt::format("substr({}, {} + 1)", kept, count_before(call[1]));
  Fragment result = call.Give(is_bytes ? call.printer.Unhex(rest) : rest);
  if (!has_length) return result;
  return call.printer.FailIf(
      fmt::format("{} < 0 AND {} IS NOT NULL AND {} IS NOT NULL", call[2], call[0], call[1]),
      code::kBadSubstring, "SUBSTR is given a negative length for", call[0], result);
}

NodePointer BindLeftOrRight(Call& call) {
  const Type type = TextLikeFirst(call);
  call.TakeInteger(1);
  return call.Strict(type, [is_left = call.tree.text == "LEFT"](const Value* args, Value& out, Arena&) {
    const std::string_view text = args[0].text();
    const size_t count = CountOrZero(args[1]);
    if (is_left) return GiveText(FirstCharacters(text, count), out);
    return GiveText(AfterCharacters(text, std::max(CountCharacters(text), count) - count), out);
  });
}

Fragment PrintLeftOrRight(const SqlCall& call) {
  return call.Give(fmt::format("{}({}, {})", call.tree.text, call[0], CountOf(call, 1)));
}

NodePointer BindPad(Call& call) {
  const Type type = TextLikeFirst(call, true);
  call.TakeInteger(1);
  call.TakeText(2);
  return call.Strict(type, [is_left = call.tree.text == "LPAD", has_fill = call.args.size() > 2](
                               const Value* args, Value& out, Arena& arena) {
    const size_t width = CountOrZero(args[1]);
    if (width > kLongestText) return kResultTooLong;
    const std::string text(FirstCharacters(args[0].text(), width));
    const std::string_view fill = has_fill ? args[2].text() : " ";
    std::string padding;
    for (size_t missing = width - CountCharacters(text); missing > 0 && !fill.empty();) {
      const std::string_view piece = FirstCharacters(fill, missing);
      padding += piece;
      missing -= CountCharacters(piece);
    }
    return GiveCopy(is_left ? padding + text : text + padding, out, arena);
  });
}

Fragment PrintPad(const SqlCall& call) {
  Fragment padded =
      call.Give(fmt::format("CASE WHEN {3} = '' THEN left({1}, {2}) ELSE {0}({1}, {2}, {3}) END",
                            call.tree.text, call[0], CountOf(call, 1), call.Or(2, "' '")));
  if (std::cmp_less_equal(call.Known(1).value_or(INT64_MAX), kLongestText)) return padded;
  return call.printer.FailIf(fmt::format("{} > {} AND {}", call[1], kLongestText, call.AllPresent()),
                             code::kTextTooLong, call.tree.text + " is asked for more than 16 MiB", call[1],
                             padded);
}

std::string ReplaceEach(std::string_view text, std::string_view sought, std::string_view replacement) {
  std::string result;
  for (size_t at = text.find(sought); at != std::string_view::npos && result.size() <= kLongestText;
       at = text.find(sought)) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + sought.size());
  }
  return result.append(text);
}

std::string TranslateEach(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (; !text.empty(); text = AfterCharacters(text, 1)) {
    const std::string_view character = FirstCharacters(text, 1);
    const size_t at = from.find(character);
    result += at == std::string_view::npos
                  ? character
                  : FirstCharacters(AfterCharacters(to, CountCharacters(from.substr(0, at))), 1);
  }
  return result;
}

template <std::string (*kRewrite)(std::string_view, std::string_view, std::string_view)>
NodePointer BindRewrite(Call& call) {
  const Type type = TextLikeFirst(call, true);
  call.TakeText(1);
  call.TakeText(2);
  return call.Lenient(type, [has_third = call.args.size() > 2](const Value* args, Value& out, Arena& arena) {
    out = args[0];
    if (out.is_null() || TextOrEmpty(args[1]).empty()) return Fault{};
    return GiveCopy(kRewrite(args[0].text(), args[1].text(), has_third ? TextOrEmpty(args[2]) : ""), out,
                    arena);
  });
}

Fragment PrintRewrite(const SqlCall& call) {
  return call.Give(fmt::format("{}({}, coalesce({}, ''), coalesce({}, ''))",
                               call.tree.text == "OREPLACE" ? "replace" : "translate", call[0], call[1],
                               call.Or(2, "''")));
}

NodePointer BindReverse(Call& call) {
  const Type type = TextLikeFirst(call);
  return call.Strict(type, [](const Value* args, Value& out, Arena& arena) {
    std::string result;
    for (std::string_view text = args[0].text(); !text.empty();
         text.remove_suffix(LastCharacter(text).size())) {
      result += LastCharacter(text);
    }
    return GiveCopy(result, out, arena);
  });
}

Fragment PrintReverse(const SqlCall& call) { return call.Give(Reversed(call.printer, call[0])); }

NodePointer BindUser(Call& call) {
  return MakeConstant(Value::Text(call.rules.user),
                      {.kind = TypeKind::kVarChar, .length = 128, .case_specific = call.case_specific});
}

// DuckDB has no users, so each SQL session tells it the logon's.
Fragment PrintUser(const SqlCall& call) {
  return call.GiveCast(call.printer.is_duckdb() ? "coalesce(getvariable('longshore_user'), CURRENT_USER)"
                                                : "CURRENT_USER");
}

}  // namespace

Fault GiveText(std::string_view text, Value& out) {
  out = Value::Text(text);
  return {};
}

Fault GiveCopy(std::string_view text, Value& out, Arena& arena) {
  if (text.size() > kLongestText) return kResultTooLong;
  out = arena.CopyText(text);
  return {};
}

Fault GiveCount(size_t count, Value& out) {
  out = Value::Integer(count);
  return {};
}

Type TextLikeFirst(Call& call, bool may_grow) {
  Type type = call.TakeText(0);
  type.format.clear();
  if (may_grow) type.length = 0;
  return type;
}

std::string_view AfterCharacters(std::string_view text, size_t count) {
  return text.substr(FirstCharacters(text, count).size());
}

char32_t FirstCodePoint(std::string_view text) {
  const std::string_view bytes = FirstCharacters(text, 1);
  char32_t point = static_cast<unsigned char>(text[0]) &
                   (bytes.size() == 1 ? 0xFFU : 0x7FU >> std::min<size_t>(bytes.size(), 4));
  for (const char byte : bytes.substr(1)) point = (point << 6) | (static_cast<unsigned char>(byte) & 0x3FU);
  return point;
}

NodePointer MakeUpperCase(const NodePointer& operand) {
  return operand->type.IsCharacter() ? MakeCaseChange(operand, "UPPER", UpperCaseText) : operand;
}

Fragment PrintUpper(const Printer& printer, const Fragment& text) {
  if (!text.type.IsCharacter()) return text;
  return {UpperCased(printer.dialect, text.sql), text.type};
}

// DuckDB's own keeps a combining mark behind its letter.
std::string Reversed(const Printer& printer, const std::string& text) {
  if (!printer.is_duckdb()) return fmt::format("reverse({})", text);
  return fmt::format("array_to_string(list_reverse(string_split({}, '')), '')", text);
}

const FunctionEntry kConcatOperator{"||", 2, kAnyCount, BindConcat, PrintConcat};
const FunctionEntry kTrimOperator{"TRIM", 1, 2, BindTrim, PrintTrim};

std::span<const FunctionEntry> TextFunctions() {
  static constexpr auto kEntries = std::to_array<FunctionEntry>({
      {"CONCAT", 2, kAnyCount, BindConcat, PrintConcat},
      {"INITCAP", 1, 1, BindInitCap, PrintInitCap},
      {"LEFT", 2, 2, BindLeftOrRight, PrintLeftOrRight},
      {"LOWER", 1, 1, BindUpperOrLower, PrintUpperOrLower},
      {"LPAD", 2, 3, BindPad, PrintPad},
      {"LTRIM", 1, 2, BindTrim, PrintTrim},
      {"OREPLACE", 2, 3, BindRewrite<ReplaceEach>, PrintRewrite},
      {"OTRANSLATE", 3, 3, BindRewrite<TranslateEach>, PrintRewrite},
      {"REVERSE", 1, 1, BindReverse, PrintReverse},
      {"RIGHT", 2, 2, BindLeftOrRight, PrintLeftOrRight},
      {"RPAD", 2, 3, BindPad, PrintPad},
      {"RTRIM", 1, 2, BindTrim, PrintTrim},
      {"SUBSTR", 2, 3, BindSubstring, PrintSubstring},
      {"UPPER", 1, 1, BindUpperOrLower, PrintUpperOrLower},
      {"USER", 0, 0, BindUser, PrintUser, Trait::kReadsSession},
  });
  return kEntries;
}

}  // namespace longshore::eval
