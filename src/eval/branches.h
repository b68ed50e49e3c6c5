#pragma once

#include <cstddef>
#include <vector>

#include "eval/node.h"

// The common type of a CASE or COALESCE can hold less of a number than the column that its result is for: in
// SET m = COALESCE(:text, m), m would pass through its FORMAT. Such a choice converts each branch by itself.
namespace longshore::eval {

// Whether a value of `branch` may lose digits as `common`, on its way to `wanted`.
bool MayLoseDigits(const Type& branch, const Type& common, const Type& wanted, const ValueRules& rules);

// The positions of the children that may be its result. Empty unless it is such a choice.
std::vector<size_t> BranchesOf(const sql::Expression& choice, size_t children);

// As MakeConversion.
NodePointer ConvertByBranches(const NodePointer& value, const Type& type, CastKind kind,
                              const ValueRules& rules);

}  // namespace longshore::eval
