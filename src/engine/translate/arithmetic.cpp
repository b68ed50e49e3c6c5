#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/reconcile.h"
#include "engine/translate/conversion.h"
#include "engine/translate/functions.h"
#include "eval/number_mask.h"
#include "value/codes.h"
#include "value/number.h"

namespace longshore::engine {
namespace {

using SqlOperator = sql::ExpressionKind;

char SymbolOf(SqlOperator operation) {
  return std::string_view("*/%+-").at(static_cast<size_t>(operation) -
                                      static_cast<size_t>(SqlOperator::kMultiply));
}

Type WidestDecimal(int scale) {
  return {.kind = TypeKind::kDecimal, .precision = kMaxDecimalDigits, .scale = scale};
}

// DuckDB's way to name a value: `body` knows it as p.
std::string WithValue(const std::string& value, const std::string& body) {
  return fmt::format("list_transform([{}], lambda p: {})[1]", value, body);
}

// DuckDB divides decimals as floats, so their digits are divided as integers. Where shifting the dividend
// could overflow, it is long division.
std::string DuckDbDecimalQuotient(const Fragment& a, const Fragment& b, const Type& result) {
  const auto digits = [](const Fragment& number) {
    return fmt::format("CAST(replace(CAST({} AS text), '.', '') AS hugeint)", number.sql);
  };
  int shift = result.scale - a.type.scale + b.type.scale;
  const int first = std::min(shift, kMaxDecimalDigits - DigitsOf(a.type));
  std::string state = fmt::format(
      "{{'q': CAST(0 AS hugeint), 'r': {} * {}, 'b': {}}}", digits(a), PowerOfTen(std::max(first, 0)),
      first < 0 ? fmt::format("{} * {}", digits(b), PowerOfTen(-first)) : digits(b));
  shift -= first;
  for (int step = 1; step > 0; shift -= step) {
    step = std::min(shift, 5);
    state = WithValue(state, fmt::format("{{'q': (p.q + p.r // p.b) * {0}, 'r': p.r % p.b * {0}, 'b': p.b}}",
                                         PowerOfTen(step)));
  }
  const std::string rounded = WithValue(
      state,
      fmt::format("p.q + CASE WHEN abs(p.r) > abs(p.b) - abs(p.r) OR (abs(p.r) = abs(p.b) - abs(p.r) AND {}) "
                  "THEN sign(p.r) * sign(p.b) ELSE 0 END",
                  result.rounds_half_away ? "true" : "p.q % 2 <> 0"));
  return fmt::format("(CAST({0} AS decimal(38,0)) * CAST('1e-{1}' AS decimal({2},{1})))", rounded,
                     result.scale, std::min(result.scale + 1, kMaxDecimalDigits));
}

// By whole and fractional parts, since all the decimals of the product would leave no room for its digits.
std::string DuckDbLongProduct(const Fragment& a, const Fragment& b, const Type& result) {
  const int a_scale = std::min(a.type.scale, 19);
  const int b_scale = std::min(b.type.scale, 18);
  return WithValue(
      fmt::format("{{'a': {}, 'b': {}}}", a.sql, b.sql),
      fmt::format(
          "CAST(CAST(trunc(p.a) AS decimal(38,0)) * p.b AS decimal(38,{0})) + "
          "CAST(p.a % 1 * CAST(trunc(p.b) AS decimal(38,0)) AS decimal(38,{0})) + "
          "CAST(CAST(p.a % 1 AS decimal(20,{1})) * CAST(p.b % 1 AS decimal(20,{2})) AS decimal(38,{0}))",
          result.scale, a_scale, b_scale));
}

Fragment PrintDecimalArithmetic(const SqlCall& call, SqlOperator operation) {
  const Printer& printer = call.printer;
  const Type result = StoredType(printer.dialect, call.result);
  const Fragment a{call[0], StoredType(printer.dialect, call.args[0].type)};
  const Fragment b{call[1], StoredType(printer.dialect, call.args[1].type)};
  if (!printer.is_duckdb()) {
    if (operation != SqlOperator::kDivide)
      return call.GiveCast(fmt::format("(CAST({} AS numeric) {} {})", a.sql, SymbolOf(operation), b.sql));
    const std::string quotient = fmt::format("(round(CAST({} AS numeric), 80) / {})", a.sql, b.sql);
    if (result.kind != TypeKind::kNumber) return call.GiveCast(RoundedHalfEven(quotient, result.scale));
    return call.Give(
        fmt::format("trim_scale(round({0}, {1} - length(ltrim(CAST(trunc(abs({0})) AS text), '0'))))",
                    quotient, kMaxNumberDigits));
  }
  if (operation == SqlOperator::kDivide) return call.GiveCast(DuckDbDecimalQuotient(a, b, result));
  if (operation == SqlOperator::kMultiply && a.type.scale + b.type.scale > result.scale)
    return call.GiveCast(DuckDbLongProduct(a, b, result));
  // DuckDB keeps a result within 18 digits unless an operand is wider.
  const auto operand = [&](const Fragment& number) {
    const Type type = operation == SqlOperator::kMultiply
                          ? WidestDecimal(number.type.scale)
                          : WidestDecimal(std::max(a.type.scale, b.type.scale));
    return result.precision > 18 ? printer.Cast(number.sql, type) : number.sql;
  };
  return call.GiveCast(fmt::format("({} {} {})", operand(a), SymbolOf(operation), operand(b)));
}

// DuckDB gives an infinity or a NaN where PostgreSQL fails.
Fragment FiniteFloat(const SqlCall& call, const std::string& sql) {
  if (!call.printer.is_duckdb()) return call.Give(sql);
  return call.Give(WithValue(
      sql, call.printer
               .FailIf("NOT isfinite(p)", code::kSqlOverflow, "out of range for FLOAT", "p", call.Give("p"))
               .sql));
}

Fragment PrintFloatArithmetic(const SqlCall& call, SqlOperator operation) {
  const Printer& printer = call.printer;
  const auto unless_zero = [&](const std::string& condition, const Fragment& result) {
    return printer.FailIf(condition, code::kDivisionByZero, "division by zero", call[0] + " + 0 * " + call[1],
                          result);
  };
  if (operation == SqlOperator::kPower) {
    const Fragment power =
        printer.FailIf(fmt::format("{0} < 0 AND {1} <> trunc({1})", call[0], call[1]), code::kBadArgument,
                       "a negative number has no such power", call[0] + " + 0 * " + call[1],
                       FiniteFloat(call, fmt::format("power({}, {})", call[0], call[1])));
    return unless_zero(fmt::format("{} = 0 AND {} < 0", call[0], call[1]), power);
  }
  std::string sql = fmt::format("({} {} {})", call[0], SymbolOf(operation), call[1]);
  if (operation == SqlOperator::kModulo && !printer.is_duckdb())
    sql = fmt::format("({0} - {1} * trunc({0} / {1}))", call[0], call[1]);
  const bool divides = operation == SqlOperator::kDivide || operation == SqlOperator::kModulo;
  if (!printer.is_duckdb()) return call.Give(sql);
  return divides
             ? unless_zero(fmt::format("{} = 0 AND {} IS NOT NULL", call[1], call[0]), FiniteFloat(call, sql))
             : FiniteFloat(call, sql);
}

Fragment PrintRounding(const SqlCall& call) {
  if (call.args[0].type.IsDateTime()) return PrintDateTrunc(call);
  const Printer& printer = call.printer;
  const Fragment exact = call.result.kind == TypeKind::kDecimal
                             ? call.args[0]
                             : ConvertSql(printer, call.args[0], {TypeKind::kNumber});
  // DuckDB wants to know the places of a decimal as it plans.
  return call.GiveCast(
      fmt::format("{}({}, {})", call.tree.text,
                  printer.Cast(exact.sql, call.result.kind == TypeKind::kDecimal ? call.result : exact.type),
                  call.args.size() > 1 ? call.Integer(1) : "0"));
}

Fragment PrintWhole(const SqlCall& call) {
  if (call.result.IsInteger()) return call.GiveCast(call[0]);
  return call.GiveCast(fmt::format("{}({})", call.tree.text, call.printer.Cast(call[0], call.result)));
}

Fragment PrintFloatFunction(const SqlCall& call) {
  const std::string& name = call.tree.text;
  Fragment result = FiniteFloat(call, fmt::format("{}({})", name == "LOG" ? "log10" : name, call[0]));
  if (name == "EXP") return result;
  return call.printer.FailIf(call[0] + (name == "SQRT" ? " < 0" : " <= 0"), code::kBadArgument,
                             name + " is not defined for", call[0], result);
}

// NULL for text that does not fit the mask.
Fragment PrintMaskedNumber(const SqlCall& call) {
  const eval::NumberMask mask(call.Literal(1, ""));
  Printer lenient = call.printer;
  lenient.fails_softly = true;
  lenient.rules.teradata = false;
  const std::string number = ConvertSql(lenient, {call[0], {TypeKind::kVarChar}}, call.result).sql;
  const std::string shape =
      fmt::format("{0}{1}{0}[0-9]{0}", mask.Has(',') ? "[^$]*" : "[^$,]*", mask.Has('$') ? "\\$" : "");
  return call.Give(fmt::format("CASE WHEN {1} AND {0} = trunc({0}, {2}) AND abs({0}) < 1{3} THEN {0} END",
                               number, call.printer.Matches(call[0], shape), mask.decimals,
                               std::string(mask.whole_digits, '0')));
}

Fragment PrintToChar(const SqlCall& call) {
  const Printer& printer = call.printer;
  if (call.args[0].type.IsDateTime()) return PrintMomentToChar(call);
  if (call.args.size() == 1) return ConvertSql(printer, call.args[0], call.result);
  const eval::NumberMask mask(call.Literal(1, ""));
  const Fragment rounded = ConvertSql(printer, call.args[0],
                                      {.kind = TypeKind::kDecimal,
                                       .precision = kMaxDecimalDigits,
                                       .scale = mask.decimals,
                                       .rounds_half_away = true});
  const std::string text = SpellNumberSql(printer, rounded, mask.AsFormat());
  if (!mask.is_trimmed) return call.Give(fmt::format("translate({}, '*', '#')", text));
  const size_t optional_decimals =
      mask.decimals == 0 ? 0 : mask.picture.size() - 1 - mask.picture.find_last_not_of('9');
  return call.Give(printer.Replaced(fmt::format("translate({}, '* ', '#')", text),
                                    fmt::format("0{{0,{}}}$", optional_decimals), ""));
}

Fragment PrintToNumber(const SqlCall& call) {
  if (call.args.size() > 1) return PrintMaskedNumber(call);
  if (call.args[0].type.IsNumeric()) return ConvertSql(call.printer, call.args[0], call.result);
  return call.Give(
      fmt::format("CASE WHEN {} THEN {} END",
                  call.printer.Matches(call[0], " *[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:E[+-]?[0-9]+)? *"),
                  call.printer.Cast(call[0], call.result)));
}

}  // namespace

Fragment PrintArithmetic(const SqlCall& call, sql::ExpressionKind operation) {
  const auto is_temporal = [](const Fragment& arg) {
    return arg.type.IsDateTime() || arg.type.kind == TypeKind::kInterval;
  };
  if (std::ranges::any_of(call.args, is_temporal)) return PrintTimeArithmetic(call, operation);
  if (call.result.kind == TypeKind::kFloat) return PrintFloatArithmetic(call, operation);
  if (!call.result.IsInteger()) return PrintDecimalArithmetic(call, operation);
  const std::string a = call.printer.Cast(call[0], call.result);
  const std::string b = call.printer.Cast(call[1], call.result);
  return call.Give(operation == SqlOperator::kDivide ? call.printer.Quotient(a, b)
                                                     : fmt::format("({} {} {})", a, SymbolOf(operation), b));
}

std::span<const SqlFunction> NumberFunctionsInSql() {
  static constexpr auto kFunctions = std::to_array<SqlFunction>({
      {"ABS",
       [](const SqlCall& call) {
         return call.Give(fmt::format("abs({})", call.printer.Cast(call[0], call.result)));
       }},
      {"CEIL", PrintWhole},
      {"CEILING", PrintWhole},
      {"EXP", PrintFloatFunction},
      {"FLOOR", PrintWhole},
      {"LN", PrintFloatFunction},
      {"LOG", PrintFloatFunction},
      {"MOD", [](const SqlCall& call) { return PrintArithmetic(call, SqlOperator::kModulo); }},
      {"POWER", [](const SqlCall& call) { return PrintArithmetic(call, SqlOperator::kPower); }},
      {"ROUND", PrintRounding},
      {"SIGN", [](const SqlCall& call) { return call.GiveCast(fmt::format("sign({})", call[0])); }},
      {"SQRT", PrintFloatFunction},
      {"TO_CHAR", PrintToChar},
      {"TO_NUMBER", PrintToNumber},
      {"TRUNC", PrintRounding},
  });
  return kFunctions;
}

}  // namespace longshore::engine
