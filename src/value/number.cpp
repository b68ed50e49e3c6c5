#include "value/number.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include <fmt/core.h>

namespace longshore {
namespace {

// 128-bit division is a library call, so the usual small numbers avoid it.
template <typename Integer>
Integer DivideAndRound(Integer dividend, Integer divisor, Rounding rounding) {
  const Integer quotient = dividend / divisor;
  const Integer lost = dividend < 0 ? (quotient * divisor) - dividend : dividend - (quotient * divisor);
  if (rounding == Rounding::kTowardZero || lost < divisor - lost) return quotient;
  if (lost == divisor - lost && rounding == Rounding::kHalfEven && quotient % 2 == 0) return quotient;
  return dividend < 0 ? quotient - 1 : quotient + 1;
}

template <typename Integer>
Decimal WithoutTrailingZeros(Integer digits, int scale) {
  while (scale > 0 && digits % 10 == 0) {
    digits /= 10;
    --scale;
  }
  return {digits, scale};
}

}  // namespace

int CountDigits(Int128 number) {
  return static_cast<int>(std::upper_bound(kPowersOfTen.begin(), kPowersOfTen.end(), Magnitude(number)) -
                          kPowersOfTen.begin());
}

std::optional<Int128> Rescale(Decimal number, int scale, Rounding rounding) {
  const int shift = scale - number.scale;
  if (shift == 0 || number.digits == 0) return number.digits;
  if (shift > 0) {
    if (shift > kMaxDecimalDigits || Magnitude(number.digits) >= PowerOfTen(kMaxDecimalDigits - shift)) {
      return std::nullopt;
    }
    return number.digits * PowerOfTen(shift);
  }
  if (-shift > kMaxDecimalDigits) return 0;
  const Int128 divisor = PowerOfTen(-shift);
  if (FitsInt64(number.digits) && FitsInt64(divisor)) {
    return DivideAndRound(static_cast<int64_t>(number.digits), static_cast<int64_t>(divisor), rounding);
  }
  return DivideAndRound(number.digits, divisor, rounding);
}

int CompareDecimals(Decimal a, Decimal b) {
  if (a.scale > b.scale) return -CompareDecimals(b, a);
  const std::optional<Int128> aligned = Rescale(a, b.scale, Rounding::kTowardZero);
  if (!aligned) return a.digits < 0 ? -1 : 1;
  if (*aligned == b.digits) return 0;
  return *aligned < b.digits ? -1 : 1;
}

double DoubleFromDecimal(Decimal number) {
  // Both operands are exact here, so one division rounds correctly.
  if (Magnitude(number.digits) <= (Int128{1} << 53) && number.scale >= 0 && number.scale <= 18) {
    return static_cast<double>(static_cast<int64_t>(number.digits)) /
           static_cast<double>(static_cast<int64_t>(PowerOfTen(number.scale)));
  }
  const std::string text = fmt::format("{}e{}", number.digits, -number.scale);
  double result = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), result).ec != std::errc() && number.scale < 0) {
    return number.digits < 0 ? -HUGE_VAL : HUGE_VAL;
  }
  return result;
}

Decimal DecimalFromDouble(double number) {
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.data(), text.data() + text.size(), std::abs(number), std::chars_format::scientific)
          .ptr;
  int64_t digits = 0;
  int count = 0;
  const char* at = text.data();
  for (; *at != 'e'; ++at) {
    if (*at == '.') continue;
    digits = (digits * 10) + (*at - '0');
    ++count;
  }
  int exponent = 0;
  std::from_chars(at + (at[1] == '+' ? 2 : 1), end, exponent);
  return {number < 0 ? -digits : digits, count - 1 - exponent};
}

std::optional<Value> PackNumber(Decimal number) {
  if (!FitsInt64(number.digits) || number.scale < 0 || number.scale > kGreatestNumberScale) {
    // Fill exactly 36 digits, so that one spelling remains when the fraction's zeros are gone.
    const int scale =
        std::min(number.scale + kMaxNumberDigits - CountDigits(number.digits), kGreatestNumberScale);
    number = {Rescale(number, scale, Rounding::kHalfAway).value_or(0), scale};
    if (Magnitude(number.digits) == PowerOfTen(kMaxNumberDigits)) number = {number.digits / 10, scale - 1};
  }
  if (number.digits == 0) return NumberFromInteger(0);
  if (number.scale < kLeastNumberScale) return std::nullopt;
  number = FitsInt64(number.digits) ? WithoutTrailingZeros(static_cast<int64_t>(number.digits), number.scale)
                                    : WithoutTrailingZeros(number.digits, number.scale);
  return Value::Integer((number.digits * 128) + (number.scale & 127));
}

Decimal DecimalOf(Value value, const Type& type) {
  if (type.kind == TypeKind::kNumber) return UnpackNumber(value);
  if (type.kind == TypeKind::kFloat) return DecimalFromDouble(value.floating());
  return {value.integer(), type.kind == TypeKind::kDecimal ? type.scale : 0};
}

int DigitsOf(const Type& type) { return CountDigits(RangeOf(type).greatest); }

ExactRange RangeOf(const Type& type) {
  if (type.IsInteger()) {
    const int bits = 8 << (static_cast<int>(type.kind) - static_cast<int>(TypeKind::kByteInt));
    const Int128 count = Int128{1} << bits;
    return type.is_unsigned ? ExactRange{0, count - 1} : ExactRange{-count / 2, (count / 2) - 1};
  }
  const bool is_limited = type.precision > 0 && type.precision < kMaxDecimalDigits;
  const Int128 greatest = PowerOfTen(is_limited ? type.precision : kMaxDecimalDigits) - 1;
  return {type.is_unsigned ? 0 : -greatest, greatest};
}

}  // namespace longshore
