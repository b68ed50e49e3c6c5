#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace longshore::report {

// Gets a line for the user about a problem that does not stop the job.
using Warn = std::function<void(const std::string&)>;

struct HttpMonitor {
  std::string url;  // with its endpoint
  std::string api_key;
  std::chrono::milliseconds timeout{5000};  // of one request
};

struct RunReference {
  std::string job_namespace;
  std::string job_name;
  std::string run_id;
};

// What OpenLineage's standard variables say; see docs/events.md.
struct LineageSettings {
  std::optional<HttpMonitor> http;
  std::vector<std::string> files;  // "-" is stderr
  std::string job_namespace;
  std::optional<RunReference> parent;
  std::optional<RunReference> root;
};

// `events_file` is the `events` setting. A variable that cannot be used is a warning, never an error.
LineageSettings ReadLineageSettings(const std::string& events_file, const Warn& warn);

// `fallback` if the variable is unset or empty.
std::string EnvironmentOr(const std::string& name, const std::string& fallback = "");

}  // namespace longshore::report
