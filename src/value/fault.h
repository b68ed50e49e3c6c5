#pragma once

#include <cstdint>

namespace longshore {

// Why one value or row was refused: an ordinary outcome, which ends in an error table.
struct [[nodiscard]] Fault {
  int code = 0;             // as MultiLoad records it (2679, 2665, ...); 0 for no fault
  const char* reason = "";  // a static phrase that follows the field's name: "is not a number"

  explicit operator bool() const { return code != 0; }
};

struct RowFault {
  uint32_t row;
  Fault fault;
};

}  // namespace longshore
