#include "run/restart/rehearsal.h"

#include <algorithm>
#include <utility>

#include "base/digest.h"
#include "base/file.h"
#include "query/run/session.h"
#include "record/source/files.h"
#include "run/restart/input_sources.h"
#include "run/restart/step_facts.h"
#include "run/restart/todays_input.h"

namespace longshore::run {
namespace {

class RehearsalHost : public script::Host {
 public:
  RehearsalHost(const ScriptHost& real, SystemVariables start, const Guesses& guesses)
      : variables(std::move(start)), real_(real), guesses_(guesses) {}

  std::optional<script::VariableValue> SystemVariable(std::string_view name) override {
    if (!variables.Outcome(name) && !name.starts_with("IMP")) return variables.Fixed(name);
    guessed = read_outcome = true;
    return name == "SYSRC" ? 0 : guesses_.count;
  }

  std::string ReadRunFile(const std::string& path) override {
    files_read.push_back(path);
    return Known(real_.Peek(path));
  }

  std::string Accept(const script::AcceptRequest& request) override {
    if (!request.secret && !request.from_environment) files_read.push_back(request.name);
    std::string value = Known(ValueFor(request));
    if (!request.secret) accepted += Digest(value);
    return value;
  }

  void EchoUnit(const script::Echo& /*echo*/) override {}
  void Warn(const std::string& /*message*/) override {}

  SystemVariables variables;
  std::string accepted;
  std::vector<std::string> files_read;  // since the last step
  bool guessed = false;
  bool read_outcome = false;
  bool files_may_change = false;

 private:
  std::string Known(const std::optional<std::string>& text) {
    guessed = guessed || !text || files_may_change;
    if (!text) throw UserError("not known before the job runs");
    return *text;
  }

  std::optional<std::string> ValueFor(const script::AcceptRequest& request) {
    std::optional<std::string> fresh = real_.PeekAccept(request);
    const job::EarlierRun* earlier = guesses_.earlier;
    if (request.secret || earlier == nullptr || accepts_ >= earlier->accepted.size()) return fresh;
    const job::NamedValue& stored = earlier->accepted[accepts_++];
    const bool is_own_file = earlier->remaking && !request.from_environment;
    if (stored.name != request.name || (fresh && guesses_.fresh && !is_own_file)) return fresh;
    return stored.value;
  }

  const ScriptHost& real_;
  Guesses guesses_;
  size_t accepts_ = 0;
};

void NoteFactsOfStep(const script::Step& step, std::string& database, Rehearsal& rehearsal) {
  const auto qualified = [&](const TableName& table) {
    return TableName{table.database.empty() ? database : table.database, table.name};
  };
  if (const auto* log = std::get_if<script::LogTable>(&step.action)) rehearsal.job = log->table;
  if (const auto* name = std::get_if<script::JobName>(&step.action)) rehearsal.name = name->name;
  if (const auto* sql = std::get_if<script::Sql>(&step.action)) {
    if (const auto* set = std::get_if<sql::SetDatabase>(&sql->statement.body)) database = set->name;
  }
  if (const auto* begin = std::get_if<script::BeginLoading>(&step.action);
      begin != nullptr && !rehearsal.job) {
    rehearsal.job = qualified(begin->table);
    rehearsal.spare_database = qualified(begin->error_table_1).database;
  }
  rehearsal.wants_encryption = rehearsal.wants_encryption || WantsEncryption(step);
}

void NoteUntranslatable(const script::Step& step, Rehearsal& rehearsal) {
  const auto* sql = std::get_if<script::Sql>(&step.action);
  const auto* task = std::get_if<script::ExportTask>(&step.action);
  if (rehearsal.problem) return;
  try {
    if (sql != nullptr && !std::holds_alternative<sql::ReleaseMload>(sql->statement.body))
      query::CheckTranslatable(sql->statement);
    if (task != nullptr) std::ranges::for_each(task->queries, query::CheckTranslatable);
  } catch (Error& error) {
    error.Locate(step.place.Spot());
    rehearsal.problem = error;
  }
}

bool CountsInDigest(const script::Step& step) {
  return !std::holds_alternative<script::Logon>(step.action) && !step.canonical.empty();
}

std::string DigestsOfSteps(const std::vector<script::Step>& steps) {
  std::string digests;
  for (const script::Step& step : steps) digests += CountsInDigest(step) ? Digest(step.canonical) : "";
  return digests;
}

// Adds the files that are new to `files`, and says whether a step reads through a module.
bool GatherInputs(const std::vector<script::Step>& steps, const Settings& settings,
                  std::vector<std::string>& files) {
  bool has_module = false;
  for (const script::Step& step : steps) {
    for (const StepInput& read : InputsOf(step)) has_module = has_module || IsModule(read.source);
    for (const std::string& file : FilesOf(step, settings)) {
      if (std::ranges::find(files, file) == files.end()) files.push_back(file);
    }
  }
  return has_module;
}

void AddTableUses(const std::vector<script::Step>& steps, job::JobPlan& plan) {
  for (const script::Step& step : steps) {
    if (const auto* sql = std::get_if<script::Sql>(&step.action)) plan.AddUsesOf(sql->statement);
    if (const auto* task = std::get_if<script::DeleteTask>(&step.action)) plan.AddUsesOf(task->statement);
  }
}

bool DefinesViewOrMacro(const script::Step& step) {
  const auto* sql = std::get_if<script::Sql>(&step.action);
  if (sql == nullptr) return false;
  const auto& body = sql->statement.body;
  const auto is_one = [](sql::ObjectKind kind) {
    return kind == sql::ObjectKind::kView || kind == sql::ObjectKind::kMacro;
  };
  if (const auto* drop = std::get_if<sql::Drop>(&body)) return is_one(drop->kind);
  if (const auto* rename = std::get_if<sql::Rename>(&body)) return is_one(rename->kind);
  return std::holds_alternative<sql::CreateView>(body) || std::holds_alternative<sql::CreateMacro>(body);
}

void AddClockUses(const Rehearsal& rehearsal, const Settings& settings, const job::JobClock& clock,
                  job::JobPlan& plan) {
  std::string database;
  for (size_t count = 0; const script::Step& step : rehearsal.steps) {
    ++count;
    if (const auto* sql = std::get_if<script::Sql>(&step.action)) {
      if (const auto* set = std::get_if<sql::SetDatabase>(&sql->statement.body)) database = set->name;
      plan.clock.AddSql(step.canonical, {&sql->statement, 1}, database);
      continue;
    }
    job::ClockUses& uses = plan.clock.AddStep(step.canonical);
    const auto add_task = [&](const auto* task) {
      if (task == nullptr) return;
      uses.Add(task->labels, database);
      for (const script::Import& import : task->imports) uses.Add(import.applies);
    };
    add_task(std::get_if<script::ImportTask>(&step.action));
    add_task(std::get_if<script::TPumpTask>(&step.action));
    if (const auto* task = std::get_if<script::DeleteTask>(&step.action)) uses.Add(task->statement, database);
    if (const auto* task = std::get_if<script::ExportTask>(&step.action)) {
      for (const sql::Statement& query : task->queries) uses.Add(query, database);
    }
    const auto* system = std::get_if<script::System>(&step.action);
    const auto is_made = [&](const Rehearsal::FileRead& read) {
      return read.steps_before >= count &&
             MayHaveWrittenDate(system->command, record::MapPath(read.path, settings), clock.micros);
    };
    if (system != nullptr && std::ranges::any_of(rehearsal.files_read, is_made))
      uses.Assume(job::ClockUse::kDate);
    if (system != nullptr && RunsLoader(system->command)) uses.Assume(job::ClockUse::kMoment);
  }
}

void AddOnceOnlySteps(const Rehearsal& rehearsal, job::JobPlan& plan) {
  for (const script::Step& step : rehearsal.steps) {
    const auto* system = std::get_if<script::System>(&step.action);
    if (DefinesViewOrMacro(step) || (system != nullptr && RunsLoader(system->command)))
      plan.once_only.push_back(step.canonical);
  }
  for (const size_t count : rehearsal.tested_steps) {
    if (count == 0) continue;
    const script::Step& tested = rehearsal.steps[count - 1];
    // A command's status is that of today's world.
    if (const auto* system = std::get_if<script::System>(&tested.action)) {
      AddTestedFiles(system->command, tested.canonical, plan);
    } else {
      plan.once_only.push_back(tested.canonical);
    }
  }
}

void AddSourcesOfInput(const std::vector<script::Step>& steps, const Settings& settings, job::JobPlan& plan) {
  InputSources sources(plan);
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (const auto* system = std::get_if<script::System>(&step->action))
      sources.AddCommand(system->command, step->canonical);
    sources.AddInputs(FilesOf(*step, settings));
  }
}

}  // namespace

script::Preview PreviewNow(const ScriptSource& source, const ScriptHost& host) {
  return script::PreviewScript(source.script, source.utility,
                               [&](const std::string& path) { return host.Peek(path); });
}

Rehearsal Rehearse(const ScriptSource& source, const ScriptHost& host, const job::JobClock& clock,
                   const Guesses& guesses) {
  Rehearsal rehearsal;
  RehearsalHost stand_in(host, {.utility = source.utility, .clock = clock}, guesses);
  std::string database;
  try {
    script::Reader reader(source.script, source.utility, source.preview, stand_in);
    while (std::optional<script::Step> step = reader.Next()) {
      if (std::exchange(stand_in.read_outcome, false))
        rehearsal.tested_steps.push_back(rehearsal.steps.size());
      for (std::string& path : std::exchange(stand_in.files_read, {}))
        rehearsal.files_read.push_back({std::move(path), rehearsal.steps.size()});
      NoteFactsOfStep(*step, database, rehearsal);
      stand_in.variables.name = rehearsal.name;
      if (std::holds_alternative<script::System>(step->action) ||
          std::holds_alternative<script::Display>(step->action)) {
        stand_in.files_may_change = true;
      }
      if (!stand_in.guessed || !stand_in.files_may_change) NoteUntranslatable(*step, rehearsal);
      rehearsal.steps.push_back(*std::move(step));
    }
  } catch (const Error& error) {
    if (!stand_in.guessed && !rehearsal.problem) rehearsal.problem = error;
  }
  rehearsal.accepted = stand_in.accepted;
  rehearsal.wants_encryption =
      rehearsal.wants_encryption || std::ranges::any_of(source.preview.steps, WantsEncryption);
  return rehearsal;
}

job::JobPlan PlanOfScript(const ScriptSource& source, const ScriptHost& host, const Settings& settings,
                          const job::JobClock& today, const job::EarlierRun* earlier) {
  const Rehearsal fresh = Rehearse(source, host, today);
  const Rehearsal stored = earlier == nullptr ? fresh : Rehearse(source, host, earlier->clock);
  const std::vector<script::Step>& steps = stored.steps;

  // The other branches of each .IF. Run files may have changed since the dry pass.
  const std::vector<script::Step> branches = PreviewNow(source, host).steps;

  job::JobPlan plan{.script = Digest(DigestsOfSteps(steps) + DigestsOfSteps(branches)),
                    .problem = fresh.problem,
                    .outline = Digest(DigestsOfSteps(branches)),
                    .accepted = Digest(fresh.accepted)};
  for (const script::Step& step : steps) plan.steps.push_back(step.canonical);
  AddOnceOnlySteps(stored, plan);
  AddTableUses(steps, plan);
  AddTableUses(branches, plan);

  std::vector<std::string> files;
  plan.has_module = GatherInputs(fresh.steps, settings, files);
  const bool all_there = std::ranges::none_of(files, InputIsGone);
  plan.has_module = GatherInputs(branches, settings, files) || plan.has_module;
  std::string names = fresh.accepted;
  for (const std::string& file : files) names += Digest(file);
  plan.names = Digest(names);
  // Nothing says whether the rows that an export selects are those of the earlier run.
  const bool exports = source.utility == Utility::kFastExport;
  if (!plan.has_module && !exports) plan.contents = job::FingerprintOfFiles(files);
  plan.has_files = all_there && plan.contents;
  plan.reads_only_tables = files.empty() && !plan.has_module && !exports;
  AddSourcesOfInput(steps, settings, plan);

  if (earlier != nullptr) {
    AddClockUses(stored, settings, earlier->clock, plan);
    job::EarlierRun values = *earlier;
    values.accepts_changed = plan.accepted != earlier->last_seen;
    plan.today = DifferenceOfToday(source, host, settings, today, values);
  }
  return plan;
}

}  // namespace longshore::run
