#include "eval/typing.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "value/number.h"

namespace longshore::eval {
namespace {

[[noreturn]] void RefusePair(std::string_view what, const Type& a, const Type& b, int number) {
  throw Error(ReturnCode::kUserError,
              fmt::format("{} {} and {}; CAST one of them", what, TypeName(a), TypeName(b)), number);
}

bool CountsAsNumber(const Type& type) { return type.IsNumeric() || type.kind == TypeKind::kBoolean; }

Type CommonTextType(const Type& a, const Type& b) {
  const bool is_unlimited = !a.IsCharacter() || !b.IsCharacter() || a.length == 0 || b.length == 0;
  return {
      .kind = a.kind == TypeKind::kChar && b.kind == TypeKind::kChar ? TypeKind::kChar : TypeKind::kVarChar,
      .length = is_unlimited ? 0 : std::max(a.length, b.length),
      .case_specific = a.case_specific || b.case_specific,
      .blanks_count = a.blanks_count || b.blanks_count};
}

Type CommonNumberType(const Type& a, const Type& b) {
  if (a.kind == TypeKind::kBoolean || b.kind == TypeKind::kBoolean)
    return a.kind == TypeKind::kBoolean ? b : a;
  const TypeKind kind = std::max(a.kind, b.kind);
  if (kind > TypeKind::kDecimal || (kind < TypeKind::kDecimal && !a.is_unsigned && !b.is_unsigned))
    return {.kind = kind};
  const int scale = std::max(a.scale, b.scale);
  const int whole_digits = std::max(DigitsOf(a) - a.scale, DigitsOf(b) - b.scale);
  return {.kind = TypeKind::kDecimal,
          .precision = std::min(whole_digits + scale, kMaxDecimalDigits),
          .scale = scale};
}

bool AreLikeIntervals(const Type& a, const Type& b) {
  return a.kind == TypeKind::kInterval && b.kind == TypeKind::kInterval &&
         a.CountsMonths() == b.CountsMonths();
}

Type CommonTypeOfTwo(const Type& a, const Type& b) {
  if (a.kind == TypeKind::kNull || a == b) return b;
  if (b.kind == TypeKind::kNull) return a;
  if (CountsAsNumber(a) && CountsAsNumber(b)) return CommonNumberType(a, b);
  const auto mixes_with_text = [](const Type& type) {
    return type.IsCharacter() || CountsAsNumber(type) || type.kind >= TypeKind::kUuid;
  };
  if (mixes_with_text(a) && mixes_with_text(b)) return CommonTextType(a, b);
  if (a.IsBytes() && b.IsBytes()) return {.kind = TypeKind::kVarByte};
  const int scale = std::max(a.scale, b.scale);
  if ((a.IsDateTime() && a.kind == b.kind) || (a.IsTime() && b.IsTime()) ||
      (a.IsTimestamp() && b.IsTimestamp())) {
    return {.kind = std::min(a.kind, b.kind), .scale = scale, .format = a.format};
  }
  if (AreLikeIntervals(a, b)) {
    return {.kind = TypeKind::kInterval,
            .precision = a.first_unit == b.first_unit ? std::max(a.precision, b.precision) : 0,
            .scale = scale,
            .first_unit = std::min(a.first_unit, b.first_unit),
            .last_unit = std::max(a.last_unit, b.last_unit)};
  }
  if (a.kind == TypeKind::kPeriod && a.element == b.element) return a.scale < b.scale ? b : a;
  RefusePair("one result cannot be both", a, b, 3800);
}

Type TypeForComparingText(const Type& text, const Type& other, const ValueRules& rules) {
  if (other.IsCharacter()) {
    Type type = CommonTextType(text, other);
    if (text.kind == TypeKind::kChar || other.kind == TypeKind::kChar) type.blanks_count = false;
    return type;
  }
  if (other.kind == TypeKind::kFloat) return {.kind = TypeKind::kFloat, .precision = other.precision};
  if (other.IsNumeric()) {
    // Teradata refuses to compare these, since a FLOAT would lose their digits.
    const bool both_long = (text.length == 0 || text.length > 16) && DigitsOf(other) > 16;
    return both_long ? Type{.kind = TypeKind::kNumber} : NumberTypeForText(rules);
  }
  if (other.kind == TypeKind::kEnum) return {.kind = TypeKind::kVarChar, .case_specific = true};
  Type type = other;
  if (other.IsTime() || other.IsTimestamp()) type.scale = other.format.empty() ? 6 : other.scale;
  if (other.kind == TypeKind::kInterval) type.precision = 0;
  return type;
}

}  // namespace

Type ComparisonType(const Type& a, const Type& b, const ValueRules& rules) {
  if (a.kind == TypeKind::kNull || b.kind == TypeKind::kNull) return a.kind == TypeKind::kNull ? b : a;
  if (a.IsBytes() != b.IsBytes()) RefusePair("there is no comparison between", a, b, 3640);
  if (a.IsBytes()) return {.kind = TypeKind::kVarByte};
  if (a.IsCharacter()) return TypeForComparingText(a, b, rules);
  if (b.IsCharacter()) return TypeForComparingText(b, a, rules);
  const auto is_number_or_date = [](const Type& type) {
    return CountsAsNumber(type) || type.kind == TypeKind::kDate;
  };
  if (a.kind == b.kind && (a.kind == TypeKind::kDate || a.kind >= TypeKind::kUuid)) return a;
  if (is_number_or_date(a) && is_number_or_date(b)) {
    return {.kind = a.kind == TypeKind::kFloat || b.kind == TypeKind::kFloat ? TypeKind::kFloat
                                                                             : TypeKind::kNumber};
  }
  // A timestamp meets a date as its own date.
  if ((a.IsTimestamp() && b.kind == TypeKind::kDate) || (a.kind == TypeKind::kDate && b.IsTimestamp())) {
    return {.kind = TypeKind::kDate};
  }
  if ((a.IsTime() && b.IsTime()) || (a.IsTimestamp() && b.IsTimestamp()))
    return {.kind = std::min(a.kind, b.kind), .scale = 6};
  if (AreLikeIntervals(a, b) || (a.kind == TypeKind::kPeriod && a.element == b.element))
    return CommonTypeOfTwo(a, b);
  RefusePair("there is no comparison between", a, b, 5407);
}

Type CommonType(std::span<const Type> branches) {
  Type common;
  for (const Type& branch : branches) common = CommonTypeOfTwo(common, branch);
  return common;
}

Type NumberTypeForText(const ValueRules& rules) {
  return {.kind = rules.teradata ? TypeKind::kFloat : TypeKind::kNumber};
}

}  // namespace longshore::eval
