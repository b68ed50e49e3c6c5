// CAST, and the functions about types.

#include <fmt/core.h>

#include <array>

#include "eval/branches.h"
#include "eval/functions/shared.h"
#include "eval/sql/conversion.h"
#include "eval/typing.h"
#include "value/codes.h"
#include "value/format/format.h"

namespace longshore::eval {
namespace {

Type TypeOfCast(const Call& call) {
  const sql::Expression& tree = call.tree;
  const Type& from = call.type(0);
  Type type = tree.type;
  if (type.kind == TypeKind::kNull) {
    type = from;
    if (!tree.type.format.empty()) type.format = tree.type.format;
  } else if (type.IsCharacter()) {
    type.case_specific = from.IsCharacter() ? from.case_specific : call.case_specific;
  }
  if (type.IsCharacter() && tree.case_rule != sql::CaseRule::kUnstated) {
    type.case_specific = tree.case_rule == sql::CaseRule::kSpecific;
  }
  if (type.kind == TypeKind::kTimestampTz) type.zone = from.zone;
  CheckFormat(type);
  return type;
}

Fault RefuseNullArgument(const Value* args, Value& out, Arena& /*arena*/) {
  out = args[0];
  return out.is_null() ? Fault{code::kNullInNotNull, "is empty, but its macro's parameter is NOT NULL"}
                       : Fault{};
}

NodePointer BindCast(Call& call) {
  NodePointer cast = ConvertByBranches(call.args[0], TypeOfCast(call), KindOfCast(call.tree), call.rules);
  if (call.tree.not_null)
    cast = MakeOperation(Action::kLenientCall, "NOT NULL", cast->type, {cast}, RefuseNullArgument);
  return call.tree.uppercase ? MakeUpperCase(cast) : cast;
}

Fragment PrintCast(const SqlCall& call) {
  const Fragment cast = ConvertSql(call.printer, call.args[0], call.result, KindOfCast(call.tree));
  return call.tree.uppercase ? PrintUpper(call.printer, cast) : cast;
}

NodePointer BindTryCast(Call& call) {
  const Type type = TypeOfCast(call);
  return call.Strict(type, [converter = Converter(call.type(0), type, CastKind::kCast, call.rules)](
                               const Value* args, Value& out, Arena& arena) {
    if (converter.Convert(args[0], out, arena)) out = Value::Null();
    return Fault{};
  });
}

Fragment PrintTryCast(const SqlCall& call) {
  Printer lenient = call.printer;
  lenient.fails_softly = true;
  return ConvertSql(lenient, call.args[0], call.result, CastKind::kCast);
}

std::string NameOfType(const Type& type) { return type.kind == TypeKind::kNull ? "INTEGER" : TypeName(type); }

NodePointer BindType(Call& call) {
  return MakeConstant(Value::Text(NameOfType(call.type(0))),
                      {.kind = TypeKind::kVarChar, .length = 39, .case_specific = call.case_specific});
}

Fragment PrintType(const SqlCall& call) { return call.GiveCast(QuoteText(NameOfType(call.args[0].type))); }

}  // namespace

CastKind KindOfCast(const sql::Expression& cast) {
  if (cast.assigns) return CastKind::kAssign;
  return cast.postfix ? CastKind::kPostfix : CastKind::kCast;
}

const FunctionEntry kCastOperator{"CAST", 1, 1, BindCast, PrintCast, Trait::kNamesOperands};

std::span<const FunctionEntry> CastFunctions() {
  static constexpr auto kEntries = std::to_array<FunctionEntry>({
      {"TRYCAST", 1, 1, BindTryCast, PrintTryCast},
      {"TYPE", 1, 1, BindType, PrintType, Trait::kNamesOperands},
  });
  return kEntries;
}

}  // namespace longshore::eval
