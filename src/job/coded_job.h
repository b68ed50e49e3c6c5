#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/events.h"
#include "base/transcript.h"
#include "job/run_options.h"
#include "job/task.h"

// A job whose steps are made in code, under the same restart rules as a script's. Its target is its name.
namespace longshore::job {

struct CodedTask {
  // All that decides what the task does, in words: a rerun with another text is another job.
  std::string description;

  // The files, globs or pipes ("*" for stdin) that it reads, as they are to be opened.
  std::vector<std::string> files;

  event::TaskStarted start;
  bool appends = false;  // so a file that is loaded again is there twice

  // Looks at the target before the job has any state there, so that what it throws leaves nothing behind.
  std::function<void(engine::Session&, const ValueRules&)> plan;

  // Commits TaskState::Finish, as RunImportTask does. It is called again after a lost connection.
  std::function<TaskResult(TaskContext&)> run;

  // Optional. An earlier run finished with `result`: throws record::InputChanged unless the files hold just
  // what it read. Without it they are judged by their fingerprints.
  std::function<void(engine::Session&, const ValueRules&, const TaskResult& result)> check_input;

  // Optional. The exit status of a job that finished so; else 0.
  std::function<int(const TaskResult&)> return_code;
};

// `rules` gives `plain` and `radix`; the job sets the rest. Reports whatever goes wrong in the transcript,
// and gives the exit status.
int RunCodedJob(const TableName& target, const CodedTask& task, const ValueRules& rules,
                const RunOptions& options, event::Bus& events, Transcript& transcript);

}  // namespace longshore::job
