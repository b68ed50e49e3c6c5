#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "job/job.h"
#include "job/state/volatile_tables.h"
#include "run/session_tables.h"
#include "script/steps.h"

namespace longshore::run {

// The steps outside tasks that change something: SQL, .SYSTEM and .DISPLAY. Make one for each pass.
class SupportSteps {
 public:
  // Where a step stands.
  struct Setting {
    engine::Session* session = nullptr;
    job::Job* job = nullptr;  // null for a step that comes before the job opens, and so leaves no record
    bool repeated = false;    // this process has been through it before, and logged it
  };

  // `dropped` are the tables that the script drops anywhere.
  SupportSteps(job::JobSite& site, Utility utility, job::Planner planner, std::vector<TableName> dropped)
      : site_(site),
        utility_(utility),
        planner_(std::move(planner)),
        dropped_(std::move(dropped)),
        session_tables_(site.rules) {}

  // Gives &SYSRC. What the database refuses stops the job, unless the script is about to test the code
  // (`tested`) or the refusal is one that scripts count on.
  int64_t RunSql(const Setting& setting, const script::Step& step, const sql::Statement& statement,
                 bool tested);

  // Statements in one transaction, of which `is_ignored` alone says what the database may refuse. Gives the
  // rows of each; nothing if they were refused, or an earlier run finished them.
  std::vector<uint64_t> RunRequest(const Setting& setting, const script::Step& step,
                                   const std::vector<sql::Statement>& statements,
                                   const std::function<bool(const Error&)>& is_ignored);

  // Gives the command's exit status. With `must_succeed`, any but 0 stops the job, and leaves the step
  // undone.
  int64_t RunSystem(const Setting& setting, const script::Step& step, const script::System& system,
                    bool must_succeed = false);

  void RunDisplay(const Setting& setting, const script::Step& step, const script::Display& display);

  // Around a task or a command, which may change what the volatile tables were filled from. The second is for
  // the task's last transaction.
  void BeforeLastingWork(job::Job& job);
  void AfterTask(job::Job& job, std::span<const TableName> targets);

  // A step such as DATABASE, which gives later ones their meaning.
  void AddContext(const script::Step& step) { context_ += step.canonical + '\n'; }
  [[nodiscard]] const std::string& context() const { return context_; }

 private:
  [[nodiscard]] job::StepKey KeyOf(const Setting& setting, const script::Step& step) const;

  // The stored code, if the step is done and is to be skipped.
  std::optional<int64_t> Skip(const Setting& setting, const script::Step& step);

  int64_t RunStatement(const Setting& setting, const script::Step& step, const sql::Statement& statement,
                       const std::function<bool(const Error&)>& is_ignored);
  [[nodiscard]] bool Tolerates(engine::Session& session, const Error& error,
                               const sql::Statement& statement) const;
  uint64_t Execute(engine::Session& session, const sql::Statement& statement);
  void ExecuteOnce(const Setting& setting, const script::Step& step, const sql::Statement& statement);
  void RecordStatement(const Setting& setting, const script::Step& step, const sql::Statement& statement,
                       const std::function<uint64_t()>& work);
  void RecordRefusal(const Setting& setting, const script::Step& step, const sql::Statement& statement,
                     int code);
  void CheckStillDeleted(const Setting& setting, const script::Step& step, const sql::Statement& statement);
  void MindHeldRejects(const Setting& setting, const sql::Statement& statement);
  void MindPausedLoads(const Setting& setting, const sql::Statement& statement);
  void RecordCommand(const Setting& setting, const script::Step& step, int64_t code);

  job::JobSite& site_;
  Utility utility_;
  job::Planner planner_;
  std::vector<TableName> dropped_;
  SessionTables session_tables_;
  std::string context_;
  std::vector<uint64_t> rows_;  // of the statements that the last step ran
  job::VolatileTables volatile_tables_;
  std::optional<std::vector<job::LogNote>> logs_;

  // Each file that .DISPLAY has begun. On a restart, with its size after the last finished step.
  std::map<std::string, std::optional<uint64_t>> displayed_;
};

}  // namespace longshore::run
