#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/state/restart_log.h"
#include "job/task.h"

namespace longshore::job {

// How a step that must not run twice is recognised in a later run.
struct StepKey {
  StepKind kind = StepKind::kSupport;
  std::string text;      // canonical; stored as a digest and its first words
  std::string context;   // earlier steps that give it its meaning, such as DATABASE
  std::string subject;   // of a task: its kind and targets
  std::string meaning;   // what else must stay while it is unfinished; the rest may be repaired
  std::string database;  // where its bare names lead, if it has any
};

// The script is not the one whose steps were finished. The text says how.
struct ScriptChanged {
  std::string difference;
  bool in_script = true;  // else the same words now mean other tables
};

// The steps that a job has finished, in order, and this run's place among them.
class StepLedger {
 public:
  // `run` tells this job's marks from those of an earlier one that left a FastLoad paused.
  StepLedger(RestartLog& log, int64_t run);

  [[nodiscard]] bool holds_input() const;

  // Whether a task has brought input to its targets, or the unfinished one has committed any.
  [[nodiscard]] bool has_applied_input() const;
  [[nodiscard]] bool task_open() const { return open_.has_value(); }

  // `steps` are canonical.
  [[nodiscard]] bool HasFinishedAnyOf(const std::vector<std::string>& steps) const;

  // Whether it has finished that step with a code other than 0.
  [[nodiscard]] bool HasFailed(const std::string& step) const;

  // The last step recorded or begun, or null.
  [[nodiscard]] const StepRecord* latest() const;
  // The one that Replay last gave.
  [[nodiscard]] const StepRecord& replayed() const { return finished_.at(next_ - 1); }
  [[nodiscard]] size_t steps_passed() const { return next_; }
  [[nodiscard]] bool at_end() const { return next_ == finished_.size() && !open_; }

  // The record of `step` if an earlier run finished it, else null: then run it, Record it and Advance.
  // Throws ScriptChanged if an earlier run did something else here.
  //
  // FastLoad's users have always deleted its DROP, CREATE and DELETE before a restart, and its INSERT to
  // unlock a table; with `may_omit`, finished steps of those kinds may be missing.
  const StepRecord* Replay(const StepKey& step, bool may_omit);

  // Whether an earlier run finished the FastLoad that begins here.
  [[nodiscard]] bool FinishedLoadAhead(const std::string& subject) const;

  // Throws ScriptChanged unless every finished step has been met again.
  void CheckNothingLeft() const;

  // These complete `outcome`, which tells what the step did, to the record that says that it is finished, or
  // has committed input. Writing either twice is harmless.
  [[nodiscard]] static StepRecord Finished(const StepKey& step, StepRecord outcome);
  [[nodiscard]] StepRecord Opened(const StepKey& step, StepRecord outcome) const;

  // Where the next Finished record goes.
  [[nodiscard]] std::string NextKey() const;

  // After its commit.
  void Advance(const StepRecord& record);

 private:
  int64_t run_;
  std::vector<StepRecord> finished_;
  std::optional<StepRecord> open_;  // the task after them, if it has committed input
  size_t next_ = 0;
};

}  // namespace longshore::job
