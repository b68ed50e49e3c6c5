#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/catalog.h"
#include "engine/connection.h"
#include "engine/inspector.h"
#include "engine/reconcile.h"
#include "engine/session.h"

namespace longshore::engine {

// The Catalog of every engine: an Inspector's facts, joined with the metadata.
class StoredCatalog final : public Catalog {
 public:
  StoredCatalog(Session& session, Connection& connection, std::unique_ptr<Inspector> inspector,
                const ConnectOptions& options);

  TableName Resolve(const TableName& name) override;
  TableName ResolveOwn(const TableName& name) override;
  TableName AlongSearchPath(const TableName& name) override;
  std::optional<Table> Describe(const TableName& name) override;
  std::optional<std::string> IdentityOf(const TableName& name) override;
  void LeaveOldFormats() override { migrates_ = false; }
  void MigrateAll(const std::function<void(const TableName&, const std::string&)>& report) override;
  Table CreateAuxiliary(const Table& shape, const std::string& note) override;
  std::optional<std::string> Note(const TableName& name) override;
  void SetNote(const TableName& name, const std::string& note) override;
  std::map<std::string, std::string> ReadSlips(const TableName& name) override;
  void WriteSlip(const TableName& name, const std::string& key, const std::string& text) override;
  std::vector<NotedTable> ListAuxiliary() override;
  void DropIfExists(const TableName& name) override;
  void Rename(const TableName& name, const std::string& new_name) override;

  [[nodiscard]] Session& session() const { return session_; }
  [[nodiscard]] Connection& connection() const { return connection_; }
  [[nodiscard]] const Dialect& dialect() const { return connection_.dialect(); }
  [[nodiscard]] Inspector& inspector() const { return *inspector_; }
  [[nodiscard]] std::string Quote(const TableName& name) const;

  // As it was given; empty for the engine's default schema.
  [[nodiscard]] const std::string& stated_database() const { return stated_database_; }
  void set_stated_database(std::string name) { stated_database_ = std::move(name); }

  // The catalog's spelling, or a new one's. An empty name is the default database.
  std::string ResolveDatabase(const std::string& name);

  // Makes a schema on DuckDB, and fails with 3802 elsewhere, if it is absent.
  void RequireDatabase(const std::string& resolved);

  // A table, view or macro. A volatile table hides another of its name.
  std::optional<Relation> Find(const TableName& name);
  Relation Require(const TableName& name);  // or 3807

  // From now on bare names, and those in the database of `user`, may mean volatile tables.
  void ExpectVolatileTables(const std::string& user) { volatile_owner_ = user; }
  [[nodiscard]] bool may_have_volatile_tables() const { return volatile_owner_.has_value(); }

  // The spelling for a new object, whose database then exists. Fails with 3803 if the name is taken.
  TableName Claim(const TableName& name);

  // With its columns alone, which is all that a query needs; or with its rules too.
  TableInfo InspectColumns(const Relation& relation);
  TableInfo Inspect(const Relation& relation);

  // Replaces the relation's metadata. The user's comment stays.
  void Store(const Relation& relation, Metadata metadata);

  // The engine's own comment; an empty one is none.
  void SetComment(const Relation& relation, const std::string& text);

  // `metadata` with the engine's spelling of each column's type and default, by which a later change
  // in the engine is noticed.
  Metadata WithEngineColumns(const TableName& name, Metadata metadata);
  void StoreWithColumns(const TableName& name, Metadata metadata);

  // Migrates the tables of format 1 that were inspected since the last call. Does nothing in a transaction.
  void MigrateInspected();

  // Lets a publication carry updates and deletes of a table of Longshore's, unless the user has seen to it.
  void EnsureReplicaIdentity(const TableName& name);

  void Drop(const Relation& relation);

  // Runs `work` in the session's transaction, or else in one of its own.
  void Atomically(const std::function<void()>& work);

 private:
  // Where the work database keeps a table of this name.
  TableName PlaceOfOwn(const TableName& name);

  void AddChildren(TableInfo& info);
  void AddParents(TableInfo& info);

  // Empty, or the reason why the table stays as it is.
  std::string TryMigrate(const TableName& name);

  Session& session_;
  Connection& connection_;
  std::unique_ptr<Inspector> inspector_;
  std::string stated_database_;
  std::string work_database_;
  std::map<std::string, std::string> known_databases_;
  std::optional<std::string> volatile_owner_;
  bool migrates_ = true;
  std::vector<TableName> outdated_;  // each is tried once, in this order
  size_t outdated_tried_ = 0;
};

}  // namespace longshore::engine
