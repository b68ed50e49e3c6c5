#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/counts.h"
#include "base/stored.h"
#include "engine/table_probe.h"

namespace longshore::job {

// How a job left one table, and what it did to it.
struct TableMark {
  TableName name;
  std::optional<std::string> identity;  // "" if there was no such table; empty if it is not known

  bool settled = false;       // a finished step changed it
  bool begun = false;         // the unfinished task loads it
  bool cleared = false;       // the job made or emptied it, so it holds the job's rows alone
  bool clears_again = false;  // and would empty it again if it started over
  bool written = false;       // the job added or changed rows
  bool copied = false;        // the job copied rows from it that it had not put there
  bool drained = false;       // and then removed some, or removed a column: that cannot be done again
  bool steers = false;        // it filled a table of the job's own, or chose what the job deleted
  bool defined = false;       // the job made or altered it, which the database would not take a second time
  bool dropped = false;       // unless the script drops it
  bool is_view = false;       // through which the job copied or wrote
  bool side_effects = false;  // the engine's counts of writes do not tell how many rows it has

  uint64_t rows = 0;  // all if cleared; else those that the job added, less those that it deleted
  engine::RowSample sample;
  engine::RowSample written_sample;  // of the rows that a task or a copy wrote, if that was the last change
  engine::RowSample source_sample;   // of a table that the job has only copied from
  engine::RowSample key_sample;      // for a stream, which goes on updating rows
  std::string deletion;              // a digest of the DELETE ... WHERE that was the job's last change to it
  std::optional<uint64_t>
      source_rows;  // when the job copied from it; kTooManyToCount, or empty if it has written since
  engine::RowCensus source_census;  // along with those, if it is small or the script may purge it
  std::string view;                 // a digest of its definition
};

inline constexpr uint64_t kTooManyToCount = INT64_MAX;

void ListMembers(Members& member, TableMark& mark);

struct TableDifference {
  std::string text;
  bool holds_nothing = false;  // the table is gone or empty
};

// How the table differs from `mark`, after what an unfinished stream has done to it. Unless `strict`, only
// its loss or that of all its rows counts.
std::optional<TableDifference> CompareWithMark(engine::Session& session, const TableMark& mark,
                                               const RowCounts& streamed, bool strict);

// `rows` after `counts`, and no less than 0.
uint64_t RowsAfter(uint64_t rows, const RowCounts& counts);

}  // namespace longshore::job
