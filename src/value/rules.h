#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace longshore {

enum class DateForm : uint8_t { kInteger, kAnsi };

// What conversions and expressions depend on, beyond their operands.
struct ValueRules {
  bool teradata = false;  // store what Teradata stores, even where that is a wrong value
  std::optional<int> century_break;
  DateForm date_form = DateForm::kInteger;
  int64_t now_micros = 0;  // CURRENT_TIMESTAMP: fixed when the job first starts, so that a restart agrees
  int zone_minutes = 0;    // of the clock, for CURRENT_DATE and CURRENT_TIME
  std::string user;

  // For loads without a script: blank text is NULL in other types, and a number holds only a sign,
  // digits, `radix` and an exponent.
  bool plain = false;
  char radix = '.';
};

}  // namespace longshore
