#pragma once

#include <string>
#include <string_view>

#include "engine/session.h"
#include "value/table.h"

namespace longshore::engine {

// What SQL text depends on.
struct Dialect {
  EngineKind kind = EngineKind::kDuckDb;

  // On PostgreSQL, a collation whose upper() knows all of Unicode and no language's special rules.
  std::string case_collation = "C.utf8";

  [[nodiscard]] bool is_duckdb() const { return kind == EngineKind::kDuckDb; }
};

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

}  // namespace longshore::engine
