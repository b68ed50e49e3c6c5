#include <gtest/gtest.h>

#include <chrono>
#include <cmath>

#include "value/calendar.h"
#include "value/compare.h"
#include "value/number.h"

namespace longshore {
namespace {

TEST(Calendar, AgreesWithTheStandardLibrary) {
  for (int64_t days = kFirstDay; days <= kLastDay; days += 17) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(days))};
    const CivilDate date = CivilFromDays(days);
    ASSERT_EQ(std::chrono::year(date.year) / date.month / date.day, expected);
    ASSERT_EQ(DaysFromCivil(date), days);
    ASSERT_EQ(DaysFromIntegerDate(IntegerDateFromDays(days)), days);
  }
  EXPECT_EQ(DaysFromCivil({1, 1, 1}), kFirstDay);
  EXPECT_EQ(DaysFromCivil({9999, 12, 31}), kLastDay);
}

Value Packed(Int128 digits, int scale) { return PackNumber({digits, scale}).value_or(Value::Null()); }

TEST(Number, EqualNumbersHaveEqualBits) {
  EXPECT_TRUE(Packed(-1500, 3).IdenticalTo(Packed(-15, 1)));
  EXPECT_TRUE(Packed(15, -2).IdenticalTo(NumberFromInteger(1500)));
  EXPECT_TRUE(Packed(0, 9).IdenticalTo(NumberFromInteger(0)));
  EXPECT_TRUE(Packed(1, -40).IdenticalTo(Packed(PowerOfTen(37), -3)));
  EXPECT_TRUE(Packed(PowerOfTen(38) - 1, 2).IdenticalTo(Packed(1, -36)));
  EXPECT_TRUE(Packed(1, -100).is_null());
}

TEST(Comparer, OrdersAndHashesByTheTypesRules) {
  using enum TypeKind;
  struct Ordering {
    Type type;
    Value a;
    Value b;
    int order;
  };
  const Type blind{.kind = kVarChar};
  const Type native{.kind = kVarChar, .case_specific = true, .blanks_count = true};
  const std::vector<Ordering> cases = {
      {blind, Value::Text("Pier  "), Value::Text("pIER"), 0},
      {blind, Value::Text("жук ı"), Value::Text("ЖУК I"), 0},
      {blind, Value::Text(""), Value::Text(" "), 0},
      {blind, Value::Text("ß"), Value::Text("SS"), 1},
      {blind, Value::Text("a"), Value::Text("B"), -1},
      {blind, Value::Text("a\t"), Value::Text("a"), -1},
      {blind, Value::Null(), Value::Text(""), -1},
      {blind, Value::Null(), Value::Null(), 0},
      {native, Value::Text("a"), Value::Text("B"), 1},
      {native, Value::Text("a"), Value::Text("a "), -1},
      {{.kind = kVarByte}, Value::Text("a"), Value::Text("A"), 1},
      {{.kind = kInteger}, Value::Null(), Value::Integer(-5), -1},
      {{.kind = kFloat}, Value::Float(-0.0), Value::Float(0.0), 0},
      {{.kind = kFloat}, Value::Float(NAN), Value::Float(-NAN), 0},
      {{.kind = kFloat}, Value::Float(-2), Value::Float(-1), -1},
      {{.kind = kNumber}, Packed(15, 1), Packed(2, 0), -1},
      {{.kind = kNumber}, Packed(-1, -60), Packed(-1, 60), -1},
      {{.kind = kTimestampTz}, Value::Pair(5, 60), Value::Pair(5, 0), 0},
  };
  for (const Ordering& test : cases) {
    SCOPED_TRACE(&test - cases.data());
    const Comparer comparer(test.type);
    EXPECT_EQ(comparer.Compare(test.a, test.b) <=> 0, test.order <=> 0);
    EXPECT_EQ(comparer.Compare(test.b, test.a) <=> 0, 0 <=> test.order);
    EXPECT_EQ(comparer.Equal(test.a, test.b), test.order == 0);
    EXPECT_EQ(comparer.Hash(test.a, 7) == comparer.Hash(test.b, 7), test.order == 0);
  }
}

}  // namespace
}  // namespace longshore
