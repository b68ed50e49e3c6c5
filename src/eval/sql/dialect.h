#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "value/table.h"

namespace longshore {

enum class EngineKind : uint8_t { kDuckDb, kPostgres, kCitus };

// A variable of each session, for views: how many minutes local time is east of UTC.
inline constexpr std::string_view kZoneVariable = "longshore.zone_minutes";

// What SQL text depends on.
struct Dialect {
  EngineKind kind = EngineKind::kDuckDb;

  // On PostgreSQL, a collation whose upper() knows all of Unicode and no language's special rules.
  std::string case_collation = "C.utf8";

  [[nodiscard]] bool is_duckdb() const { return kind == EngineKind::kDuckDb; }
};

// The one place where names and text become engine SQL. Both throw a UserError for a NUL, which SQL cannot
// hold.
std::string QuoteName(std::string_view name);
std::string QuoteText(std::string_view text);

// `declared`, as far as the engine can hold it: DuckDB has no floating NUMBER.
Type StoredType(const Dialect& dialect, const Type& declared);

// The type of a column that Longshore makes for `type`. Beware that a cast to it may cut or round.
std::string EngineType(const Dialect& dialect, const Type& type);

// `operand`, which is SQL of the column's engine type, in a form whose `=` holds wherever Comparer's does
// (NULLs aside): upper(rtrim(k)) for case-blind text, and the bare operand for most types. Apply it to both
// sides. PostgreSQL's indexes are built on exactly this.
std::string KeyExpression(const Dialect& dialect, const Column& column, std::string_view operand);

// Whether KeyExpression is the bare operand.
bool IsItsOwnKey(const Dialect& dialect, const Column& column);

// Text in one case, whatever the server's locale.
std::string UpperCased(const Dialect& dialect, std::string_view operand);
std::string LowerCased(const Dialect& dialect, std::string_view operand);
std::string CaseChanged(const Dialect& dialect, std::string_view function, std::string_view operand);

// SQL of `engine_type` that fails its statement with `number`, `reason` and the value of `operand`.
std::string FailingSql(const Dialect& dialect, int number, std::string_view reason, std::string_view operand,
                       std::string_view engine_type);

// Throws the Error that FailingSql stands for, if `message` from the engine came from it.
void ThrowIfRaised(std::string_view message);

}  // namespace longshore
