#pragma once

#include <cstdint>
#include <string>

#include "value/calendar.h"
#include "value/fault.h"
#include "value/number.h"
#include "value/type.h"
#include "value/value.h"

namespace longshore {

// In months or in microseconds, as an interval's Value counts.
constexpr int64_t UnitSize(IntervalUnit unit) {
  constexpr std::array<int64_t, 6> kSizes = {
      12, 1, kMicrosPerDay, kMicrosPerHour, kMicrosPerMinute, kMicrosPerSecond};
  return kSizes[static_cast<size_t>(unit)];
}

// The microseconds in the last digit of seconds that have `scale` decimals.
constexpr int64_t MicrosPerTick(int scale) {
  return scale >= 6 ? 1 : static_cast<int64_t>(PowerOfTen(6 - scale));
}

// Cuts `amount` to the type's last field, and checks its first.
Fault FitInterval(Int128 amount, const Type& type, Value& out);

// The Teradata way, right-aligned: "  3 04:05:06".
std::string SpellInterval(int64_t amount, const Type& type);

}  // namespace longshore
