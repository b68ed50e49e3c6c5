#include "job/coded_job.h"

#include <fstream>

#include "base/digest.h"
#include "base/file.h"
#include "engine/catalog.h"
#include "job/job_runner.h"
#include "job/job_task.h"
#include "record/source/files.h"

namespace longshore::job {
namespace {

// Its place, and its header and first record. They stay if it grows, or is named otherwise.
std::string DigestOfStart(const std::string& path) {
  constexpr size_t kMostBytes = 64 << 10;
  std::string start(kMostBytes, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), kMostBytes);
  return Digest(RealPath(path) + '\n' + start.substr(0, start.find('\n', start.find('\n') + 1)));
}

JobOutcome RunCodedPass(JobRunner& runner, const TableName& named, const CodedTask& task) {
  if (runner.session() == nullptr) {
    runner.LogOn({}, /*require_tls=*/false, named);
    runner.site().SetRules();
    task.plan(*runner.session(), runner.site().rules);
  }
  const TableName target = runner.session()->catalog().AlongSearchPath(named);
  runner.Open({Utility::kLoad, target, target.database}, "", [&](const EarlierRun* /*earlier*/) {
    std::string names;
    for (const std::string& file : task.files) names += Digest(file);
    JobPlan plan{Digest(task.description), Digest(names), FingerprintOfFiles(task.files)};
    plan.has_files = plan.contents.has_value();  // else planning the task would have failed
    for (const std::string& file : task.files) {
      for (const std::string& path : record::MatchingFiles(file)) {
        if (task.appends && RegularFileSize(path))
          plan.appended.push_back({.path = path, .digest = DigestOfStart(path)});
      }
    }
    return plan;
  });
  Job& job = *runner.job();
  JobSite& site = runner.site();
  site.SetRules();

  TaskPlan plan{
      .key = {.kind = StepKind::kTask, .text = task.description, .subject = Digest(task.description)},
      .files = task.files};
  plan.check_input = [&](const TaskResult& result) {
    if (task.check_input) task.check_input(job.session(), site.rules, result);
    return task.check_input != nullptr;
  };
  std::optional<TaskResult> result = job.ReplayTask(plan);
  const bool earlier_run = result.has_value();
  site.events.Emit(task.start);
  if (!earlier_run) {
    JobTask context(job, std::chrono::seconds(0));
    context.Run(plan, [&] { result = task.run(context); });
  }
  site.events.Emit(event::TaskEnded{task.start.kind, task.start.number, result->counts, earlier_run});
  return {.return_code = task.return_code ? task.return_code(*result) : 0};
}

}  // namespace

int RunCodedJob(const TableName& target, const CodedTask& task, const ValueRules& rules,
                const RunOptions& options, event::Bus& events, Transcript& transcript) {
  JobRunner runner(options, events, transcript);
  runner.site().rules = rules;
  runner.site().job_name = target.name;
  return runner.Run([&] { return RunCodedPass(runner, target, task); }, [] {});
}

}  // namespace longshore::job
