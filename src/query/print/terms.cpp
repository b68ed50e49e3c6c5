#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "eval/functions/aggregates.h"
#include "eval/functions/shared.h"
#include "eval/sql/conversion.h"
#include "query/print/printer.h"

namespace longshore::query {
namespace {

constexpr size_t kLongestSql = size_t{16} << 20;

std::string PrintFrameBound(const sql::FrameBound& bound) {
  using enum sql::FrameBound::Kind;
  if (bound.kind == kCurrentRow) return "CURRENT ROW";
  const bool is_unbounded = bound.kind == kUnboundedPreceding || bound.kind == kUnboundedFollowing;
  return (is_unbounded ? "UNBOUNDED" : std::to_string(bound.rows)) +
         (bound.kind < kCurrentRow ? " PRECEDING" : " FOLLOWING");
}

Fragment PrintColumn(const term::Column& column, const Type& type) {
  Fragment printed{
      .sql = column.stored_name.empty() ? fmt::format("c{}", column.position) : QuoteName(column.stored_name),
      .type = type,
      .is_costly = column.is_computed};
  if (!column.source.empty()) printed.sql.insert(0, column.source + '.');
  if (!column.name.empty()) printed.origins = {column.name};
  return printed;
}

bool IsFloat(const Term* term) { return term->type.kind == TypeKind::kFloat; }

bool IsOperation(const Term& term, sql::ExpressionKind kind) {
  const auto* operation = term.As<term::Operation>();
  return operation != nullptr && operation->syntax.kind == kind;
}

// CURRENT_TIMESTAMP, perhaps moved by an interval.
bool IsClock(const Term& term) {
  const auto* operation = term.As<term::Operation>();
  if (operation == nullptr || term.type.kind != TypeKind::kTimestampTz) return false;
  const sql::ExpressionKind kind = operation->syntax.kind;
  if (kind == sql::ExpressionKind::kAdd || kind == sql::ExpressionKind::kSubtract)
    return IsClock(*term.operands.front());
  return operation->syntax.text == "CURRENT_TIMESTAMP";
}

// Whether it converts an operand to a date or time with no zone, or compares it with one.
bool DropsZone(const Term& term) {
  const auto is_unzoned = [](const Term* it) { return it->type.IsDateTime() && !it->type.IsZoned(); };
  if (term.type.kind == TypeKind::kBoolean) return std::ranges::any_of(term.operands, is_unzoned);
  return is_unzoned(&term) &&
         (term.As<term::Conversion>() != nullptr || IsOperation(term, sql::ExpressionKind::kCast));
}

}  // namespace

SqlPrinter::SqlPrinter(const Dialect& dialect, const ValueRules& rules, Use use,
                       std::shared_ptr<FloatOperands> float_operands)
    : printer_{.dialect = dialect,
               .rules = rules,
               .repeats_operands = use == Use::kConstraint,
               .in_view = use == Use::kView},
      use_(use),
      float_operands_(std::move(float_operands)) {}

std::string SqlPrinter::Condition(const Term* term) {
  if (IsOperation(*term, sql::ExpressionKind::kAnd)) {
    std::vector<std::string> tests;
    for (const Term* operand : term->operands)
      tests.push_back(operand->aliased_in != nullptr ? eval::AsCondition(printer_, Print(*operand))
                                                     : Condition(operand));
    return '(' + JoinSql(tests, " AND ") + ')';
  }
  const bool is_inverted = IsOperation(*term, sql::ExpressionKind::kNot);
  const Term& test = is_inverted ? *term->operands.front() : *term;
  const auto* subquery = test.As<term::Subquery>();
  if (subquery != nullptr && subquery->kind == sql::ExpressionKind::kInQuery && test.aliased_in == nullptr)
    return Subquery(test, subquery->negated != is_inverted, true).sql;
  return eval::AsCondition(printer_, Print(*term));
}

Fragment SqlPrinter::Print(const Term& term) {
  if (&term == chain_start_) return chain_start_sql_;
  for (size_t index = open_.size(); index-- > 0;) {
    if (std::optional<Fragment> column = FromLayers(term, *open_[index])) return *column;
  }
  return term.aliased_in != nullptr ? WithOwnLayers(term) : Spell(term);
}

Fragment SqlPrinter::Spell(const Term& term) {
  if (const auto* constant = term.As<term::Constant>()) return printer_.Constant(constant->value);
  if (const auto* column = term.As<term::Column>()) return PrintColumn(*column, term.type);
  if (const auto* conversion = term.As<term::Conversion>()) return Conversion(term, *conversion);
  if (const auto* subquery = term.As<term::Subquery>()) return Subquery(term, subquery->negated, false);
  if (const auto* failure = term.As<term::Failure>()) {
    return {FailingSql(printer_.dialect, failure->number, "in a CASE", eval::Unforeseeable(failure->message),
                       EngineType(printer_.dialect, term.type)),
            term.type};
  }
  if (term.As<term::SampleNumber>() != nullptr) return {"r.sample", term.type};
  if (term.As<term::SessionNumber>() != nullptr) return {SessionNumberSql(printer_.dialect), term.type};
  const auto* operation = term.As<term::Operation>();
  LS_CHECK(operation != nullptr);  // an aggregate is always in a layer
  if (std::optional<Fragment> chain = AsDateChain(term)) return *chain;
  try {
    Fragment printed = eval::PrintFunction(printer_, operation->syntax, Operands(term), term.type);
    if (printed.sql.size() > kLongestSql)
      throw UserError("this expression is too large to translate; compute its parts in a derived table");
    const bool computes_floats = std::ranges::any_of(term.operands, IsFloat) && term.type.IsNumeric();
    if (computes_floats || IsFloat(&term))
      float_operands_->insert(printed.origins.begin(), printed.origins.end());
    return printed;
  } catch (Error& error) {
    error.Locate(operation->syntax.place.Spot());
    throw;
  }
}

std::vector<Fragment> SqlPrinter::Operands(const Term& term) {
  std::vector<Fragment> operands;
  operands.reserve(term.operands.size());
  for (const Term* operand : term.operands) {
    Fragment& printed = operands.emplace_back(Print(*operand));
    // As in a statement, a type with no zone gets the clock's local time.
    if (printer_.in_view && IsClock(*operand) && DropsZone(term))
      printed.sql =
          fmt::format("({} + coalesce({}, INTERVAL '0 minutes'))", printed.sql, printer_.LocalOffset());
  }
  return operands;
}

Fragment SqlPrinter::Conversion(const Term& term, const term::Conversion& conversion) {
  const Fragment operand = Operands(term).front();
  eval::Printer printer = printer_;
  printer.subject = conversion.column.empty() ? JoinSql(operand.origins, " and ") : conversion.column;
  const Fragment converted = eval::ConvertSql(printer, operand, term.type, conversion.kind);
  return conversion.uppercases ? eval::PrintUpper(printer, converted) : converted;
}

Fragment SqlPrinter::Subquery(const Term& term, bool negated, bool filters) {
  const term::Subquery& subquery = *term.As<term::Subquery>();
  Membership test{Operands(term), ColumnsOfResult(subquery.query->columns), "", subquery.is_correlated};
  // Layers of the query outside are out of its reach.
  Layers* const layers = std::exchange(own_layers_, nullptr);
  test.query = Query(*subquery.query);
  own_layers_ = layers;
  switch (subquery.kind) {
    case sql::ExpressionKind::kExists:
      return {fmt::format("(EXISTS ({}))", test.query), term.type};
    case sql::ExpressionKind::kInQuery:
      return {PrintInQuery(printer_, test, negated, filters), term.type};
    case sql::ExpressionKind::kQuantified:
      return {PrintQuantified(printer_, test, subquery.comparison), term.type};
    default:
      return {.sql = fmt::format("(SELECT r.c0 FROM ({}) AS r)", test.query),
              .type = term.type,
              .origins = test.columns.front().origins};
  }
}

// The engine's own aggregates go to the first layer, and its window functions to the one above all that they
// read.
Fragment SqlPrinter::Aggregate(const Term& term, Layers& layers) {
  const term::Aggregate& aggregate = *term.As<term::Aggregate>();
  const std::vector<Fragment> operands = Operands(term);
  const std::string over = aggregate.has_window ? Over(aggregate, layers) : "";
  std::string order;
  for (const SortKey& key : aggregate.has_window ? std::vector<SortKey>() : aggregate.order_by)
    order += (order.empty() ? " ORDER BY " : ", ") +
             printer_.OrderTerm(Print(*key.value), key.descending, key.nulls_first);
  const size_t layer = aggregate.has_window ? layers.layer_read + 1 : 0;
  const std::vector<std::string> origins = eval::OriginsOf(operands);
  if (IsFloat(&term)) float_operands_->insert(origins.begin(), origins.end());
  eval::Printer printer = printer_;
  printer.subject = JoinSql(origins, " and ");
  Fragment result = eval::FindAggregate(aggregate.syntax)
                        ->print({{printer, aggregate.syntax, operands, term.type},
                                 [&](const std::string& call) { return layers.Add(layer, call + over); },
                                 order});
  layers.layer_read = std::max(layers.layer_read, layer);
  return {.sql = std::move(result.sql), .type = term.type, .origins = origins};
}

std::string SqlPrinter::Over(const term::Aggregate& aggregate, Layers& layers) {
  // DuckDB orders a window by nothing that draws random numbers or may raise an error, so that gets a column.
  const auto as_column = [&](const Term* key) {
    Fragment value = Print(*key);
    const bool is_volatile =
        value.sql.find("random()") != std::string::npos || value.sql.find("error(") != std::string::npos;
    if (is_volatile && printer_.is_duckdb()) value.sql = layers.Add(++layers.layer_read, value.sql);
    return value;
  };
  std::vector<std::string> clauses;
  std::vector<std::string> keys;
  for (const Term* key : aggregate.partition_by) keys.push_back(printer_.Key(as_column(key)));
  if (!keys.empty()) clauses.push_back("PARTITION BY " + JoinSql(keys));
  keys.clear();
  for (const SortKey& key : aggregate.order_by)
    keys.push_back(printer_.OrderTerm(as_column(key.value), key.descending, key.nulls_first));
  if (!keys.empty()) clauses.push_back("ORDER BY " + JoinSql(keys));
  if (aggregate.frame) {
    clauses.push_back(fmt::format("ROWS BETWEEN {} AND {}", PrintFrameBound(aggregate.frame->first),
                                  PrintFrameBound(aggregate.frame->last)));
  }
  return " OVER (" + JoinSql(clauses, " ") + ')';
}

std::string SessionNumberSql(const Dialect& dialect) {
  return dialect.is_duckdb() ? "CAST(current_connection_id() AS integer)" : "pg_backend_pid()";
}

}  // namespace longshore::query
