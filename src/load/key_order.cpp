#include "load/key_order.h"

#include <algorithm>
#include <iterator>

namespace longshore::load {

bool KeyOrder::Ascends(std::span<const Value> keys) {
  const auto falls = [](Value a, Value b) { return a.integer() >= b.integer(); };
  return std::ranges::adjacent_find(keys, falls) == keys.end();
}

bool KeyOrder::AddRun(Int128 least, Int128 greatest) {
  const auto after = runs_.upper_bound(greatest);
  if (after != runs_.begin() && std::prev(after)->second >= least) return false;
  runs_.emplace_hint(after, least, greatest);

  // Joining the lowest two bounds the memory, and can only make a later answer more careful.
  constexpr size_t kMostRuns = 4096;
  if (runs_.size() > kMostRuns) {
    const auto second = std::next(runs_.begin());
    runs_.begin()->second = second->second;
    runs_.erase(second);
  }
  return true;
}

}  // namespace longshore::load
