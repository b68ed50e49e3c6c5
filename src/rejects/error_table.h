#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/events.h"
#include "engine/session.h"
#include "rejects/reject.h"
#include "value/table.h"
#include "value/value.h"

namespace longshore::rejects {

enum class ErrorTableKind : uint8_t { kAcquisition, kApplication, kFastLoadFirst, kFastLoadSecond, kStream };

struct ErrorTableSpec {
  ErrorTableKind kind = ErrorTableKind::kAcquisition;
  TableName name;
  std::vector<TableName> targets;  // as the catalog spells them
  std::vector<Column> columns;     // of the target, for kApplication and kFastLoadSecond
  bool queue = false;              // TPump's QUEUETABLE
  int64_t started_micros = 0;      // TPump's LoadStartTime
  TableName owner;                 // the job's log table
  TaskId task;
};

// An error table with the original's columns, and beside it a detail table (rejects/reject_details.h) that
// holds every Reject whole. Both are created on first need, since most loads refuse nothing.
// Every call joins the session's transaction; after a rollback, make a new object or call Adopt.
class ErrorTable {
 public:
  ErrorTable(engine::Session& session, ErrorTableSpec spec);

  // For a new load. An earlier task's table is dropped if empty, else renamed. If that task was this job's,
  // its rejects stay among the current ones. A table of this name that is not an error table fails with 3803.
  void SetOldAside(engine::Session& session, event::Bus& events);

  // For a restart, or TPump's APPEND: uses the table that is there, if any.
  void Adopt(engine::Session& session);

  // For APPEND: makes the table known as one of this task's targets too.
  void NoteTargets(engine::Session& session) const;

  // For a restart that will write the rows again: drops the table if this job made it, else as SetOldAside.
  void Renew(engine::Session& session, event::Bus& events);

  // For a restart that has counted `rows` rows into it: as Adopt, but throws InputChanged if they are gone.
  // With none counted, as Renew.
  void Resume(engine::Session& session, event::Bus& events, uint64_t rows);

  // After Adopt: throws InputChanged unless it and its details have at least so many rows.
  void RequireRows(engine::Session& session, uint64_t rows) const;

  // Makes the tables now: before a stop, so that they can be queried, and before threads share Append.
  void Create(engine::Session& session);

  // Where the table has the target's columns, `rows` holds a whole row, or null, for each reject.
  void Append(engine::Session& session, std::span<const Reject> rejects,
              std::span<const Value* const> rows = {});

  uint64_t Count(engine::Session& session) const;

  // Drops both tables, if they exist.
  void Drop(engine::Session& session);

  [[nodiscard]] const TableName& name() const { return spec_.name; }
  [[nodiscard]] bool exists() const { return table_.has_value(); }

 private:
  [[nodiscard]] Table Shape() const;
  [[nodiscard]] bool IsOwn(engine::Session& session) const;

  ErrorTableSpec spec_;
  std::optional<Table> table_;
  std::optional<Table> details_;
  uint64_t rows_written_ = 0;
};

}  // namespace longshore::rejects
