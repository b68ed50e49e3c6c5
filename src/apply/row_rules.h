#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "apply/engine_answers.h"
#include "apply/table_state.h"
#include "plan/task_plan.h"

namespace longshore::apply {

// A Fault, and the column to blame.
struct [[nodiscard]] Refusal {
  Fault fault;
  std::string_view column;

  explicit operator bool() const { return static_cast<bool>(fault); }
};

// The tables of a window, and their constraints.
class RowRules {
 public:
  explicit RowRules(const plan::TaskPlan& plan);

  TableState& table(size_t position) { return tables_[position]; }
  EngineAnswers& answers(size_t position) { return answers_[position]; }

  // CHECK constraints, and a view's CHECK OPTION.
  Refusal TestRow(const plan::Action& action, const Value* row);

  // Finds the row's bucket in each index, and wants those whose rows it must not clash with. Entries of
  // `buckets` other than kNone are known already.
  void Locate(size_t position, const Value* row, std::span<uint32_t> buckets);

  // Unique indexes, and a SET table's rows.
  Refusal TestUnique(const plan::Action& action, const Value* row, std::span<const uint32_t> buckets);

  // That `row` has its parents. With `old_row`, only where the reference changes.
  Refusal TestParents(size_t position, const Value* row, const Value* old_row);

  // That no child depends on `old_row`, which is gone or is now `row`.
  Refusal TestChildren(size_t position, const Value* old_row, const Value* row);

  [[nodiscard]] bool SameValues(size_t position, const ColumnList& columns, const Value* a,
                                const Value* b) const;

 private:
  // Empty if the reference is NULL.
  std::optional<bool> HasLinkedRow(size_t position, const plan::Link& link, const Value* row);

  std::deque<TableState> tables_;
  std::deque<EngineAnswers> answers_;
  std::vector<std::vector<Comparer>> comparers_;  // by table and column
  std::vector<Value> key_;
  std::vector<size_t> key_positions_;
};

}  // namespace longshore::apply
