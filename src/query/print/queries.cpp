#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/quote.h"
#include "eval/sql/conversion.h"
#include "query/print/printer.h"

namespace longshore::query {
namespace {

// One row for each group of equal rows of `rows`, which is known as r.
std::string DistinctRows(const eval::Printer& printer, const std::vector<OutputColumn>& columns,
                         const std::string& rows, const std::string& more = "") {
  std::vector<std::string> values;
  std::vector<std::string> keys;
  for (const Fragment& column : ColumnsOfResult(columns)) {
    values.push_back(printer.NeedsKey(column.type) ? printer.Representative(column) : column.sql);
    keys.push_back(printer.Key(column));
  }
  return fmt::format("SELECT {} FROM ({}) AS r GROUP BY {}{}", NumberedItems(values), rows, JoinSql(keys),
                     more);
}

std::string TopRows(const sql::Top& top, const std::string& rows, const std::string& order) {
  const std::string ordered = order.empty() ? "" : " ORDER BY " + order;
  if (!top.percent && !top.with_ties)
    return fmt::format("SELECT * FROM ({}) AS r{} LIMIT {}", rows, ordered, top.count);
  return fmt::format(
      "SELECT * FROM (SELECT *, {}() OVER ({}) AS place, count(*) OVER () AS total FROM ({}) AS r) AS r "
      "WHERE {}",
      top.with_ties && !order.empty() ? "rank" : "row_number", ordered, rows,
      top.percent ? fmt::format("(place - 1) * 100 < total * {}", top.count)
                  : fmt::format("place <= {}", top.count));
}

// The columns of `rows`, which are `given`, in the types of `wanted`. PostgreSQL needs one collation from all
// sides of a union.
std::string InTypesOf(eval::Printer printer, const std::string& rows, const std::vector<OutputColumn>& given,
                      const std::vector<OutputColumn>& wanted) {
  std::vector<std::string> values;
  for (const Fragment& column : ColumnsOfResult(given)) {
    const Type& type = wanted[values.size()].type;
    printer.subject = JoinSql(column.origins);
    std::string value = eval::ConvertSql(printer, column, type).sql;
    if (type.kind < TypeKind::kEnum) value = printer.Cast(value, type);
    values.push_back(type.IsCharacter() && !printer.is_duckdb() ? value + " COLLATE \"default\"" : value);
  }
  return fmt::format("SELECT {} FROM ({}) AS r", NumberedItems(values), rows);
}

// INTERSECT and EXCEPT, with equality as Teradata has it. Under ALL, the nth copy of a row meets the nth.
std::string CombinedRows(const eval::Printer& printer, const BoundQuery& query, const std::string& left,
                         const std::string& right) {
  std::vector<std::string> keys;
  for (const Fragment& column : ColumnsOfResult(query.columns)) keys.push_back(printer.Key(column));
  const std::string copy =
      query.all ? fmt::format("row_number() OVER (PARTITION BY {})", JoinSql(keys)) : "1";
  const std::string both = fmt::format(
      "SELECT *, 0 AS side, {0} AS copy FROM ({1}) AS r UNION ALL SELECT *, 1, {0} FROM ({2}) AS r", copy,
      left, right);
  return DistinctRows(printer, query.columns, both,
                      query.kind == sql::Query::Kind::kExcept ? ", r.copy HAVING max(r.side) = 0"
                                                              : ", r.copy HAVING min(r.side) < max(r.side)");
}

}  // namespace

std::vector<Fragment> ColumnsOfResult(const std::vector<OutputColumn>& columns) {
  std::vector<Fragment> values;
  for (const OutputColumn& column : columns) {
    values.push_back(
        {.sql = fmt::format("r.c{}", values.size()), .type = column.type, .is_costly = column.is_computed});
    if (!column.name.empty()) values.back().origins = {column.name};
  }
  return values;
}

std::vector<std::string> SqlPrinter::From(const std::vector<Source>& sources) {
  std::vector<std::string> items;
  items.reserve(sources.size());
  for (const Source& source : sources) items.push_back(FromItem(source));
  return items;
}

// PostgreSQL runs a FULL JOIN only by an equality between its sides, so it gets one that always holds.
std::string SqlPrinter::JoinCondition(const Source& join) {
  std::string condition = Condition(join.on);
  const Term* left = join.sides[0].first_column;
  const Term* right = join.sides[1].first_column;
  if (printer_.is_duckdb() || join.join != sql::JoinKind::kFull || left == nullptr || right == nullptr)
    return condition;
  return fmt::format("{} AND num_nulls({}) / 2 = num_nulls({}) / 2", condition, Value(left), Value(right));
}

std::string SqlPrinter::FromItem(const Source& source) {
  if (source.kind == Source::Kind::kJoin) {
    constexpr auto kJoins = std::to_array<std::string_view>({"INNER", "LEFT", "RIGHT", "FULL", "CROSS"});
    const std::vector<std::string> sides = From(source.sides);
    return fmt::format("({} {} JOIN {}{})", sides[0], kJoins.at(static_cast<size_t>(source.join)), sides[1],
                       source.on != nullptr ? " ON " + JoinCondition(source) : "");
  }
  std::string rows = source.query != nullptr ? Query(*source.query) : source.table.name;
  if (source.kind == Source::Kind::kPieces) rows = PrintPieces(printer_, rows, source.keeps_empty_pieces);
  if (source.kind == Source::Kind::kListed) rows = PrintListedRows(printer_, *source.listed);
  if (source.kind == Source::Kind::kDays) rows = PrintDays();
  if (source.kind != Source::Kind::kCommonTable) rows = '(' + rows + ')';
  if (source.kind == Source::Kind::kTable) {
    // A view must not mention the name under which Longshore happens to attach a DuckDB file.
    rows = engine::QuoteTable(use_ == Use::kView ? Dialect{.kind = EngineKind::kPostgres} : printer_.dialect,
                              source.table);
    if (stand_in) rows = stand_in(source.table);
  }
  return rows + " AS " + source.alias;
}

std::string SqlPrinter::Order(const BoundQuery& query) const {
  std::vector<std::string> terms;
  terms.reserve(query.order.size());
  for (const Ordering& key : query.order)
    terms.push_back(
        printer_.OrderTerm({fmt::format("r.c{}", key.position), key.type}, key.descending, key.nulls_first));
  return JoinSql(terms);
}

std::string SqlPrinter::Select(const BoundQuery& query) {
  const BoundSelect& select = *query.select;
  const bool has_layers = select.is_grouped || select.builds_on_results;
  OpenSelect open{&select, {select.alias}};
  open_.push_back(&open);
  std::string clauses = select.from.empty() ? "" : " FROM " + JoinSql(From(select.from));
  std::vector<std::string> filters;
  if (select.where != nullptr) filters.push_back(Condition(select.where));
  const auto take_filters = [&] {
    if (!filters.empty()) clauses += " WHERE " + JoinSql(std::exchange(filters, {}), " AND ");
  };
  if (has_layers) take_filters();
  clauses += GroupBy(open);
  if (has_layers) open.place = OpenSelect::Place::kGroups;
  if (select.having != nullptr) filters.push_back(Condition(select.having));
  if (select.builds_on_results) open.place = OpenSelect::Place::kResults;
  std::vector<std::string> values;
  values.reserve(select.items.size());
  for (const Term* item : select.items) {
    const bool waits = std::ranges::count(select.items_after_sample, values.size()) > 0;
    values.push_back(waits ? printer_.Literal(longshore::Value::Null(), item->type).sql : Value(item));
  }
  const std::string qualify = select.qualify != nullptr ? Condition(select.qualify) : "";
  open_.pop_back();

  if (has_layers) {
    // A select list cannot be empty, and a grouped one must have an aggregate or keys.
    if (open.layers.items.empty() || open.layers.items[0].empty())
      open.layers.Add(0, select.is_grouped ? "count(*)" : "1");
    clauses = fmt::format(" FROM (SELECT {}{}) AS {}", JoinSql(open.layers.items[0]), clauses, select.alias);
    if (open.layers.items.size() > 1) take_filters();
    clauses = Stacked(open.layers, clauses);
  }
  if (!qualify.empty()) filters.push_back(qualify);
  take_filters();
  std::string rows = "SELECT " + NumberedItems(values) + clauses;
  if (select.distinct) rows = DistinctRows(printer_, query.columns, rows);
  if (select.sample) rows = Sampled(select, select.distinct ? query.columns.size() : values.size(), rows);
  return select.top ? TopRows(*select.top, rows, Order(query)) : rows;
}

std::string SqlPrinter::Sampled(const BoundSelect& select, size_t width, const std::string& rows) {
  std::vector<std::string> values;
  values.reserve(width);
  for (size_t position = 0; position < width; ++position) values.push_back(fmt::format("r.c{}", position));
  const std::string stratum = select.sample->strata.front().when ? values.back() : "0";
  for (const size_t position : select.items_after_sample) values[position] = Value(select.items[position]);
  return fmt::format("SELECT {} FROM ({}) AS r", NumberedItems(values),
                     PrintSample(printer_, *select.sample, rows, stratum));
}

std::string SqlPrinter::SetOperation(const BoundQuery& query) {
  const bool is_union = query.kind == sql::Query::Kind::kUnion;
  std::string all;
  for (const BoundQuery* operand : query.operands) {
    const std::string rows = InTypesOf(printer_, Query(*operand), operand->columns, query.columns);
    if (all.empty() || is_union) {
      all += (all.empty() ? "" : " UNION ALL ") + rows;
    } else {
      all = CombinedRows(printer_, query, all, rows);
    }
  }
  return is_union && !query.all ? DistinctRows(printer_, query.columns, all) : all;
}

// What follows the seeds of a recursive query. PostgreSQL lets it name the query only once.
std::string SqlPrinter::Steps(const CommonTable& table) {
  std::vector<std::string> steps;
  for (const BoundQuery* step : table.query->steps)
    steps.push_back(InTypesOf(printer_, Query(*step), step->columns, table.query->columns));
  if (steps.empty()) return "";
  const bool needs_copy = steps.size() > 1 && !printer_.is_duckdb();
  return fmt::format(" UNION ALL ({}{})",
                     needs_copy ? fmt::format("WITH {0} AS (TABLE {0}) ", table.alias) : "",
                     JoinSql(steps, " UNION ALL "));
}

std::string SqlPrinter::Query(const BoundQuery& query) {
  std::vector<std::string> tables;
  tables.reserve(query.with.size());
  for (const CommonTable& table : query.with)
    tables.push_back(fmt::format("{} AS ({}{})", table.alias, Query(*table.query), Steps(table)));
  std::string rows = query.select != nullptr ? Select(query) : SetOperation(query);
  if (tables.empty()) return rows;
  return fmt::format("WITH {}{} {}",
                     std::ranges::any_of(query.with, &CommonTable::is_recursive) ? "RECURSIVE " : "",
                     JoinSql(tables), rows);
}

}  // namespace longshore::query
