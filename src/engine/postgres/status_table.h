#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "engine/session.h"
#include "value/table.h"

namespace longshore::engine {

class PostgresConnection;

// One import of one TPump job.
struct StatusRow {
  TableName log_table;
  uint64_t import_number = 1;
  uint64_t first_started_micros = 0;
  uint64_t started_micros = 0;
  uint64_t restarts = 0;
  bool complete = false;
  uint64_t statements = 0;
  uint64_t errors = 0;
  uint64_t not_applied = 0;
  uint64_t rejected = 0;
  uint64_t statements_per_minute = 0;
  uint64_t rate_limit = 0;  // 0 for none
};

// What someone has set in that row.
struct StatusWishes {
  bool change_rate = false;
  uint64_t rate_limit = 0;
  bool abort = false;
  char action = ' ';  // RequestAction, in upper case
};

// SysAdmin.TPumpStatusTbl, on a connection of its own. All may read it; row security lets each role change
// only the rows of its own jobs.
class StatusTable {
 public:
  explicit StatusTable(const ConnectOptions& options);
  ~StatusTable();

  [[nodiscard]] bool Exists();

  // Whether this role may own it: a superuser, or the owner of the database.
  [[nodiscard]] bool MayInstall();
  void Install();

  // Writes the row and takes its wishes. Those left from before the row's first write are void.
  StatusWishes Exchange(const StatusRow& row);

 private:
  void Start(const StatusRow& row);

  std::unique_ptr<PostgresConnection> connection_;
  StatusRow last_{.import_number = 0};
};

}  // namespace longshore::engine
