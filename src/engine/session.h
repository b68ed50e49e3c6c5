#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "value/rules.h"
#include "value/table.h"

namespace longshore::engine {

class Catalog;        // engine/catalog.h
class RowStore;       // engine/row_store.h
class ShadowLoad;     // engine/shadow_load.h
class StoredCatalog;  // engine/stored_catalog.h

// What Teradata SQL keeps from one statement to the next. Only query/ reads it.
struct SessionState {
  int open_transactions = 0;  // BTs without their ET
  bool owns_transaction = false;
  std::optional<DateForm> date_form;
  std::string query_band;
  std::string user;                          // as DuckDB was last told
  std::vector<TableName> emptied_on_commit;  // volatile tables that are ON COMMIT DELETE ROWS
};

// What the layers above query/ may ask of an engine, in place of its name.
struct Abilities {
  // It runs in this process, on a file that one process has at a time. So it has no network to encrypt, and
  // it uses every core for one connection.
  bool is_embedded = false;
  bool finds_rows_by_index = false;  // else each fetch scans its table
  bool has_savepoints = false;       // the transaction outlives a refused row, by Session::Attempt
  bool shares_rows = false;          // several connections gain by working on one table's rows side by side
};

// One connection. Use it from one thread at a time. Failures are Errors that carry Teradata's number;
// see engine/errors.h for those that a caller can recover from.
class Session {
 public:
  virtual ~Session() = default;

  [[nodiscard]] virtual Abilities abilities() const = 0;

  // The target without its password, for logs.
  [[nodiscard]] virtual std::string description() const = 0;

  virtual Catalog& catalog() = 0;     // tables and their metadata
  virtual RowStore& rows() = 0;       // typed rows, in bulk
  virtual ShadowLoad& shadows() = 0;  // FastLoad's staging and swap

  // For query/, which writes the engine's own SQL. Everything above it goes through query::SqlSession.
  virtual StoredCatalog& stored_catalog() = 0;
  SessionState& state() { return state_; }

  // Another connection to the same database, with the same default database.
  virtual std::unique_ptr<Session> Clone() = 0;

  // Outside a transaction, each call commits by itself. Prefer engine/transaction.h.
  virtual void Begin() = 0;
  virtual void Commit() = 0;
  virtual void Rollback() noexcept = 0;
  [[nodiscard]] virtual bool in_transaction() const = 0;

  // Runs `work`; if that throws, undoes just that work (where there are savepoints) and rethrows.
  virtual void Attempt(const std::function<void()>& work) = 0;

  // Inside Attempt: the named constraints are judged only when `work` has ended.
  virtual void Deferring(std::span<const std::string> /*constraints*/, const std::function<void()>& work) {
    work();
  }

  // Keeps other writers out until the transaction ends. On Citus it keeps readers out too.
  virtual void LockTables(std::span<const TableName> tables) = 0;

  // A named lock that ends with the session, so that a dead job holds none. False if another has it.
  virtual bool TryLock(const std::string& name, bool shared) = 0;
  virtual void Unlock(const std::string& name, bool shared) = 0;

  // Lets other processes open a DuckDB file. The next call takes it back, and waits for it if need be.
  // Only outside a transaction.
  virtual void Release() = 0;

  // Whether another process waits for the DuckDB file. Costs one system call.
  [[nodiscard]] virtual bool others_waiting() = 0;

  // Makes the call under way fail soon. Safe from any thread.
  virtual void Interrupt() = 0;

 private:
  SessionState state_;
};

struct ConnectOptions {
  std::string target;  // a DuckDB file, a postgresql:// URI or libpq's key=value pairs
  std::string user;    // these two are used when the URI has none
  std::string password;
  std::string database;         // for unqualified names; empty for the engine's default schema
  std::string work_database;    // see Catalog::ResolveOwn
  bool lifts_timeouts = false;  // a job may wait for its input within a statement or a transaction
  bool create_file = true;      // false for commands that only look, which also migrate no table
  bool require_tls = false;
  std::optional<uint64_t> memory_limit_bytes;
  std::chrono::seconds file_wait{600};                 // for a DuckDB file that another process holds
  std::function<void(const std::string&)> on_waiting;  // gets a message for the user
};

bool IsPostgresTarget(const std::string& target);

// `name`, changed if a new table cannot have a column of that name.
std::string StorableColumnName(const std::string& name, Session& session);

std::unique_ptr<Session> Connect(const ConnectOptions& options);

}  // namespace longshore::engine
