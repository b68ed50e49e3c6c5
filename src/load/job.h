#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/transcript.h"
#include "load/job_cleanup.h"
#include "load/operator_control.h"
#include "load/step_ledger.h"

namespace longshore::load {

// Fixed when a job first starts, and kept by its restarts.
struct JobClock {
  int64_t micros = 0;
  uint64_t serial = 0;  // stands for Teradata's logon sequence number

  static JobClock Now();
  bool operator==(const JobClock&) const = default;
};

// What a process keeps for a job, whatever happens to its connection.
struct JobSite {
  Settings settings;
  TaskFlags flags;
  event::Bus& events;
  Transcript& transcript;
  OperatorControl control{events};
  ValueRules rules;
  JobClock clock = JobClock::Now();
  std::string job_name;
  std::vector<Document> accepted;  // what .ACCEPT has read so far, logon secrets apart
  std::set<size_t> inputs_opened;  // TaskPlan::ordinal of each step whose input this process has opened
  size_t reconnections = 0;

  // Brings `rules` into line with the settings and the clock.
  void SetRules();
};

struct JobIdentity {
  event::Utility utility = event::Utility::kMultiLoad;
  TableName job;               // the log table; for FastLoad and `longshore load`, the target
  std::string spare_database;  // for those two: where to make the log table; empty for the default
};

// Digests of what a run would do, as far as that shows before it does it.
struct JobPlan {
  std::string script;                   // its steps
  std::string names;                    // its file names and .ACCEPT values, as of today
  std::optional<std::string> contents;  // its files; empty if one is a pipe or a module
  std::optional<Error> problem;         // that it is bound to meet; a new job stops before any change
};

// `clock` is the one to read the script by.
using Planner = std::function<JobPlan(const JobClock& clock)>;

// Thrown where it turns out that the stored state is not this job's, and holds nothing worth keeping.
struct StartOver {
  std::string reason;
};

struct TaskPlan {
  StepKey key;
  size_t ordinal = 0;                                  // of the step, in its script
  std::vector<std::string> files;                      // mapped paths that it reads
  std::function<void(const TaskResult&)> check_input;  // reads them; throws InputChanged unless that was all
};

// A job's restart state, and the rules by which a run resumes it, starts over or is refused: docs/restart.md.
class Job {
 public:
  // Takes the job's lock and reads its log table, if it has one. `patience` is for the lock of a dead run
  // that the server has not yet noticed.
  Job(JobSite& site, engine::Session& session, JobIdentity identity, std::chrono::seconds patience);

  // Whether the stored job is the one that this process has been running.
  [[nodiscard]] bool IsOwn() const;

  // Resumes the stored job, and then sets the site's clock and accepted values to its own; or starts a new
  // one.
  void Begin(const Planner& planner, const std::optional<StartOver>& start_over);

  [[nodiscard]] bool resumed() const { return resumed_; }
  [[nodiscard]] bool holds_input() const { return ledger_->holds_input(); }
  [[nodiscard]] const JobIdentity& identity() const { return identity_; }
  [[nodiscard]] const Document& facts() const { return facts_; }
  [[nodiscard]] RestartLog& log() { return *log_; }
  [[nodiscard]] StepLedger& ledger() { return *ledger_; }
  [[nodiscard]] JobSite& site() { return site_; }
  [[nodiscard]] engine::Session& session() { return session_; }

  // The record of `step` if an earlier run finished it. Throws StartOver, or refuses, if that did another.
  const Document* Replay(const StepKey& step);

  // The same for a step that read input, which must not have changed.
  std::optional<TaskResult> ReplayTask(const TaskPlan& plan);

  // Runs `work` and records the step, in one transaction.
  void Record(const StepKey& step, Document outcome, const std::function<void()>& work);

  // What every record of a step carries.
  [[nodiscard]] Document Stamped(Document outcome) const;

  // Around a step that may write the job's own input or run files: before with no plan, after with one.
  void Replan(const std::optional<JobPlan>& plan);

  // At the script's end: as Replay, if an earlier run went further.
  void CheckNothingLeft() const;

  // Says that nothing is left to do but retire the state; a paused FastLoad keeps it for the next file.
  void MarkEnded(bool paused);
  void Retire();

  // How to get out of a restart that is refused.
  [[nodiscard]] std::string WayOut() const;

 private:
  [[nodiscard]] std::optional<std::string> ReasonToStartOver(const Planner& planner) const;
  void Resume(const Planner& planner);
  void StartAfresh(const Planner& planner);
  void SetPlan(const JobPlan& plan);
  [[noreturn]] void Mismatch(const ScriptChanged& change) const;

  JobSite& site_;
  engine::Session& session_;
  JobIdentity identity_;
  JobLock lock_;
  TableName log_table_;
  std::unique_ptr<RestartLog> log_;
  std::optional<StepLedger> ledger_;
  Document facts_;
  bool resumed_ = false;
};

// The error for a second live run.
Error JobIsRunning(const TableName& job);

// The log table of the FastLoad or `longshore load` into `target`, as the catalog spells it: the one there
// is, else the name for a new one.
TableName BulkLogName(engine::Session& session, const TableName& target, const std::string& spare_database);

// Empty if one of them is a pipe.
std::optional<std::string> FingerprintOfFiles(const std::vector<std::string>& paths);

}  // namespace longshore::load
