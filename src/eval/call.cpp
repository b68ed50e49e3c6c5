#include "eval/call.h"

#include <fmt/core.h>

#include "base/error.h"
#include "eval/branches.h"
#include "eval/typing.h"
#include "value/format/format.h"

namespace longshore::eval {
namespace {

std::string NameOfCall(const sql::Expression& tree) {
  return fmt::format("{} {} {}", static_cast<int>(tree.kind), tree.negated, tree.text);
}

}  // namespace

NodePointer Coerced(const NodePointer& operand, const Type& type, const ValueRules& rules) {
  return ConvertByBranches(operand, type, CastKind::kAssign, rules);
}

void Call::Take(size_t index, const Type& type) {
  if (index < args.size()) args[index] = Coerced(args[index], type, rules);
}

Type Call::TakeText(size_t index) {
  if (index >= args.size()) return {};
  const Type& given = type(index);
  if (given.kind == TypeKind::kVarChar) return given;
  Type text{.kind = TypeKind::kVarChar, .case_specific = case_specific};
  if (given.kind == TypeKind::kChar) {
    text.length = given.length;
    text.case_specific = given.case_specific;
  } else if (!given.IsBytes()) {
    text.length = FormatterFor(given, rules.date_form).width;
  }
  Take(index, text);
  return text;
}

Type Call::TakeNumber(size_t index) {
  const Type& given = type(index);
  if (given.IsCharacter()) {
    Take(index, NumberTypeForText(rules));
  } else if (given.kind == TypeKind::kNull || given.kind == TypeKind::kBoolean ||
             given.kind == TypeKind::kDate) {
    Take(index, {.kind = TypeKind::kInteger});
  } else if (!given.IsNumeric()) {
    Refuse(index, "a number");
  }
  return type(index);
}

NodePointer Call::Strict(const Type& result, Function function) const {
  return MakeOperation(Action::kStrictCall, NameOfCall(tree), result, args, std::move(function));
}

NodePointer Call::Lenient(const Type& result, Function function) const {
  return MakeOperation(Action::kLenientCall, NameOfCall(tree), result, args, std::move(function));
}

void Call::Refuse(size_t index, std::string_view wanted) const {
  const std::string user = tree.kind == sql::ExpressionKind::kFunction && tree.text != "INTERVAL BETWEEN"
                               ? tree.text
                               : "this operation";
  throw Error(ReturnCode::kUserError, fmt::format("{} needs {}, not {}", user, wanted, TypeName(type(index))),
              5407);
}

}  // namespace longshore::eval
