#pragma once

#include <optional>
#include <string>
#include <vector>

#include "load/job.h"
#include "load/script_host.h"
#include "script/reader.h"

namespace longshore::load {

// A script read to its end with today's values, on the guess that each step succeeds and counts nothing.
// Where script::Preview leaves out what depends on variables, this shows the likely steps in full.
struct Rehearsal {
  std::vector<script::Step> steps;
  std::string accepted;          // the values of .ACCEPT, logon secrets apart
  std::optional<Error> problem;  // one that the job would surely meet

  // What the job must know when it logs on.
  std::optional<TableName> job;  // the log table, or the target of the first BEGIN LOADING
  std::string spare_database;
  std::string name;
  bool wants_encryption = false;
};

// A script, with all that is needed to read it again.
struct ScriptSource {
  script::Script script;
  script::Utility utility = script::Utility::kMultiLoad;
  script::Preview preview;
};

script::Preview PreviewNow(const ScriptSource& source, const ScriptHost& host);

Rehearsal Rehearse(const ScriptSource& source, const ScriptHost& host, const JobClock& clock);

// `today` gives the files; `clock` the steps. They differ on a restart.
JobPlan PlanOfScript(const ScriptSource& source, const ScriptHost& host, const Settings& settings,
                     const JobClock& today, const JobClock& clock);

}  // namespace longshore::load
