// Functions of numbers.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <random>

#include "base/text.h"
#include "eval/functions/arithmetic.h"
#include "eval/functions/mask.h"
#include "eval/functions/number_mask.h"
#include "eval/functions/shared.h"
#include "eval/sql/conversion.h"
#include "value/compare.h"
#include "value/format/format.h"
#include "value/format/number_format.h"
#include "value/utf8.h"

namespace longshore::eval {
namespace {

// `change` maps a Decimal, given all the arguments, to another. The result has the argument's type, with room
// for a carry.
template <typename Change>
NodePointer BindExactChange(Call& call, Change change) {
  const Type from = call.TakeNumber(0);
  Type type = from;
  if (type.IsInteger()) type.kind = std::max(type.kind, TypeKind::kInteger);
  if (type.kind == TypeKind::kDecimal) type.precision = std::min(DigitsOf(type) + 1, kMaxDecimalDigits);
  return call.Strict(type, [=, range = RangeOf(type)](const Value* args, Value& out, Arena&) {
    if (from.kind == TypeKind::kFloat && !std::isfinite(args[0].floating())) return kArithmeticOverflow;
    const Decimal result = change(DecimalOf(args[0], from), args);
    if (from.kind == TypeKind::kFloat) return GiveFloat(DoubleFromDecimal(result), out);
    if (from.kind == TypeKind::kNumber) return GiveNumber(PackNumber(result), out);
    return GiveExact(Rescale(result, from.scale, Rounding::kTowardZero), range, out);
  });
}

Decimal WithAtMostPlaces(Decimal number, int64_t places, Rounding rounding) {
  if (places >= number.scale) return number;
  const auto scale = static_cast<int>(std::max<int64_t>(places, -400));
  return {Rescale(number, scale, rounding).value_or(0), scale};
}

NodePointer BindAbs(Call& call) {
  return BindExactChange(
      call, [](Decimal number, const Value*) { return Decimal{Magnitude(number.digits), number.scale}; });
}

Fragment PrintAbs(const SqlCall& call) { return PrintSignChange(call, "abs"); }

NodePointer BindRoundOrTrunc(Call& call) {
  const bool rounds = call.tree.text == "ROUND";
  if (!rounds && call.type(0).IsDateTime()) return BindDateTimeTrunc(call);
  if (call.type(0).IsDateTime()) call.Refuse(0, "a number");
  call.TakeInteger(1);
  return BindExactChange(call,
                         [rounds, has_places = call.args.size() > 1](Decimal number, const Value* args) {
                           return WithAtMostPlaces(number, has_places ? args[1].int64() : 0,
                                                   rounds ? Rounding::kHalfAway : Rounding::kTowardZero);
                         });
}

// Floats from 2^52 up are whole, and 21 decimals hold every digit of the others that rounding looks at.
Fragment DuckDbFloatRounding(const SqlCall& call, const std::string& places) {
  const Printer& printer = call.printer;
  const Type exact = WidestDecimal(21);
  const Fragment rounded{
      fmt::format("{}({}, {})", call.tree.text,
                  ExactFromDigits(printer, ShortestSpelling(printer, call[0]), exact, true).sql, places),
      exact};
  return call.Give(fmt::format("CASE WHEN abs({0}) >= 4503599627370496e0 AND {1} >= 0 THEN {0} ELSE {2} END",
                               call[0], places, NumberFromNumber(printer, rounded, call.result).sql));
}

Fragment PrintRounding(const SqlCall& call) {
  if (call.args[0].type.IsDateTime()) return PrintDateTimeTrunc(call);
  const Printer& printer = call.printer;
  // DuckDB wants to know the places of a decimal as it plans.
  const std::string places = call.args.size() > 1 ? call.Integer(1) : "0";
  if (call.result.kind == TypeKind::kFloat) {
    if (printer.is_duckdb()) return DuckDbFloatRounding(call, places);
    return call.GiveCast(fmt::format("{}(CAST({} AS numeric), {})", call.tree.text,
                                     ShortestSpelling(printer, call[0]), places));
  }
  const std::string sql =
      fmt::format("{}({}, {})", call.tree.text,
                  printer.Cast(call[0], call.result.IsInteger() ? WidestDecimal(0) : call.result), places);
  return call.result.IsInteger() ? FittedNumber(printer, sql, call.result) : call.GiveCast(sql);
}

// `kDirection` is 1 for the ceiling.
template <int kDirection>
NodePointer BindWhole(Call& call) {
  return BindExactChange(call, [](Decimal number, const Value*) {
    Decimal whole = WithAtMostPlaces(number, 0, Rounding::kTowardZero);
    if (CompareDecimals(number, whole) == kDirection) whole.digits += kDirection;
    return whole;
  });
}

Fragment PrintWhole(const SqlCall& call) {
  if (call.result.IsInteger()) return call.GiveCast(call[0]);
  // Adding zero takes the sign off a float's negative zero.
  return call.GiveCast(fmt::format("{}({}){}", call.tree.text, call.printer.Cast(call[0], call.result),
                                   call.result.kind == TypeKind::kFloat ? " + 0" : ""));
}

NodePointer BindSignOf(Call& call) {
  call.Take(0, {.kind = TypeKind::kFloat});
  return call.Strict({.kind = TypeKind::kInteger}, [](const Value* args, Value& out, Arena&) {
    out = Value::Integer(static_cast<int>(args[0].floating() > 0) - static_cast<int>(args[0].floating() < 0));
    return Fault{};
  });
}

Fragment PrintSignOf(const SqlCall& call) { return call.GiveCast(fmt::format("sign({})", call[0])); }

// NaN where it is not defined.
double ApplyFloatFunction(std::string_view name, double x) {
  if (name == "EXP") return std::exp(x);
  if (name == "SQRT") return std::sqrt(x);
  if (name == "LN") return std::log(x > 0 ? x : -1);
  if (name == "LOG") return std::log10(x > 0 ? x : -1);
  if (name == "SIN") return std::sin(x);
  if (name == "COS") return std::cos(x);
  return name == "TAN" ? std::tan(x) : std::atan(x);
}

NodePointer BindFloatFunction(Call& call) {
  const Type type{.kind = TypeKind::kFloat};
  call.Take(0, type);
  return call.Strict(type, [name = call.tree.text](const Value* args, Value& out, Arena&) {
    return GiveFloat(ApplyFloatFunction(name, args[0].floating()), out);
  });
}

Fragment PrintFloatFunction(const SqlCall& call) {
  const std::string& name = call.tree.text;
  Fragment result = FiniteFloat(call, fmt::format("{}({})", name == "LOG" ? "log10" : name, call[0]));
  // PostgreSQL fails where the result is too small for a float.
  if (name == "EXP")
    return call.Give(
        fmt::format("CASE WHEN {} < -745.1332191019411 THEN 0 ELSE {} END", call[0], result.sql));
  if (name != "SQRT" && !name.starts_with('L')) return result;
  return call.printer.FailIf(call[0] + (name == "SQRT" ? " < 0" : " <= 0"), code::kBadArgument,
                             name + " is not defined for", call[0], result);
}

// Of the buckets that part a range evenly; 0 before the range, and one more than there are after it.
NodePointer BindWidthBucket(Call& call) {
  for (size_t index = 0; index < 3; ++index) call.Take(index, {.kind = TypeKind::kFloat});
  call.Take(3, {.kind = TypeKind::kInteger});
  return call.Strict({.kind = TypeKind::kBigInt}, [](const Value* args, Value& out, Arena&) {
    const double width = args[2].floating() - args[1].floating();
    const auto count = static_cast<double>(args[3].int64());
    if (width == 0 || count < 1)
      return Fault{code::kBadArgument, "gives WIDTH_BUCKET no range or no buckets"};
    const double place = (args[0].floating() - args[1].floating()) * count / width;
    if (!std::isfinite(place)) return kArithmeticOverflow;
    out = Value::Integer(static_cast<int64_t>(std::clamp(std::floor(place), -1.0, count)) + 1);
    return Fault{};
  });
}

Fragment PrintWidthBucket(const SqlCall& call) {
  const std::string bucket = fmt::format(
      "least(greatest(floor({}), -1), {}) + 1",
      FiniteFloat({call.printer, call.tree, {}, {TypeKind::kFloat}},
                  fmt::format("(({0} - {1}) * {3} / ({2} - {1}))", call[0], call[1], call[2], call[3]))
          .sql,
      call[3]);
  const Fragment result =
      call.printer.FailIf(fmt::format("{} = {} OR {} < 1", call[1], call[2], call[3]), code::kBadArgument,
                          "WIDTH_BUCKET has no range or no buckets for", call[0], call.GiveCast(bucket));
  return call.Give(fmt::format("CASE WHEN {} THEN {} END", call.AllPresent(), result.sql));
}

thread_local int64_t current_draw = 0;

NodePointer BindRandom(Call& call) {
  static std::atomic<uint64_t> calls = 0;
  const uint64_t number = ++calls;
  const Type type{.kind = TypeKind::kInteger};
  call.Take(0, type);
  call.Take(1, type);
  return MakeOperation(
      Action::kRandom, fmt::format("RANDOM {}", number), type, call.args,
      [number, mixer = Comparer(type)](const Value* args, Value& out, Arena&) {
        const int64_t count = args[1].int64() - args[0].int64() + 1;
        if (count < 1) return Fault{code::kBadArgument, "gives RANDOM a lower bound above its upper one"};
        out = Value::Integer(args[0].integer() + (mixer.Hash(Value::Integer(current_draw), number) %
                                                  static_cast<uint64_t>(count)));
        return Fault{};
      });
}

// PostgreSQL runs a subquery only once unless it reads the row, and an operand may come to stand in one. It
// also tests a condition before a join, unless that reads both sides.
Fragment PrintRandom(const SqlCall& call) {
  std::vector<std::string> row;
  for (size_t index = 2; index < call.args.size() && !call.printer.is_duckdb(); ++index)
    row.push_back(call[index]);
  const std::string share =
      row.empty() ? "random()" : fmt::format("(random() + 0 * num_nulls({}))", JoinSql(row));
  return call.printer.FailIf(fmt::format("{} > {}", call[0], call[1]), code::kBadArgument,
                             "RANDOM has a lower bound above its upper one", call[0],
                             call.GiveCast(fmt::format("{0} + floor({2} * (CAST({1} AS bigint) - {0} + 1))",
                                                       call[0], call[1], share)));
}

Fault ReadMaskedNumber(Value text, const NumberMask* mask, Value& out) {
  const auto has = [&](char symbol) { return text.text().find(symbol) != std::string_view::npos; };
  const NumberSyntax syntax{.mode =
                                mask != nullptr ? NumberSyntax::Mode::kChecked : NumberSyntax::Mode::kPlain};
  NumberText number;
  if (WithoutTrailingBlanks(text.text()).empty() || ReadNumberText(text.text(), syntax, number)) return {};
  if (mask != nullptr &&
      ((has(',') && !mask->Has(',')) || has('$') != mask->Has('$') ||
       (!number.digits.empty() &&
        (-number.exponent > mask->decimals ||
         static_cast<int64_t>(number.digits.size()) + number.exponent > mask->whole_digits)))) {
    return {};
  }
  out = number.Packed().value_or(Value::Null());
  return {};
}

NodePointer BindToNumber(Call& call) {
  const Type type{.kind = TypeKind::kNumber};
  if (call.type(0).IsNumeric() && call.args.size() == 1) return Coerced(call.args[0], type, call.rules);
  call.TakeText(0);
  if (call.args.size() == 1) {
    return call.Strict(
        type, [](const Value* args, Value& out, Arena&) { return ReadMaskedNumber(args[0], nullptr, out); });
  }
  return BindWithMask(
      call, type, "", [](std::string_view text) { return NumberMask(text); },
      [](Value text, const NumberMask& mask, Value& out, Arena&) {
        return ReadMaskedNumber(text, &mask, out);
      });
}

// NULL for text that does not fit the mask.
Fragment PrintMaskedNumber(const SqlCall& call) {
  const NumberMask mask(call.Literal(1, ""));
  Printer lenient = call.printer;
  lenient.fails_softly = true;
  lenient.rules.teradata = false;
  const std::string number = ConvertSql(lenient, {call[0], {TypeKind::kVarChar}}, call.result).sql;
  const std::string shape =
      fmt::format("{0}{1}{0}[0-9]{0}", mask.Has(',') ? "[^$]*" : "[^$,]*", mask.Has('$') ? "\\$" : "");
  return call.printer.With({number}, [&](const Fragment& named) {
    return call.Give(fmt::format("CASE WHEN {1} AND {0} = trunc({0}, {2}) AND abs({0}) < 1{3} THEN {0} END",
                                 named.sql, call.printer.Matches(call[0], shape), mask.decimals,
                                 std::string(mask.whole_digits, '0')));
  });
}

Fragment PrintToNumber(const SqlCall& call) {
  if (call.args.size() > 1) return PrintMaskedNumber(call);
  if (call.args[0].type.IsNumeric()) return ConvertSql(call.printer, call.args[0], call.result);
  return call.Give(
      fmt::format("CASE WHEN {} THEN {} END",
                  call.printer.Matches(call[0], " *[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:E[+-]?[0-9]+)? *"),
                  call.printer.is_duckdb() ? FittedNumber(call.printer, call[0], call.result).sql
                                           : call.printer.Cast(call[0], call.result)));
}

std::string SpellWithMask(Decimal number, const NumberMask& mask, const NumberFormat& format) {
  std::string text = format.Spell(WithAtMostPlaces(number, mask.decimals, Rounding::kHalfAway));
  std::ranges::replace(text, '*', '#');
  if (!mask.is_trimmed) return text;
  for (size_t at = mask.picture.size() - 1;
       mask.decimals > 0 && mask.picture[at] == '9' && text.ends_with('0'); --at)
    text.pop_back();
  std::erase(text, ' ');
  return text;
}

NodePointer BindToChar(Call& call) {
  if (call.type(0).IsDateTime()) return BindDateTimeToChar(call);
  const Type text{.kind = TypeKind::kVarChar, .case_specific = call.case_specific};
  if (call.args.size() == 1 && !call.type(0).IsNumeric()) return Coerced(call.args[0], text, call.rules);
  call.Take(0, {.kind = TypeKind::kNumber});
  if (call.args.size() == 1) return Coerced(call.args[0], text, call.rules);
  const auto parse = [](std::string_view written) {
    const NumberMask mask(written);
    return std::pair(mask, mask.AsFormat());
  };
  return BindWithMask(call, text, "", parse, [](Value number, const auto& mask, Value& out, Arena& arena) {
    out = arena.CopyText(SpellWithMask(UnpackNumber(number), mask.first, mask.second));
    return Fault{};
  });
}

Fragment PrintToChar(const SqlCall& call) {
  const Printer& printer = call.printer;
  if (call.args[0].type.IsDateTime()) return PrintDateTimeToChar(call);
  if (call.args.size() == 1) return ConvertSql(printer, call.args[0], call.result);
  const NumberMask mask(call.Literal(1, ""));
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

}  // namespace

void DrawAfresh() {
  thread_local std::mt19937_64 generator{std::random_device()()};
  current_draw = static_cast<int64_t>(generator());
}

std::span<const FunctionEntry> NumberFunctions() {
  static constexpr auto kEntries = std::to_array<FunctionEntry>({
      {"ABS", 1, 1, BindAbs, PrintAbs},
      {"ATAN", 1, 1, BindFloatFunction, PrintFloatFunction},
      {"CEIL", 1, 1, BindWhole<1>, PrintWhole},
      {"CEILING", 1, 1, BindWhole<1>, PrintWhole},
      {"COS", 1, 1, BindFloatFunction, PrintFloatFunction},
      {"EXP", 1, 1, BindFloatFunction, PrintFloatFunction},
      {"FLOOR", 1, 1, BindWhole<-1>, PrintWhole},
      {"LN", 1, 1, BindFloatFunction, PrintFloatFunction},
      {"LOG", 1, 1, BindFloatFunction, PrintFloatFunction},
      {"MOD", 2, 2, [](Call& call) { return BindArithmetic(call, sql::ExpressionKind::kModulo); },
       [](const SqlCall& call) { return PrintArithmetic(call, sql::ExpressionKind::kModulo); }},
      {"POWER", 2, 2, [](Call& call) { return BindArithmetic(call, sql::ExpressionKind::kPower); },
       [](const SqlCall& call) { return PrintArithmetic(call, sql::ExpressionKind::kPower); }},
      {"RANDOM", 2, 2, BindRandom, PrintRandom, Trait::kVaries},
      {"ROUND", 1, 2, BindRoundOrTrunc, PrintRounding},
      {"SIGN", 1, 1, BindSignOf, PrintSignOf},
      {"SIN", 1, 1, BindFloatFunction, PrintFloatFunction},
      {"SQRT", 1, 1, BindFloatFunction, PrintFloatFunction},
      {"TAN", 1, 1, BindFloatFunction, PrintFloatFunction},
      {"TO_CHAR", 1, 2, BindToChar, PrintToChar},
      {"TO_NUMBER", 1, 2, BindToNumber, PrintToNumber},
      {"TRUNC", 1, 2, BindRoundOrTrunc, PrintRounding},
      {"WIDTH_BUCKET", 4, 4, BindWidthBucket, PrintWidthBucket},
  });
  return kEntries;
}

}  // namespace longshore::eval
