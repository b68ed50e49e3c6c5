#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "value/batch.h"
#include "value/fault.h"
#include "value/integer_range.h"
#include "value/table.h"

namespace longshore::engine {

// Gets batches one at a time. Their text is valid only during the call.
using BatchSink = std::function<void(const Batch&)>;

// Fewer rows are not worth a table of their own on the way to a cluster's workers.
inline constexpr size_t kRowsWorthStaging = 5000;

struct FetchRequest {
  ColumnList key;                     // empty for every row
  ColumnList columns;                 // wanted
  bool lock_rows = false;             // against other writers, in key order, until the transaction ends
  std::optional<IntegerRange> range;  // if known: where the first part of every key lies
  bool prefetches = false;            // only where PrefersPrefetching
};

struct UpdateRequest {
  ColumnList columns;
  ColumnList optional;  // those of `columns` that only some rows set. The other rows keep what is stored
  // Rows may take each other's unique keys, so they are deleted and inserted again where the engine judges
  // each row by itself. Only for a table on which nothing could tell.
  bool trades_keys = false;
};

// An upsert by a unique key, of rows whose keys are distinct and have no NULL.
struct MergeRequest {
  ColumnList key;
  ColumnList columns;   // that the rows' values are for: first Table::StoredColumns, which a new row gets
  ColumnList assigned;  // positions in `columns`: what an old row gets
};

// Typed rows in and out, on each engine's fastest path. Values have the form of their column's Type.
// Calls join the session's transaction, and work for one row as well as for millions. Each write checks the
// engine's count against the rows that it was given, unless a trigger may change that.
//
// A row's address is one Value, opaque to callers, followed by the value of the table's distribution
// column if it has one. It holds until the row is written or the transaction ends.
class RowStore {
 public:
  virtual ~RowStore() = default;

  // `rows` has the given columns. Values for identity columns are stored as given.
  virtual void Append(const Table& table, const ColumnList& columns, BatchSource& rows) = 0;

  // Every row, streamed; sorted by `order` if that is not empty. The sink must not use the session.
  virtual void Scan(const Table& table, const ColumnList& columns, const ColumnList& order,
                    const BatchSink& sink) = 0;

  virtual uint64_t Count(const Table& table) = 0;

  // The rows whose key equals one of `keys` (which are distinct), each once, as its address and then the
  // wanted columns. Equal is as Comparer has it, NULLs included; a few more rows do no harm.
  virtual void Fetch(const Table& table, const FetchRequest& request, BatchSource& keys,
                     const BatchSink& sink) = 0;

  // `rows` has an address, the request's columns, and then for each optional one 1 if this row sets it, or 0.
  virtual void Update(const Table& table, const UpdateRequest& request, BatchSource& rows) = 0;

  // Whether Delete and Append give the same result as an Update of whole rows, and sooner, for a task of this
  // many changes. Unless it `shares_table` with other writers, the session has locked the table. If so, it
  // has taken any further lock that this needs.
  [[nodiscard]] virtual bool PrefersReplacing(const Table& table, uint64_t changes, bool shares_table) = 0;

  // Whether the table has that size, and Fetch can have the disk read its pages many at a time.
  [[nodiscard]] virtual bool PrefersPrefetching(const Table& /*table*/, uint64_t /*least_bytes*/) {
    return false;
  }

  virtual void Delete(const Table& table, BatchSource& addresses) = 0;

  // Whether Merge compares the key as Comparer does, and is quicker than Fetch, Update and Append for this
  // many rows.
  [[nodiscard]] virtual bool PrefersMerge(const Table& /*table*/, const MergeRequest& /*request*/,
                                          uint64_t /*rows*/) {
    return false;
  }

  // Only where PrefersMerge. Returns how many rows were new. Throws RowRefused if the engine would not take
  // them all.
  virtual uint64_t Merge(const Table& table, const MergeRequest& request, BatchSource& rows);

  // `count` rows of these columns' engine defaults, made row by row. An identity whose sequence the user may
  // not read is NULL, which Append leaves to the engine.
  virtual void MakeDefaults(const Table& table, const ColumnList& columns, size_t count,
                            const BatchSink& sink) = 0;

  // Moves the sequence of an identity column past the stored values, if the user may.
  virtual void AdvanceIdentity(const Table& table, size_t column) = 0;

  // `texts` has values of the column, each with a BIGINT. For each that the engine finds equal to one with a
  // lower number, gives its own number and the lowest such.
  virtual void GroupEqual(const Table& table, size_t column, BatchSource& texts, const BatchSink& sink) = 0;

  // Which of these rows (of Table::StoredColumns) a write would refuse for one of the table's own CHECK
  // constraints, or for text that the engine judges. Changes nothing. `reasons` holds what the faults say.
  virtual std::vector<RowFault> FindRefused(const Table& table, const Batch& rows, Arena& reasons) = 0;

  // Keeps ALTER TABLE, and statements that lock the tables, out until the transaction ends. Other writers go
  // on.
  virtual void HoldDefinitions(std::span<const TableName> /*tables*/) {}

  // Runs `work`, and names a table other than this one and its parts from which that has deleted rows, as far
  // as the engine keeps count.
  virtual std::optional<std::string> FindOtherDeletes(const Table& /*table*/,
                                                      const std::function<void()>& work) {
    work();
    return std::nullopt;
  }

  // The length beyond which values cost the engine memory in proportion to their number.
  [[nodiscard]] virtual size_t CheapValueBytesMax() const { return SIZE_MAX; }

  // For the session: drops whatever the calls of this transaction have left in the database.
  virtual void BeforeCommit() {}
};

}  // namespace longshore::engine
