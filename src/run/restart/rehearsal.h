#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/job.h"
#include "run/script_host.h"
#include "script/reader.h"

namespace longshore::run {

// A script read to its end with today's values, on the guess that each step succeeds and counts nothing.
// Where script::Preview leaves out what depends on variables, this shows the likely steps in full.
struct Rehearsal {
  struct FileRead {
    std::string path;
    size_t steps_before = 0;
  };

  std::vector<FileRead> files_read;  // by .ACCEPT and .RUN
  std::vector<size_t> tested_steps;  // how many steps lay behind it, each time it read a code or a count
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
  Utility utility = Utility::kMultiLoad;
  script::Preview preview;
};

script::Preview PreviewNow(const ScriptSource& source, const ScriptHost& host);

// What a rehearsal takes for the values that are not the clock's.
struct Guesses {
  int64_t count = 0;                         // for each counter of a task
  const job::EarlierRun* earlier = nullptr;  // has the values for .ACCEPT; those it lacks are read
  bool fresh = true;                         // but today's come first, where they can be read
};

Rehearsal Rehearse(const ScriptSource& source, const ScriptHost& host, const job::JobClock& clock,
                   const Guesses& guesses = {});

// `today` gives the files; on a restart, the earlier run's clock gives the steps.
job::JobPlan PlanOfScript(const ScriptSource& source, const ScriptHost& host, const Settings& settings,
                          const job::JobClock& today, const job::EarlierRun* earlier);

}  // namespace longshore::run
