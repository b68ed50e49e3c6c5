#pragma once

#include <map>
#include <string>
#include <vector>

#include "job/job.h"

namespace longshore::run {

// Finds the files from which a script's commands make its input. Give it the steps from the last to the
// first.
class InputSources {
 public:
  explicit InputSources(job::JobPlan& plan) : plan_(plan) {}

  void AddInputs(const std::vector<std::string>& files);

  // If it names a later step's input, or a file that one is made from, the other files that it names are
  // sources. Those to which it redirects its output are left out.
  void AddCommand(const std::string& command, const std::string& canonical);

 private:
  [[nodiscard]] bool NamesNeeded(const std::string& path) const;
  [[nodiscard]] std::vector<std::string> FilesOfWord(const std::string& word) const;

  job::JobPlan& plan_;
  std::vector<std::string> needed_;               // by later steps
  std::map<std::string, std::string> spellings_;  // of those, and of what they match, by real path
};

// Whether it names one of Longshore's programs, whose changes to the database the job does not see.
bool RunsLoader(const std::string& command);

// Whether the command, in a job that began at `micros`, may have put the date into the file.
bool MayHaveWrittenDate(const std::string& command, const std::string& path, int64_t micros);

// For a command whose status the script reads: the files that it names, there or not.
void AddTestedFiles(const std::string& command, const std::string& canonical, job::JobPlan& plan);

}  // namespace longshore::run
