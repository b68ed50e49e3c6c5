// A MultiLoad import task, from its preliminary phase to its cleanup.

#include <fmt/core.h>

#include "plan/bind_task.h"
#include "tasks/multiload/import_load.h"
#include "tasks/task_inputs.h"

namespace longshore::tasks {
namespace {

void FinishErrorTables(engine::Session& session, std::vector<rejects::ErrorTable>& tables,
                       std::vector<TableCounts>& counts, ErrorTableCounts TableCounts::* member, bool keep) {
  for (size_t target = 0; target < tables.size(); ++target) {
    ErrorTableCounts& errors = counts[target].*member;
    tables[target].RequireRows(session, errors.rows);
    errors.dropped = errors.rows == 0 && !keep;
    if (keep) tables[target].Create(session);
    if (errors.dropped && tables[target].exists()) tables[target].Drop(session);
  }
}

void ClaimImportTables(MultiLoadRun& load) {
  job::OwnTables own{.names = {load.work_table.name()}};
  for (const std::vector<rejects::ErrorTable>* tables : {&load.first_errors, &load.second_errors}) {
    for (const rejects::ErrorTable& table : *tables) own.names.push_back(table.name());
  }
  load.context.Claim(apply::TargetsOf(load.plan), own);
}

// Records that the script sets aside unsplit are no errors of the task's.
void ApplyAllOrNone(MultiLoadRun& load) {
  const TableCounts& counts = load.result.counts.tables.front();
  uint64_t set_aside = 0;
  for (const ImportCounts& import : load.result.counts.imports) set_aside += import.rejected;
  ApplyImportsWithin(load, set_aside, /*clear=*/nullptr);
  if (counts.first_errors.rows + counts.second_errors.rows == set_aside) return;
  if (!load.work_table.exists()) ForgetAcquisition(load);
  load.CommitTables();
  throw SevereError(fmt::format(
      "A row was refused, so none was inserted. See why with `longshore rejects {}`.", counts.full_name));
}

job::TaskResult FinishImportTask(MultiLoadRun& load) {
  job::TaskContext& context = load.context;
  engine::Session& session = load.Writing();
  if (load.work_table.exists()) load.work_table.Drop();
  FinishErrorTables(session, load.first_errors, load.result.counts.tables, &TableCounts::first_errors,
                    load.task.keep_error_tables);
  FinishErrorTables(session, load.second_errors, load.result.counts.tables, &TableCounts::second_errors,
                    load.task.keep_error_tables);
  context.state().Finish(session, load.result);
  load.Commit();
  for (size_t import = 0; import < load.readers.size(); ++import) {
    if (load.readers[import]) load.readers[import]->Committed(load.result.consumed[import]);
  }
  context.events().Emit(event::PhaseEnded{event::Phase::kApplication});
  return std::move(load.result);
}

}  // namespace

MultiLoadRun::MultiLoadRun(job::TaskContext& task_context, const script::ImportTask& import_task,
                           std::vector<record::InputSpec> import_inputs)
    : context(task_context),
      task(import_task),
      inputs(std::move(import_inputs)),
      plan(plan::BindTask(task, inputs, apply::SchemaOf(context.session()), context.rules())),
      window(apply::WindowSize::For(context.session(), context.settings(), plan)),
      spool(plan, inputs, window.bytes),
      work_table(context.session(), task.targets.front().work_table, context.log_table()),
      reporter(context.events()) {
  std::vector<TableName> taken = {work_table.name()};
  for (size_t index = 0; index < task.targets.size(); ++index) {
    const script::Target& target = task.targets[index];
    const Table& table = plan.tables[plan.targets[index].table].table;
    first_errors.emplace_back(context.session(),
                              rejects::ErrorTableSpec{.kind = rejects::ErrorTableKind::kAcquisition,
                                                      .name = target.error_table,
                                                      .targets = {table.name},
                                                      .owner = context.log_table(),
                                                      .task = context.task_id()});
    second_errors.emplace_back(
        context.session(), rejects::ErrorTableSpec{
                               .kind = rejects::ErrorTableKind::kApplication,
                               .name = target.violation_table,
                               .targets = {table.name},
                               .columns = plan.targets[index].is_view ? std::vector<Column>() : table.columns,
                               .owner = context.log_table(),
                               .task = context.task_id()});
    for (const TableName& name : {first_errors.back().name(), second_errors.back().name()}) {
      if (std::find(taken.begin(), taken.end(), name) != taken.end()) {
        throw sql::ErrorAt(
            target.place,
            fmt::format("{} is named twice; each work and error table needs its own name", name.ToString()));
      }
      taken.push_back(name);
    }
    result.counts.tables.push_back({.name = target.table.ToString(),
                                    .full_name = table.name.ToString(),
                                    .first_errors = {target.error_table.ToString()},
                                    .second_errors = {target.violation_table.ToString()}});
  }
  result.counts.imports.resize(inputs.size());
}

engine::Session& MultiLoadRun::Writing() {
  if (!transaction_) transaction_.emplace(context.session());
  return context.session();
}

void MultiLoadRun::Commit() {
  if (transaction_) transaction_->Commit();
  transaction_.reset();
}

void MultiLoadRun::CommitTables() {
  engine::Session& session = Writing();
  for (std::vector<rejects::ErrorTable>* tables : {&first_errors, &second_errors}) {
    for (rejects::ErrorTable& table : *tables) {
      table.Create(session);
      context.state().OwnErrorTable(session, table.name());
    }
  }
  if (work_table.exists()) context.state().OwnWorkTable(session, work_table.name());
  Commit();
}

std::optional<job::TaskResult> RunImportTask(job::TaskContext& context, const script::ImportTask& task) {
  MultiLoadRun load(context, task, MakeInputs(context, task.imports, task.options, Utility::kMultiLoad));
  ClaimImportTables(load);
  if (!AcquireImports(load)) return std::nullopt;
  task.is_all_or_none ? ApplyAllOrNone(load) : ApplyImports(load);
  return FinishImportTask(load);
}

job::TaskResult RunImportTask(job::TaskContext& context, const script::ImportTask& task,
                              std::vector<record::InputSpec> inputs, const Clearing& clear,
                              std::optional<uint64_t> most_rejects) {
  MultiLoadRun load(context, task, std::move(inputs));
  ClaimImportTables(load);
  AcquireImports(load);
  if (most_rejects) {
    ApplyImportsWithin(load, *most_rejects, clear);
  } else {
    ApplyImports(load);
  }
  return FinishImportTask(load);
}

}  // namespace longshore::tasks
