#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/table_probe.h"
#include "sql/statement.h"

namespace longshore::job {

// What a statement does to one table.
struct TableUse {
  enum class Kind : uint8_t {
    kRead,
    kCopy,  // reads rows that go into another table, or choose what it deletes
    kCall,  // of a macro
    kInsert,
    kUpdate,
    kUpsert,
    kDelete,
    kClear,
    kCreate,
    kDrop,
    kAlter,
    kReshape,  // drops or renames a column
    kRename,   // its old name; the new one is kAlter
    kDropAll   // of a database, which has no table name
  };

  Kind kind = Kind::kRead;
  TableName table;

  [[nodiscard]] bool writes() const { return kind > Kind::kCall; }

  [[nodiscard]] bool alters_definition() const { return kind == Kind::kAlter || kind == Kind::kReshape; }

  [[nodiscard]] bool removes_rows() const {
    return kind == Kind::kDelete || kind == Kind::kClear || kind == Kind::kDrop || kind == Kind::kDropAll;
  }

  // Whether it may change or remove rows that are there.
  [[nodiscard]] bool alters_rows() const {
    return kind > Kind::kInsert && kind != Kind::kCreate && !alters_definition();
  }
};

// As written. Null for a statement of another kind.
const TableName* TableWrittenBy(const sql::Statement& statement);
const TableName* TableDroppedBy(const sql::Statement& statement);

// With the names as written, and those read first.
std::vector<TableUse> TableUsesOf(const sql::Statement& statement);

struct ProbedUse {
  TableUse::Kind kind = TableUse::Kind::kRead;
  engine::TableProbe table;
};

// The use, and if it is of a view that Longshore made, what that reads: as kCopy behind a kCopy, else as
// kRead.
std::vector<ProbedUse> ProbeThroughViews(engine::Session& session, const TableUse& use);

enum class Purge : uint8_t { kNone, kUpdates, kRemoves };

// The most that a script's `uses`, whose names are as written, may do to the rows of `table`.
Purge PurgeOf(engine::Session& session, std::span<const TableUse> uses, const TableName& table);

// After the statement has run: what it copied and wrote, through its macros and views too.
std::vector<ProbedUse> ProbeUses(engine::Session& session, const sql::Statement& statement);

}  // namespace longshore::job
