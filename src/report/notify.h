#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/events.h"

namespace longshore::report {

void WriteToSystemLog(const std::string& line);

// Carries out each task's NOTIFY clause: calls its exit, or writes MSG lines to `system_log`.
std::unique_ptr<event::Listener> MakeNotifier(
    std::function<void(const std::string&)> system_log = WriteToSystemLog);

}  // namespace longshore::report
