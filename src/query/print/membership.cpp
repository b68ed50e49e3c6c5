// IN, ANY and ALL over a subquery. PostgreSQL compares each row with every row of one that outgrows work_mem,
// unless the test can become a join. These forms give the same three truth values without that.

#include <fmt/core.h>

#include "eval/functions/shared.h"
#include "eval/typing.h"
#include "query/print/printer.h"

namespace longshore::query {
namespace {

struct MemberKeys {
  std::vector<std::string> left;
  std::vector<std::string> right;
};

MemberKeys KeysOfMembership(eval::Printer printer, const Membership& test, bool ordered) {
  MemberKeys keys;
  for (size_t index = 0; index < test.operands.size(); ++index) {
    printer.subject = JoinSql(eval::OriginsOf({test.operands[index], test.columns[index]}), " and ");
    auto [left, right] = Comparands(printer, test.operands[index], test.columns[index], ordered);
    keys.left.push_back(std::move(left));
    keys.right.push_back(std::move(right));
  }
  return keys;
}

std::string AnyIsNull(const std::vector<std::string>& values) {
  return JoinSql(values, " IS NULL OR ") + " IS NULL";
}

// The type of the comparison, if it is of one column and is one that has an order and a single spelling.
std::optional<Type> PlainComparison(const eval::Printer& printer, const Membership& test) {
  if (printer.is_duckdb() || test.operands.size() != 1) return std::nullopt;
  const Type& a = test.operands.front().type;
  const Type& b = test.columns.front().type;
  const auto is_plain = [](const Type& type) {
    return type.IsNumeric() || type.IsCharacter() || type.IsDateTime();
  };
  if (!is_plain(a) || !is_plain(b)) return std::nullopt;
  return eval::ComparisonType(a, b, printer.rules);
}

// An anti-join, and then what NULLs make of the rows that have no match.
std::string AsAntiJoin(const MemberKeys& keys, const std::string& query) {
  const std::string left = JoinSql(keys.left);
  const std::string right = JoinSql(keys.right);
  std::string nulls = fmt::format(
      "CASE (SELECT bool_or({} IS NULL) FROM ({}) AS r) WHEN true THEN NULL WHEN false THEN nullif({} IS NOT "
      "NULL, false) ELSE true END",
      right, query, left);
  if (keys.left.size() > 1) {
    nulls = fmt::format(
        "CASE WHEN {3} THEN ({0}) NOT IN (SELECT {1} FROM ({2}) AS r) "
        "ELSE ({0}) NOT IN (SELECT {1} FROM ({2}) AS r WHERE {4}) END",
        left, right, query, AnyIsNull(keys.left), AnyIsNull(keys.right));
  }
  return fmt::format("(NOT EXISTS (SELECT 1 FROM ({}) AS r WHERE ({}) = ({})) AND {})", query, left, right,
                     nulls);
}

// The keys of a jsonb object are sorted, and are searched by halves. NULL is the empty key.
std::string AsLookup(const eval::Printer& printer, const MemberKeys& keys, const std::string& query,
                     const Type& type) {
  const auto spelled = [&](std::string key) {
    if (type.kind == TypeKind::kFloat) key = fmt::format("CAST({} AS double precision) + 0", key);
    if (type.kind == TypeKind::kNumber) key = fmt::format("trim_scale(CAST({} AS numeric))", key);
    if (type.IsTimestamp()) key = fmt::format("extract(epoch FROM {})", key);
    return fmt::format("('=' || CAST({} AS text))", key);
  };
  return printer.Fill(
      "CASE WHEN {1} IS NULL THEN false WHEN {1} ? {0} THEN true WHEN {0} IS NOT NULL AND NOT {1} ? '' THEN "
      "false END",
      {spelled(keys.left.front()),
       fmt::format("(SELECT jsonb_object_agg(coalesce({}, ''), true) FROM ({}) AS r)",
                   spelled(keys.right.front()), query)});
}

// DuckDB has no correlated IN of several columns.
std::string AsBestMatch(const MemberKeys& keys, const std::string& query) {
  std::vector<std::string> tests;
  tests.reserve(keys.left.size());
  for (size_t index = 0; index < keys.left.size(); ++index)
    tests.push_back(fmt::format("{} = {}", keys.left[index], keys.right[index]));
  return fmt::format(
      "CAST(nullif(coalesce((SELECT max(coalesce(2 * CAST({} AS integer), 1)) FROM ({}) AS r), 0), 1) AS "
      "boolean)",
      JoinSql(tests, " AND "), query);
}

}  // namespace

std::string PrintInQuery(const eval::Printer& printer, const Membership& test, bool negated, bool filters) {
  // The anti-join holds its subquery twice, which must not multiply through nested ones.
  constexpr size_t kLongestRepeatedQuery = size_t{16} << 10;
  const MemberKeys keys = KeysOfMembership(printer, test, false);
  const std::optional<Type> type = PlainComparison(printer, test);
  // Citus loses the rows of the second copy.
  const bool has_anti_join = printer.dialect.kind == EngineKind::kPostgres;
  if (has_anti_join && filters && negated && test.query.size() <= kLongestRepeatedQuery)
    return AsAntiJoin(keys, test.query);
  const std::string_view inverse = negated ? "NOT " : "";
  if (printer.is_duckdb() && test.is_correlated && keys.left.size() > 1)
    return fmt::format("({}{})", inverse, AsBestMatch(keys, test.query));
  if (type && (negated || !filters))
    return fmt::format("({}{})", inverse, AsLookup(printer, keys, test.query, *type));
  return fmt::format("(({}) {}IN (SELECT {} FROM ({}) AS r))", JoinSql(keys.left), inverse,
                     JoinSql(keys.right), test.query);
}

std::string PrintQuantified(const eval::Printer& printer, const Membership& test,
                            const std::string& comparison) {
  const MemberKeys keys = KeysOfMembership(printer, test, true);
  std::string values = fmt::format("SELECT {} AS c0 FROM ({}) AS r", JoinSql(keys.right), test.query);
  // The least, the greatest and a NULL decide as all of them would.
  if (PlainComparison(printer, test)) {
    values = fmt::format(
        "SELECT unnest(CASE WHEN count(*) > count(r.c0) THEN ARRAY[min(r.c0), max(r.c0), NULL] "
        "WHEN count(*) > 0 THEN ARRAY[min(r.c0), max(r.c0)] END) FROM ({}) AS r",
        values);
  }
  return fmt::format("(({}) {} ({}))", JoinSql(keys.left), comparison, values);
}

}  // namespace longshore::query
