#pragma once

#include <cstdint>

namespace longshore {

// The operator's wishes: SIGINT and SIGTERM, `longshore jobs`, and the status table. Thread-safe and cheap.
class JobControl {
 public:
  virtual ~JobControl() = default;

  // Whether the task should commit what it has soon, and then call AfterCheckpoint. Ask at least five times
  // a second while reading input. Outside Phase::kAcquisition a stop interrupts the session instead.
  [[nodiscard]] virtual bool wants_checkpoint() const = 0;

  // Call outside any transaction, with no other thread using a session. Throws a UserError if the job is to
  // stop. While it is paused, lets go of a DuckDB file and waits.
  virtual void AfterCheckpoint() = 0;

  // For long work between two calls of the session, outside Phase::kAcquisition. Throws if the job is to
  // stop.
  virtual void ThrowIfStopping() const = 0;

  // For `longshore jobs`, when a task is left paused between its imports.
  virtual void ShowTotals(uint64_t records, uint64_t errors) = 0;

  // TPump: statements a minute; 0 for no limit. The runner sets it to the task's RATE, and the monitor may
  // change it at any time.
  [[nodiscard]] virtual uint64_t rate() const = 0;
};

}  // namespace longshore
