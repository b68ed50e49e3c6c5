#pragma once

#include <optional>
#include <string_view>

#include "value/arena.h"
#include "value/fault.h"
#include "value/type.h"
#include "value/value.h"

namespace longshore {

// The type of a period's two bounds.
inline Type BoundType(const Type& period) { return {.kind = period.element, .scale = period.scale}; }

// From two values of its BoundType. Zoned bounds are spelled in UTC. Fails unless `begin` precedes `end`.
Fault MakePeriod(Value begin, Value end, const Type& period, Arena& arena, Value& out);

struct PeriodText {
  std::string_view begin;
  std::string_view end;
};

// The bounds of ('a', 'b'), (a, b) or a range's [a,b), without quotes. Empty for anything else.
std::optional<PeriodText> SplitPeriod(std::string_view text);

}  // namespace longshore
