#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "eval/expression.h"
#include "eval/sql/dialect.h"
#include "value/rules.h"
#include "value/type.h"
#include "value/value.h"

namespace longshore::eval {

// An expression as an engine's SQL. A CHAR stands for its text without padding.
struct Fragment {
  std::string sql;  // safe as an operand: atomic or in parentheses
  Type type;
  std::optional<std::string> literal;  // of constant text
  std::optional<Expression> constant;
  std::vector<std::string> origins;  // the first few columns that it reads, which a failure names
  bool is_costly = false;            // it reads a derived table's column, whose expression the engine copies
};

// What the SQL for an operation depends on, beyond its operands.
struct Printer {
  Dialect dialect;
  ValueRules rules;
  bool fails_softly = false;      // with NULL, as TRYCAST does
  std::string subject;            // the columns that a failure names, if any
  bool repeats_operands = false;  // for a constraint or a default, which cannot hold a subquery
  bool in_view = false;
  bool trusts_dates = false;  // no date that is moved can leave the calendar

  [[nodiscard]] bool is_duckdb() const { return dialect.is_duckdb(); }

  [[nodiscard]] Fragment Literal(Value value, const Type& type) const;

  // Of an expression that reads nothing and does not fail.
  [[nodiscard]] Fragment Constant(const Expression& constant) const;

  // Gives `body` stand-ins for `values`. It may use them freely: each is still printed and computed once,
  // unless repeating it is cheaper than naming it. All may be computed before any of the body.
  [[nodiscard]] Fragment Let(std::vector<Fragment> values,
                             const std::function<Fragment(const std::vector<Fragment>&)>& body) const;
  [[nodiscard]] Fragment With(Fragment value, const std::function<Fragment(const Fragment&)>& body) const;

  // Let, for a `pattern` in which {0}, {1}, ... stand for `values`.
  [[nodiscard]] std::string Fill(std::string_view pattern, const std::vector<std::string>& values) const;

  // The engine's own cast. Text is never cut by it.
  [[nodiscard]] std::string Cast(const std::string& sql, const Type& type) const;

  // `result` unless `condition` holds, in which case the statement fails and quotes `operand`.
  [[nodiscard]] Fragment FailIf(const std::string& condition, int number, const std::string& reason,
                                const std::string& operand, const Fragment& result) const;

  // Text with a CHAR's padding.
  [[nodiscard]] static std::string Padded(const Fragment& text);

  // A form in which values that Teradata calls equal are equal; and one that also sorts as they do.
  [[nodiscard]] std::string Key(const Fragment& value) const;
  [[nodiscard]] std::string SortKey(const Fragment& value) const;

  // A cheaper SortKey, which compares only with others of the same type. Text ends with so many blanks.
  [[nodiscard]] std::string OrderKey(const Fragment& value) const;
  [[nodiscard]] static size_t BlanksInOrderKey(const Type& type);
  [[nodiscard]] std::string OrderTerm(const Fragment& value, bool descending,
                                      std::optional<bool> nulls_first) const;

  // Whether Key says more than the engine's own `=`.
  [[nodiscard]] bool NeedsKey(const Type& type) const;

  // An aggregate: of values with one Key, the one that is shown for them all.
  [[nodiscard]] std::string Representative(const Fragment& value) const;

  // Patterns must mean the same to both engines. They match the whole text, and ignore case.
  [[nodiscard]] std::string Matches(const std::string& text, const std::string& pattern) const;
  [[nodiscard]] std::string Captured(const std::string& text, const std::string& pattern) const;  // group 1
  [[nodiscard]] std::string Replaced(const std::string& text, const std::string& pattern,
                                     const std::string& by, bool every = false) const;

  // An interval as its Value counts it, in months or microseconds; and back.
  [[nodiscard]] std::string IntervalAmount(const Fragment& interval) const;
  [[nodiscard]] std::string IntervalOf(const std::string& amount, const Type& type) const;

  // An interval: how far the local time of the reader is ahead of UTC. NULL unless that is Longshore.
  [[nodiscard]] std::string LocalOffset() const;

  // Bytes as lower-case hex digits, and back.
  [[nodiscard]] std::string Hex(const std::string& bytes) const;
  [[nodiscard]] std::string Unhex(const std::string& digits) const;

  // `a / b` for integers, toward zero.
  [[nodiscard]] std::string Quotient(const std::string& a, const std::string& b) const;

  // A datetime as a timestamp in UTC, without a zone; a time is on 1970-01-01. And back.
  [[nodiscard]] std::string AsTimestamp(const Fragment& moment) const;
  [[nodiscard]] Fragment FromTimestamp(const std::string& timestamp, const Type& type) const;

  // A part of a date or timestamp, as a BIGINT: "year", or "microseconds" for the seconds with their
  // fraction.
  [[nodiscard]] static std::string Part(std::string_view part, const std::string& moment);
};

// The first few columns that they read.
std::vector<std::string> OriginsOf(const std::vector<Fragment>& operands);

// Whether it is a bare name or number.
bool IsAtom(std::string_view sql);

// `text`, in a form that no planner takes for a constant: an operand for FailingSql where there is no other.
std::string Unforeseeable(std::string_view text);

std::string JoinSql(const std::vector<std::string>& parts, std::string_view separator = ", ");

}  // namespace longshore::eval
