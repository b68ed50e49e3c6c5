#pragma once

#include "apply/fold/table_state.h"
#include "engine/row_store.h"
#include "plan/task_plan.h"

// Hands a window's net effect on one table to the engine.
namespace longshore::apply {

// Turns each update into a delete and an insert. Only for a plan that `updates_whole`.
void ReplaceUpdates(TableEffect& effect);

// Takes one table's writes, in the forms that RowStore does.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  virtual void Delete(BatchSource& addresses) = 0;
  virtual void Update(const engine::UpdateRequest& request, BatchSource& rows) = 0;
  virtual void Append(BatchSource& rows) = 0;
};

class DirectWriter final : public TableWriter {
 public:
  DirectWriter(engine::RowStore& rows, const plan::TablePlan& table, bool trades_keys = false)
      : rows_(rows), table_(table), trades_keys_(trades_keys) {}

  void Delete(BatchSource& addresses) override { rows_.Delete(table_.table, addresses); }
  void Update(const engine::UpdateRequest& request, BatchSource& rows) override {
    rows_.Update(table_.table, {request.columns, request.optional, trades_keys_}, rows);
  }
  void Append(BatchSource& rows) override { rows_.Append(table_.table, table_.stored, rows); }

 private:
  engine::RowStore& rows_;
  const plan::TablePlan& table_;
  bool trades_keys_;
};

void WriteDeletes(TableWriter& writer, const plan::TablePlan& table, const TableEffect& effect);

// Names only the columns that some statement has set, and sets each only in those rows.
void WriteUpdates(TableWriter& writer, const plan::TablePlan& table, TableEffect& effect, bool keeps_order);

void WriteInserts(TableWriter& writer, const plan::TablePlan& table, const TableEffect& effect);

}  // namespace longshore::apply
