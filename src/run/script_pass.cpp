#include "run/script_pass.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/version.h"
#include "record/source/files.h"
#include "run/restart/step_facts.h"
#include "tasks/definitions.h"

namespace longshore::run {
namespace {

std::vector<TableName> TablesDroppedByScript(const ScriptSource* source) {
  std::vector<TableName> tables;
  if (source == nullptr) return tables;
  for (const script::Step& step : source->preview.steps) {
    const auto* sql = std::get_if<script::Sql>(&step.action);
    const auto* drop = sql == nullptr ? nullptr : std::get_if<sql::Drop>(&sql->statement.body);
    if (drop != nullptr) tables.push_back(drop->name);
  }
  return tables;
}

}  // namespace

ScriptPass::ScriptPass(ScriptRun& run)
    : run_(run),
      site_(run.runner.site()),
      support_(site_, run.utility, MakePlanner(), TablesDroppedByScript(run.source)) {
  run_.host.Rewind();
  site_.settings.charset = run_.options.charset.value_or(run_.options.settings.charset);
  site_.rules.date_form = DateForm::kInteger;
}

ScriptPass::~ScriptPass() = default;

std::optional<job::JobOutcome> ScriptPass::Run(const script::Step& step, const script::Reader& reader) {
  step_ = &step;
  reader_ = &reader;
  site_.SetRules();
  try {
    if (!std::holds_alternative<script::Logoff>(step.action)) site_.control.AfterCheckpoint();
    std::visit([this](const auto& action) { Do(action); }, step.action);
  } catch (Error& error) {
    // A task's trouble with its input or the database lies in no one line.
    if (error.return_code() == ReturnCode::kUserError || std::holds_alternative<script::Sql>(step.action)) {
      error.Locate(step.place.Spot());
    }
    throw;
  }
  run_.steps_done = std::max(run_.steps_done, ++ordinal_);
  return outcome_;
}

void ScriptPass::Recover(bool connection_lost) {
  CloseFastLoadTask();
  run_.runner.CloseJob(/*finished=*/false);
  run_.steps_done = ++ordinal_;
  if (connection_lost) run_.runner.LogOff();
}

engine::Session& ScriptPass::session() {
  if (run_.runner.session() == nullptr) throw UserError("this needs a LOGON first");
  return *run_.runner.session();
}

job::Job& ScriptPass::job() {
  if (run_.runner.job() == nullptr) throw UserError("this needs a .LOGTABLE and a .LOGON first");
  return *run_.runner.job();
}

job::Planner ScriptPass::MakePlanner() const {
  return [&run = run_](const job::EarlierRun* earlier) {
    if (run.source == nullptr) return job::JobPlan{.script = "interactive"};
    const job::JobSite& site = run.runner.site();
    return PlanOfScript(*run.source, run.host, site.settings, site.clock, earlier);
  };
}

void ScriptPass::OpenJob(const TableName& job, const std::string& spare_database) {
  if (!run_.opening_step) run_.opening_step = ordinal_;
  run_.host.MarkOpening();
  run_.runner.Open({run_.utility, job, spare_database}, run_.job_name, MakePlanner());
}

void ScriptPass::OpenJobIfKnown() {
  if (logged_on_ && log_table_) OpenJob(*log_table_, "");
}

void ScriptPass::Do(const script::LogTable& table) {
  log_table_ = table.table;
  OpenJobIfKnown();
}

void ScriptPass::Do(const script::Logon& logon) {
  Rehearsal ahead;
  if (run_.source != nullptr) ahead = Rehearse(*run_.source, run_.host, site_.clock);
  run_.job_name = ahead.name;
  if (run_.runner.session() == nullptr) {
    if (ahead.problem && !ahead.job) throw Error(*ahead.problem);  // else a restart may get past it
    job::Credentials credentials = CredentialsOfLogon(logon);
    if (run_.console != nullptr &&
        job::IsServerTarget(job::ChooseTarget(site_.settings, credentials, true).target)) {
      if (credentials.user.empty()) credentials.user = run_.console->ReadLine("User: ").value_or("");
      if (credentials.password.empty()) credentials.password = run_.console->ReadPassword("Password: ");
    }
    run_.runner.LogOn(credentials, run_.options.encrypt || ahead.wants_encryption, ahead.job);
  }
  logged_on_ = true;
  host_ = logon.host;
  // FastLoad's job is its target. It opens now, so that a restart can skip the DROP and CREATE in front.
  if (TraitsOf(run_.utility).is_named_by_target && ahead.job) OpenJob(*ahead.job, ahead.spare_database);
  OpenJobIfKnown();
}

void ScriptPass::Do(const script::Logoff& logoff) {
  outcome_ = job::JobOutcome{.return_code = std::max<int64_t>(logoff.return_code, 0)};
  if (logoff.implied && run_.utility == Utility::kFastLoad && !repeated()) {
    site_.events.Say("Warning: EOF on INPUT stream");
  }
  if (!loading_ && !logoff.inside_task) {
    if (logoff.return_code > 0 && run_.runner.job() != nullptr && job().holds_input()) {
      site_.events.Say(
          fmt::format("The script itself ends the job with {}. What it has loaded stays, and a rerun "
                      "would load it again.",
                      logoff.return_code),
          event::Severity::kNotice);
    }
    return;
  }
  if (bulk_) bulk_->Pause();
  if (!loading_) {
    site_.events.Say("The script ends inside a task, so nothing of that task was loaded.",
                     event::Severity::kNotice);
  }
  outcome_ = {std::max(outcome_->return_code, static_cast<int64_t>(ReturnCode::kWarning)),
              event::Ending::kPaused};
}

void ScriptPass::Do(const script::SetDateForm& form) {
  site_.rules.date_form = form.form;
  support_.AddContext(*step_);
}

void ScriptPass::Do(const script::SetCharset& charset) {
  site_.settings.charset = run_.options.charset.value_or(charset.name);
}

SupportSteps::Setting ScriptPass::SettingOfStep() {
  const bool recorded = run_.source != nullptr && run_.opening_step && ordinal_ > *run_.opening_step;
  return {run_.runner.session(), recorded ? run_.runner.job() : nullptr, repeated()};
}

void ScriptPass::Do(const script::Display& display) { support_.RunDisplay(SettingOfStep(), *step_, display); }

void ScriptPass::Do(const script::System& system) {
  run_.host.variables().return_code = support_.RunSystem(SettingOfStep(), *step_, system);
}

void ScriptPass::Do(const script::Sql& sql) {
  SupportSteps::Setting setting = SettingOfStep();
  setting.session = &session();
  run_.host.variables().return_code =
      support_.RunSql(setting, *step_, sql.statement, reader_->NextTestsReturnCode());
}

void ScriptPass::Do(const script::RouteMessages& route) {
  const auto mapped = [&](const std::string& file) { return record::MapPath(file, site_.settings); };
  if (!repeated()) site_.transcript.Route(mapped(route.file), mapped(route.echo_file), route.echo_off);
}

void ScriptPass::Do(const script::JobName& name) { run_.host.variables().name = name.name; }

void ScriptPass::Print(const std::string& text) {
  if (!repeated()) site_.transcript.Print(text);
}

void ScriptPass::Do(const script::ShowVersion& /*show*/) { Print(fmt::format("Longshore {}", Version())); }

void ScriptPass::Do(const script::Notice& notice) {
  if (notice.text.find('\n') != std::string::npos) return Print(notice.text);
  if (!repeated() && !notice.text.empty()) site_.events.Say(notice.text);
}

void ScriptPass::Do(const script::ShowDefinitions& show) {
  const auto describe = [&](const TableName& name) { return tasks::DescribeOrThrow(session(), name); };
  Print(tasks::ListDefinitions(show, record::ExpandTables(show.layout, show.format.framing, describe),
                               site_.settings, site_.rules));
}

void ScriptPass::Do(const script::HelpTable& help) {
  Print(tasks::ListColumns(tasks::DescribeOrThrow(session(), help.table)));
}

}  // namespace longshore::run
