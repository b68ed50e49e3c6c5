#include "base/clock.h"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <ctime>

namespace longshore {
namespace {

std::tm LocalCalendarTime(int64_t micros) {
  const std::time_t seconds = micros / 1'000'000;
  std::tm local{};
  localtime_r(&seconds, &local);
  return local;
}

}  // namespace

int64_t NowMicros() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

std::string FormatLocalTime(int64_t micros, const char* pattern) {
  const std::tm local = LocalCalendarTime(micros);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &local)};
}

int LocalZoneMinutes(int64_t micros) { return static_cast<int>(LocalCalendarTime(micros).tm_gmtoff / 60); }

std::string FormatDuration(int64_t seconds) {
  return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace longshore
