#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "script/splitter.h"
#include "sql/ast.h"

namespace longshore::script {

struct Variable {
  enum class Kind : uint8_t { kString, kNumber, kUnknown };  // unknown only in the dry pass
  Kind kind = Kind::kUnknown;
  std::string text;
  bool secret = false;

  bool operator==(const Variable&) const = default;
};

// `name` is in upper case. Empty if there is no such variable.
using FindVariable = std::function<std::optional<Variable>(const std::string& name)>;

struct Substitution {
  Unit unit;
  bool changed = false;
  bool unknown = false;    // a value was not known, and the stand-in took its place
  bool any_shape = false;  // that value could be anything: not only a name or a number
};

// Replaces each &name. `unit` has its secrets hidden, and so has the result.
Substitution Substitute(const Unit& unit, Utility utility, const FindVariable& find,
                        std::string_view stand_in);

// The value of an expression over variables. A condition gives 1 or 0; NULL, nothing.
std::optional<Variable> Evaluate(const sql::Expression& expression, const FindVariable& find);

}  // namespace longshore::script
