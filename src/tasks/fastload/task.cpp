#include "tasks/fastload/task.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "apply/table_watch.h"
#include "engine/catalog.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/shadow_load.h"
#include "engine/transaction.h"
#include "record/errors.h"
#include "record/source/files.h"
#include "tasks/fastload/load.h"
#include "tasks/task_inputs.h"

namespace longshore::tasks {
namespace {

constexpr int kErrorTablesDiffer = 2635;
constexpr int kTableNotEmpty = 2636;

Table DescribeFastLoadTarget(job::TaskContext& context, const script::BeginLoading& begin) {
  engine::Catalog& catalog = context.session().catalog();
  const TableName name = catalog.Resolve(begin.table);
  const TableName first = catalog.Resolve(begin.error_table_1);
  const TableName second = catalog.Resolve(begin.error_table_2);
  if (first == second || first == name || second == name) {
    throw UserError("BEGIN LOADING needs three different tables: the target and two error tables");
  }
  context.Claim(std::array{name}, {.names = {first, second}});
  std::optional<Table> target = catalog.Describe(name);
  if (target) return std::move(*target);
  throw SevereError(fmt::format("Object '{}' does not exist, or is not a table.", name.ToString()),
                    engine::failure::kNoSuchObject);
}

// All that decides what the shadow's rows mean.
std::string ShapeOfFastLoadTarget(const Table& target) {
  std::string shape = engine::TakesRowsUnchecked(target) ? "plain" : "checked";
  for (const Column& column : target.columns) {
    shape +=
        fmt::format(",{} {} {} {}", column.name, TypeName(column.type), column.engine_type, column.not_null);
  }
  for (const CheckRule& check : target.checks) shape += ',' + check.condition_sql;
  return shape;
}

// Release 0.1.0 gave some of the engines' own types other names in a shape, and staged them otherwise.
bool IsEarlierShapeOf(const Table& target, std::string_view shape) {
  size_t at = 0;
  for (const Column& column : target.columns) {
    at = shape.find(fmt::format(" {} {}", column.engine_type, column.not_null),
                    shape.find(',' + column.name + ' ', at));
  }
  return !target.has_metadata && at != std::string_view::npos;
}

std::string ErrorTableNames(const FastLoadRun& load) {
  return load.first_errors.name().ToString() + ", " + load.second_errors.name().ToString();
}

void RequireEmptyTarget(engine::Session& session, const Table& target) {
  if (session.shadows().IsEmpty(target)) return;
  throw SevereError(
      fmt::format("{} must be empty for Fast Loading. Delete its rows, or add to them with MultiLoad.",
                  target.name.ToString()),
      kTableNotEmpty);
}

// Unlike SQL, FastLoad does not carry a CHAR field's padding into a VARCHAR column.
plan::RowPlan BindFastLoadInsert(const sql::Statement& insert, const Table& target, record::InputSpec input,
                                 const ValueRules& rules) {
  plan::RowPlan plan = plan::BindRowPlan(insert, target, input, rules);
  bool unpadded = false;
  for (size_t column = 0; column < target.columns.size(); ++column) {
    const plan::Operand& operand = plan.row.operands[column];
    if (target.columns[column].type.kind != TypeKind::kVarChar || !operand.chain || operand.fields.empty())
      continue;
    Type& type = input.fields[operand.fields.front()].type;
    if (type.kind != TypeKind::kChar) continue;
    type.kind = TypeKind::kVarChar;
    unpadded = true;
  }
  if (unpadded) plan = plan::BindRowPlan(insert, target, input, rules);
  return plan;
}

}  // namespace

FastLoadTask::FastLoadTask(job::TaskContext& context, const script::BeginLoading& begin) : begin_(begin) {
  const Table target = DescribeFastLoadTarget(context, begin);
  engine::Session& session = context.session();
  std::optional<FastLoadState> state = FastLoadState::Load(context.state());
  // NOLINTNEXTLINE(modernize-make-unique): it cannot take designated initializers
  load_.reset(new FastLoadRun{.context = context,
                              .target = target,
                              .state = state.value_or(FastLoadState()),
                              .first_errors = {session,
                                               {.kind = rejects::ErrorTableKind::kFastLoadFirst,
                                                .name = begin.error_table_1,
                                                .targets = {target.name},
                                                .owner = context.log_table(),
                                                .task = context.task_id()}},
                              .second_errors = {session,
                                                {.kind = rejects::ErrorTableKind::kFastLoadSecond,
                                                 .name = begin.error_table_2,
                                                 .targets = {target.name},
                                                 .columns = target.columns,
                                                 .owner = context.log_table(),
                                                 .task = context.task_id()}}});
  engine::Transaction transaction(session);
  if (state && state->HoldsInput()) {
    Resume();
  } else {
    Start();
  }
  transaction.Commit();
}

FastLoadTask::~FastLoadTask() = default;

void FastLoadTask::Start() {
  FastLoadRun& load = *load_;
  engine::Session& session = load.context.session();
  RequireEmptyTarget(session, load.target);
  if (load.state.provisional_errors > 0 && load.state.error_tables == ErrorTableNames(load)) {
    load.first_errors.Renew(session, load.context.events());
  }
  for (rejects::ErrorTable* table : {&load.first_errors, &load.second_errors}) {
    table->SetOldAside(session, load.context.events());
    load.context.state().OwnErrorTable(session, table->name());
  }
  load.shadow = session.shadows().Create(load.target, load.context.log_table().database);
  load.context.state().OwnWorkTable(session, load.shadow.name);
  load.state = {.shadow = load.shadow.name,
                .identity = session.catalog().IdentityOf(load.target.name).value_or(""),
                .shape = ShapeOfFastLoadTarget(load.target),
                .error_tables = ErrorTableNames(load)};
  load.state.Save(load.context.state(), session);
}

void FastLoadTask::Resume() {
  FastLoadRun& load = *load_;
  engine::Session& session = load.context.session();
  const std::string name = load.target.name.ToString();
  if (load.state.error_tables != ErrorTableNames(load)) {
    throw SevereError(
        fmt::format("The paused load of {} has the error tables {}. Name the same ones, or give it up "
                    "with `longshore jobs --abandon {}`.",
                    name, load.state.error_tables, name),
        kErrorTablesDiffer);
  }
  const auto damaged = [&](const std::string& what) {
    return SevereError(
        fmt::format("The paused load of {0} cannot go on: {1}. Give it up with `longshore jobs "
                    "--abandon {0}`, and load its files again.",
                    name, what));
  };
  const bool has_other_shape = load.state.shape != ShapeOfFastLoadTarget(load.target);
  if (has_other_shape && !(load.state.identity.empty() && IsEarlierShapeOf(load.target, load.state.shape)))
    throw damaged("the table's definition has changed");
  if (!load.state.identity.empty() && load.state.identity != session.catalog().IdentityOf(load.target.name)) {
    throw damaged("the table was dropped and made again");
  }
  if (!session.catalog().Note(load.state.shadow))
    throw damaged(load.state.shadow.ToString() + " was dropped");
  if (has_other_shape) {
    load.state.shadow =
        session.shadows().Remake(load.target, load.state.shadow, load.context.log_table().database).name;
    load.state.shape = ShapeOfFastLoadTarget(load.target);
    load.context.state().OwnWorkTable(session, load.state.shadow);
    load.state.Save(load.context.state(), session);
  }
  load.shadow = session.shadows().Describe(load.target, load.state.shadow);
  session.shadows().DeleteAfter(load.shadow, load.state.end_ordinal());
  if (session.rows().Count(load.shadow) != load.state.ShadowRows()) {
    throw damaged(
        fmt::format("{} no longer has its {} rows", load.state.shadow.ToString(), load.state.ShadowRows()));
  }
  try {
    load.first_errors.Resume(session, load.context.events(), load.state.Total(&FastLoadFile::errors));
    load.second_errors.Resume(session, load.context.events(), load.state.second_errors);
  } catch (const record::InputChanged& loss) {
    throw damaged(loss.what());
  }
  if (load.state.provisional_errors > 0) {
    load.state.provisional_errors = 0;
    load.state.Save(load.context.state(), session);
  }
}

record::InputSpec FastLoadTask::InputOf(const script::LoadInsert& insert) const {
  const std::array imports = {script::Import{insert.source, insert.format, insert.layout}};
  return MakeInputs(load_->context, imports, insert.options, Utility::kFastLoad).front();
}

// A scheduler may repeat all the scripts of a load after one of them has failed.
bool FastLoadTask::PassIfHeld(const record::InputSpec& input, const std::string& step, bool follows_failure) {
  FastLoadRun& load = *load_;
  if (!CanBeReadAgain(input) || !record::Fingerprint(input.source.file)) return false;
  bool repeats_records = false;
  for (const FastLoadFile& file : load.state.files) {
    if (file.step != step || !file.finished || load.inputs.contains(file.base)) continue;
    std::unique_ptr<record::Reader> reader;
    try {
      reader = record::OpenReader(input, file.position);
      RequireEnded(*reader, file.name, *file.position);
    } catch (const record::InputChanged&) {
      const bool has_grown = reader != nullptr && file.staged > 0;
      repeats_records = repeats_records || follows_failure || has_grown;
      continue;
    }
    engine::Session& session = load.context.session();
    engine::Transaction transaction(session);
    load.state.Save(load.context.state(), session);
    load.context.state().FinishInsert(session, {{.imports = {CountsOf(file)}}, {*file.position}});
    transaction.Commit();
    load.inputs.insert_or_assign(file.base, input);
    load.context.events().Say(
        fmt::format("The paused load already has {}, so it is not added again.", file.name),
        event::Severity::kNotice);
    return true;
  }
  if (!repeats_records) return false;
  throw SevereError(
      fmt::format("The paused load of {0} already has an earlier form of {1}, and would keep those records "
                  "too. To load them all afresh, give it up with `longshore jobs --abandon {0}` and run its "
                  "scripts again. To add the file all the same, give it another name.",
                  load.target.name.ToString(), input.SourceName()));
}

void FastLoadTask::Insert(const script::LoadInsert& insert, const std::string& step, bool follows_failure) {
  const TableName& written = std::get<sql::Insert>(insert.statement.body).table;
  if (!written.database.empty() &&
      load_->context.session().catalog().Resolve(written) != load_->target.name) {
    throw sql::ErrorAt(insert.statement.place,
                       fmt::format("{} is not the table being loaded, which is {}", written.ToString(),
                                   load_->target.name.ToString()));
  }
  record::InputSpec input = InputOf(insert);
  if (!PassIfHeld(input, step, follows_failure))
    Insert(insert.statement, std::move(input), insert.options, step);
}

void FastLoadTask::Insert(const sql::Statement& statement, record::InputSpec input,
                          const script::TaskOptions& options, const std::string& step) {
  FastLoadRun& load = *load_;
  std::vector<FastLoadFile>& files = load.state.files;
  const plan::RowPlan plan = BindFastLoadInsert(statement, load.target, input, load.context.rules());
  if (load.state.HoldsInput() && plan.row.defaulted != load.state.defaulted) {
    throw UserError(
        fmt::format("this INSERT leaves other columns to the database's defaults than the load has done so "
                    "far. If a default of {0} "
                    "has changed, change it back, or give the load up with `longshore jobs --abandon {0}`",
                    load.target.name.ToString()));
  }
  load.state.defaulted = plan.row.defaulted;
  if (!files.empty() && !files.back().position) files.pop_back();
  if (files.empty() || files.back().finished) {
    if (!files.empty() && load.inputs.empty())
      load.context.events().Say("FastLoad is continuing a multifile job.");
    files.push_back({.name = input.SourceName(), .base = load.state.end_ordinal()});
  }
  const bool plain_file = !input.source.inmod && !input.source.access_module && !input.open;
  files.back().fingerprint = plain_file ? record::Fingerprint(input.source.file).value_or("") : "";
  files.back().step = step;
  if (!load.state.HoldsInput() && !load.target.primary_index.empty() && !load.InsertsInOrder()) {
    load.repeats.emplace(load.target);
  }
  input.events = &load.context.events();
  input.import_number = static_cast<int>(files.size());

  AcquireFastLoadFile(load, input, plan, options);
  load.inputs.insert_or_assign(files.back().base, std::move(input));
}

void FastLoadTask::Recall(const script::LoadInsert& insert) {
  const record::InputSpec input = InputOf(insert);
  for (const FastLoadFile& file : load_->state.files) {
    if (file.name == input.SourceName()) load_->inputs.insert_or_assign(file.base, input);
  }
}

void FastLoadTask::Recall(const record::InputSpec& input) {
  load_->inputs.insert_or_assign(load_->state.files.front().base, input);
}

job::TaskResult FastLoadTask::LoadAll(const sql::Statement& statement,
                                      const std::vector<record::InputSpec>& inputs,
                                      const script::TaskOptions& options) {
  if (load_->state.files.size() > inputs.size()) throw record::InputChanged("it has fewer files");
  for (size_t index = 0; index < inputs.size(); ++index) {
    const std::vector<FastLoadFile>& files = load_->state.files;
    const record::InputSpec& input = inputs[index];
    if (index >= files.size() || !files[index].finished) {
      Insert(statement, input, options);
      continue;
    }
    // The caller vouches for an input that it opens itself.
    const record::Position end = files[index].position.value_or(record::Position());
    if (!input.open && CanBeReadAgain(input))
      RequireEnded(*record::OpenReader(input, end), input.SourceName(), end);
    load_->inputs.insert_or_assign(files[index].base, input);
  }
  return End();
}

void FastLoadTask::Pause() {
  engine::Transaction transaction(load_->context.session());
  load_->first_errors.Create(load_->context.session());
  load_->second_errors.Create(load_->context.session());
  transaction.Commit();
  const uint64_t errors = load_->state.Total(&FastLoadFile::errors);
  load_->context.control().ShowTotals(load_->state.Total(&FastLoadFile::staged) + errors, errors);
}

job::TaskResult FastLoadTask::End() {
  FastLoadRun& load = *load_;
  load.context.events().Emit(event::PhaseBegan{event::Phase::kApplication});
  DiscardInterruptedFile();
  const bool in_order = load.InsertsInOrder();
  if (!in_order && !load.target.primary_index.empty()) RemoveFastLoadRepeats(load);
  job::TaskResult result;
  try {
    result = Publish(in_order);
  } catch (const engine::RowRefused&) {
    // Such as for a key too long for its index, or one that fits no partition. The fold finds the row.
    if (in_order) throw;
    result = Publish(true);
  }
  load.context.events().Emit(event::PhaseEnded{event::Phase::kApplication});
  return result;
}

// Its rejects stay in the first error table, and so stay counted.
void FastLoadTask::DiscardInterruptedFile() {
  FastLoadRun& load = *load_;
  if (load.state.files.empty() || load.state.files.back().finished) return;
  FastLoadFile& file = load.state.files.back();
  engine::Transaction transaction(load.context.session());
  load.context.session().shadows().DeleteAfter(load.shadow, file.base);
  const uint64_t discarded = std::exchange(file.staged, 0);
  file.finished = true;
  load.state.Save(load.context.state(), load.context.session());
  transaction.Commit();
  load.context.events().Say(
      fmt::format("{} was not read to its end, so its {} rows were discarded.", file.name, discarded),
      event::Severity::kNotice);
}

job::TaskResult FastLoadTask::Publish(bool in_order) {
  FastLoadRun& load = *load_;
  engine::Session& session = load.context.session();
  engine::Transaction transaction(session);
  session.LockTables(std::array{load.target.name});
  apply::RequireUnaltered(session, load.target);
  RequireEmptyTarget(session, load.target);
  if (in_order) {
    InsertFastLoadRowsInOrder(load);
    session.catalog().DropIfExists(load.shadow.name);
  } else {
    session.shadows().Publish(load.target, load.shadow, load.state.ShadowRows());
  }
  job::TaskResult result;
  result.counts.tables.push_back(
      {.name = begin_.table.ToString(),
       .full_name = load.target.name.ToString(),
       .rows = {.inserted = load.state.ShadowRows()},
       .duplicates = load.state.duplicates,
       .first_errors = CloseErrorTable(true, load.state.Total(&FastLoadFile::errors)),
       .second_errors = CloseErrorTable(false, load.state.second_errors)});
  for (const FastLoadFile& file : load.state.files) {
    result.counts.imports.push_back(CountsOf(file));
    result.consumed.push_back(file.position.value_or(record::Position()));
  }
  load.context.state().Finish(session, result);
  transaction.Commit();
  return result;
}

ErrorTableCounts FastLoadTask::CloseErrorTable(bool first, uint64_t rows) {
  rejects::ErrorTable& table = first ? load_->first_errors : load_->second_errors;
  table.RequireRows(load_->context.session(), rows);
  const bool dropped = rows == 0 && !begin_.keep_error_tables;
  if (!dropped) table.Create(load_->context.session());
  if (dropped && table.exists()) table.Drop(load_->context.session());
  return {(first ? begin_.error_table_1 : begin_.error_table_2).ToString(), rows, dropped};
}

}  // namespace longshore::tasks
