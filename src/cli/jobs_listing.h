#pragma once

#include <string>
#include <vector>

#include "load/monitor.h"

namespace longshore::cli {

std::string JobsAsTable(const std::vector<load::ListedJob>& jobs);

// One line; the members are listed in docs/monitoring.md.
std::string JobsAsJson(const std::vector<load::ListedJob>& jobs);

// For a job that is not running.
std::string HowToResume(const load::ListedJob& job);

}  // namespace longshore::cli
