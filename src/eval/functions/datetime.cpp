// The clock, and the parts and spellings of dates and times.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "eval/functions/mask.h"
#include "eval/functions/shared.h"
#include "eval/sql/conversion.h"
#include "eval/typing.h"
#include "value/format/datetime_format.h"
#include "value/format/format.h"
#include "value/interval.h"

namespace longshore::eval {
namespace {

NodePointer BindToDateTime(Call& call, const Type& type, std::string_view default_mask) {
  call.TakeText(0);
  DateTimeReading reading(type, call.rules);
  reading.code = code::kBadDateForMask;
  // Under a mask, YY is in the current century.
  if (call.rules.teradata) reading.century_break = call.rules.century_break.value_or(100);
  return BindWithMask(
      call, type, default_mask, DateTimeFormat::FromMask,
      [reading, kind = type.kind](Value text, const DateTimeFormat& mask, Value& out, Arena&) {
        Moment moment;
        const Fault fault =
            mask.Read(text.text(), reading, moment)
                .value_or(Fault{code::kBadDateForMask, "does not match its date and time mask"});
        return fault ? fault : StoreMoment(moment, kind, out);
      });
}

NodePointer BindToDate(Call& call) {
  const Type type{.kind = TypeKind::kDate};
  if (call.args.size() == 1 && !call.type(0).IsCharacter()) return Coerced(call.args[0], type, call.rules);
  return BindToDateTime(call, type, "YYYY-MM-DD");
}

NodePointer BindToTimestamp(Call& call) {
  const Type type{.kind = TypeKind::kTimestamp, .scale = 6};
  if (call.args.size() > 1 || !call.type(0).IsNumeric())
    return BindToDateTime(call, type, "YYYY-MM-DD HH24:MI:SS.FF6");
  call.Take(0, {.kind = TypeKind::kDecimal, .precision = kMaxDecimalDigits, .scale = 6});
  return call.Strict(type, [type](const Value* args, Value& out, Arena&) {
    return ShiftByMicros(Value::Integer(0), type, args[0].integer(), out);
  });
}

Fragment PrintToMoment(const SqlCall& call) {
  const Printer& printer = call.printer;
  const bool is_date = call.result.kind == TypeKind::kDate;
  if (!call.args[0].type.IsCharacter()) {
    if (is_date) return ConvertSql(printer, call.args[0], call.result);
    return printer.FailIf(
        fmt::format("{0} < {1} OR {0} >= {2}", call[0], int64_t{kFirstDay} * 86'400,
                    int64_t{kLastDay + 1} * 86'400),
        code::kDateTimeOverflow, "a date outside the years 1 to 9999", call[0],
        call.GiveCast(fmt::format("(TIMESTAMP '1970-01-01' + {})",
                                  printer.IntervalOf(call[0] + " * 1000000", MicrosType()))));
  }
  MomentReading reading{
      {DateTimeFormat::FromMask(call.Literal(1, is_date ? "YYYY-MM-DD" : "YYYY-MM-DD HH24:MI:SS.FF6"))},
      {call.result, printer.rules},
      true};
  reading.rules.code = code::kBadDateForMask;
  if (printer.rules.teradata) reading.rules.century_break = printer.rules.century_break.value_or(100);
  return MomentFromText(printer, call.args[0], call.result, reading);
}

NodePointer BindCurrent(Call& call, TypeKind kind, int scale) {
  if (!call.args.empty()) {
    const std::string& digits = call.tree.children[0].text;
    if (digits.size() != 1 || digits[0] < '0' || digits[0] > '6')
      throw UserError(call.tree.text + " takes a precision from 0 to 6");
    scale = digits[0] - '0';
  }
  return MakeClock({.kind = kind, .scale = scale}, call.rules);
}

NodePointer BindTimeAsNumber(Call& call) {
  const int64_t seconds = Now(call.rules).time_of_day() / kMicrosPerSecond;
  const int64_t number = (seconds / 3600 * 10'000) + (seconds / 60 % 60 * 100) + (seconds % 60);
  return MakeConstant(Value::Float(static_cast<double>(number)),
                      {.kind = TypeKind::kFloat, .format = "99:99:99"}, true);
}

// These are only printed where the engine must read the clock itself, as in a view.
Fragment PrintClock(const SqlCall& call) {
  const std::string now = "timezone('UTC', CURRENT_TIMESTAMP)";
  const auto local_or = [&](const std::string& otherwise, const char* type) {
    if (!call.printer.in_view) return otherwise;
    return fmt::format("coalesce(CAST({} + {} AS {}), {})", now, call.printer.LocalOffset(), type, otherwise);
  };
  if (call.result.kind == TypeKind::kDate) return call.Give(local_or("CURRENT_DATE", "date"));
  if (call.result.kind == TypeKind::kFloat) {
    return call.GiveCast(SpellMomentSql(call.printer, {local_or(now, "timestamp"), {TypeKind::kTimestamp}},
                                        DateTimeFormat::FromMask("HH24MISS")));
  }
  const std::string excess =
      fmt::format("{} % {}", Printer::Part("microseconds", now), MicrosPerTick(call.result.scale));
  return call.printer.FromTimestamp(
      fmt::format("({} - {})", now, call.printer.IntervalOf(excess, MicrosType())), call.result);
}

// The fields of EXTRACT; the first six are in the order of IntervalUnit.
constexpr std::array<std::string_view, 8> kExtractFields = {
    "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "TIMEZONE_HOUR", "TIMEZONE_MINUTE"};

// Seconds come in microseconds.
int64_t FieldOfMoment(Moment moment, size_t field) {
  const CivilDate date = CivilFromDays(moment.days());
  const int64_t time = moment.time_of_day();
  return std::array<int64_t, 8>{date.year,
                                date.month,
                                date.day,
                                time / kMicrosPerHour,
                                time / kMicrosPerMinute % 60,
                                time % kMicrosPerMinute,
                                moment.zone_minutes / 60,
                                moment.zone_minutes % 60}[field];
}

int64_t FieldOfInterval(int64_t amount, const Type& type, size_t field) {
  const auto unit = static_cast<IntervalUnit>(field);
  if (unit != type.first_unit) amount %= UnitSize(static_cast<IntervalUnit>(field - 1));
  return unit == IntervalUnit::kSecond ? amount : amount / UnitSize(unit);
}

NodePointer BindExtract(Call& call) {
  const auto field =
      static_cast<size_t>(std::ranges::find(kExtractFields, call.tree.text) - kExtractFields.begin());
  LS_CHECK(field < kExtractFields.size());
  const bool of_date = field <= static_cast<size_t>(IntervalUnit::kDay);
  if (!call.type(0).IsDateTime() && call.type(0).kind != TypeKind::kInterval) {
    call.Take(0, of_date ? Type{.kind = TypeKind::kDate} : Type{.kind = TypeKind::kTime, .scale = 6});
  }
  const Type from = call.type(0);
  const bool is_interval = from.kind == TypeKind::kInterval;
  const bool has_field = is_interval ? field >= static_cast<size_t>(from.first_unit) &&
                                           field <= static_cast<size_t>(from.last_unit)
                                     : from.IsTimestamp() || of_date == (from.kind == TypeKind::kDate);
  if (!has_field) call.Refuse(0, "a value that has a " + call.tree.text);
  const bool in_seconds = field == static_cast<size_t>(IntervalUnit::kSecond);
  const Type type =
      in_seconds
          ? Type{.kind = TypeKind::kDecimal, .precision = 8 + (is_interval ? from.precision : 0), .scale = 6}
          : Type{.kind = TypeKind::kInteger};
  return call.Strict(type, [=](const Value* args, Value& out, Arena&) {
    out = Value::Integer(is_interval ? FieldOfInterval(args[0].int64(), from, field)
                                     : FieldOfMoment(MomentOf(args[0], from), field));
    return Fault{};
  });
}

Fragment PrintExtract(const SqlCall& call) {
  const Printer& printer = call.printer;
  const Fragment& from = call.args[0];
  const std::string& field = call.tree.text;
  constexpr auto kUnits =
      std::to_array<std::string_view>({"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"});
  const auto* unit = std::ranges::find(kUnits, field);

  if (unit == kUnits.end()) {
    if (from.type.kind == TypeKind::kTimeTz) return call.GiveCast(Printer::Part(field, from.sql));
    const std::string minutes = MinutesEastSql(printer, from);
    return call.GiveCast(field == "TIMEZONE_HOUR" ? printer.Quotient(minutes, "60") : minutes + " % 60");
  }
  const std::string moment = from.type.kind == TypeKind::kTimestampTz ? WallTimeSql(printer, from) : from.sql;
  std::string number = Printer::Part(field == "SECOND" ? "microseconds" : field, moment);
  if (from.type.kind == TypeKind::kInterval) {
    number = fmt::format("(CAST(sign({}) AS bigint) * {})", printer.IntervalAmount(from),
                         IntervalField(printer, from, static_cast<IntervalUnit>(unit - kUnits.begin())));
  }
  return call.GiveCast(field == "SECOND" ? fmt::format("CAST({} AS decimal(20,0)) * 0.000001", number)
                                         : number);
}

// The months in the unit that a mask of TRUNC names; 0 for a day.
int MonthsInUnit(std::string_view mask) {
  const std::string unit = ToUpper(mask);
  if (unit == "Y" || unit == "YY" || unit == "YYYY" || unit == "YEAR") return 12;
  if (unit == "MM" || unit == "MON" || unit == "MONTH" || unit == "RM") return 1;
  if (unit != "Q" && unit != "DD") RefuseFormat(mask, "TRUNC of a date takes YYYY, Q, MM or DD");
  return unit == "Q" ? 3 : 0;
}

std::string_view DefaultMask(const Type& type) {
  if (type.kind == TypeKind::kDate) return "YYYY/MM/DD";
  return type.IsTime() ? "HH24:MI:SS.FF6" : "YYYY/MM/DD HH24:MI:SS.FF6";
}

}  // namespace

NodePointer BindDateTimeToChar(Call& call) {
  const Type from = call.type(0);
  return BindWithMask(call, {.kind = TypeKind::kVarChar, .case_specific = call.case_specific},
                      DefaultMask(from), DateTimeFormat::FromMask,
                      [from](Value value, const DateTimeFormat& format, Value& out, Arena& arena) {
                        out = arena.CopyText(format.Spell(MomentOf(value, from)));
                        return Fault{};
                      });
}

Fragment PrintDateTimeToChar(const SqlCall& call) {
  const DateTimeFormat mask = DateTimeFormat::FromMask(call.Literal(1, DefaultMask(call.args[0].type)));
  return call.Give(SpellMomentSql(call.printer, call.args[0], mask));
}

NodePointer BindDateTimeTrunc(Call& call) {
  const Type type{.kind = TypeKind::kDate};
  call.Take(0, type);
  return BindWithMask(call, type, "DD", MonthsInUnit, [](Value value, int months, Value& out, Arena&) {
    const CivilDate date = CivilFromDays(value.int64());
    out = months == 0
              ? value
              : Value::Integer(DaysFromCivil({date.year, date.month - ((date.month - 1) % months), 1}));
    return Fault{};
  });
}

Fragment PrintDateTimeTrunc(const SqlCall& call) {
  const int months = MonthsInUnit(call.Literal(1, "DD"));
  if (months == 0) return call.Give(call[0]);
  const std::string_view longer = months == 3 ? "quarter" : "year";
  return call.GiveCast(fmt::format("date_trunc('{}', {})", months == 1 ? "month" : longer,
                                   call.printer.AsTimestamp(call.args[0])));
}

const FunctionEntry kExtractOperator{"EXTRACT", 1, 1, BindExtract, PrintExtract};

std::span<const FunctionEntry> DateTimeFunctions() {
  static constexpr auto kEntries = std::to_array<FunctionEntry>({
      {"CURRENT_DATE", 0, 0, [](Call& call) { return BindCurrent(call, TypeKind::kDate, 0); }, PrintClock,
       Trait::kReadsSession},
      {"CURRENT_TIME", 0, 1, [](Call& call) { return BindCurrent(call, TypeKind::kTimeTz, 0); }, PrintClock,
       Trait::kReadsSession},
      {"CURRENT_TIMESTAMP", 0, 1, [](Call& call) { return BindCurrent(call, TypeKind::kTimestampTz, 6); },
       PrintClock, Trait::kReadsSession},
      {"TIME", 0, 0, BindTimeAsNumber, PrintClock, Trait::kReadsSession},
      {"TO_DATE", 1, 2, BindToDate, PrintToMoment},
      {"TO_TIMESTAMP", 1, 2, BindToTimestamp, PrintToMoment},
  });
  return kEntries;
}

}  // namespace longshore::eval
