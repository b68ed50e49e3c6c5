#include "eval/sql/printer.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "value/calendar.h"
#include "value/format/render.h"

namespace longshore::eval {
namespace {

// Lengths and fractions of seconds are checked by the conversion, not rounded or cut by the engine.
Type WithoutLimits(Type type) {
  if (type.IsCharacter()) return {.kind = TypeKind::kVarChar};
  if (type.IsTime() || type.IsTimestamp()) type.scale = 6;
  return type;
}

Fragment SpellLiteral(const Printer& printer, Value value, const Type& type) {
  if (value.is_null())
    return {
        type.kind == TypeKind::kNull || type.kind >= TypeKind::kEnum ? "NULL" : printer.Cast("NULL", type),
        type};
  if (type.kind == TypeKind::kInterval)
    return {printer.IntervalOf(fmt::format("({})", value.int64()), type), type};
  const std::string text = RenderValue(value, type);
  if (type.IsCharacter() || type.kind >= TypeKind::kEnum) return {QuoteText(text), type, text};
  if (!type.IsBytes()) return {printer.Cast(QuoteText(text), type), type};
  return {printer.Unhex(QuoteText(text)), type};
}

}  // namespace

Fragment Printer::Literal(Value value, const Type& type) const {
  Fragment literal = SpellLiteral(*this, value, type);
  literal.constant = Expression::Constant(value, type);
  return literal;
}

Fragment Printer::Constant(const Expression& constant) const {
  Arena arena;
  Value value;
  LS_CHECK(!constant.Evaluate({}, arena, value));
  Fragment literal = SpellLiteral(*this, value, constant.type());
  literal.constant = constant;
  return literal;
}

std::string Printer::Cast(const std::string& sql, const Type& type) const {
  return fmt::format("CAST({} AS {})", sql, EngineType(dialect, WithoutLimits(type)));
}

Fragment Printer::FailIf(const std::string& condition, int number, const std::string& reason,
                         const std::string& operand, const Fragment& result) const {
  const std::string failing =
      fails_softly
          ? Cast("NULL", result.type)
          : FailingSql(dialect, number, subject.empty() ? reason : fmt::format("for {}, {}", subject, reason),
                       operand, EngineType(dialect, WithoutLimits(result.type)));
  return {fmt::format("CASE WHEN {} THEN {} ELSE {} END", condition, failing, result.sql), result.type};
}

std::string Printer::Padded(const Fragment& text) {
  if (text.type.kind != TypeKind::kChar || text.type.length == 0) return text.sql;
  return fmt::format("rpad({}, {}, ' ')", text.sql, text.type.length);
}

std::string Printer::Key(const Fragment& value) const {
  const Type& type = value.type;
  // Bare, a literal takes the column's own type, so that an index on the column can serve.
  if (value.literal && type.case_specific && !type.blanks_count) {
    return QuoteText(value.literal->substr(0, value.literal->find_last_not_of(' ') + 1));
  }
  return KeyExpression(dialect, {.type = type, .engine_type = type.kind == TypeKind::kJson ? "json" : ""},
                       value.sql);
}

std::string Printer::SortKey(const Fragment& value) const {
  const Type& type = value.type;
  std::string key = Key(value);
  const bool is_padded = type.IsCharacter() && !type.blanks_count;
  // Text sorts as if blanks followed it without end. So it comes after the same text with a control
  // character, however many blanks stand between; a mark before those blanks gives that order.
  if (is_padded) key = fmt::format("({} || ' ')", Replaced(key, R"(( *[\x01-\x1f]))", "\x01\\1", true));
  return (is_padded || type.kind == TypeKind::kPeriod) && !is_duckdb()
             ? fmt::format("({} COLLATE \"C\")", key)
             : key;
}

size_t Printer::BlanksInOrderKey(const Type& type) {
  constexpr int kLongestPadded = 64;
  return type.IsCharacter() && !type.blanks_count && type.length > 1 && type.length <= kLongestPadded
             ? type.length
             : 1;
}

// Short text simply gets all the blanks that it could need, which spares the regular expression.
std::string Printer::OrderKey(const Fragment& value) const {
  const size_t blanks = BlanksInOrderKey(value.type);
  if (blanks == 1) return SortKey(value);
  return fmt::format("(({} || '{}'){})", Key(value), std::string(blanks, ' '),
                     is_duckdb() ? "" : " COLLATE \"C\"");
}

std::string Printer::OrderTerm(const Fragment& value, bool descending,
                               std::optional<bool> nulls_first) const {
  return fmt::format("{} {} NULLS {}", OrderKey(value), descending ? "DESC" : "ASC",
                     nulls_first.value_or(!descending) ? "FIRST" : "LAST");
}

bool Printer::NeedsKey(const Type& type) const { return Key({"k", type}) != "k"; }

std::string Printer::Representative(const Fragment& value) const {
  if (is_duckdb() || value.type.IsDateTime()) return fmt::format("min({})", value.sql);
  return Cast(fmt::format("min(CAST({} AS text) COLLATE \"C\")", value.sql), value.type);
}

std::string Printer::Matches(const std::string& text, const std::string& pattern) const {
  if (is_duckdb()) return fmt::format("regexp_full_match({}, {}, 'i')", text, QuoteText(pattern));
  return fmt::format("(CAST({} AS text) ~* {})", text, QuoteText("^(?:" + pattern + ")$"));
}

std::string Printer::Captured(const std::string& text, const std::string& pattern) const {
  const std::string whole = QuoteText("^(?:" + pattern + ")$");
  if (is_duckdb()) return fmt::format("nullif(regexp_extract({}, {}, 1, 'i'), '')", text, whole);
  return fmt::format("nullif((regexp_match({}, {}, 'i'))[1], '')", text, whole);
}

std::string Printer::Replaced(const std::string& text, const std::string& pattern, const std::string& by,
                              bool every) const {
  return fmt::format("regexp_replace({}, {}, {}, 's{}')", text, QuoteText(pattern), QuoteText(by),
                     every ? "g" : "");
}

std::string Printer::IntervalAmount(const Fragment& interval) const {
  if (interval.type.CountsMonths())
    return Fill(fmt::format("({} * 12 + {})", Part("year", "{0}"), Part("month", "{0}")), {interval.sql});
  if (is_duckdb()) return fmt::format("epoch_us({})", interval.sql);
  return fmt::format("CAST(extract(epoch FROM {}) * 1000000 AS bigint)", interval.sql);
}

std::string Printer::IntervalOf(const std::string& amount, const Type& type) const {
  if (is_duckdb()) {
    return type.CountsMonths() ? fmt::format("to_months(CAST({} AS integer))", amount)
                               : fmt::format("to_microseconds(CAST({} AS bigint))", amount);
  }
  // Through text, because multiplying an interval goes through a float.
  if (type.CountsMonths()) return fmt::format("make_interval(months => CAST({} AS integer))", amount);
  return fmt::format("justify_hours(CAST(CAST({} AS bigint) || ' microseconds' AS interval))", amount);
}

std::string Printer::LocalOffset() const {
  if (is_duckdb()) return fmt::format("to_minutes(CAST(getvariable('{}') AS bigint))", kZoneVariable);
  return fmt::format("make_interval(mins => CAST(nullif(current_setting('{}', true), '') AS integer))",
                     kZoneVariable);
}

std::string Printer::Hex(const std::string& bytes) const {
  return is_duckdb() ? fmt::format("lower(hex({}))", bytes) : fmt::format("encode({}, 'hex')", bytes);
}

std::string Printer::Unhex(const std::string& digits) const {
  return is_duckdb() ? fmt::format("unhex({})", digits) : fmt::format("decode({}, 'hex')", digits);
}

std::string Printer::Quotient(const std::string& a, const std::string& b) const {
  return fmt::format("({} {} {})", a, is_duckdb() ? "//" : "/", b);
}

std::string Printer::AsTimestamp(const Fragment& moment) const {
  if (moment.type.IsTime()) return fmt::format("(DATE '1970-01-01' + {})", Key(moment));
  if (moment.type.IsZoned()) return fmt::format("timezone('UTC', {})", moment.sql);
  return fmt::format("CAST({} AS timestamp)", moment.sql);
}

Fragment Printer::FromTimestamp(const std::string& timestamp, const Type& type) const {
  if (type.kind == TypeKind::kTimestampTz) return {fmt::format("timezone('UTC', {})", timestamp), type};
  if (type.kind == TypeKind::kTimeTz)
    return {Cast(fmt::format("CAST(CAST({} AS time) AS text) || '+00'", timestamp), type), type};
  return {Cast(timestamp, type), type};
}

std::string Printer::Part(std::string_view part, const std::string& moment) {
  // PostgreSQL's extract() gives a numeric, which is slower.
  return fmt::format("CAST(date_part('{}', {}) AS bigint)", part, moment);
}

std::vector<std::string> OriginsOf(const std::vector<Fragment>& operands) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> origins;
  for (const Fragment& operand : operands) {
    for (const std::string& name : operand.origins) {
      if (origins.size() < kMostNamed && std::ranges::find(origins, name) == origins.end())
        origins.push_back(name);
    }
  }
  return origins;
}

std::string Unforeseeable(std::string_view text) {
  return fmt::format("(left(CAST(random() AS text), 0) || {})", QuoteText(text));
}

std::string JoinSql(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (size_t index = 0; index < parts.size(); ++index)
    joined.append(index == 0 ? "" : separator).append(parts[index]);
  return joined;
}

}  // namespace longshore::eval
