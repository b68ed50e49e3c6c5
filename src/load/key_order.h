#pragma once

#include <map>
#include <span>

#include "value/value.h"

namespace longshore::load {

// Proves that exact numbers are distinct, when they come in ascending runs that do not overlap.
class KeyOrder {
 public:
  static bool Ascends(std::span<const Value> keys);

  // False if the run from `least` to `greatest` may overlap an earlier one.
  bool AddRun(Int128 least, Int128 greatest);

 private:
  std::map<Int128, Int128> runs_;  // the greatest key of each, by the least
};

}  // namespace longshore::load
