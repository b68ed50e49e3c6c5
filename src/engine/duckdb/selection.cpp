#include "engine/duckdb/selection.h"

#include <fmt/core.h>

#include "engine/duckdb/vectors.h"
#include "engine/quote.h"
#include "value/number.h"

namespace longshore::engine {

std::string DuckDbTableFilter() {
  return fmt::format(
      "table_name = $2 AND CASE WHEN $1 = '{}' THEN database_name = 'temp' "
      "ELSE database_name = '{}' AND schema_name = $1 END",
      kVolatileSchema, kDuckDbAlias);
}

void DuckDbSelection::AddAddress(const Table& table) {
  if (!table.FindColumn("rowid")) {
    Add("t.rowid", {.kind = TypeKind::kBigInt});
    return;
  }
  Add("(md5_number(CAST(row(" + QuoteColumns(table, table.StoredColumns(), "t.") + ") AS VARCHAR)) >> 2)",
      {.kind = TypeKind::kDecimal, .precision = kMaxDecimalDigits});
}

void DuckDbSelection::AddColumns(const Table& table, const ColumnList& columns) {
  for (const size_t index : columns)
    Add("t." + QuoteName(table.columns[index].name), table.columns[index].type);
}

void DuckDbSelection::Add(const std::string& expression, const Type& type) {
  if (!sql.empty()) sql += ", ";
  sql += AsCarrier(expression, type);
  types.push_back(type);
}

}  // namespace longshore::engine
