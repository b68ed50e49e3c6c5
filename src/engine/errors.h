#pragma once

#include <string>
#include <utility>

#include "base/error.h"

namespace longshore::engine {

// The server went away. Whether a COMMIT under way took effect is unknown: read the restart state again.
class ConnectionLost : public Error {
 public:
  explicit ConnectionLost(const std::string& message) : Error(ReturnCode::kSevere, message, 2825) {}
};

// A deadlock or a serialization failure: roll back and try again.
class Conflict : public Error {
 public:
  explicit Conflict(const std::string& message) : Error(ReturnCode::kSevere, message, 2631) {}
};

// The engine refused a row for its content: a constraint, a trigger, or text that its type cannot read.
// number() is 2801 for a unique index, 2700 for a foreign key, 3604 for NOT NULL, 2679 or a finer code for a
// bad value, and 5317 otherwise.
class RowRefused : public Error {
 public:
  RowRefused(const std::string& message, int number, std::string column)
      : Error(ReturnCode::kSevere, message, number), column_(std::move(column)) {}

  [[nodiscard]] const std::string& column() const { return column_; }  // or empty

 private:
  std::string column_;
};

}  // namespace longshore::engine
