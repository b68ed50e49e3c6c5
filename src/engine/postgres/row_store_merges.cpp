// How PostgresRowStore leaves a whole upsert to the server.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/postgres/errors.h"
#include "engine/postgres/row_store.h"
#include "engine/quote.h"
#include "value/codes.h"

namespace longshore::engine {
namespace {

RowRefused Mismatch() { return {"keys and rows do not match one to one", failure::kDuplicateKey, ""}; }

}  // namespace

// On Citus the fold's keys, old rows and new rows would each cross the coordinator. Beside other writers, the
// fold must lock each row before it writes it.
bool PostgresRowStore::PrefersMerge(const Table& table, const MergeRequest& request, uint64_t rows) {
  const auto compares_exactly = [&](size_t index) {
    const Column& column = table.columns[index];
    return IsItsOwnKey(connection_.dialect(), column) && column.type.kind != TypeKind::kOpaque &&
           WireField::For(column).native;
  };
  if (!std::ranges::all_of(request.key, compares_exactly)) return false;
  if (request.shares_table) {
    return connection_.dialect().kind == EngineKind::kPostgres && request.columns == table.StoredColumns() &&
           AllowsOnConflict(table, request.key);
  }
  return rows >= kRowsWorthStaging && std::ranges::count(request.key, table.distribution_column) > 0 &&
         !IsReplicated(connection_, table) && sharded_.MayStage(table);
}

uint64_t PostgresRowStore::Merge(const Table& table, const MergeRequest& request, BatchSource& rows) {
  try {
    return request.shares_table ? InsertOnConflict(table, request, rows)
                                : MergeOnWorkers(table, request, rows);
  } catch (const Unplannable& refusal) {
    throw RowRefused(refusal.what(), code::kCheckViolated, "");
  } catch (const Error& error) {
    // Two keys found one row, as under a collation that ignores accents.
    if (error.number() == failure::kSubqueryRows) throw Mismatch();
    throw;
  }
}

uint64_t PostgresRowStore::MergeOnWorkers(const Table& table, const MergeRequest& request,
                                          BatchSource& rows) {
  const auto position_of = [&](std::optional<size_t> column) {
    return static_cast<size_t>(std::ranges::find(request.columns, column) - request.columns.begin());
  };
  const auto equation = [&](size_t position) {
    const Column& column = table.columns[request.columns[position]];
    return QuoteName(column.name) + " = " + Given(column, position);
  };
  const ColumnList stored = table.StoredColumns();
  std::string same_key;
  std::string assignments;
  std::string values;
  for (const size_t column : request.key) AddToList(same_key, "t." + equation(position_of(column)), " AND ");
  for (const size_t position : request.assigned) AddToList(assignments, equation(position));
  for (size_t position = 0; position < stored.size(); ++position)
    AddToList(values, Given(table.columns[stored[position]], position));

  const std::vector<WireField> fields = WireFieldsOf(table, request.columns);
  const std::string staged = sharded_.EmptyTable(table, fields, position_of(table.distribution_column));
  const uint64_t count = transfer_.Copy(staged, fields, rows);
  // MERGE gives only the sum of the two counts.
  const int64_t found =
      connection_
          .Execute(fmt::format("SELECT count(*) FROM {} w JOIN {} t ON {}", staged, Name(table), same_key))
          .Integer(0, 0);
  const uint64_t merged = transfer_.Execute({fmt::format(
      "MERGE INTO {} t USING {} w ON {} WHEN MATCHED THEN UPDATE SET {} WHEN NOT MATCHED THEN INSERT ({}) "
      "OVERRIDING SYSTEM VALUE VALUES ({})",
      Name(table), staged, same_key, assignments, QuoteColumns(table, stored), values)});
  if (merged != count) throw Mismatch();
  return count - static_cast<uint64_t>(found);
}

// The key's unique index must see every row that an UPDATE would, and judge at once.
bool PostgresRowStore::AllowsOnConflict(const Table& table, const ColumnList& key) {
  constexpr const char* kQuery = R"(
SELECT FROM pg_class c JOIN pg_am m ON m.oid = relam JOIN pg_index i ON indrelid = c.oid
WHERE c.oid = $1::regclass AND relkind = 'r' AND amname = 'heap'
  AND NOT (relhassubclass OR relhasrules OR relrowsecurity)
  AND has_table_privilege(c.oid, 'SELECT') AND has_table_privilege(c.oid, 'INSERT')
  AND has_table_privilege(c.oid, 'UPDATE') AND (indisunique OR indisexclusion)
HAVING count(*) = 1 AND bool_and(indisunique AND indimmediate AND indisvalid AND indpred IS NULL
  AND indnkeyatts = {} AND indnkeyatts = (
    SELECT count(*) FROM pg_attribute a, generate_series(0, indnkeyatts - 1) place
    WHERE attrelid = c.oid AND attnum = indkey[place] AND attcollation = indcollation[place] AND attname IN ({}))))";
  std::string names;
  for (const size_t index : key) AddToList(names, QuoteText(table.columns[index].name));
  const std::string name = Name(table);
  const auto known = on_conflict_tables_.find(name);
  if (known != on_conflict_tables_.end()) return known->second;
  return on_conflict_tables_[name] =
             !connection_.Execute(fmt::format(fmt::runtime(kQuery), key.size(), names), {name}).rows.empty();
}

// Rows are locked in key order, as a fetch locks them. Only an updated row has an xmax.
uint64_t PostgresRowStore::InsertOnConflict(const Table& table, const MergeRequest& request,
                                            BatchSource& rows) {
  std::string values;
  std::string order;
  std::string assignments;
  for (size_t position = 0; position < request.columns.size(); ++position)
    AddToList(values, Given(table.columns[request.columns[position]], position));
  for (const size_t column : request.key)
    AddToList(order,
              std::to_string(std::ranges::find(request.columns, column) - request.columns.begin() + 1));
  for (const size_t position : request.assigned)
    AddToList(assignments,
              fmt::format("{0} = excluded.{0}", QuoteName(table.columns[request.columns[position]].name)));

  ArrayRows arrays(WireFieldsOf(table, request.columns));
  uint64_t inserted = 0;
  arrays.SendAll(rows, [&] {
    const std::string sql = fmt::format(
        "WITH done AS (INSERT INTO {} AS t ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM {} ORDER BY {} "
        "ON CONFLICT ({}) DO UPDATE SET {} RETURNING t.xmax = '0' AS is_new) "
        "SELECT count(*), count(*) FILTER (WHERE is_new) FROM done",
        Name(table), QuoteColumns(table, request.columns), values, arrays.Sql(), order,
        QuoteColumns(table, request.key), assignments);
    const WireField count{WireForm::kInt8};
    transfer_.Query({sql, &arrays}, std::array{count, count}, [&](const Batch& counts) {
      LS_CHECK(std::cmp_equal(counts.at(0, 0).int64(), arrays.rows()));
      inserted += static_cast<uint64_t>(counts.at(0, 1).int64());
    });
  });
  return inserted;
}

}  // namespace longshore::engine
