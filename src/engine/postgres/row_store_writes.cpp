// How PostgresRowStore appends, updates and deletes.

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "engine/postgres/row_store.h"
#include "engine/quote.h"

namespace longshore::engine {
namespace {

// Citus allows the digest's functions only in a subquery, which each node then runs on its own copy.
std::string RowsByDigest(const Table& table, const std::string& name, const std::string& given) {
  const std::string shard =
      table.distribution_column ? "x." + QuoteName(table.columns[*table.distribution_column].name) : "0";
  return fmt::format(
      "(SELECT x.ctid AS place, x.tableoid AS part, {} AS shard, w.* FROM {} x JOIN {} ON {} = w.c0) w "
      "WHERE t.ctid = w.place AND t.tableoid = w.part AND {} = w.shard",
      shard, name, given, RowDigest(table, "x"), table.distribution_column ? 't' + shard.substr(1) : shard);
}

}  // namespace

void PostgresRowStore::Append(const Table& table, const ColumnList& columns, BatchSource& rows) {
  const std::vector<WireField> fields = WireFieldsOf(table, columns);
  const std::string target = fmt::format("{} ({})", Name(table), QuoteColumns(table, columns));
  // COPY passes rules by, refuses row security, and takes a round trip more.
  const bool copies = std::ranges::all_of(fields, &WireField::native) && !table.has_triggers &&
                      !table.has_opaque_checks && rows.EstimatedRows() != 1;
  if (copies) {
    transfer_.Copy(target, fields, rows);
    return;
  }
  std::string values;
  for (size_t position = 0; position < columns.size(); ++position) {
    AddToList(values, Given(table.columns[columns[position]], position));
  }
  ArrayRows arrays(fields);
  arrays.SendAll(rows, [&] {
    transfer_.Execute({fmt::format("INSERT INTO {} OVERRIDING SYSTEM VALUE SELECT {} FROM {}", target, values,
                                   arrays.Sql()),
                       &arrays});
  });
}

void PostgresRowStore::Update(const Table& table, const ColumnList& columns, BatchSource& rows) {
  if (!columns.empty()) Change(table, columns, rows);
}

// Citus does not move a row to another shard.
bool PostgresRowStore::PrefersRewrite(const Table& table, const ColumnList& columns) const {
  return std::ranges::count(columns, table.distribution_column) > 0;
}

// DELETE and COPY take half as long as an UPDATE that finds no room on its page.
bool PostgresRowStore::PrefersReplacing(const Table& table, size_t rows) {
  // Nothing may tell a new row from an updated one, and the table must not be set up for updates in place.
  constexpr const char* kIndifferent = R"(
SELECT relkind = 'r' AND NOT (relhassubclass OR relhastriggers OR relhasrules OR relrowsecurity OR relispartition)
  AND current_setting('wal_level') <> 'logical'
  AND has_table_privilege(oid, 'INSERT') AND has_table_privilege(oid, 'UPDATE') AND has_table_privilege(oid, 'DELETE')
  AND NOT EXISTS (SELECT FROM unnest(reloptions) o WHERE starts_with(o, 'fillfactor'))
  AND (SELECT count(*) <= 1 FROM pg_index WHERE indrelid = c.oid)
FROM pg_class c WHERE oid = $1::regclass)";
  constexpr size_t kRowsWorthAsking = 1000;
  const auto travels_whole = [&](size_t index) {
    const Type& type = table.columns[index].type;
    return type.IsInteger() || type.IsCharacter() || type.kind == TypeKind::kDate ||
           type.kind == TypeKind::kDecimal;
  };
  return rows >= kRowsWorthAsking && connection_.dialect().kind == EngineKind::kPostgres &&
         std::ranges::all_of(table.primary_index, travels_whole) &&
         connection_.Execute(kIndifferent, {Name(table)}).Boolean(0, 0);
}

void PostgresRowStore::Delete(const Table& table, BatchSource& addresses) { Change(table, {}, addresses); }

void PostgresRowStore::Change(const Table& table, const ColumnList& columns, BatchSource& rows) {
  const bool replicated = IsReplicated(connection_, table);
  std::vector<WireField> fields = {{WireForm::kTid}, {WireForm::kTableOid}};
  if (replicated) fields = {{WireForm::kDigest}};
  ColumnList positions(fields.size());
  const auto add_parameter = [&](size_t index) {
    fields.push_back(WireField::For(table.columns[index]));
    positions.push_back(positions.back() + 1);
    return QuoteName(table.columns[index].name) + " = " + Given(table.columns[index], fields.size() - 1);
  };
  const size_t shard_position = fields.size();
  const std::string same_shard = table.distribution_column ? add_parameter(*table.distribution_column) : "";
  std::string assignments;
  for (const size_t index : columns) AddToList(assignments, add_parameter(index));
  const std::string verb = columns.empty() ? fmt::format("DELETE FROM {} t USING", Name(table))
                                           : fmt::format("UPDATE {} t SET {} FROM", Name(table), assignments);
  ArrayRows arrays(std::move(fields), std::move(positions));
  // The server copies and unpacks each array several times, which is cheap while they fit its cache.
  constexpr size_t kCachedArrayBytes = size_t{512} << 10;
  if (!table.distribution_column) arrays.set_bytes_max(kCachedArrayBytes);
  const auto send = [&] {
    const std::string staged = replicated ? "" : sharded_.Stage(table, arrays, shard_position);
    const std::string given = staged.empty() ? arrays.Sql() : staged;
    const std::string source = replicated ? RowsByDigest(table, Name(table), given)
                                          : given + " WHERE t.ctid = w.c0 AND t.tableoid = w.c1";
    const uint64_t changed = transfer_.Execute(
        {fmt::format("{} {}{}", verb, source, same_shard.empty() ? "" : " AND t." + same_shard),
         staged.empty() ? &arrays : nullptr, replicated ? JoinPlan::kHash : JoinPlan::kProbe});
    if (changed != arrays.rows() && !table.has_triggers) {
      throw SevereError(
          fmt::format("only {} of {} rows of {} could be changed; is there a row security policy?", changed,
                      arrays.rows(), table.name.ToString()));
    }
  };
  // An updated row could take on the digest that a later statement looks for.
  arrays.SendAll(rows, send, replicated);
}

}  // namespace longshore::engine
