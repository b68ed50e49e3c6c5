#pragma once

#include <cstdint>
#include <string>

#include "engine/connection.h"
#include "engine/row_store.h"
#include "engine/session.h"
#include "value/batch.h"
#include "value/table.h"

namespace longshore::engine {

// Whether rows that are each valid, and distinct in the primary index, can go into the table in one piece.
bool TakesRowsUnchecked(const Table& table);

// FastLoad's staging. A shadow has the columns of its target and then a BIGINT, each row's ordinal in the
// input. It has no index, and is filled through RowStore::Append, from any number of sessions.
// Calls join the session's transaction.
class ShadowLoad {
 public:
  ShadowLoad(Connection& connection, Session& session) : connection_(connection), session_(session) {}
  virtual ~ShadowLoad() = default;

  // Replaces any leftover. Where the target's database is closed to the user, it is made in `spare_database`.
  Table Create(const Table& target, const std::string& spare_database);

  // Replaces the shadow `old` by one from Create, with the same rows in its types.
  Table Remake(const Table& target, const TableName& old, const std::string& spare_database);

  // What Create returned when it chose `name`.
  [[nodiscard]] Table Describe(const Table& target, const TableName& name) const;

  // Whether a table has no rows, without counting them.
  bool IsEmpty(const Table& table);

  // Waits for any session that still writes to the shadow, then deletes the rows above `ordinal`.
  void DeleteAfter(const Table& shadow, uint64_t ordinal);

  // `suspects` has two BIGINTs: an ordinal and a group. Streams their rows, sorted by group and then by
  // ordinal, each as its address, the shadow's columns and the group. The sink must not use the session.
  virtual void FetchSuspects(const Table& shadow, BatchSource& suspects, const BatchSink& sink) = 0;

  // Moves the shadow's `rows` rows into the empty target, which TakesRowsUnchecked, and ends the shadow.
  // Where nobody could tell the difference, the shadow takes the target's place. Only within a transaction.
  void Publish(const Table& target, const Table& shadow, uint64_t rows);

 protected:
  [[nodiscard]] Session& session() const { return session_; }
  [[nodiscard]] std::string Name(const Table& table) const;

  // "a" INTEGER, "b" DATE
  static std::string ColumnDefinitions(const Table& shadow);

  // Whether a shadow with the target's NOT NULL and CHECK constraints could hold every staged row.
  static bool AllowsTwin(const Table& target);

 private:
  virtual bool MayCreateIn(const std::string& database) = 0;
  virtual void CreateTable(const Table& target, const Table& shadow) = 0;

  // Changes nothing and returns false unless the shadow can pass for the target.
  virtual bool Swap(const Table& target, const Table& shadow) = 0;

  // After Swap, without reading the table.
  virtual bool IsKnownToHave(const Table& /*target*/, uint64_t /*rows*/) { return false; }

  Connection& connection_;
  Session& session_;
};

}  // namespace longshore::engine
