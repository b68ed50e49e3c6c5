#pragma once

namespace longshore {

// Marks a place just before or after a durable step, for the crash tests. With LONGSHORE_CRASH_AT=n the
// process names the n-th one passed on stderr and kills itself there with SIGKILL. Thread-safe.
void CrashPoint(const char* name);

}  // namespace longshore
