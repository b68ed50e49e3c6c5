#pragma once

#include <span>
#include <vector>

#include "value/convert/convert.h"
#include "value/rules.h"
#include "value/type.h"

namespace longshore::sql {
struct Expression;
}

// Teradata's result types, for code that prints expressions and does not evaluate them. A condition is a
// kBoolean. Each function throws a UserError for types that do not fit together.
namespace longshore::eval {

struct Signature {
  Type result;

  // For arithmetic, concatenation and functions, the type that each child is converted to first: a number or
  // date becomes text at the full width of its FORMAT, and a CHAR becomes a padded VARCHAR. For any other
  // node, the children's own types.
  std::vector<Type> operands;
  CastKind conversion = CastKind::kAssign;
};

// Of one literal, operator, function or cast, given the types of its children.
Signature SignatureOf(const sql::Expression& node, std::span<const Type> children, const ValueRules& rules);

CastKind KindOfCast(const sql::Expression& cast);

// The type in which two values are compared, with its case and blank rules. For two exact numbers it is
// NUMBER, and neither needs converting.
Type ComparisonType(const Type& a, const Type& b, const ValueRules& rules);

// Of the branches of a CASE or COALESCE, or the sides of a UNION.
Type CommonType(std::span<const Type> branches);

// What text is read as, where any number will do: FLOAT under `teradata`, and else the exact NUMBER.
Type NumberTypeForText(const ValueRules& rules);

}  // namespace longshore::eval
