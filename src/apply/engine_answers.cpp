#include "apply/engine_answers.h"

#include <algorithm>

#include "base/error.h"

namespace longshore::apply {
namespace {

std::vector<Comparer> ExactComparers(const plan::TablePlan& plan) {
  std::vector<Comparer> comparers;
  for (const size_t column : plan.stored) {
    Type type = plan.table.columns[column].type;
    type.case_specific = true;
    type.blanks_count = true;
    comparers.emplace_back(type);
  }
  return comparers;
}

}  // namespace

EngineAnswers::EngineAnswers(const plan::TablePlan& plan) : plan_(plan), rows_(ExactComparers(plan)) {}

Value EngineAnswers::NextDefault(size_t column) {
  Defaults& defaults = defaults_[column];
  const size_t next = defaults.taken++;
  return next < defaults.values.size() ? defaults.values[next] : Value::Null();
}

Fault EngineAnswers::Verdict(const Value* row) {
  const uint32_t number = rows_.Add(row, plan_.stored, rows_.Hash(row, plan_.stored));
  return number < verdicts_.size() ? verdicts_[number] : Fault{};
}

bool EngineAnswers::Ask(Database& database) { return AskDefaults(database) || AskVerdicts(database); }

bool EngineAnswers::AskDefaults(Database& database) {
  bool any = false;
  for (auto& entry : defaults_) {
    Defaults& defaults = entry.second;
    if (defaults.taken > defaults.values.size()) {
      const bool is_text = plan_.table.columns[entry.first].type.HoldsText();
      database.MakeDefaults(
          plan_, entry.first, defaults.taken - defaults.values.size(), [&](const Batch& batch) {
            for (const Value value : batch.column(0)) {
              defaults.values.push_back(is_text && !value.is_null() ? arena_.CopyText(value.text()) : value);
            }
          });
      LS_CHECK(defaults.values.size() == defaults.taken);
      any = true;
    }
    defaults.taken = 0;
  }
  return any;
}

bool EngineAnswers::AskVerdicts(Database& database) {
  if (verdicts_.size() == rows_.size()) return false;
  Batch batch(plan_.stored.size());
  while (verdicts_.size() < rows_.size()) {
    const size_t first = verdicts_.size();
    verdicts_.resize(std::min<size_t>(rows_.size(), first + Batch::kMaxRows));
    batch.Clear();
    for (size_t number = first; number < verdicts_.size(); ++number) {
      batch.AppendRow({rows_.key(number), batch.columns()});
    }
    for (const RowFault& refused : database.FindRefused(plan_, batch))
      verdicts_[first + refused.row] = refused.fault;
  }
  return true;
}

}  // namespace longshore::apply
