#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/events.h"
#include "base/job_control.h"
#include "base/settings.h"
#include "job/state/restart_state.h"
#include "rejects/reject.h"
#include "value/rules.h"
#include "value/table.h"

namespace longshore::engine {
class Session;
}

// What the job runner gives a task, and asks of it.
//
// A task is simply run again after any failure, in this process (a lost connection) or in the next, and
// finds its way by its TaskState. It lets ConnectionLost pass. A task whose Finish was committed never runs
// again. The runner emits TaskStarted and, from the TaskResult, TaskEnded; the task emits what lies between.
namespace longshore::job {

// A task's restart state, in the job's log table. Every write joins the open transaction of `session`,
// which may be any session on the target, so state commits with the data it describes. Threads may write
// at once, each under its own keys. Whether the script still fits the state is the runner's concern; whether
// the input does is the task's, which passes its stored position to record::OpenReader.
//
// FastLoad's state belongs to its target table: it outlives a paused job, whatever script comes next.
class TaskState {
 public:
  virtual ~TaskState() = default;

  // What earlier runs committed last under `key`. This run's writes do not show.
  [[nodiscard]] virtual std::optional<Stored> LoadStored(const std::string& key) const = 0;

  template <Storable Struct>
  [[nodiscard]] std::optional<Struct> Load(const std::string& key) const {
    const std::optional<Stored> stored = LoadStored(key);
    return stored ? std::optional(stored->As<Struct>()) : std::nullopt;
  }

  // For state that holds no input. With changed input the job still starts over.
  virtual void Save(engine::Session& session, const std::string& key, const Stored& state) = 0;

  // Save, and: input is committed. From now on the job must resume or be abandoned, and the tables that it
  // claimed stay claimed even if it dies.
  virtual void SaveProgress(engine::Session& session, const std::string& key, const Stored& state) = 0;

  // Tables to clean up if the job starts over or is abandoned: work tables are dropped, error tables only if
  // empty. Call these in the transaction that creates the table. Dropping the log table by hand abandons a
  // job too, so a task replaces a leftover work table that its state does not know.
  virtual void OwnWorkTable(engine::Session& session, const TableName& table) = 0;
  virtual void OwnErrorTable(engine::Session& session, const TableName& table) = 0;

  // FastLoad: the INSERT under way has read its file to the end. Comes with a SaveProgress.
  virtual void FinishInsert(engine::Session& session, const TaskResult& result) = 0;

  // In the task's last transaction, which also drops its work tables and empty error tables.
  virtual void Finish(engine::Session& session, const TaskResult& result) = 0;
};

// Command-line flags and the configuration file, where they concern a task.
struct TaskFlags {
  std::optional<int> max_sessions;      // -M: wins over the script
  std::optional<int> default_sessions;  // MAXSESS: the script wins over it
  bool match_length = false;            // MATCHLEN=ON

  // The most sessions that the user allows, given the script's own limit.
  [[nodiscard]] std::optional<int> SessionLimit(std::optional<int> of_script) const {
    if (max_sessions) return max_sessions;
    return of_script ? of_script : default_sessions;
  }
};

struct OwnTables {
  std::vector<TableName> names;  // as the catalog spells them
  bool appends = false;          // TPump's APPEND
};

class TaskContext {
 public:
  virtual ~TaskContext() = default;

  // Outside any transaction when the task starts, and when it ends.
  virtual engine::Session& session() = 0;

  // `charset` is the one in force: -c, else the script's, else the setting.
  [[nodiscard]] virtual const Settings& settings() const = 0;
  [[nodiscard]] virtual const ValueRules& rules() const = 0;
  [[nodiscard]] virtual const TaskFlags& flags() const = 0;

  [[nodiscard]] virtual const std::string& job_name() const = 0;  // &SYSJOBNAME
  [[nodiscard]] virtual const TableName& log_table() const = 0;   // as the catalog spells it
  [[nodiscard]] virtual rejects::TaskId task_id() const = 0;

  virtual event::Bus& events() = 0;
  virtual TaskState& state() = 0;
  virtual JobControl& control() = 0;

  // Keeps other loads off these tables (as the catalog spells them) until the task ends. Waits as the
  // script allows while another job loads one or has it paused, then fails with 2652. TPump's claims
  // are shared among TPump jobs. Call once, outside a transaction, before the first write.
  // `own` are the task's error and work tables, which no other job may be using unless both append.
  virtual void Claim(std::span<const TableName> tables, const OwnTables& own = {}) = 0;
};

// Says when a checkpoint is due: by the script's CHECKPOINT, or because the operator wants one. Use from
// one thread at a time.
class CheckpointClock {
 public:
  struct Interval {
    std::chrono::minutes minutes{0};
    uint64_t records = 0;  // both 0: only when the operator wants one

    // MultiLoad's CHECKPOINT n: minutes below 60, else records.
    static Interval OfRate(uint64_t rate);
  };

  // `records` is the count that the task starts from, in whatever way it counts them.
  CheckpointClock(TaskContext& context, Interval interval, uint64_t records = 0);

  // For ReadLimits::records. Unlimited unless checkpoints are exact.
  [[nodiscard]] uint64_t RecordsUntilDue(uint64_t records) const;

  [[nodiscard]] bool Due(uint64_t records) const;

  // After the commit: emits CheckpointTaken, then calls JobControl::AfterCheckpoint, which may wait or throw.
  void Taken(uint64_t records);

 private:
  TaskContext& context_;
  Interval interval_;
  uint64_t last_records_;
  std::chrono::steady_clock::time_point last_time_;
};

}  // namespace longshore::job
