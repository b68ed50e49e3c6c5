#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "eval/call.h"
#include "eval/typing.h"
#include "value/format.h"

namespace longshore::eval {
namespace {

using TreeKind = sql::ExpressionKind;

NodePointer BindName(const sql::Expression& tree, const Scope& scope) {
  const bool is_parameter = tree.kind == TreeKind::kParameter;
  std::optional<Input> input;
  if (is_parameter && scope.parameter) input = scope.parameter(tree.text);
  if (!is_parameter && scope.name) input = scope.name(tree.table.name, tree.text);
  if (input) return MakeInput(*input);
  if (is_parameter)
    throw Error(ReturnCode::kUserError, fmt::format("no field is named :{}", tree.text), 3810);
  const bool is_field = scope.parameter && tree.table.name.empty() && scope.parameter(tree.text);
  const std::string name = tree.table.name.empty() ? tree.text : tree.table.name + '.' + tree.text;
  throw Error(
      ReturnCode::kUserError,
      fmt::format("the name {} is not known here{}", name, is_field ? "; for the field, write :" + name : ""),
      3810);
}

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
  CheckFormat(type);
  return type;
}

NodePointer BindCast(Call& call) {
  const NodePointer cast = MakeConversion(
      call.args[0], TypeOfCast(call), call.tree.postfix ? CastKind::kPostfix : CastKind::kCast, call.rules);
  return call.tree.uppercase ? MakeUpperCase(cast) : cast;
}

NodePointer BindTryCast(Call& call) {
  const Type type = TypeOfCast(call);
  return call.Strict(type, [converter = Converter(call.type(0), type, CastKind::kCast, call.rules)](
                               const Value* args, Value& out, Arena& arena) {
    if (converter.Convert(args[0], out, arena)) out = Value::Null();
    return Fault{};
  });
}

const FunctionEntry* FindFunction(std::string_view name) {
  static constexpr FunctionEntry kTryCast{"TRYCAST", 1, 1, BindTryCast};
  for (const auto functions : {ChoiceFunctions(), NumberFunctions(), TextFunctions(), DateTimeFunctions(),
                               std::span(&kTryCast, 1)}) {
    const auto found = std::ranges::find(functions, name, &FunctionEntry::name);
    if (found != functions.end()) return &*found;
  }
  return nullptr;
}

const FunctionEntry& RequireFunction(const sql::Expression& tree) {
  const FunctionEntry* entry = FindFunction(tree.text);
  if (entry != nullptr && !tree.window && !tree.distinct) return *entry;
  throw Error(ReturnCode::kUserError, fmt::format("the function {} is not available here", tree.text), 3706);
}

NodePointer BindFunction(Call& call) {
  const FunctionEntry& entry = RequireFunction(call.tree);
  if (call.args.size() >= entry.least_args && call.args.size() <= entry.most_args) return entry.bind(call);
  std::string counts = fmt::format("{}", entry.least_args);
  if (entry.most_args != entry.least_args)
    counts += entry.most_args == kAnyCount ? " or more" : fmt::format(" to {}", entry.most_args);
  throw UserError(fmt::format("{} takes {} argument{}, not {}", entry.name, counts, counts == "1" ? "" : "s",
                              call.args.size()));
}

NodePointer BindOperation(Call& call) {
  const TreeKind kind = call.tree.kind;
  if (call.tree.query)
    throw UserError("a subquery is not available here; run the statement outside the load task");
  if (kind <= TreeKind::kTypedLiteral) return BindLiteral(call);
  if (kind == TreeKind::kNegate || kind == TreeKind::kPlus) return BindSign(call);
  if (kind >= TreeKind::kPower && kind <= TreeKind::kSubtract) return BindArithmetic(call, kind);
  if (kind == TreeKind::kLike) return BindLike(call);
  if (kind >= TreeKind::kEqual && kind <= TreeKind::kOr) return BindPredicate(call);
  switch (kind) {
    case TreeKind::kConcat:
      return BindConcat(call);
    case TreeKind::kCase:
    case TreeKind::kSimpleCase:
      return BindCase(call);
    case TreeKind::kCast:
      return BindCast(call);
    case TreeKind::kTrim:
      return BindTrim(call);
    case TreeKind::kExtract:
      return BindExtract(call);
    case TreeKind::kFunction:
      return BindFunction(call);
    default:
      throw UserError(fmt::format("{} is not a value here", kind == TreeKind::kDefault ? "DEFAULT" : "*"));
  }
}

}  // namespace

NodePointer BindTree(const sql::Expression& tree, const Scope& scope, const ValueRules& rules) {
  try {
    if (tree.kind == TreeKind::kName || tree.kind == TreeKind::kParameter) return BindName(tree, scope);
    // An unknown function is the real mistake, whatever its arguments are.
    if (tree.kind == TreeKind::kFunction) RequireFunction(tree);
    Call call{tree, rules, scope.case_specific};
    for (const sql::Expression& child : tree.children) call.args.push_back(BindTree(child, scope, rules));
    return BindOperation(call);
  } catch (Error& error) {
    if (error.spot().line == 0) error.Locate(tree.place.Spot());
    throw;
  }
}

bool IsKnownFunction(std::string_view name) { return FindFunction(name) != nullptr; }

Signature SignatureOf(const sql::Expression& node, std::span<const Type> children, const ValueRules& rules) {
  Call call{node, rules, false};
  for (const Type& child : children) call.args.push_back(MakeInput({.type = child}));
  try {
    Signature signature{BindOperation(call)->type};
    for (const NodePointer& arg : call.args) signature.operands.push_back(arg->type);
    return signature;
  } catch (Error& error) {
    error.Locate(node.place.Spot());
    throw;
  }
}

}  // namespace longshore::eval
