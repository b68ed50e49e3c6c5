#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/transcript.h"
#include "job/job_cleanup.h"
#include "job/monitor/operator_control.h"
#include "job/state/script_clock.h"
#include "job/state/step_ledger.h"
#include "job/state/table_marks.h"

namespace longshore::job {

// Fixed when a job first starts, and kept by its restarts.
struct JobClock {
  int64_t micros = 0;
  uint64_t serial = 0;  // stands for Teradata's logon sequence number
  int zone_minutes = 0;
  int64_t sql_micros = 0;  // for CURRENT_TIMESTAMP: later than `micros` once the job took a later day's input
  int sql_zone_minutes = 0;

  static JobClock Now();

  // By strftime, in the zone that the job began in.
  [[nodiscard]] std::string Format(const char* pattern) const;
  [[nodiscard]] std::string Day() const { return Format("%F"); }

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
  std::vector<NamedValue> accepted;   // what .ACCEPT has read so far, logon secrets apart
  std::set<size_t> inputs_opened;     // TaskPlan::ordinal of each step whose input this process has opened
  std::vector<TableUse> script_uses;  // JobPlan::uses
  size_t reconnections = 0;

  // Brings `rules` into line with the settings and the clock.
  void SetRules();
};

struct JobIdentity {
  Utility utility = Utility::kMultiLoad;
  TableName job;               // the log table; for FastLoad and `longshore load`, the target
  std::string spare_database;  // for those two: where to make the log table; empty for the default
};

// Digests of what a run would do, as far as that shows before it does it.
struct JobPlan {
  std::string script;                   // its steps
  std::string names;                    // its file names and .ACCEPT values, as of today
  std::optional<std::string> contents;  // its files; empty if one is a pipe or a module
  std::optional<Error> problem;         // that it is bound to meet; a new job stops before any change
  std::optional<std::string> today;     // how today's values name other input than the earlier run's

  std::string outline;                 // its steps, whatever the values of its variables
  std::string accepted;                // its .ACCEPT values, as of today
  std::string text;                    // as written, if its variables come from outside it
  std::vector<std::string> steps;      // canonical
  std::vector<TableUse> uses;          // of its SQL and its DELETE tasks, which may purge a source
  std::vector<std::string> once_only;  // steps that would fail, or tell the script otherwise, on a second run
  ScriptClock clock;
  bool has_module = false;
  bool has_files = false;          // it reads only files, and they are all there
  bool reads_only_tables = false;  // with its SQL, so those are its input

  // A file from which a command makes a task's input.
  struct Source {
    std::string command;  // canonical
    std::string path;
    std::string digest;  // of its path and fingerprint
  };
  std::vector<Source> sources;
  std::vector<Source> reached;  // each file that is there for a command to change
  FilesInPlay in_play;
  // What the commands whose status the script reads would find.
  std::vector<Source> tested_there;
  std::vector<Source> tested_absent;
  std::vector<std::string> tested_unseen;  // such commands as may look at any file

  std::vector<Source> appended;   // files whose rows would be there twice if they were loaded again
  bool may_fetch_unseen = false;  // a command may bring input from elsewhere than those

  void AddUsesOf(const sql::Statement& statement);
};

// The values with which a stored job has read its script.
struct EarlierRun {
  JobClock clock;
  std::vector<NamedValue> accepted;
  std::string last_seen;  // JobPlan::accepted when it last looked; its own commands may rewrite such files
  bool remaking = false;  // it died today, in a command
  bool accepts_changed = true;
};

// With an earlier run, the steps are read by its clock.
using Planner = std::function<JobPlan(const EarlierRun* earlier)>;

// Thrown where it turns out that the stored state is not this job's, and holds nothing worth keeping.
struct StartOver {
  std::string reason;
  bool discards_load = false;  // else a FastLoad's staged input outlasts its job
};

// This run may not go on with the stored job, and has left it as it was.
class Refusal : public Error {
 public:
  Refusal(ReturnCode code, const std::string& message) : Error(code, message) {}
};

struct TaskPlan {
  StepKey key;
  size_t ordinal = 0;              // of the step, in its script
  std::vector<std::string> files;  // mapped paths that it reads
  std::vector<TableUse> deletion;  // the uses of a DELETE task's statement
  bool streams = false;            // as a TPump task does, in a job of another utility
  std::string rows_digest;         // of the rows that it takes from queries

  // Reads the files, and throws InputChanged unless that was all. False if it cannot tell how to read them.
  std::function<bool(const TaskResult&)> check_input;

  // Optional. Gets the tables that the task has loaded, in its last transaction.
  std::function<void(std::span<const TableName>)> on_finish;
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
  // one; or leaves a refusal.
  void Begin(const Planner& planner, const std::optional<StartOver>& start_over);

  [[nodiscard]] bool resumed() const { return resumed_; }
  [[nodiscard]] bool holds_input() const { return ledger_->holds_input(); }
  [[nodiscard]] const std::optional<Refusal>& refusal() const { return refusal_; }

  // Whether the job has done what would be lost, or done twice, if it started over.
  [[nodiscard]] bool must_resume() const;

  [[nodiscard]] TableMarks& marks() { return *marks_; }
  [[nodiscard]] const JobIdentity& identity() const { return identity_; }
  [[nodiscard]] const JobFacts& facts() const { return facts_; }
  [[nodiscard]] RestartLog& log() { return *log_; }
  [[nodiscard]] StepLedger& ledger() { return *ledger_; }
  [[nodiscard]] JobSite& site() { return site_; }
  [[nodiscard]] engine::Session& session() { return session_; }

  // The record of `step` if an earlier run finished it. Throws StartOver, or refuses, if that did another.
  const StepRecord* Replay(const StepKey& step);

  // The same for a step that read input, which must not have changed.
  std::optional<TaskResult> ReplayTask(const TaskPlan& plan);

  // Runs `work` and records the step, in one transaction.
  void Record(const StepKey& step, StepRecord outcome, const std::function<void(TableMarks&)>& work);

  // For a statement that has run and not yet committed; the rest is as for TableMarks::AfterStatement. Throws
  // as Diverge does if it has changed a table whose new rows an earlier run did not copy.
  void MarkStatement(TableMarks& marks, std::span<const ProbedUse> uses, uint64_t rows,
                     const std::string& digest);

  // Throws as Diverge does if the table has gained rows since an earlier run copied from it.
  void RequireUngrown(const engine::TableProbe& table) const;

  // The same for each table whose rows these uses change, and for those that choose the rows of a source.
  void RequireAllCopied(std::span<const ProbedUse> uses) const;

  // Before a task, which names these tables or views.
  void MarkViews(std::span<const TableName> names);

  // What every record of a step carries.
  [[nodiscard]] StepRecord Stamped(StepRecord outcome) const;

  // Runs a command or an export, which may reuse or empty the file of a finished task. That is then no
  // changed input.
  void WriteFiles(const std::function<void()>& work);

  // The same for a command, which may use up the files of later steps.
  void RunCommand(const Planner& planner, const std::function<void()>& command);

  // Around a step that may write the job's own input or run files: before with no plan, after with one.
  void Replan(const std::optional<JobPlan>& plan, bool after_shell = false);

  // At the script's end: as Replay, if an earlier run went further.
  void CheckNothingLeft() const;

  // Says that nothing is left to do but retire the state; a paused FastLoad keeps it for the next file.
  void MarkEnded(bool paused);
  void Retire();

  // How to get out of a restart that is refused.
  [[nodiscard]] std::string WayOut() const;

  [[nodiscard]] Refusal CannotResume(const std::string& difference) const;

  // The script, or the database, is not as the earlier run left it: these throw StartOver, or refuse.
  [[noreturn]] void Mismatch(const ScriptChanged& change) const;
  [[noreturn]] void Diverge(const std::string& difference) const;

 private:
  using Ended = JobFacts::Ended;

  [[nodiscard]] bool is_stored() const { return facts_.micros != 0; }
  [[nodiscard]] bool has_lasting_work() const;  // in the database
  void StoreFacts();
  [[nodiscard]] JobClock StoredClock() const;
  [[nodiscard]] bool TakesLaterInput(const JobPlan& plan) const;
  [[nodiscard]] bool WouldMixDays(const JobPlan& plan, const Planner& planner, ClockUse least) const;
  void StartAfresh(const Planner& planner, bool discards_load);
  void SetPlan(const JobPlan& plan);

  // job_resumption.cpp. Each may throw StartOver or a Refusal. There is no plan for the process's own job.
  [[nodiscard]] EarlierRun Earlier() const;
  void Resume(const Planner& planner);
  void CheckPlan(const JobPlan& plan, const Planner& planner) const;
  void CheckSources(const JobPlan& plan) const;
  void CheckTestedFiles(const JobPlan& plan) const;
  void CheckUsedFiles(const JobPlan& plan) const;
  [[noreturn]] void StartOverOrRefuse(const std::string& difference) const;
  [[nodiscard]] std::optional<Refusal> SecondAppend(const JobPlan& plan) const;
  [[nodiscard]] bool Knows(const JobPlan::Source& source) const;
  void CheckBinding(const JobPlan& plan, const Planner& planner) const;
  [[nodiscard]] bool IsRemaking() const;
  [[nodiscard]] bool HasSameText(const JobPlan& plan) const;
  [[noreturn]] void StartOverForPlan(const JobPlan& plan, bool same_script) const;
  [[nodiscard]] bool HasOnceOnlySteps(const JobPlan& plan) const;
  [[nodiscard]] bool ResumesForNewFiles(const JobPlan& plan, const Planner& planner) const;
  void CheckTables(const JobPlan* plan);
  void CheckSourceTables(const JobPlan& plan) const;
  void CheckSettings(const JobPlan& plan) const;
  [[nodiscard]] bool InputOnlyWaits() const;
  [[nodiscard]] std::string HowToGiveUp() const;

  JobSite& site_;
  engine::Session& session_;
  JobIdentity identity_;
  JobLock lock_;
  TableName log_table_;
  std::unique_ptr<RestartLog> log_;
  std::optional<StepLedger> ledger_;
  std::optional<TableMarks> marks_;
  std::optional<Refusal> refusal_;
  std::optional<Refusal> late_refusal_;   // unless its input turns out to be new
  std::optional<Refusal> second_append_;  // if it does
  UsedFiles::Findings used_files_;
  JobFacts facts_;
  std::vector<std::vector<std::string>> files_of_tasks_;  // that this run has come to
  bool resumed_ = false;
};

// Those that decide which values a task's committed input has become.
std::vector<NamedValue> SettingsForInput(const Settings& settings, Utility utility);

// The error for a second live run.
Error JobIsRunning(const TableName& job);

// The log table of the FastLoad or `longshore load` into `target`, as the catalog spells it: the one there
// is, else the name for a new one.
TableName FastLoadLogName(engine::Session& session, const TableName& target,
                          const std::string& spare_database);

// A quick look, which can miss a change: only a checksum shows that input is the same. Empty if one of them
// is a pipe.
std::optional<std::string> FingerprintOfFiles(const std::vector<std::string>& paths);

}  // namespace longshore::job
