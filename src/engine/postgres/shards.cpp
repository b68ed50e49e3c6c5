#include "engine/postgres/shards.h"

#include <fmt/core.h>

#include <utility>

#include "engine/quote.h"

namespace longshore::engine {

bool IsReplicated(PostgresConnection& connection, const Table& table) {
  if (connection.dialect().kind != EngineKind::kCitus) return false;
  return !connection
              .Execute(
                  "SELECT FROM pg_dist_shard JOIN pg_dist_placement USING (shardid) "
                  "WHERE logicalrelid = $1::regclass GROUP BY shardid HAVING count(*) > 1",
                  {QuoteTable(connection.dialect(), table.name)})
              .rows.empty();
}

// Text would depend on each node's time zone, and the binary form of a user's type on its oids.
std::string RowDigest(const Table& table, const std::string& alias) {
  PostgresSelection values;
  for (const Column& column : table.columns)
    values.Add(alias + '.' + QuoteName(column.name), WireField::For(column));
  return fmt::format("substr(sha256(record_send(ROW({}))), 1, 16)", values.sql);
}

void AddRowAddress(PostgresConnection& connection, const Table& table, PostgresSelection& selection) {
  if (IsReplicated(connection, table)) {
    selection.Add(RowDigest(table, "t"), {WireForm::kDigest});
  } else {
    selection.Add(kRowVersionSql, {WireForm::kAddress});
  }
  if (table.distribution_column) selection.AddColumns(table, {*table.distribution_column});
}

void DistributeBeside(PostgresConnection& connection, const std::string& quoted_table,
                      const std::string& column, const Table& partner) {
  connection.Execute("SELECT create_distributed_table($1::regclass, $2, colocate_with => $3)",
                     {quoted_table, column, QuoteTable(connection.dialect(), partner.name)});
}

std::string ShardedRows::Stage(const Table& table, const ArrayRows& rows, size_t position) {
  constexpr size_t kRowsWorthTable = 5000;
  if (!table.distribution_column || rows.rows() < kRowsWorthTable ||
      PQtransactionStatus(connection_.handle()) != PQTRANS_INTRANS) {
    return {};
  }
  std::string columns;
  std::string values;
  for (size_t index = 0; index < rows.fields().size(); ++index) {
    const std::string type = index == position ? table.columns[*table.distribution_column].engine_type
                                               : rows.fields()[index].sql_type();
    columns += fmt::format("{}c{} {}", index == 0 ? "" : ", ", index, type);
    values += fmt::format("{}CAST(c{} AS {})", index == 0 ? "" : ", ", index, type);
  }
  const std::string own_name =
      fmt::format("longshore_rows${}${}", PQbackendPID(connection_.handle()), names_.size());
  const std::string& name =
      names_
          .try_emplace(fmt::format("{} {} {}", table.name.ToString(), position, columns),
                       QuoteTable(connection_.dialect(), {table.name.database, own_name}))
          .first->second;
  // A rollback may have undone it.
  const TextResult facts = connection_.Execute(
      "SELECT to_regclass($1) IS NOT NULL, has_schema_privilege($2, 'CREATE')", {name, table.name.database});
  if (!facts.Boolean(0, 1)) return {};
  if (facts.Boolean(0, 0)) {
    connection_.Execute("TRUNCATE " + name);
  } else {
    connection_.Execute(fmt::format("CREATE UNLOGGED TABLE {} ({})", name, columns));
    DistributeBeside(connection_, name, fmt::format("c{}", position), table);
  }
  transfer_.Execute({fmt::format("INSERT INTO {} SELECT {} FROM {}", name, values, rows.Sql()), &rows});
  return name + " w";
}

void ShardedRows::DropAll() {
  for (const auto& [purpose, name] : std::exchange(names_, {}))
    connection_.Execute("DROP TABLE IF EXISTS " + name);
}

}  // namespace longshore::engine
