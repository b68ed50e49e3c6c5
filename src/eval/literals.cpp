#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "base/error.h"
#include "eval/call.h"
#include "value/number.h"
#include "value/utf8.h"

namespace longshore::eval {
namespace {

Type TypeOfNumberLiteral(std::string_view text) {
  if (text.find_first_of("eE") != std::string_view::npos) return {.kind = TypeKind::kFloat};
  const size_t radix = std::min(text.find('.'), text.size());
  if (int32_t integer = 0;
      radix == text.size() && std::from_chars(text.data(), text.data() + radix, integer).ec == std::errc()) {
    if (integer <= INT8_MAX) return {.kind = TypeKind::kByteInt};
    return {.kind = integer <= INT16_MAX ? TypeKind::kSmallInt : TypeKind::kInteger};
  }
  const size_t scale = radix == text.size() ? 0 : text.size() - radix - 1;
  const size_t precision = std::max<size_t>(radix - std::min(text.find_first_not_of('0'), radix) + scale, 1);
  if (precision > kMaxDecimalDigits)
    throw UserError("a number has at most 38 digits; write a longer one with an exponent");
  return {
      .kind = TypeKind::kDecimal, .precision = static_cast<int>(precision), .scale = static_cast<int>(scale)};
}

// The text of a literal decides its zone, its decimals and an interval's leading digits.
Type TypeOfTypedLiteral(std::string_view text, Type type) {
  constexpr std::string_view kDigits = "0123456789";
  const auto digits_from = [&](size_t at) {
    return at >= text.size()
               ? 0
               : static_cast<int>(std::min(text.find_first_not_of(kDigits, at), text.size()) - at);
  };
  if (type.kind == TypeKind::kDate || type.kind == TypeKind::kPeriod) return type;
  type.scale = text.find('.') == std::string_view::npos ? 0 : std::min(digits_from(text.find('.') + 1), 6);
  if (type.kind == TypeKind::kInterval) {
    type.precision = digits_from(text.find_first_of(kDigits));
  } else if (text.find_first_of("+-Z", text.find(':')) != std::string_view::npos) {
    type.kind = type.IsTime() ? TypeKind::kTimeTz : TypeKind::kTimestampTz;
  }
  return type;
}

NodePointer ReadLiteral(std::string_view text, const Type& type, ValueRules rules) {
  rules.date_form = DateForm::kAnsi;
  rules.plain = false;
  rules.radix = '.';
  Arena arena;
  Value value;
  const Converter converter({.kind = TypeKind::kVarChar}, type, CastKind::kAssign, rules);
  if (const Fault fault = converter.Convert(Value::Text(text), value, arena)) {
    throw Error(ReturnCode::kUserError, fmt::format("the literal '{}' {}", text, fault.reason), fault.code);
  }
  return MakeConstant(value, type);
}

}  // namespace

NodePointer BindLiteral(Call& call) {
  const std::string& text = call.tree.text;
  switch (call.tree.kind) {
    case sql::ExpressionKind::kNumber:
      return ReadLiteral(text, TypeOfNumberLiteral(text), call.rules);
    case sql::ExpressionKind::kTypedLiteral:
      return ReadLiteral(text, TypeOfTypedLiteral(text, call.tree.type), call.rules);
    case sql::ExpressionKind::kString:
      return MakeConstant(Value::Text(text), {.kind = TypeKind::kVarChar,
                                              .length = static_cast<int>(CountCharacters(text)),
                                              .case_specific = call.case_specific});
    case sql::ExpressionKind::kBytes:
      return MakeConstant(Value::Text(text),
                          {.kind = TypeKind::kVarByte, .length = static_cast<int>(text.size())});
    default:
      return MakeConstant(Value::Null(), {});
  }
}

}  // namespace longshore::eval
