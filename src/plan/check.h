#pragma once

#include <string>
#include <vector>

#include "eval/expression.h"
#include "plan/target.h"
#include "value/fault.h"

namespace longshore::plan {

// A condition that each new row must meet.
struct Check {
  eval::Expression condition;
  std::string name;  // of the first column that it reads
  Fault violation;
  bool unknown_passes = true;

  Fault Test(const Value* row, Arena& arena) const;
};

// The table's CHECK constraints and partitioning.
std::vector<Check> BindChecks(const Table& table, const ValueRules& rules);

// What WITH CHECK OPTION asks of rows written through a view.
std::vector<Check> BindGuards(const Target& target);

}  // namespace longshore::plan
