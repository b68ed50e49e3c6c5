#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "load/job.h"
#include "script/steps.h"

namespace longshore::load {

// The steps outside tasks that change something: SQL, .SYSTEM and .DISPLAY. Make one for each pass.
class SupportSteps {
 public:
  // Where a step stands.
  struct Setting {
    engine::Session* session = nullptr;
    Job* job = nullptr;     // null for a step that comes before the job opens, and so leaves no record
    bool repeated = false;  // this process has been through it before, and logged it
  };

  SupportSteps(JobSite& site, script::Utility utility, Planner planner)
      : site_(site), utility_(utility), planner_(std::move(planner)) {}

  // Gives &SYSRC. What the database refuses stops the job, unless the script is about to test the code
  // (`tested`) or the refusal is one that scripts count on.
  int64_t RunSql(const Setting& setting, const script::Step& step, const sql::Statement& statement,
                 bool tested);

  // Gives the command's exit status.
  int64_t RunSystem(const Setting& setting, const script::Step& step, const script::System& system);

  void RunDisplay(const Setting& setting, const script::Step& step, const script::Display& display);

  // A step such as DATABASE, which gives later ones their meaning.
  void AddContext(const script::Step& step) { context_ += step.canonical + '\n'; }
  [[nodiscard]] const std::string& context() const { return context_; }

 private:
  [[nodiscard]] StepKey KeyOf(const script::Step& step) const {
    return {.text = step.canonical, .context = context_};
  }

  // The stored code, if the step is done and is to be skipped.
  std::optional<int64_t> Skip(const Setting& setting, const script::Step& step);

  bool LivesInSession(const sql::Statement& statement);
  [[nodiscard]] bool Tolerates(const Error& error, const sql::Statement& statement) const;
  void Execute(engine::Session& session, const sql::Statement& statement);
  void ExecuteOnce(const Setting& setting, const script::Step& step, const sql::Statement& statement);
  void MindPausedLoads(const Setting& setting, const sql::Statement& statement);
  void RecordCommand(const Setting& setting, const script::Step& step, int64_t code);

  JobSite& site_;
  script::Utility utility_;
  Planner planner_;
  std::string context_;
  std::set<std::string> volatile_tables_;
  std::optional<std::vector<LogNote>> logs_;

  // Each file that .DISPLAY has begun. On a restart, with its size after the last finished step.
  std::map<std::string, std::optional<uint64_t>> displayed_;
};

}  // namespace longshore::load
