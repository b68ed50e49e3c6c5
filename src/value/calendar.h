#pragma once

#include <cstdint>
#include <optional>

// The proleptic Gregorian calendar. A count of days starts at 1970-01-01.
namespace longshore {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;
inline constexpr int64_t kFirstDay = -719'162;  // 0001-01-01
inline constexpr int64_t kLastDay = 2'932'896;  // 9999-12-31

struct CivilDate {
  int year = 1;
  int month = 1;
  int day = 1;
};

// For a positive divisor.
constexpr int64_t FloorDivide(int64_t a, int64_t b) { return (a / b) - (a % b < 0 ? 1 : 0); }
constexpr int64_t FloorModulo(int64_t a, int64_t b) { return (a % b) + (a % b < 0 ? b : 0); }

constexpr bool IsLeapYear(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

constexpr int DaysInMonth(int year, int month) {
  if (month == 2) return IsLeapYear(year) ? 29 : 28;
  return 30 + ((month + (month >> 3)) & 1);
}

// Whether it exists, in the years 1 to 9999.
constexpr bool IsValidDate(CivilDate date) {
  return date.year >= 1 && date.year <= 9999 && date.month >= 1 && date.month <= 12 && date.day >= 1 &&
         (date.day <= 28 || date.day <= DaysInMonth(date.year, date.month));
}

// For a valid date. Years are counted from March, so that a leap day comes last.
constexpr int64_t DaysFromCivil(CivilDate date) {
  const unsigned early = date.month <= 2 ? 1 : 0;
  const unsigned year = static_cast<unsigned>(date.year) - early;
  const unsigned month = static_cast<unsigned>(date.month) + (12 * early) - 3;
  const unsigned century = year / 100;
  const unsigned days = (1461 * year / 4) - century + (century / 4) + (((979 * month) + 15) / 32);
  return int64_t{days} + date.day - 719'469;
}

constexpr CivilDate CivilFromDays(int64_t days) {
  const int64_t era = FloorDivide(days + 719'468, 146'097);
  const int64_t day_of_era = days + 719'468 - (era * 146'097);
  const int64_t year =
      (day_of_era - (day_of_era / 1460) + (day_of_era / 36'524) - (day_of_era / 146'096)) / 365;
  const int64_t day_of_year = day_of_era - ((365 * year) + (year / 4) - (year / 100));
  const int64_t month = ((5 * day_of_year) + 2) / 153;
  return {static_cast<int>(year + (era * 400) + (month >= 10 ? 1 : 0)),
          static_cast<int>(month < 10 ? month + 3 : month - 9),
          static_cast<int>(day_of_year - (((153 * month) + 2) / 5) + 1)};
}

// Sunday is 0.
constexpr int Weekday(int64_t days) { return static_cast<int>(FloorModulo(days + 4, 7)); }

// Teradata's integer form of a date: (year - 1900) * 10000 + month * 100 + day.
constexpr int64_t IntegerDateFromDays(int64_t days) {
  const CivilDate date = CivilFromDays(days);
  return (int64_t{date.year - 1900} * 10'000) + (int64_t{date.month} * 100) + date.day;
}

// Empty unless it stands for a real date.
constexpr std::optional<int64_t> DaysFromIntegerDate(int64_t encoded) {
  const int64_t year = FloorDivide(encoded, 10'000) + 1900;
  if (year < 1 || year > 9999) return std::nullopt;
  const int rest = static_cast<int>(FloorModulo(encoded, 10'000));
  const CivilDate date{static_cast<int>(year), rest / 100, rest % 100};
  if (!IsValidDate(date)) return std::nullopt;
  return DaysFromCivil(date);
}

}  // namespace longshore
