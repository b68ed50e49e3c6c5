#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>

namespace longshore {

using Int128 = __int128;

// One value of any type, in 16 bytes. It does not know its type (see type.h for each type's form), and it
// does not own its text: that lives in an input chunk or an Arena. A default-constructed Value is unset.
class Value {
 public:
  Value() = default;

  static constexpr Value Null() { return {0, kNullMark}; }
  static constexpr Value Integer(Int128 number) {
    return {static_cast<int64_t>(number), static_cast<int64_t>(number >> 64)};
  }
  static constexpr Value Float(double number) { return {std::bit_cast<int64_t>(number), 0}; }
  static constexpr Value Pair(int64_t first, int64_t second) { return {first, second}; }
  static Value Text(std::string_view text) {
    return {std::bit_cast<int64_t>(text.data()), static_cast<int64_t>(text.size())};
  }

  [[nodiscard]] constexpr bool is_null() const { return high_ == kNullMark; }
  [[nodiscard]] constexpr Int128 integer() const {
    return (Int128{high_} << 64) | static_cast<uint64_t>(low_);
  }
  [[nodiscard]] constexpr int64_t int64() const { return low_; }
  [[nodiscard]] constexpr double floating() const { return std::bit_cast<double>(low_); }
  [[nodiscard]] constexpr int64_t first() const { return low_; }
  [[nodiscard]] constexpr int64_t second() const { return high_; }
  [[nodiscard]] std::string_view text() const {
    return {std::bit_cast<const char*>(low_), static_cast<size_t>(high_)};
  }

  // The same bits: for text, the same address. Use compare.h for SQL equality.
  [[nodiscard]] constexpr bool IdenticalTo(Value other) const {
    return low_ == other.low_ && high_ == other.high_;
  }

 private:
  // No 38-digit number and no length has this upper half.
  static constexpr int64_t kNullMark = std::numeric_limits<int64_t>::min();

  constexpr Value(int64_t low, int64_t high) : low_(low), high_(high) {}

  int64_t low_;
  int64_t high_;
};

}  // namespace longshore
