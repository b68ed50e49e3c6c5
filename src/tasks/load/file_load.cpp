#include "tasks/load/file_load.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "engine/catalog.h"
#include "engine/shadow_load.h"
#include "engine/transaction.h"
#include "job/coded_job.h"
#include "record/errors.h"
#include "record/source/files.h"
#include "tasks/fastload/state.h"
#include "tasks/fastload/task.h"
#include "tasks/load/detect/names.h"
#include "tasks/load/plan.h"
#include "tasks/multiload/import_load.h"

namespace longshore::tasks {
namespace {

constexpr const char* kFileLoadKey = "load";

struct FileLoadState {
  bool created = false;  // the load made its table
  bool bulk = false;
};

void ListMembers(Members& member, FileLoadState& state) {
  member("created", state.created);
  member("bulk", state.bulk);
}

// The flags, but not the files: a repaired or renamed file may resume a job, as in a script. They are only
// written, and their digest tells one job from another.
struct RequestFlags {
  const FileLoadRequest& request;
  const Settings& settings;
};

void ListMembers(Members& member, RequestFlags& flags) {
  const FileLoadRequest& request = flags.request;
  const auto put = [&](const char* name, auto value) { member(name, value); };
  put("key", JoinNames(request.key));
  put("columns", JoinNames(request.columns));
  put("ignore", JoinNames(request.ignored));
  put("null", JoinNames(request.nulls));
  put("delimiter", request.delimiter);
  put("quote", request.quote.value_or("\""));
  put("charset", flags.settings.charset);
  put("decimal", int{request.spelling.radix});
  put("thousands", int{request.spelling.thousands});
  put("dates", static_cast<uint64_t>(request.spelling.orders));
  put("round", request.spelling.rounds);
  put("format", request.kind);
  put("skip", request.skip);
  if (request.header) put("header", *request.header ? 1 : 0);
  put("century", flags.settings.century_break);

  // The rest only if they are given, so that a job that began without them is still the same.
  for (const auto& [name, text] : {std::pair{"comment", request.comment},
                                   {"file column", request.file_column},
                                   {"currency", JoinNames(request.spelling.signs)},
                                   {"zone", request.spelling.zone}}) {
    if (!text.empty()) put(name, text);
  }
  put("skip existing", request.skips_existing);
  put("all rows", request.all_rows);
  put("missing null", request.missing_is_null);
  put("limited", request.most_rejects.has_value());
  for (const auto& [name, list] : {std::pair{"map", &request.mapped}, {"set", &request.constants}}) {
    std::vector<job::NamedValue> values;
    for (const Assigned& assigned : *list) values.push_back({assigned.name, assigned.value});
    put(name, values);
  }
  put("escape", request.backslashes ? std::optional(static_cast<int>(*request.backslashes)) : std::nullopt);
  if (request.closing_delimiter) put("closing", *request.closing_delimiter ? 1 : 0);
  put("header lines", request.header_lines);
  if (request.skip_last > 0) put("skip last", request.skip_last);
}

std::string DescribeRequest(const FileLoadRequest& request, const Settings& settings) {
  constexpr std::array kVerbs = {"append to", "upsert into", "delete from", "replace"};
  return fmt::format("{} the table with {}", kVerbs.at(static_cast<size_t>(request.mode)),
                     ToJson(RequestFlags{request, settings}));
}

class FileLoad {
 public:
  FileLoad(const FileLoadRequest& request, const std::vector<std::string>& paths, const Settings& settings,
           const OutlineListener& on_outline)
      : request_(request), settings_(settings), on_outline_(on_outline), files_(GatherFiles(paths)) {}

  void Plan(engine::Session& session, const ValueRules& rules, bool whole) {
    plan_ = PlanFileLoad(request_, files_, session, settings_, rules, whole);
    on_outline_(plan_.outline, /*prepared=*/false);
  }

  job::TaskResult Run(job::TaskContext& context) {
    const auto state = context.state().Load<FileLoadState>(kFileLoadKey);
    // A rerun must read the values as the run that made the table did.
    if (state && state->created && !plan_.outline.creates_table)
      Plan(context.session(), context.rules(), true);
    const bool in_bulk = Begin(context, state);
    for (const std::string& note : std::exchange(plan_.notes, {})) context.events().Say(note);
    std::vector<record::InputSpec> inputs = plan_.inputs;
    for (record::InputSpec& input : inputs) input.events = &context.events();
    const Clearing clear = [&] {
      return DeleteAllRows(context.session(), plan_.outline.table, request_, context.rules());
    };
    job::TaskResult result = in_bulk ? RunAsFastLoad(context, inputs.at(0))
                                     : RunImportTask(context, plan_.task, std::move(inputs),
                                                     request_.mode == LoadMode::kReplace ? clear : nullptr,
                                                     request_.RejectLimit());
    SayWhatWasLeftOut(result, context.events());
    const bool was_given_up = CountRejects(result.counts) > request_.RejectLimit().value_or(UINT64_MAX);
    if (was_given_up && added_columns_ && DropAddedColumns(context.session(), plan_.outline, context.rules()))
      context.events().Say("The new columns have been dropped again.");
    return result;
  }

  void CheckInputIsUnchanged(const std::vector<record::Position>& consumed) const {
    if (consumed.size() != plan_.inputs.size()) throw record::InputChanged("it has another number of files");
    for (size_t index = 0; index < consumed.size(); ++index) {
      record::Chunk chunk;
      if (record::OpenReader(plan_.inputs[index], consumed[index])->Read(chunk, {}) ==
          record::ReadResult::kEnd)
        continue;
      throw record::InputChanged(plan_.inputs[index].SourceName() + " has grown");
    }
  }

 private:
  // Makes the table if need be, and settles whether the load goes in bulk.
  bool Begin(job::TaskContext& context, const std::optional<FileLoadState>& earlier) {
    engine::Session& session = context.session();
    engine::Transaction transaction(session);
    const bool creates = PrepareTable(session, plan_.outline, context.rules());
    const bool holds_input = FastLoadState::Load(context.state()).value_or(FastLoadState()).HoldsInput();
    const bool in_bulk = holds_input || ((!earlier || earlier->bulk) && GivesSameResultAsFastLoad(session));
    const FileLoadState state{creates || (earlier && earlier->created), in_bulk};
    context.state().Save(session, kFileLoadKey, Stored(state));
    transaction.Commit();
    added_columns_ = added_columns_ || creates;
    if (creates) on_outline_(plan_.outline, /*prepared=*/true);
    return in_bulk;
  }

  // Under a primary index that is not unique, FastLoad drops a repeated row where an import keeps or rejects
  // it. It also judges each file alone when every record is rejected.
  bool GivesSameResultAsFastLoad(engine::Session& session) const {
    if (request_.mode != LoadMode::kAppend || request_.skips_existing || request_.most_rejects ||
        plan_.task.labels.size() != 1 || plan_.task.imports.front().applies.front().where) {
      return false;
    }
    const std::optional<Table> table = session.catalog().Describe(plan_.outline.table.name);
    return table && (table->primary_index.empty() || table->unique_primary_index) &&
           engine::TakesRowsUnchecked(*table) && session.shadows().IsEmpty(*table);
  }

  job::TaskResult RunAsFastLoad(job::TaskContext& context, const record::InputSpec& input) const {
    const script::Target& target = plan_.task.targets.front();
    const std::optional<FastLoadState> state = FastLoadState::Load(context.state());
    FastLoadTask task(context, {target.table, target.error_table, target.violation_table});
    if (state && !state->files.empty() && state->files.front().finished) {
      CheckInputIsUnchanged({state->files.front().position.value_or(record::Position())});
      task.Recall(input);
    } else {
      task.Insert(plan_.task.labels.front().statements.front().statement, input, plan_.task.options);
    }
    return task.End();
  }

  void SayWhatWasLeftOut(const job::TaskResult& result, event::Bus& events) const {
    uint64_t lines = 0;
    for (size_t import = 0; import < result.consumed.size(); ++import) {
      const uint64_t records =
          result.counts.imports[import].considered + plan_.inputs[import].source.first_record - 1;
      lines += result.consumed[import].records - std::min(records, result.consumed[import].records);
    }
    if (lines == 0) return;
    events.Say(
        fmt::format("Left out {0} line{1} as blank row{1}, repeated header{1} or comment{1}; see --all-rows.",
                    GroupDigits(lines), lines == 1 ? "" : "s"));
  }

  const FileLoadRequest& request_;
  const Settings& settings_;
  const OutlineListener& on_outline_;
  std::vector<DataFile> files_;
  FileLoadPlan plan_;
  bool added_columns_ = false;  // in this run, so that they are surely its own
};

// A load that cannot open its files is a failed run too, though no job has begun.
template <typename Open>
auto ReportingFailure(event::Bus& events, Open open) {
  try {
    return open();
  } catch (const Error& error) {
    events.Emit(event::JobEnded{static_cast<int>(error.return_code()), event::Ending::kFailed, error.what(),
                                error.number()});
    throw;
  }
}

}  // namespace

std::vector<std::string> PathsOfRequest(const FileLoadRequest& request, const Settings& settings) {
  std::vector<std::string> paths;
  for (const std::string& file : request.files)
    std::ranges::move(ExpandDataset(record::MapPath(file, settings)), std::back_inserter(paths));
  return paths;
}

int ReturnCodeOfLoad(const FileLoadRequest& request, const TaskCounts& counts) {
  const uint64_t rejects = CountRejects(counts);
  if (rejects > request.most_rejects.value_or(UINT64_MAX)) return static_cast<int>(ReturnCode::kSevere);
  return static_cast<int>(rejects > 0 ? ReturnCode::kWarning : ReturnCode::kOk);
}

uint64_t CountRejects(const TaskCounts& counts) {
  const TableCounts& table = counts.tables.front();
  return table.first_errors.rows + table.second_errors.rows;
}

int RunFileLoad(const FileLoadRequest& request, job::RunOptions options, event::Bus& events,
                Transcript& transcript, const OutlineListener& on_outline) {
  options.create_default_target = true;
  options.settings.teradata_conversions = false;
  job::CodedTask task{.description = DescribeRequest(request, options.settings),
                      .start = {.tables = {request.table.ToString()}},
                      .appends = request.mode == LoadMode::kAppend && !request.skips_existing};
  FileLoad load = ReportingFailure(events, [&] {
    task.files = PathsOfRequest(request, options.settings);
    return FileLoad(request, task.files, options.settings, on_outline);
  });
  task.plan = [&](engine::Session& session, const ValueRules& rules) { load.Plan(session, rules, false); };
  task.run = [&](job::TaskContext& context) { return load.Run(context); };
  task.check_input = [&](engine::Session&, const ValueRules&, const job::TaskResult& result) {
    load.CheckInputIsUnchanged(result.consumed);
  };
  task.return_code = [&](const job::TaskResult& result) { return ReturnCodeOfLoad(request, result.counts); };
  return job::RunCodedJob(request.table, task, RulesOfLoad(), options, events, transcript);
}

}  // namespace longshore::tasks
