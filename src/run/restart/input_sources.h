#pragma once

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
  job::JobPlan& plan_;
  std::vector<std::string> needed_;  // by later steps
};

// Whether the command, in a job that began at `micros`, may have put the date into the file.
bool MayHaveWrittenDate(const std::string& command, const std::string& path, int64_t micros);

// For a command whose status the script reads: the files that it names, there or not.
void AddTestedFiles(const std::string& command, const std::string& canonical, job::JobPlan& plan);

}  // namespace longshore::run
