#include "plan/bind_task.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "plan/bind_insert.h"
#include "plan/bind_match.h"
#include "plan/bind_tables.h"
#include "plan/macro_call.h"

namespace longshore::plan {
namespace {

const TableName& TableOf(const sql::Statement& statement) {
  if (const auto* insert = std::get_if<sql::Insert>(&statement.body)) return insert->table;
  if (const auto* update = std::get_if<sql::Update>(&statement.body)) return update->table;
  return std::get<sql::Delete>(statement.body).table;
}

class TaskBinder {
 public:
  TaskBinder(const Schema& schema, const ValueRules& rules, bool is_stream)
      : schema_(schema), rules_(rules), is_stream_(is_stream) {}

  size_t AddTarget(const TableName& name, const sql::Place& place) {
    names_.push_back(schema_.resolve(name));
    const Target& target = targets_.emplace_back(FindTarget(name, place, schema_, rules_));
    plan_.targets.push_back({AddTable(plan_, target.table), target.is_view});
    return targets_.size() - 1;
  }

  TaskPlan Bind(const std::vector<script::Label>& labels, const std::vector<script::Import>& imports,
                std::span<const record::InputSpec> inputs) {
    for (size_t import = 0; import < imports.size(); ++import) {
      ImportPlan& bound = plan_.imports.emplace_back();
      for (const script::Apply& apply : imports[import].applies) {
        const Action numbers{.marks = labels[apply.label].marks,
                             .import_number = static_cast<int>(import) + 1,
                             .label_number = static_cast<int>(apply.label) + 1,
                             .apply_number = static_cast<int>(bound.applies.size()) + 1,
                             .label = labels[apply.label].name};
        bound.applies.push_back(BindApply(apply, labels[apply.label], inputs[import], numbers));
      }
    }
    FinishTables(plan_, schema_, rules_, is_stream_);
    return std::move(plan_);
  }

 private:
  ApplyPlan BindApply(const script::Apply& apply, const script::Label& label, const record::InputSpec& input,
                      Action numbers) {
    ApplyPlan bound;
    if (apply.where) {
      const eval::Scope scope{
          .parameter = [&](std::string_view name) { return input.Find(name); },
          .name = [&](std::string_view, std::string_view name) { return input.Find(name); },
          .case_specific = true};
      bound.condition.emplace_back(eval::Expression::Bind(*apply.where, scope, rules_), "APPLY WHERE", false);
      const bool is_list = apply.where->kind == sql::ExpressionKind::kAnd;
      for (const sql::Expression& part : is_list ? apply.where->children : std::vector{*apply.where})
        bound.condition_parts.push_back(eval::Expression::Bind(part, scope, rules_));
    }
    for (size_t index = 0; index < label.statements.size(); ++index) {
      numbers.statement_number = static_cast<int>(index) + 1;
      std::vector<sql::Statement> statements = StatementsOf(label.statements[index], label, input, numbers);
      if (label.upsert && statements.size() == 1) {
        statements.push_back(StatementsOf(label.statements.at(++index), label, input, numbers).front());
      }
      bound.actions.push_back(plan_.actions.size());
      plan_.actions.push_back(BindAction(statements, input, numbers));
    }
    return bound;
  }

  std::vector<sql::Statement> StatementsOf(const script::Dml& dml, const script::Label& label,
                                           const record::InputSpec& input, Action& action) const {
    const auto* call = std::get_if<sql::Execute>(&dml.statement.body);
    action.macro = call != nullptr ? schema_.resolve(call->macro) : TableName{};
    if (call == nullptr) return {dml.statement};
    return ExpandMacro(dml, label, input, schema_);
  }

  // `statements` is one statement, or an upsert's two.
  Action BindAction(const std::vector<sql::Statement>& statements, const record::InputSpec& input,
                    Action action) {
    action.target = TargetOf(statements.front());
    if (TargetOf(statements.back()) != action.target) {
      throw sql::ErrorAt(statements.back().place, "an upsert's UPDATE and INSERT must name the same table");
    }
    const Target& target = targets_[action.target];
    action.table = plan_.targets[action.target].table;
    action.guards = BindGuards(target);
    if (const auto* insert = std::get_if<sql::Insert>(&statements.back().body)) {
      InsertedRow row = BindInsert(*insert, statements.back().place, target, input, rules_);
      action.operands = std::move(row.operands);
      action.defaulted = std::move(row.defaulted);
      action.inserts = true;
    }
    if (std::holds_alternative<sql::Insert>(statements.front().body)) return action;

    RequireOwnColumns(statements.front());
    const bool needs_key = !is_stream_ && !rules_.plain;
    BoundMatch bound = BindMatch(statements.front(), target, input, rules_, needs_key, action.operands);
    TablePlan& table = plan_.tables[action.table];
    bound.match.index = AddIndex(table, bound.key_columns);
    // An index that was there already may have its columns in another order.
    std::vector<size_t> key;
    for (const size_t column : table.indexes[bound.match.index].columns) {
      const auto found = std::find(bound.key_columns.begin(), bound.key_columns.end(), column);
      key.push_back(bound.match.key[found - bound.key_columns.begin()]);
    }
    bound.match.key = std::move(key);
    action.match = std::move(bound.match);
    return action;
  }

  // A column of another table, even a namesake of the target's, would make a join.
  void RequireOwnColumns(const sql::Statement& statement) const {
    const auto require = [&](const auto& change, const sql::Expression& tree) {
      const sql::Expression* column = FindForeignColumn(tree, change.table, change.alias, schema_);
      if (column == nullptr) return;
      throw sql::ErrorAt(
          column->place,
          fmt::format(
              "{}.{} is no column of {}: a load's statement works on one table; run a join outside the task",
              column->table.ToString(), column->text,
              change.alias.empty() ? change.table.ToString() : change.alias));
    };
    if (const auto* update = std::get_if<sql::Update>(&statement.body)) {
      for (const sql::Assignment& assignment : update->assignments) require(*update, assignment.value);
      if (update->where) require(*update, *update->where);
    } else if (const auto& deletion = std::get<sql::Delete>(statement.body); deletion.where) {
      require(deletion, *deletion.where);
    }
  }

  size_t TargetOf(const sql::Statement& statement) {
    const TableName& name = TableOf(statement);
    const auto known = std::find(names_.begin(), names_.end(), schema_.resolve(name));
    if (known != names_.end()) return known - names_.begin();
    if (is_stream_) return AddTarget(name, statement.place);
    std::string listed;
    for (const TableName& target : names_) listed += (listed.empty() ? "" : ", ") + target.ToString();
    throw sql::ErrorAt(statement.place,
                       fmt::format("{} is not among the TABLES of .BEGIN MLOAD, which are {}",
                                   schema_.resolve(name).ToString(), listed));
  }

  const Schema& schema_;
  const ValueRules& rules_;
  bool is_stream_;
  std::vector<TableName> names_;
  std::vector<Target> targets_;
  TaskPlan plan_;
};

}  // namespace

TaskPlan BindTask(const script::ImportTask& task, std::span<const record::InputSpec> inputs,
                  const Schema& schema, const ValueRules& rules) {
  TaskBinder binder(schema, rules, false);
  for (const script::Target& target : task.targets) binder.AddTarget(target.table, target.place);
  return binder.Bind(task.labels, task.imports, inputs);
}

TaskPlan BindTask(const script::TPumpTask& task, std::span<const record::InputSpec> inputs,
                  const Schema& schema, const ValueRules& rules) {
  return TaskBinder(schema, rules, true).Bind(task.labels, task.imports, inputs);
}

TaskPlan BindRowInserts(const Table& table, const ColumnList& defaulted, const Schema& schema,
                        const ValueRules& rules) {
  TaskPlan plan;
  plan.targets.push_back({AddTable(plan, table)});
  Action& action = plan.actions.emplace_back(Action{.inserts = true, .defaulted = defaulted});
  for (size_t index = 0; index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    action.operands.emplace_back(eval::Expression::Read({eval::Source::kRecord, index, column.type}),
                                 column.name, false);
  }
  FinishTables(plan, schema, rules, /*is_stream=*/false);
  return plan;
}

}  // namespace longshore::plan
