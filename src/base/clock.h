#pragma once

#include <cstdint>
#include <string>

namespace longshore {

// Microseconds since 1970 UTC.
int64_t NowMicros();

// The local time of `micros`, by a strftime pattern.
std::string FormatLocalTime(int64_t micros, const char* pattern);

// How far local time was east of UTC then.
int LocalZoneMinutes(int64_t micros);

// "hh:mm:ss".
std::string FormatDuration(int64_t seconds);

}  // namespace longshore
