#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "value/type.h"
#include "value/value.h"

namespace longshore {

using UInt128 = unsigned __int128;

inline constexpr int kMaxDecimalDigits = 38;
inline constexpr int kMaxNumberDigits = 36;
inline constexpr int kLeastNumberScale = -64;
inline constexpr int kGreatestNumberScale = 63;

inline constexpr std::array<Int128, kMaxDecimalDigits + 1> kPowersOfTen = [] {
  std::array<Int128, kMaxDecimalDigits + 1> powers{1};
  for (size_t index = 1; index < powers.size(); ++index) powers[index] = powers[index - 1] * 10;
  return powers;
}();

// For exponents from 0 to 38.
constexpr Int128 PowerOfTen(int exponent) { return kPowersOfTen[static_cast<size_t>(exponent)]; }

constexpr Int128 Magnitude(Int128 number) { return number < 0 ? -number : number; }
constexpr bool FitsInt64(Int128 number) { return number == static_cast<int64_t>(number); }

// 0 for zero.
int CountDigits(Int128 number);

// The exact number digits / 10^scale, of at most 38 digits. The scale may be negative.
struct Decimal {
  Int128 digits = 0;
  int scale = 0;
};

enum class Rounding : uint8_t { kHalfEven, kHalfAway, kTowardZero };

// The digits of `number` at another scale. Empty if there would be more than 38.
std::optional<Int128> Rescale(Decimal number, int scale, Rounding rounding);

// Negative, zero or positive.
int CompareDecimals(Decimal a, Decimal b);

// The nearest double.
double DoubleFromDecimal(Decimal number);

// The fewest digits that read back as `number`, which must be finite.
Decimal DecimalFromDouble(double number);

// A kNumber Value is the integer digits * 128 + (scale mod 128), with at most 36 digits and a scale from -64
// to 63. Equal numbers have equal bits: a fraction has no trailing zeros, and an integer that fits has scale
// 0.
constexpr Value NumberFromInteger(int64_t integer) { return Value::Integer(Int128{integer} * 128); }

constexpr Decimal UnpackNumber(Value number) {
  return {number.integer() >> 7, static_cast<int>((number.int64() & 127) ^ 64) - 64};
}

// Rounds to 36 digits, ties away from zero. Empty from 10^100 up.
std::optional<Value> PackNumber(Decimal number);

// Of a value of any numeric type. A float must be finite.
Decimal DecimalOf(Value value, const Type& type);

// The most digits that an integer or decimal type holds.
int DigitsOf(const Type& type);

// The least and greatest Value of an integer or decimal type.
struct ExactRange {
  Int128 least = 0;
  Int128 greatest = 0;

  [[nodiscard]] constexpr bool Holds(Int128 number) const { return number >= least && number <= greatest; }
};
ExactRange RangeOf(const Type& type);

}  // namespace longshore
