#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "eval/arithmetic.h"
#include "eval/call.h"
#include "eval/exact_math.h"
#include "eval/mask.h"
#include "eval/typing.h"
#include "value/datetime_format.h"
#include "value/format.h"
#include "value/interval.h"
#include "value/period.h"

namespace longshore::eval {
namespace {

using TimeOperator = sql::ExpressionKind;

constexpr Fault kBeyondCalendar{code::kBadDate, "gives a date outside the years 1 to 9999"};

enum class MonthEnd : uint8_t { kRefuse, kClamp, kFollow };

Fault ShiftByMonths(Value value, const Type& type, Int128 months, MonthEnd month_end, Value& out) {
  Moment moment = MomentOf(value, type);
  const CivilDate date = CivilFromDays(moment.days());
  const Int128 count = (date.year * 12) + date.month - 1 + months;
  if (count < 12 || count >= 120'000) return kBeyondCalendar;
  CivilDate shifted{static_cast<int>(count / 12), static_cast<int>(count % 12) + 1, date.day};
  const int last_day = DaysInMonth(shifted.year, shifted.month);
  if (date.day > last_day && month_end == MonthEnd::kRefuse) {
    return {code::kBadDate,
            "gives a day that its month does not have; ADD_MONTHS gives the month's last day"};
  }
  if (date.day > last_day ||
      (month_end == MonthEnd::kFollow && date.day == DaysInMonth(date.year, date.month)))
    shifted.day = last_day;
  moment.micros = (DaysFromCivil(shifted) * kMicrosPerDay) + moment.time_of_day();
  return StoreMoment(moment, type.kind, out);
}

Fault ShiftByMicros(Value value, const Type& type, Int128 micros, Value& out) {
  if (Magnitude(micros) > (kLastDay - kFirstDay + 1) * kMicrosPerDay) return kBeyondCalendar;
  if (type.kind == TypeKind::kDate) micros -= micros % kMicrosPerDay;
  Moment moment = MomentOf(value, type);
  moment.micros += static_cast<int64_t>(micros);
  return StoreMoment(moment, type.kind, out);
}

// The argument at `base` is a date or time, and the other says how far to move it.
NodePointer BindShift(Call& call, size_t base, int sign) {
  const size_t other = 1 - base;
  const Type from = call.type(base);
  const Type step = call.type(other);
  if (step.kind == TypeKind::kNull) return MakeConstant(Value::Null(), from);
  if (step.kind != TypeKind::kInterval) {
    if (from.kind != TypeKind::kDate || step.IsDateTime()) call.Refuse(other, "an INTERVAL");
    call.args[other] =
        MakeConversion(call.args[other], {.kind = TypeKind::kBigInt}, CastKind::kCast, call.rules);
    return call.Strict(from, [=](const Value* args, Value& out, Arena&) {
      return ShiftByMicros(args[base], from, sign * args[other].integer() * kMicrosPerDay, out);
    });
  }
  if (from.IsTime() && step.CountsMonths()) call.Refuse(other, "an INTERVAL of hours, minutes or seconds");
  Type result = from;
  if (from.kind != TypeKind::kDate && step.last_unit == IntervalUnit::kSecond && step.scale > from.scale) {
    result = {.kind = from.kind, .scale = step.scale};
  }
  return call.Strict(result, [=, in_months = step.CountsMonths()](const Value* args, Value& out, Arena&) {
    const Int128 amount = sign * args[other].integer();
    return in_months ? ShiftByMonths(args[base], from, amount, MonthEnd::kRefuse, out)
                     : ShiftByMicros(args[base], from, amount, out);
  });
}

NodePointer BindTimeBetween(Call& call) {
  const Type common = ComparisonType(call.type(0), call.type(1), call.rules);
  Type result{.kind = TypeKind::kInteger};
  if (common.kind != TypeKind::kDate) {
    result = {.kind = TypeKind::kInterval,
              .precision = common.IsTime() ? 2 : 7,
              .scale = std::max(call.type(0).scale, call.type(1).scale),
              .first_unit = common.IsTime() ? IntervalUnit::kHour : IntervalUnit::kDay,
              .last_unit = IntervalUnit::kSecond};
  }
  call.Take(0, common);
  call.Take(1, common);
  return call.Strict(result, [](const Value* args, Value& out, Arena&) {
    out = Value::Integer(args[0].first() - args[1].first());
    return Fault{};
  });
}

NodePointer BindIntervalArithmetic(Call& call, TimeOperator operation) {
  const size_t interval = call.type(0).kind == TypeKind::kInterval ? 0 : 1;
  const bool scales =
      operation == TimeOperator::kMultiply || (operation == TimeOperator::kDivide && interval == 0);
  if (!scales && operation != TimeOperator::kAdd && operation != TimeOperator::kSubtract)
    call.Refuse(interval, "a number");
  Type result = scales ? call.type(interval) : CommonType(std::array{call.type(0), call.type(1)});
  if (result.precision != 0) result.precision = std::max(result.precision, 4);
  if (scales) {
    call.TakeNumber(1 - interval);
    call.Take(1 - interval, {.kind = TypeKind::kNumber});
  }
  return call.Strict(result, [=](const Value* args, Value& out, Arena&) {
    const auto operand = [&](size_t index) {
      return scales && index != interval ? UnpackNumber(args[index]) : Decimal{args[index].integer()};
    };
    if (operation == TimeOperator::kDivide && operand(1).digits == 0) return kZeroDivisor;
    constexpr int kGuardDigits = 12;
    const std::optional<Int128> amount = CalculateAtScale(operation, operand(0), operand(1), kGuardDigits);
    return amount ? FitInterval(*amount / PowerOfTen(kGuardDigits), result, out) : kArithmeticOverflow;
  });
}

// Text is read as a date.
Type TakeDateOrTimestamp(Call& call) {
  if (call.type(0).kind != TypeKind::kDate && !call.type(0).IsTimestamp())
    call.Take(0, {.kind = TypeKind::kDate});
  return call.type(0);
}

template <MonthEnd kMonthEnd>
NodePointer BindAddMonths(Call& call) {
  const Type type = TakeDateOrTimestamp(call);
  call.TakeInteger(1);
  return call.Strict(type, [type](const Value* args, Value& out, Arena&) {
    return ShiftByMonths(args[0], type, args[1].integer(), kMonthEnd, out);
  });
}

NodePointer BindLastDay(Call& call) {
  const Type type = TakeDateOrTimestamp(call);
  return call.Strict(type, [type](const Value* args, Value& out, Arena&) {
    const CivilDate date = CivilFromDays(MomentOf(args[0], type).days());
    return ShiftByMicros(args[0], type, Int128{DaysInMonth(date.year, date.month) - date.day} * kMicrosPerDay,
                         out);
  });
}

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

NodePointer BindPeriod(Call& call) {
  const Type bound = CommonType(std::array{call.type(0), call.type(1)});
  if (!bound.IsDateTime()) call.Refuse(0, "a date or time");
  call.Take(0, bound);
  call.Take(1, bound);
  const Type type{.kind = TypeKind::kPeriod, .scale = bound.scale, .element = bound.kind};
  return call.Strict(type, [type](const Value* args, Value& out, Arena& arena) {
    return MakePeriod(args[0], args[1], type, arena, out);
  });
}

NodePointer BindPeriodBound(Call& call) {
  if (call.type(0).kind != TypeKind::kPeriod) call.Refuse(0, "a PERIOD");
  const Type type = BoundType(call.type(0));
  return call.Strict(type, [read = Converter::FromRendered(type), is_end = call.tree.text == "END"](
                               const Value* args, Value& out, Arena& arena) {
    const PeriodText bounds = SplitPeriod(args[0].text()).value_or(PeriodText{});
    return read.Convert(Value::Text(is_end ? bounds.end : bounds.begin), out, arena);
  });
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

}  // namespace

NodePointer BindDateTimeArithmetic(Call& call, sql::ExpressionKind operation) {
  if (!call.type(0).IsDateTime() && !call.type(1).IsDateTime())
    return BindIntervalArithmetic(call, operation);
  const size_t base = call.type(0).IsDateTime() ? 0 : 1;
  if (operation == TimeOperator::kAdd) return BindShift(call, base, 1);
  if (operation != TimeOperator::kSubtract || base == 1) call.Refuse(base, "a number");
  return call.type(1).IsDateTime() ? BindTimeBetween(call) : BindShift(call, base, -1);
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

NodePointer BindDateTimeToChar(Call& call) {
  const Type from = call.type(0);
  std::string_view mask = from.IsTime() ? "HH24:MI:SS.FF6" : "YYYY/MM/DD HH24:MI:SS.FF6";
  if (from.kind == TypeKind::kDate) mask = "YYYY/MM/DD";
  return BindWithMask(call, {.kind = TypeKind::kVarChar, .case_specific = call.case_specific}, mask,
                      DateTimeFormat::FromMask,
                      [from](Value value, const DateTimeFormat& format, Value& out, Arena& arena) {
                        out = arena.CopyText(format.Spell(MomentOf(value, from)));
                        return Fault{};
                      });
}

NodePointer BindDateTimeTrunc(Call& call) {
  const Type type{.kind = TypeKind::kDate};
  call.Take(0, type);
  const auto months_in_unit = [](std::string_view text) {
    const std::string unit = ToUpper(text);
    if (unit == "Y" || unit == "YY" || unit == "YYYY" || unit == "YEAR") return 12;
    if (unit == "MM" || unit == "MON" || unit == "MONTH" || unit == "RM") return 1;
    if (unit != "Q" && unit != "DD") RefuseFormat(text, "TRUNC of a date takes YYYY, Q, MM or DD");
    return unit == "Q" ? 3 : 0;
  };
  return BindWithMask(call, type, "DD", months_in_unit, [](Value value, int months, Value& out, Arena&) {
    const CivilDate date = CivilFromDays(value.int64());
    out = months == 0
              ? value
              : Value::Integer(DaysFromCivil({date.year, date.month - ((date.month - 1) % months), 1}));
    return Fault{};
  });
}

std::span<const FunctionEntry> DateTimeFunctions() {
  static constexpr auto kEntries = std::to_array<FunctionEntry>({
      {"ADD_MONTHS", 2, 2, BindAddMonths<MonthEnd::kClamp>},
      {"BEGIN", 1, 1, BindPeriodBound},
      {"CURRENT_DATE", 0, 0, [](Call& call) { return BindCurrent(call, TypeKind::kDate, 0); }},
      {"CURRENT_TIME", 0, 1, [](Call& call) { return BindCurrent(call, TypeKind::kTimeTz, 0); }},
      {"CURRENT_TIMESTAMP", 0, 1, [](Call& call) { return BindCurrent(call, TypeKind::kTimestampTz, 6); }},
      {"END", 1, 1, BindPeriodBound},
      {"LAST_DAY", 1, 1, BindLastDay},
      {"OADD_MONTHS", 2, 2, BindAddMonths<MonthEnd::kFollow>},
      {"PERIOD", 2, 2, BindPeriod},
      {"TIME", 0, 0, BindTimeAsNumber},
      {"TO_DATE", 1, 2, BindToDate},
      {"TO_TIMESTAMP", 1, 2, BindToTimestamp},
  });
  return kEntries;
}

}  // namespace longshore::eval
