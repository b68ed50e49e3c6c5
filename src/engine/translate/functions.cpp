#include "engine/translate/functions.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/failure.h"
#include "engine/translate/conversion.h"
#include "eval/typing.h"

namespace longshore::engine {
namespace {

Fragment PrintCast(const Printer& printer, const sql::Expression& tree, const Fragment& value,
                   const Type& result) {
  const Fragment cast =
      ConvertSql(printer, value, result, tree.postfix ? CastKind::kPostfix : CastKind::kCast);
  return tree.uppercase ? PrintUpper(printer, cast) : cast;
}

Fragment PrintFunction(const SqlCall& call) {
  if (call.tree.text == "TRYCAST") {
    Printer lenient = call.printer;
    lenient.fails_softly = true;
    return PrintCast(lenient, call.tree, call.args.front(), call.result);
  }
  for (const auto functions :
       {ChoiceFunctionsInSql(), NumberFunctionsInSql(), TextFunctionsInSql(), CalendarFunctionsInSql()}) {
    const auto found = std::ranges::find(functions, call.tree.text, &SqlFunction::name);
    if (found != functions.end()) return found->print(call);
  }
  RefuseInEngine("the function " + call.tree.text);
}

}  // namespace

std::string SqlCall::Literal(size_t index, std::string_view absent) const {
  if (index >= args.size()) return std::string(absent);
  if (const std::optional<std::string>& literal = args[index].literal) return *literal;
  throw UserError(fmt::format("argument {} of {} must be a constant here", index + 1, tree.text));
}

Fragment PrintOperation(const Printer& printer, const sql::Expression& tree, std::vector<Fragment> operands) {
  using enum sql::ExpressionKind;
  if (tree.kind >= kEqual && tree.kind <= kOr && tree.kind != kLike)
    return PrintPredicate(printer, tree, operands);
  std::vector<Type> types;
  types.reserve(operands.size());
  for (const Fragment& operand : operands) types.push_back(operand.type);
  const eval::Signature signature = eval::SignatureOf(tree, types, printer.rules);
  // Days that are added to a date lose their fraction, as in a CAST.
  const bool counts_days =
      (tree.kind == kAdd || tree.kind == kSubtract) && signature.result.kind == TypeKind::kDate;
  for (size_t index = 0; index < operands.size(); ++index) {
    operands[index] = ConvertSql(printer, operands[index], signature.operands[index],
                                 counts_days ? CastKind::kCast : CastKind::kAssign);
  }
  const SqlCall call{printer, tree, std::move(operands), signature.result};
  switch (tree.kind) {
    case kPlus:
      return call.args.front();
    case kNegate:
      return call.Give(fmt::format("(- {})", printer.Cast(call[0], call.result)));
    case kConcat:
      return PrintConcat(call);
    case kLike:
      return PrintLike(call);
    case kCase:
    case kSimpleCase:
      return PrintCase(call);
    case kCast:
      return PrintCast(printer, tree, call.args.front(), call.result);
    case kTrim:
      return PrintTrim(call);
    case kExtract:
      return PrintExtract(call);
    case kFunction:
      return PrintFunction(call);
    default:
      return PrintArithmetic(call, tree.kind);
  }
}

bool IsScalarFunction(const sql::Expression& call) {
  return !call.window && !call.distinct && eval::IsKnownFunction(call.text);
}

void RequireKnownFunction(const sql::Expression& call) {
  if (IsScalarFunction(call) || IsAggregate(call) || call.text == "DATABASE" || call.text == "SESSION")
    return;
  throw Error(ReturnCode::kUserError,
              fmt::format("Longshore has no function {}{}", call.text, call.window ? " with OVER" : ""),
              failure::kSyntax, call.place.Spot());
}

}  // namespace longshore::engine
