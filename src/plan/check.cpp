#include "plan/check.h"

#include <utility>

#include "sql/parser.h"
#include "value/codes.h"

namespace longshore::plan {
namespace {

std::string FirstColumnRead(const eval::Expression& condition, const Table& table) {
  const std::vector<size_t> columns = condition.Reads(eval::Source::kRow);
  return columns.empty() ? std::string() : table.columns[columns.front()].name;
}

}  // namespace

Fault Check::Test(const Value* row, Arena& arena) const {
  Value verdict = Value::Null();
  if (const Fault fault = condition.Evaluate({.row = row}, arena, verdict)) return fault;
  const bool passes = verdict.is_null() ? unknown_passes : verdict.int64() != 0;
  return passes ? Fault{} : violation;
}

std::vector<Check> BindChecks(const Table& table, const ValueRules& rules) {
  std::vector<Check> checks;
  if (table.checks.empty()) return checks;
  const Target target = Target::Of(table);
  for (const CheckRule& rule : table.checks) {
    auto condition =
        eval::Expression::Bind(sql::ParseExpression(rule.condition_sql), target.RowScope(), rules);
    const std::string name = FirstColumnRead(condition, table);
    checks.push_back({std::move(condition), name.empty() ? rule.name : name,
                      rule.is_partitioning ? Fault{code::kNoPartition, "fits no partition of the table"}
                                           : Fault{code::kCheckViolated, "breaks a CHECK constraint"}});
  }
  return checks;
}

std::vector<Check> BindGuards(const Target& target) {
  std::vector<Check> checks;
  for (const eval::Expression& guard : target.guards) {
    checks.push_back({guard, FirstColumnRead(guard, target.table),
                      Fault{code::kCheckViolated, "breaks the view's CHECK OPTION"}, false});
  }
  return checks;
}

}  // namespace longshore::plan
