#include "load/files/file_load.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/catalog.h"
#include "engine/shadow_load.h"
#include "engine/statements.h"
#include "engine/transaction.h"
#include "input/errors.h"
#include "input/files.h"
#include "load/bulk_state.h"
#include "load/bulk_task.h"
#include "load/coded_job.h"
#include "load/files/names.h"
#include "load/files/plan.h"
#include "load/import_load.h"
#include "sql/print.h"

namespace longshore::load {
namespace {

constexpr const char* kFileLoadKey = "load";

// The flags, but not the files: a repaired or renamed file may resume a job, as in a script.
std::string DescribeRequest(const FileLoadRequest& request, const Settings& settings) {
  constexpr std::array kVerbs = {"append to", "upsert into", "delete from", "replace"};
  Document flags;
  flags.Set("key", JoinNames(request.key)).Set("columns", JoinNames(request.columns));
  flags.Set("ignore", JoinNames(request.ignored)).Set("null", JoinNames(request.nulls));
  flags.Set("delimiter", request.delimiter)
      .Set("quote", request.quote.value_or("\""))
      .Set("charset", settings.charset);
  flags.Set("decimal", request.spelling.radix)
      .Set("thousands", request.spelling.thousands)
      .Set("dates", request.spelling.orders);
  if (request.spelling.rounds) flags.Set("round", 1);
  if (request.kind) flags.Set("format", static_cast<uint64_t>(*request.kind));
  if (request.skip) flags.Set("skip", *request.skip);
  if (request.header) flags.Set("header", *request.header ? 1 : 0);
  if (settings.century_break) flags.Set("century", *settings.century_break);
  return fmt::format("{} the table with {}", kVerbs.at(static_cast<size_t>(request.mode)), flags.ToJson());
}

std::string DescribeNewTable(const FileLoadPlan& plan) {
  size_t width = 0;
  for (const Column& column : plan.table.columns) width = std::max(width, sql::PrintName(column.name).size());
  std::string text =
      fmt::format("Created {}{}{}:", plan.table.name.ToString(), plan.key.empty() ? "" : " with the key ",
                  JoinNames(ColumnNames(plan.table, plan.key)));
  for (const Column& column : plan.table.columns) {
    text += fmt::format("\n  {:{}}  {}", sql::PrintName(column.name), width,
                        column.type.IsCharacter() ? "VARCHAR" : TypeName(column.type));
  }
  return text;
}

class FileLoad {
 public:
  FileLoad(const FileLoadRequest& request, const std::vector<std::string>& paths, const Settings& settings)
      : request_(request), settings_(settings), files_(GatherFiles(paths)) {}

  void Plan(engine::Session& session, const ValueRules& rules, bool whole) {
    plan_ = PlanFileLoad(request_, files_, session, settings_, rules, whole);
  }

  TaskResult Run(TaskContext& context) {
    const std::optional<Document> state = context.state().Load(kFileLoadKey);
    // A rerun must read the values as the run that made the table did.
    if (state && state->Has("created") && !plan_.creates_table)
      Plan(context.session(), context.rules(), true);
    const bool in_bulk = Begin(context, state);
    for (const std::string& note : std::exchange(plan_.notes, {})) context.events().Say(note);
    std::vector<input::InputSpec> inputs = plan_.inputs;
    for (input::InputSpec& input : inputs) input.events = &context.events();
    if (in_bulk) return RunInBulk(context, inputs.at(0));
    return RunImportTask(context, plan_.task, std::move(inputs), request_.mode == LoadMode::kReplace);
  }

  void CheckInputIsUnchanged(const std::vector<input::Position>& consumed) const {
    if (consumed.size() != plan_.inputs.size()) throw input::InputChanged("it has another number of files");
    for (size_t index = 0; index < consumed.size(); ++index) {
      input::Chunk chunk;
      if (input::OpenReader(plan_.inputs[index], consumed[index])->Read(chunk, {}) == input::ReadResult::kEnd)
        continue;
      throw input::InputChanged(plan_.inputs[index].SourceName() + " has grown");
    }
  }

 private:
  // Makes the table if need be, and settles whether the load goes in bulk.
  bool Begin(TaskContext& context, const std::optional<Document>& earlier) const {
    engine::Session& session = context.session();
    engine::Transaction transaction(session);
    const bool creates = plan_.creates_table && !session.catalog().Describe(plan_.table.name);
    if (creates)
      session.statements().Execute(CreateStatement(plan_.table, plan_.key), {.rules = context.rules()});
    const bool holds_input = BulkState::Load(context.state()).value_or(BulkState()).HoldsInput();
    const bool in_bulk =
        holds_input || ((!earlier || earlier->Has("bulk")) && GivesSameResultInBulk(session));
    Document state;
    if (creates || (earlier && earlier->Has("created"))) state.Set("created", 1);
    if (in_bulk) state.Set("bulk", 1);
    context.state().Save(session, kFileLoadKey, state);
    transaction.Commit();
    if (creates) context.events().Say(DescribeNewTable(plan_));
    return in_bulk;
  }

  // With a primary index, FastLoad would drop a repeated row where an import keeps or rejects it. It also
  // judges each file alone when every record is rejected.
  bool GivesSameResultInBulk(engine::Session& session) const {
    if (request_.mode != LoadMode::kAppend || plan_.inputs.size() != 1) return false;
    const std::optional<Table> table = session.catalog().Describe(plan_.table.name);
    return table && table->primary_index.empty() && engine::TakesRowsUnchecked(*table) &&
           session.shadows().IsEmpty(*table);
  }

  TaskResult RunInBulk(TaskContext& context, const input::InputSpec& input) const {
    const script::Target& target = plan_.task.targets.front();
    const std::optional<BulkState> state = BulkState::Load(context.state());
    BulkTask task(context, {target.table, target.error_table, target.violation_table});
    if (state && !state->files.empty() && state->files.front().finished) {
      CheckInputIsUnchanged({state->files.front().position.value_or(input::Position())});
    } else {
      task.Insert(plan_.task.labels.front().statements.front().statement, input, plan_.task.options);
    }
    return task.End();
  }

  const FileLoadRequest& request_;
  const Settings& settings_;
  std::vector<DataFile> files_;
  FileLoadPlan plan_;
};

}  // namespace

uint64_t CountRejects(const TaskCounts& counts) {
  const TableCounts& table = counts.tables.front();
  return table.first_errors.rows + table.second_errors.rows;
}

int RunFileLoad(const FileLoadRequest& request, RunOptions options, event::Bus& events,
                Transcript& transcript) {
  options.create_default_target = true;
  options.settings.teradata_conversions = false;
  CodedTask task{.description = DescribeRequest(request, options.settings),
                 .start = {.tables = {request.table.ToString()}}};
  for (const std::string& file : request.files) task.files.push_back(input::MapPath(file, options.settings));
  FileLoad load(request, task.files, options.settings);
  task.plan = [&](engine::Session& session, const ValueRules& rules) { load.Plan(session, rules, false); };
  task.run = [&](TaskContext& context) { return load.Run(context); };
  task.check_input = [&](engine::Session&, const ValueRules&, const TaskResult& result) {
    load.CheckInputIsUnchanged(result.consumed);
  };
  task.return_code = [](const TaskResult& result) {
    return static_cast<int>(CountRejects(result.counts) > 0 ? ReturnCode::kWarning : ReturnCode::kOk);
  };
  return RunCodedJob(request.table, task, {.date_form = DateForm::kAnsi, .plain = true}, options, events,
                     transcript);
}

}  // namespace longshore::load
