#include "base/crash_point.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace longshore {

void CrashPoint(const char* name) {
  static const long fatal = [] {
    const char* setting = std::getenv("LONGSHORE_CRASH_AT");
    return setting == nullptr ? 0 : std::strtol(setting, nullptr, 10);
  }();
  static std::atomic<long> passed = 0;
  if (fatal <= 0 || ++passed != fatal) return;
  std::fprintf(stderr, "longshore: crash point %ld: %s\n", fatal, name);
  std::raise(SIGKILL);
}

}  // namespace longshore
