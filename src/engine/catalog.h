#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "value/table.h"

namespace longshore::engine {

// A table of Longshore's own, with the note that says what it is for.
struct NotedTable {
  TableName name;
  std::string note;
};

// Tables and their metadata. Names given are case-blind and may lack the database. Changes join the
// session's transaction.
class Catalog {
 public:
  virtual ~Catalog() = default;

  // The catalog's spelling of `name`, or the spelling that a new table would get: qualified, in lower
  // case, and short enough for the engine.
  virtual TableName Resolve(const TableName& name) = 0;

  // The same for a log, work or error table. With a work database, a new one lies there as database$name,
  // and every call finds it by either name.
  virtual TableName ResolveOwn(const TableName& name) = 0;

  // `name` with its database, if it is bare and only a later schema of the engine's search path has it. A
  // stated default database has no path.
  virtual TableName AlongSearchPath(const TableName& name) = 0;

  // Empty if there is no such table. Columns that Longshore did not declare have types that hold all of the
  // engine's values.
  virtual std::optional<Table> Describe(const TableName& name) = 0;

  // An opaque text that tells this table from a namesake: in another database, or dropped and made again. It
  // outlasts sessions, DELETE and a shadow's swap. Empty if there is no such table. A DuckDB table that
  // another tool made is known by its name and definition alone.
  virtual std::optional<std::string> IdentityOf(const TableName& name) = 0;

  // Metadata of format 1 moves out of the comment when its table is described outside a transaction, or a
  // statement has used its rules, if the user may alter the table and nobody is using it. This turns that
  // off.
  virtual void LeaveOldFormats() = 0;

  // Migrates all tables and views of format 1. Tells `report` of each, with the reason if it stays as it was.
  virtual void MigrateAll(const std::function<void(const TableName&, const std::string&)>& report) = 0;

  // Creates a log, work or error table from the names and types of `shape`: no keys, no rules. On Citus it
  // is local. `note` (JSON) lives and dies with it. Fails with 3803 if the name is taken. Where a publication
  // would hand its rows to subscribers, it is unlogged, unless its role is kRejects.
  virtual Table CreateAuxiliary(const Table& shape, const std::string& note) = 0;

  // Empty if the table is absent, or was not made by CreateAuxiliary.
  virtual std::optional<std::string> Note(const TableName& name) = 0;
  virtual void SetNote(const TableName& name, const std::string& note) = 0;

  // Texts by key that live and die with an unlogged table. They outlast a crash, no publication carries them,
  // and sessions that write different keys do not wait for each other. Writing no text removes the key.
  virtual std::map<std::string, std::string> ReadSlips(const TableName& name) = 0;
  virtual void WriteSlip(const TableName& name, const std::string& key, const std::string& text) = 0;

  // All auxiliary tables that the user may see, in every database.
  virtual std::vector<NotedTable> ListAuxiliary() = 0;

  virtual void DropIfExists(const TableName& name) = 0;

  // Within its database. Metadata and note follow.
  virtual void Rename(const TableName& name, const std::string& new_name) = 0;
};

}  // namespace longshore::engine
