#include "eval/functions/aggregates.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "eval/functions/shared.h"
#include "eval/sql/conversion.h"
#include "value/number.h"

namespace longshore::eval {
namespace {

template <TypeKind kKind>
Signature Giving(std::span<const Type> args, const ValueRules& /*rules*/) {
  return {{kKind}, {args.begin(), args.end()}};
}

Signature LikeFirst(std::span<const Type> args, const ValueRules& /*rules*/) { return {args[0], {args[0]}}; }

// The engine's function of the same name.
Fragment PrintAsWritten(const AggregateCall& call) {
  std::vector<std::string> operands;
  for (const Fragment& arg : call.args)
    operands.push_back(arg.type.IsCharacter() ? call.printer.Cast(arg.sql, arg.type) : arg.sql);
  return call.Give(call.compute(
      fmt::format("{}({}{})", call.tree.text, call.tree.distinct ? "DISTINCT " : "", JoinSql(operands))));
}

Fragment PrintCount(const AggregateCall& call) {
  return call.Give(call.compute(fmt::format(
      "count({})", call.tree.distinct ? "DISTINCT " + call.printer.Key(call.args[0]) : call.Or(0, "*"))));
}

Fragment PrintGrouping(const AggregateCall& call) {
  return call.GiveCast(call.compute(fmt::format("grouping({})", GroupingKey(call.printer, call.args[0]))));
}

Type TypeOfSum(const Type& type) {
  if (type.kind == TypeKind::kOpaque) return type;
  if (type.IsInteger()) return {TypeKind::kBigInt};
  if (type.kind == TypeKind::kDecimal)
    return {.kind = type.kind, .precision = kMaxDecimalDigits, .scale = type.scale};
  if (type.kind == TypeKind::kFloat || type.kind == TypeKind::kNumber) return {type.kind};
  if (type.kind != TypeKind::kInterval)
    throw UserError(fmt::format("values of {} cannot be added up", TypeName(type)));
  return {.kind = type.kind, .scale = type.scale, .first_unit = type.first_unit, .last_unit = type.last_unit};
}

Signature TypesOfSum(std::span<const Type> args, const ValueRules& rules) {
  Type operand = args[0].IsCharacter() ? NumberTypeForText(rules) : args[0];
  if (operand.kind == TypeKind::kNull) operand = {TypeKind::kInteger};
  if (operand.kind == TypeKind::kFloat) operand.precision = 0;
  return {TypeOfSum(operand), {operand}};
}

std::string Computed(const AggregateCall& call, std::string_view function) {
  const Fragment& value = call.args[0];
  return call.compute(
      fmt::format("{}({}{})", function, call.tree.distinct ? "DISTINCT " : "",
                  value.type.kind == TypeKind::kInterval ? call.printer.IntervalAmount(value) : value.sql));
}

Fragment PrintSum(const AggregateCall& call) {
  const std::string sum = Computed(call, "sum");
  if (call.result.kind == TypeKind::kOpaque) return call.Give(sum);
  if (call.result.kind == TypeKind::kInterval)
    return FittedInterval(call.printer, call.printer.Cast(sum, {TypeKind::kBigInt}), call.result);
  if (call.result.kind == TypeKind::kFloat) return FiniteFloat(call, sum);
  return call.result.kind < TypeKind::kNumber ? FittedNumber(call.printer, sum, call.result)
                                              : call.GiveCast(sum);
}

Signature TypesOfAverage(std::span<const Type> args, const ValueRules& rules) {
  Signature signature = TypesOfSum(args, rules);
  if (signature.result.IsNumeric()) signature.result = {TypeKind::kFloat};
  return signature;
}

// From the exact sum, so that the engines agree to the last digit.
Fragment PrintAverage(const AggregateCall& call) {
  const Printer& printer = call.printer;
  if (call.result.kind == TypeKind::kOpaque) return PrintAsWritten(call);
  const std::string sum = Computed(call, "sum");
  const std::string count = Computed(call, "count");
  if (call.result.kind == TypeKind::kInterval)
    return FittedInterval(printer, printer.Quotient(printer.Cast(sum, {TypeKind::kBigInt}), count),
                          call.result);
  const Type total = call.args[0].type.IsInteger() ? WidestDecimal(0) : TypeOfSum(call.args[0].type);
  return call.Give(
      fmt::format("({} / {})",
                  (total.kind == TypeKind::kFloat ? FiniteFloat(call, sum)
                                                  : ConvertSql(printer, {sum, total}, call.result))
                      .sql,
                  count));
}

Signature TypesOfStatistic(std::span<const Type> args, const ValueRules& /*rules*/) {
  return {{TypeKind::kFloat}, std::vector<Type>(args.size(), {TypeKind::kFloat})};
}

Fragment PrintStatistic(const AggregateCall& call) { return FiniteFloat(call, PrintAsWritten(call).sql); }

Fragment PrintExtreme(const AggregateCall& call) {
  const Printer& printer = call.printer;
  const Fragment& value = call.args[0];
  const Type& type = value.type;
  const auto extreme_of = [&](const std::string& sql) {
    return call.compute(fmt::format("{}({})", call.tree.text, sql));
  };
  const std::string_view bytewise = printer.is_duckdb() || type.blanks_count ? "" : " COLLATE \"C\"";
  if (type.IsCharacter() && (!type.blanks_count || !type.case_specific)) {
    // The value rides behind its key, which also settles which spelling wins. No key holds the mark between.
    const std::string mark = std::string(Printer::BlanksInOrderKey(type), ' ') + "\x02\x02";
    const Fragment pair = printer.With(value, [&](const Fragment& text) {
      return Fragment{fmt::format("({} || {} || {})", printer.OrderKey(text),
                                  QuoteText(type.blanks_count ? "\x01 \x02\x02" : "\x02\x02"), text.sql)};
    });
    return {fmt::format("substr({0}, strpos({0}, {1}) + {2})", extreme_of(pair.sql + std::string(bytewise)),
                        QuoteText(mark), mark.size()),
            type};
  }
  const bool lacks_min = type.IsBytes() || type.kind == TypeKind::kBoolean || type.kind == TypeKind::kUuid ||
                         type.kind == TypeKind::kJson;
  if (printer.is_duckdb() || !lacks_min) return {extreme_of(value.sql), type};
  return {printer.Cast(extreme_of(fmt::format("CAST({} AS text){}", value.sql, bytewise)), type), type};
}

// LAG and LEAD: a value, a number of rows, and what stands for a row that is not there.
Signature TypesOfNeighbour(std::span<const Type> args, const ValueRules& /*rules*/) {
  const Type& type = args[0].kind == TypeKind::kNull && args.size() > 2 ? args[2] : args[0];
  Signature signature{type, {type, {TypeKind::kInteger}, type}};
  signature.operands.resize(args.size());
  return signature;
}

Signature TypesOfPick(std::span<const Type> args, const ValueRules& /*rules*/) {
  return {args[0], {args.begin(), args.end()}};
}

Fragment PrintPick(const AggregateCall& call) {
  const std::string sorted =
      call.compute(fmt::format("array_agg({0}{1}) FILTER (WHERE {0} IS NOT NULL)", call[0], call.order));
  const std::string count = call.compute(fmt::format("count({})", call[0]));
  const std::string place =
      call.tree.text == "PERCENTILE_DISC"
          ? fmt::format("greatest(ceil({} * {}), 1)", call[1], count)
          : fmt::format("{}({} * ({} - 1)) + 1", call.tree.text == kAtOrBeforeShare ? "floor" : "ceil",
                        call[1], count);
  return call.Give(fmt::format("({}[CAST({} AS integer)])", sorted, place));
}

Signature TypesOfJoinedText(std::span<const Type> args, const ValueRules& /*rules*/) {
  const Type text{.kind = TypeKind::kVarChar, .case_specific = args[0].case_specific};
  return {text, {text}, CastKind::kCast};
}

// XML puts a blank between two plain values.
Fragment PrintJoinedText(const AggregateCall& call) {
  return call.Give(call.compute(fmt::format("string_agg({}, ' '{})", call[0], call.order)));
}

// Sorted, so that every engine gives the same text.
Fragment PrintJsonArray(const AggregateCall& call) {
  const std::string objects = call.compute(fmt::format("string_agg({0}, ',' ORDER BY {0}{1})",
                                                       fmt::format("CAST({} AS text)", call[0]),
                                                       call.printer.is_duckdb() ? "" : " COLLATE \"C\""));
  return call.GiveCast(fmt::format("'[' || {} || ']'", objects));
}

Signature TypesOfTile(std::span<const Type> /*args*/, const ValueRules& /*rules*/) {
  return {{TypeKind::kBigInt}, {{TypeKind::kInteger}}};
}

}  // namespace

std::string GroupingKey(const Printer& printer, const Fragment& key) {
  return key.literal ? printer.Cast(key.sql, key.type) : printer.Key(key);
}

const AggregateEntry* FindAggregate(const sql::Expression& call) {
  using enum Reach;
  static constexpr auto kEntries = std::to_array<AggregateEntry>({
      {kAtOrAfterShare, 2, 2, kGroup, TypesOfPick, PrintPick},
      {kAtOrBeforeShare, 2, 2, kGroup, TypesOfPick, PrintPick},
      {"AVG", 1, 1, kGroupOrFrame, TypesOfAverage, PrintAverage},
      {"COUNT", 1, 1, kGroupOrFrame, Giving<TypeKind::kBigInt>, PrintCount},
      {"COVAR_POP", 2, 2, kGroupOrFrame, TypesOfStatistic, PrintStatistic},
      {"COVAR_SAMP", 2, 2, kGroupOrFrame, TypesOfStatistic, PrintStatistic},
      {"CUME_DIST", 0, 0, kPartition, Giving<TypeKind::kFloat>, PrintAsWritten},
      {"DENSE_RANK", 0, 0, kPartition, Giving<TypeKind::kBigInt>, PrintAsWritten},
      {"FIRST_VALUE", 1, 1, kRowsSoFar, LikeFirst, PrintAsWritten},
      {"GROUPING", 1, 1, kGroup, Giving<TypeKind::kInteger>, PrintGrouping},
      {"JSON_AGG", 1, 1, kGroup, LikeFirst, PrintJsonArray},
      {"LAG", 1, 3, kPartition, TypesOfNeighbour, PrintAsWritten},
      {"LAST_VALUE", 1, 1, kRowsSoFar, LikeFirst, PrintAsWritten},
      {"LEAD", 1, 3, kPartition, TypesOfNeighbour, PrintAsWritten},
      {"MAX", 1, 1, kGroupOrFrame, LikeFirst, PrintExtreme},
      {"MEDIAN", 1, 1, kGroupOrFrame, nullptr, nullptr},
      {"MIN", 1, 1, kGroupOrFrame, LikeFirst, PrintExtreme},
      {"NTILE", 1, 1, kPartition, TypesOfTile, PrintAsWritten},
      {"PERCENTILE_CONT", 1, 1, kGroupOrFrame, nullptr, nullptr},
      {"PERCENTILE_DISC", 1, 1, kGroupOrFrame, TypesOfPick, PrintPick},
      {"PERCENT_RANK", 0, 0, kPartition, Giving<TypeKind::kFloat>, PrintAsWritten},
      {"QUANTILE", 1, 1, kPartition, nullptr, nullptr},
      {"RANK", 0, 0, kPartition, Giving<TypeKind::kBigInt>, PrintAsWritten},
      {"ROW_NUMBER", 0, 0, kPartition, Giving<TypeKind::kBigInt>, PrintAsWritten},
      {"STDDEV_POP", 1, 1, kGroupOrFrame, TypesOfStatistic, PrintStatistic},
      {"STDDEV_SAMP", 1, 1, kGroupOrFrame, TypesOfStatistic, PrintStatistic},
      {"SUM", 1, 1, kGroupOrFrame, TypesOfSum, PrintSum},
      {"VAR_POP", 1, 1, kGroupOrFrame, TypesOfStatistic, PrintStatistic},
      {"VAR_SAMP", 1, 1, kGroupOrFrame, TypesOfStatistic, PrintStatistic},
      {"XMLAGG", 1, 1, kGroup, TypesOfJoinedText, PrintJoinedText},
  });
  const auto* found = std::ranges::find(kEntries, call.text, &AggregateEntry::name);
  return call.kind == sql::ExpressionKind::kFunction && found != kEntries.end() ? found : nullptr;
}

}  // namespace longshore::eval
