#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "job/job.h"
#include "run/restart/shell_command.h"

namespace longshore::run {

// Finds the files from which a script's commands make its input. Give it the steps from the last to the
// first.
class InputSources {
 public:
  explicit InputSources(job::JobPlan& plan) : plan_(plan) {}

  void AddInputs(const std::vector<std::string>& files);

  // If it names a later step's input, or a file that one is made from, the other files that it names are
  // sources. Those that it writes are left out.
  void AddCommand(const std::string& command, const std::string& canonical);

 private:
  // The files that are there for a command's words.
  struct Mentions {
    bool names_needed = false;
    std::set<std::string> needed;
    std::set<std::string> written;  // among those
    std::set<std::string> others;
    std::vector<std::string> read;  // among those
  };

  [[nodiscard]] Mentions MentionsOf(const std::vector<CommandWord>& words) const;
  [[nodiscard]] bool NamesNeeded(const std::string& path) const;

  job::JobPlan& plan_;
  std::vector<std::string> needed_;               // by later steps
  std::map<std::string, std::string> spellings_;  // of those, and of what they match, by real path
  std::vector<std::string> passing_;  // names and globs that later commands read, which may be gone by now
};

// Whether the command, in a job that began at `micros`, may have put the date into the file.
bool MayHaveWrittenDate(const std::string& command, const std::string& path, int64_t micros);

// For a command whose status the script reads: the files that it names, there or not.
void AddTestedFiles(const std::string& command, const std::string& canonical, job::JobPlan& plan);

}  // namespace longshore::run
