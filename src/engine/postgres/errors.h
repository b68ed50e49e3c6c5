#pragma once

#include <string>

#include "base/error.h"

namespace longshore::engine {

// Valid SQL that the server has no plan for, such as a join that Citus cannot spread over its workers.
class Unplannable : public Error {
 public:
  explicit Unplannable(const std::string& message) : Error(ReturnCode::kSevere, message) {}
};

}  // namespace longshore::engine
