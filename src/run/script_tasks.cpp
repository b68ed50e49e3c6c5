// The steps of ScriptPass that are tasks, or parts of one.

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "query/run/session.h"
#include "record/source/files.h"
#include "run/restart/step_facts.h"
#include "run/restart/step_meaning.h"
#include "run/script_pass.h"
#include "tasks/run_task.h"

namespace longshore::run {

void ScriptPass::CheckEncryption(const script::Step& step) {
  if (WantsEncryption(step) && !run_.runner.encrypted() && !session().abilities().is_embedded) {
    throw UserError("DATAENCRYPTION ON was not known when the job logged on; run it with -y");
  }
}

std::chrono::seconds ScriptPass::ClaimWait(const script::Step& step) const {
  const script::TaskOptions& options = *OptionsOf(step);
  for (const std::optional<int>& hours : {options.table_wait_hours, run_.options.tenacity_hours,
                                          options.tenacity_hours, run_.options.default_tenacity_hours}) {
    if (hours) return std::chrono::hours(*hours);
  }
  return {};
}

job::TaskPlan ScriptPass::PlanOfStep(job::StepKind kind, const std::string& subject) {
  job::TaskPlan plan{.key = {kind, step_->canonical, support_.context(), subject, SettledMeaning(*step_)},
                     .ordinal = ordinal_,
                     .files = FilesOf(*step_, site_.settings)};
  if (kind == job::StepKind::kEndLoading) plan.key.context.clear();  // any script may finish a load
  if (UsesDefaultDatabase(*step_)) plan.key.database = query::SqlSession(session()).default_database();
  if (const auto* task = std::get_if<script::DeleteTask>(&step_->action)) {
    plan.deletion = job::TableUsesOf(task->statement);
  }
  plan.on_finish = [this](std::span<const TableName> tables) { support_.AfterTask(job(), tables); };
  plan.check_input = [this](const job::TaskResult& result) {
    return CheckSameInput(*step_, result, run_.utility, session(), site_.settings, site_.rules);
  };
  return plan;
}

// A file that the unfinished task has read to its end may be gone, but not one that it has never seen.
void ScriptPass::RequireRenamedInput(const job::TaskPlan& plan) {
  const job::StepRecord* open = job().ledger().task_open() ? job().ledger().latest() : nullptr;
  const bool has_module =
      std::ranges::any_of(InputsOf(*step_), [](const StepInput& read) { return IsModule(read.source); });
  if (open == nullptr || open->name_digests.empty() || has_module) return;
  for (const std::string& file : plan.files) {
    if (std::ranges::count(open->name_digests, Digest(file)) == 0) record::ListFiles(file);
  }
}

void ScriptPass::RunTask(const std::function<std::optional<job::TaskResult>(job::TaskContext&)>& work) {
  CheckEncryption(*step_);
  const event::TaskStarted start = StartOfTask(*step_, ++tasks_, site_.settings);
  std::string subject = fmt::format("{}{}", support_.context(), static_cast<int>(start.kind));
  for (const std::string& table : start.tables) subject += ' ' + ToLower(table);
  const job::TaskPlan plan = PlanOfStep(job::StepKind::kTask, Digest(subject));

  site_.job_name = run_.host.variables().JobName();
  std::optional<job::TaskResult> result = job().ReplayTask(plan);
  const bool earlier_run = result.has_value();
  if (!repeated()) site_.events.Emit(start);
  if (!earlier_run) {
    RequireRenamedInput(plan);
    support_.BeforeLastingWork(job());
    job().MarkViews(TablesLoadedBy(*step_));
    job::JobTask task(job(), ClaimWait(*step_));
    task.Run(plan, [&] { result = work(task); });
  }
  if (!result) {
    outcome_ = {static_cast<int64_t>(ReturnCode::kWarning), event::Ending::kPaused};
    site_.events.Say("The job is paused. To go on, remove .PAUSE ACQUISITION and run it again.",
                     event::Severity::kNotice);
    return;
  }
  run_.host.variables().counts = result->counts;
  run_.host.variables().return_code = 0;
  if (!repeated()) site_.events.Emit(event::TaskEnded{start.kind, start.number, result->counts, earlier_run});
}

void ScriptPass::Do(const script::ImportTask& task) {
  RunTask([&](job::TaskContext& context) { return tasks::RunImportTask(context, task); });
}

void ScriptPass::Do(const script::DeleteTask& task) {
  RunTask([&](job::TaskContext& context) { return tasks::RunDeleteTask(context, task); });
}

void ScriptPass::Do(const script::TPumpTask& task) {
  site_.control.BeginTask(task.rate.value_or(0), task.monitor);
  RunTask([&](job::TaskContext& context) { return tasks::RunTPumpTask(context, task); });
}

void ScriptPass::OpenFastLoadTask() {
  LS_CHECK(loading_.has_value());
  const auto& begin = std::get<script::BeginLoading>(loading_->action);
  if (run_.console != nullptr) {
    try {
      OpenJob(begin.table, begin.error_table_1.database);
    } catch (const job::Rewind&) {
      site_.SetRules();  // what was typed cannot be read again, and has no variables
    }
  } else if (!run_.opening_step || *run_.opening_step == ordinal_) {
    OpenJob(begin.table, begin.error_table_1.database);
  }
  const TableName target = session().catalog().Resolve(begin.table);
  loading_target_ = target.ToString();
  if (!repeated()) site_.events.Emit(StartOfTask(*loading_, tasks_, site_.settings));
  if (job().ledger().FinishedLoadAhead(loading_target_)) return;

  support_.BeforeLastingWork(job());
  auto context = std::make_unique<job::JobTask>(job(), ClaimWait(*loading_));
  context->KeepStateWith(target, begin.error_table_1.database);
  site_.control.RunInterruptibly([&] { bulk_ = std::make_unique<tasks::FastLoadTask>(*context, begin); });
  bulk_context_ = std::move(context);
}

void ScriptPass::CloseFastLoadTask() {
  bulk_.reset();
  bulk_context_.reset();
}

void ScriptPass::Do(const script::BeginLoading& /*begin*/) {
  CheckEncryption(*step_);
  ++tasks_;
  loading_ = *step_;
  try {
    OpenFastLoadTask();
  } catch (const Error&) {
    loading_.reset();
    throw;
  }
  if (!repeated()) site_.transcript.LoadingBegan();
}

void ScriptPass::Do(const script::LoadInsert& insert) {
  if (!loading_) throw UserError("INSERT needs a BEGIN LOADING that succeeded");
  if (run_.runner.job() == nullptr) OpenFastLoadTask();
  const job::TaskPlan plan = PlanOfStep(job::StepKind::kInsert, loading_target_);
  if (job().ReplayTask(plan)) {
    if (!repeated()) site_.transcript.StepSkipped(0);
    if (bulk_) bulk_->Recall(insert);
    return;
  }
  LS_CHECK(bulk_ != nullptr);
  bulk_context_->Run(plan,
                     [&] { bulk_->Insert(insert, Digest(step_->canonical), job().facts().follows_failure); });
}

void ScriptPass::Do(const script::EndLoading& /*end*/) {
  if (!loading_) throw UserError("END LOADING needs a BEGIN LOADING that succeeded");
  if (run_.runner.job() == nullptr) OpenFastLoadTask();
  const job::TaskPlan plan = PlanOfStep(job::StepKind::kEndLoading, loading_target_);
  std::optional<job::TaskResult> result = job().ReplayTask(plan);
  const bool earlier_run = result.has_value();
  if (!earlier_run) {
    LS_CHECK(bulk_ != nullptr);
    bulk_context_->Run(plan, [&] { result = bulk_->End(); });
  }
  CloseFastLoadTask();
  loading_.reset();
  if (!repeated())
    site_.events.Emit(event::TaskEnded{event::TaskKind::kBulk, tasks_, result->counts, earlier_run});
  if (run_.console != nullptr) run_.runner.CloseJob(/*finished=*/true);
}

}  // namespace longshore::run
