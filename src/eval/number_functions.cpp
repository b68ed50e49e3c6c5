#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "eval/arithmetic.h"
#include "eval/call.h"
#include "eval/mask.h"
#include "eval/number_mask.h"
#include "value/format.h"
#include "value/number_format.h"
#include "value/utf8.h"

namespace longshore::eval {
namespace {

// `change` maps a Decimal, given all the arguments, to another. The result has the argument's type, with room
// for a carry.
template <typename Change>
NodePointer BindExactChange(Call& call, Change change) {
  const Type from = call.TakeNumber(0);
  Type type = from;
  if (type.IsInteger()) type.kind = std::max(type.kind, TypeKind::kInteger);
  if (type.kind == TypeKind::kDecimal) type.precision = std::min(DigitsOf(type) + 1, kMaxDecimalDigits);
  return call.Strict(type, [=, range = RangeOf(type)](const Value* args, Value& out, Arena&) {
    if (from.kind == TypeKind::kFloat && !std::isfinite(args[0].floating())) return kArithmeticOverflow;
    const Decimal result = change(DecimalOf(args[0], from), args);
    if (from.kind == TypeKind::kFloat) return GiveFloat(DoubleFromDecimal(result), out);
    if (from.kind == TypeKind::kNumber) return GiveNumber(PackNumber(result), out);
    return GiveExact(Rescale(result, from.scale, Rounding::kTowardZero), range, out);
  });
}

Decimal WithAtMostPlaces(Decimal number, int64_t places, Rounding rounding) {
  if (places >= number.scale) return number;
  const auto scale = static_cast<int>(std::max<int64_t>(places, -400));
  return {Rescale(number, scale, rounding).value_or(0), scale};
}

NodePointer BindAbs(Call& call) {
  return BindExactChange(
      call, [](Decimal number, const Value*) { return Decimal{Magnitude(number.digits), number.scale}; });
}

NodePointer BindRoundOrTrunc(Call& call) {
  const bool rounds = call.tree.text == "ROUND";
  if (!rounds && call.type(0).IsDateTime()) return BindDateTimeTrunc(call);
  if (call.type(0).IsDateTime()) call.Refuse(0, "a number");
  call.TakeInteger(1);
  return BindExactChange(call,
                         [rounds, has_places = call.args.size() > 1](Decimal number, const Value* args) {
                           return WithAtMostPlaces(number, has_places ? args[1].int64() : 0,
                                                   rounds ? Rounding::kHalfAway : Rounding::kTowardZero);
                         });
}

// `kDirection` is 1 for the ceiling.
template <int kDirection>
NodePointer BindWhole(Call& call) {
  return BindExactChange(call, [](Decimal number, const Value*) {
    Decimal whole = WithAtMostPlaces(number, 0, Rounding::kTowardZero);
    if (CompareDecimals(number, whole) == kDirection) whole.digits += kDirection;
    return whole;
  });
}

NodePointer BindSignOf(Call& call) {
  call.Take(0, {.kind = TypeKind::kFloat});
  return call.Strict({.kind = TypeKind::kInteger}, [](const Value* args, Value& out, Arena&) {
    out = Value::Integer(static_cast<int>(args[0].floating() > 0) - static_cast<int>(args[0].floating() < 0));
    return Fault{};
  });
}

NodePointer BindFloatFunction(Call& call, double (*function)(double)) {
  const Type type{.kind = TypeKind::kFloat};
  call.Take(0, type);
  return call.Strict(type, [function](const Value* args, Value& out, Arena&) {
    return GiveFloat(function(args[0].floating()), out);
  });
}

Fault ReadMaskedNumber(Value text, const NumberMask* mask, Value& out) {
  const auto has = [&](char symbol) { return text.text().find(symbol) != std::string_view::npos; };
  const NumberSyntax syntax{.mode =
                                mask != nullptr ? NumberSyntax::Mode::kChecked : NumberSyntax::Mode::kPlain};
  NumberText number;
  if (WithoutTrailingBlanks(text.text()).empty() || ReadNumberText(text.text(), syntax, number)) return {};
  if (mask != nullptr &&
      ((has(',') && !mask->Has(',')) || has('$') != mask->Has('$') ||
       (!number.digits.empty() &&
        (-number.exponent > mask->decimals ||
         static_cast<int64_t>(number.digits.size()) + number.exponent > mask->whole_digits)))) {
    return {};
  }
  out = number.Packed().value_or(Value::Null());
  return {};
}

NodePointer BindToNumber(Call& call) {
  const Type type{.kind = TypeKind::kNumber};
  if (call.type(0).IsNumeric() && call.args.size() == 1) return Coerced(call.args[0], type, call.rules);
  call.TakeText(0);
  if (call.args.size() == 1) {
    return call.Strict(
        type, [](const Value* args, Value& out, Arena&) { return ReadMaskedNumber(args[0], nullptr, out); });
  }
  return BindWithMask(
      call, type, "", [](std::string_view text) { return NumberMask(text); },
      [](Value text, const NumberMask& mask, Value& out, Arena&) {
        return ReadMaskedNumber(text, &mask, out);
      });
}

std::string SpellWithMask(Decimal number, const NumberMask& mask, const NumberFormat& format) {
  std::string text = format.Spell(WithAtMostPlaces(number, mask.decimals, Rounding::kHalfAway));
  std::ranges::replace(text, '*', '#');
  if (!mask.is_trimmed) return text;
  for (size_t at = mask.picture.size() - 1;
       mask.decimals > 0 && mask.picture[at] == '9' && text.ends_with('0'); --at)
    text.pop_back();
  std::erase(text, ' ');
  return text;
}

NodePointer BindToChar(Call& call) {
  if (call.type(0).IsDateTime()) return BindDateTimeToChar(call);
  const Type text{.kind = TypeKind::kVarChar, .case_specific = call.case_specific};
  if (call.args.size() == 1 && !call.type(0).IsNumeric()) return Coerced(call.args[0], text, call.rules);
  call.Take(0, {.kind = TypeKind::kNumber});
  if (call.args.size() == 1) return Coerced(call.args[0], text, call.rules);
  const auto parse = [](std::string_view written) {
    const NumberMask mask(written);
    return std::pair(mask, mask.AsFormat());
  };
  return BindWithMask(call, text, "", parse, [](Value number, const auto& mask, Value& out, Arena& arena) {
    out = arena.CopyText(SpellWithMask(UnpackNumber(number), mask.first, mask.second));
    return Fault{};
  });
}

}  // namespace

std::span<const FunctionEntry> NumberFunctions() {
  static constexpr auto kEntries = std::to_array<FunctionEntry>({
      {"ABS", 1, 1, BindAbs},
      {"CEIL", 1, 1, BindWhole<1>},
      {"CEILING", 1, 1, BindWhole<1>},
      {"EXP", 1, 1, [](Call& call) { return BindFloatFunction(call, [](double x) { return std::exp(x); }); }},
      {"FLOOR", 1, 1, BindWhole<-1>},
      {"LN", 1, 1,
       [](Call& call) { return BindFloatFunction(call, [](double x) { return std::log(x > 0 ? x : -1); }); }},
      {"LOG", 1, 1,
       [](Call& call) {
         return BindFloatFunction(call, [](double x) { return std::log10(x > 0 ? x : -1); });
       }},
      {"MOD", 2, 2, [](Call& call) { return BindArithmetic(call, sql::ExpressionKind::kModulo); }},
      {"POWER", 2, 2, [](Call& call) { return BindArithmetic(call, sql::ExpressionKind::kPower); }},
      {"ROUND", 1, 2, BindRoundOrTrunc},
      {"SIGN", 1, 1, BindSignOf},
      {"SQRT", 1, 1,
       [](Call& call) { return BindFloatFunction(call, [](double x) { return std::sqrt(x); }); }},
      {"TO_CHAR", 1, 2, BindToChar},
      {"TO_NUMBER", 1, 2, BindToNumber},
      {"TRUNC", 1, 2, BindRoundOrTrunc},
  });
  return kEntries;
}

}  // namespace longshore::eval
