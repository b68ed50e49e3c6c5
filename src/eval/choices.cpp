// CASE, and the functions that pick one of their arguments.

#include <array>

#include "eval/call.h"
#include "eval/typing.h"
#include "value/compare.h"

namespace longshore::eval {
namespace {

// Converts the nodes at `positions` to their common type, and returns it.
Type UnifyBranches(Nodes& nodes, const std::vector<size_t>& positions, const ValueRules& rules) {
  std::vector<Type> types;
  types.reserve(positions.size());
  for (const size_t position : positions) types.push_back(nodes[position]->type);
  Type common = CommonType(types);
  for (const size_t position : positions) nodes[position] = Coerced(nodes[position], common, rules);
  return common;
}

Type UnifyArguments(Call& call) {
  std::vector<size_t> positions;
  while (positions.size() < call.args.size()) positions.push_back(positions.size());
  return UnifyBranches(call.args, positions, call.rules);
}

// `parts` is [when, then, ..., else].
NodePointer MakeCase(Nodes parts, const ValueRules& rules) {
  std::vector<size_t> results;
  for (size_t index = 0; index + 1 < parts.size(); index += 2) {
    parts[index] = MakeCondition(parts[index], rules);
    results.push_back(index + 1);
  }
  results.push_back(parts.size() - 1);
  const Type type = UnifyBranches(parts, results, rules);
  return MakeOperation(Action::kCase, "", type, std::move(parts));
}

NodePointer NullLiteral() { return MakeConstant(Value::Null(), {}); }
NodePointer ZeroLiteral() { return MakeConstant(Value::Integer(0), {.kind = TypeKind::kByteInt}); }

NodePointer MakeEquality(const NodePointer& a, const NodePointer& b, const ValueRules& rules) {
  return MakeComparison(sql::ExpressionKind::kEqual, a, b, rules);
}

NodePointer MakeNullTest(Nodes operands) {
  const size_t last = operands.size() - 1;
  return MakeOperation(Action::kLenientCall, "ARE NULL", {.kind = TypeKind::kBoolean}, std::move(operands),
                       [last](const Value* args, Value& out, Arena&) {
                         out = Truth(args[0].is_null() && args[last].is_null());
                         return Fault{};
                       });
}

NodePointer BindCoalesce(Call& call) {
  const Type type = UnifyArguments(call);
  return MakeOperation(Action::kCoalesce, "", type, call.args);
}

NodePointer BindNvl2(Call& call) {
  return MakeCase({MakeNullTest({call.args[0]}), call.args[2], call.args[1]}, call.rules);
}

NodePointer BindNullIf(Call& call) {
  return MakeCase({MakeEquality(call.args[0], call.args[1], call.rules), NullLiteral(), call.args[0]},
                  call.rules);
}

NodePointer BindNullIfZero(Call& call) {
  call.TakeNumber(0);
  return MakeCase({MakeEquality(call.args[0], ZeroLiteral(), call.rules), NullLiteral(), call.args[0]},
                  call.rules);
}

NodePointer BindZeroIfNull(Call& call) {
  const Type type = call.TakeNumber(0);
  return MakeOperation(Action::kCoalesce, "", type, {call.args[0], Coerced(ZeroLiteral(), type, call.rules)});
}

// Like a simple CASE, but NULL matches NULL.
NodePointer BindDecode(Call& call) {
  const NodePointer& operand = call.args[0];
  Nodes parts(call.args.begin() + 1, call.args.end());
  if (parts.size() % 2 == 0) parts.push_back(NullLiteral());
  for (size_t index = 0; index + 1 < parts.size(); index += 2) {
    parts[index] = MakeOperation(
        Action::kOr, "", {.kind = TypeKind::kBoolean},
        {MakeEquality(operand, parts[index], call.rules), MakeNullTest({operand, parts[index]})});
  }
  return MakeCase(std::move(parts), call.rules);
}

// `kSign` is 1 for the greatest.
template <int kSign>
NodePointer BindExtreme(Call& call) {
  // Among numbers or dates, text is read as one of them, as in a comparison.
  for (size_t index = 0; index < call.args.size(); ++index) {
    for (size_t other = 0; other < call.args.size() && call.type(index).IsCharacter(); ++other) {
      if (call.type(other).IsNumeric() || call.type(other).IsDateTime()) {
        call.Take(index, ComparisonType(call.type(index), call.type(other), call.rules));
      }
    }
  }
  const Type type = UnifyArguments(call);
  return call.Strict(
      type, [count = call.args.size(), comparer = Comparer(type)](const Value* args, Value& out, Arena&) {
        out = args[0];
        for (const Value arg : std::span(args, count)) {
          if (kSign > 0 ? comparer.Compare(arg, out) > 0 : comparer.Compare(arg, out) < 0) out = arg;
        }
        return Fault{};
      });
}

}  // namespace

NodePointer BindCase(Call& call) {
  if (call.tree.kind == sql::ExpressionKind::kCase) return MakeCase(call.args, call.rules);
  Nodes parts(call.args.begin() + 1, call.args.end());
  for (size_t index = 0; index + 1 < parts.size(); index += 2)
    parts[index] = MakeEquality(call.args[0], parts[index], call.rules);
  return MakeCase(std::move(parts), call.rules);
}

std::span<const FunctionEntry> ChoiceFunctions() {
  static constexpr auto kEntries = std::to_array<FunctionEntry>({
      {"COALESCE", 2, kAnyCount, BindCoalesce},
      {"DECODE", 3, kAnyCount, BindDecode},
      {"GREATEST", 1, kAnyCount, BindExtreme<1>},
      {"LEAST", 1, kAnyCount, BindExtreme<-1>},
      {"NULLIF", 2, 2, BindNullIf},
      {"NULLIFZERO", 1, 1, BindNullIfZero},
      {"NVL", 2, 2, BindCoalesce},
      {"NVL2", 3, 3, BindNvl2},
      {"ZEROIFNULL", 1, 1, BindZeroIfNull},
  });
  return kEntries;
}

}  // namespace longshore::eval
