#include <algorithm>
#include <array>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "eval/call.h"
#include "value/codes.h"
#include "value/render.h"
#include "value/utf8.h"

namespace longshore::eval {
namespace {

constexpr size_t kLongestText = size_t{16} << 20;
constexpr Fault kResultTooLong{code::kTextTooLong, "gives text of more than 16 MiB"};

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

// Text made from the first argument keeps its case and blank rules.
Type TextLikeFirst(Call& call, bool may_grow = false) {
  Type type = call.TakeText(0);
  type.format.clear();
  if (may_grow) type.length = 0;
  return type;
}

size_t CountOrZero(Value count) { return static_cast<size_t>(std::max<int64_t>(count.int64(), 0)); }

std::string_view AfterCharacters(std::string_view text, size_t count) {
  return text.substr(FirstCharacters(text, count).size());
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

// Drops any of the second argument's characters, or blanks.
NodePointer BindTrimOfEnds(Call& call, bool leading, bool trailing) {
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

NodePointer BindIndex(Call& call) {
  const bool text_is_specific = call.TakeText(0).case_specific;
  if (!call.TakeText(1).case_specific && !text_is_specific && call.tree.text == "INDEX") {
    for (NodePointer& arg : call.args) arg = MakeUpperCase(arg);
  }
  return call.Strict({.kind = TypeKind::kInteger}, [](const Value* args, Value& out, Arena&) {
    const size_t at = args[0].text().find(args[1].text());
    return GiveCount(at == std::string_view::npos ? 0 : CountCharacters(args[0].text().substr(0, at)) + 1,
                     out);
  });
}

NodePointer BindLength(Call& call) {
  const bool in_bytes = call.type(0).IsBytes() || call.tree.text == "OCTET_LENGTH";
  if (!call.type(0).IsBytes()) call.TakeText(0);
  return call.Strict({.kind = TypeKind::kInteger}, [in_bytes](const Value* args, Value& out, Arena&) {
    return GiveCount(in_bytes ? args[0].text().size() : CountCharacters(args[0].text()), out);
  });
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

// The nth run of characters that are not delimiters, or NULL.
NodePointer BindToken(Call& call) {
  const Type type = TextLikeFirst(call);
  call.TakeText(1);
  call.TakeInteger(2);
  return call.Strict(type, [count = call.args.size()](const Value* args, Value& out, Arena&) {
    const std::string_view delimiters = count > 1 ? args[1].text() : " ";
    int64_t wanted = count > 2 ? args[2].int64() : 1;
    if (wanted < 1) return Fault{code::kBadArgument, "asks STRTOK for a token before the first"};
    for (std::string_view rest = args[0].text(); !rest.empty(); rest = AfterCharacters(rest, 1)) {
      const std::string_view start = rest;
      while (!rest.empty() && delimiters.find(FirstCharacters(rest, 1)) == std::string_view::npos)
        rest = AfterCharacters(rest, 1);
      if (rest.size() < start.size() && --wanted == 0)
        return GiveText(start.substr(0, start.size() - rest.size()), out);
    }
    return Fault{};
  });
}

NodePointer BindChr(Call& call) {
  call.TakeInteger(0);
  return call.Strict({.kind = TypeKind::kVarChar, .length = 1, .case_specific = call.case_specific},
                     [](const Value* args, Value& out, Arena& arena) {
                       const int64_t point = args[0].int64();
                       if (point < 1 || point > 0xFF)
                         return Fault{code::kBadArgument, "asks CHR for a character outside 1 to 255"};
                       if (point < 0x80)
                         return GiveCopy(std::string(1, static_cast<char>(point)), out, arena);
                       return GiveCopy(std::string{static_cast<char>(0xC0 | (point >> 6)),
                                                   static_cast<char>(0x80 | (point & 0x3F))},
                                       out, arena);
                     });
}

void RequireBase16(const Call& call) {
  if (call.args.size() > 1 && !SameName(call.tree.children[1].text, "base16")) {
    throw UserError(call.tree.text + " is available with the encoding 'base16' only");
  }
}

NodePointer BindToBytes(Call& call) {
  RequireBase16(call);
  call.TakeText(0);
  const Type type{.kind = TypeKind::kVarByte};
  return call.Strict(type,
                     [read = Converter::FromRendered(type)](const Value* args, Value& out, Arena& arena) {
                       return read.Convert(args[0], out, arena);
                     });
}

NodePointer BindFromBytes(Call& call) {
  RequireBase16(call);
  call.Take(0, {.kind = TypeKind::kVarByte});
  return call.Strict({.kind = TypeKind::kVarChar}, [](const Value* args, Value& out, Arena& arena) {
    return GiveCopy(RenderValue(args[0], {.kind = TypeKind::kVarByte}), out, arena);
  });
}

NodePointer BindUser(Call& call) {
  return MakeConstant(Value::Text(call.rules.user),
                      {.kind = TypeKind::kVarChar, .length = 128, .case_specific = call.case_specific});
}

}  // namespace

NodePointer MakeUpperCase(const NodePointer& operand) {
  return operand->type.IsCharacter() ? MakeCaseChange(operand, "UPPER", UpperCaseText) : operand;
}

NodePointer BindTrim(Call& call) {
  return BindTrimOfEnds(call, call.tree.text != "TRAILING", call.tree.text != "LEADING");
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

std::span<const FunctionEntry> TextFunctions() {
  static constexpr auto kEntries = std::to_array<FunctionEntry>({
      {"BYTES", 1, 1, BindLength},
      {"CHAR_LENGTH", 1, 1, BindLength},
      {"CHR", 1, 1, BindChr},
      {"CONCAT", 2, kAnyCount, BindConcat},
      {"FROM_BYTES", 2, 2, BindFromBytes},
      {"INDEX", 2, 2, BindIndex},
      {"INSTR", 2, 2, BindIndex},
      {"LEFT", 2, 2, BindLeftOrRight},
      {"LENGTH", 1, 1, BindLength},
      {"LOWER", 1, 1, BindUpperOrLower},
      {"LPAD", 2, 3, BindPad},
      {"LTRIM", 1, 2, [](Call& call) { return BindTrimOfEnds(call, true, false); }},
      {"OCTET_LENGTH", 1, 1, BindLength},
      {"OREPLACE", 2, 3, BindRewrite<ReplaceEach>},
      {"OTRANSLATE", 3, 3, BindRewrite<TranslateEach>},
      {"REVERSE", 1, 1, BindReverse},
      {"RIGHT", 2, 2, BindLeftOrRight},
      {"RPAD", 2, 3, BindPad},
      {"RTRIM", 1, 2, [](Call& call) { return BindTrimOfEnds(call, false, true); }},
      {"STRTOK", 1, 3, BindToken},
      {"SUBSTR", 2, 3, BindSubstring},
      {"TO_BYTES", 1, 2, BindToBytes},
      {"UPPER", 1, 1, BindUpperOrLower},
      {"USER", 0, 0, BindUser},
  });
  return kEntries;
}

}  // namespace longshore::eval
