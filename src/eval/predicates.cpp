#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "eval/call.h"
#include "eval/typing.h"
#include "value/compare.h"
#include "value/number.h"

namespace longshore::eval {
namespace {

using Predicate = sql::ExpressionKind;

bool OrderSatisfies(Predicate kind, int order) {
  switch (kind) {
    case Predicate::kEqual:
      return order == 0;
    case Predicate::kNotEqual:
      return order != 0;
    case Predicate::kLess:
      return order < 0;
    case Predicate::kLessOrEqual:
      return order <= 0;
    case Predicate::kGreater:
      return order > 0;
    default:
      return order >= 0;
  }
}

NodePointer Comparand(const NodePointer& operand, const Type& common, const ValueRules& rules) {
  const Type& type = operand->type;
  const bool stays =
      common.IsCharacter() ? type.IsCharacter() : common.kind == TypeKind::kNumber && type.IsNumeric();
  if (stays || type.kind == common.kind) return operand;
  return Coerced(operand, common, rules);
}

NodePointer MakeNot(const NodePointer& condition) {
  return MakeOperation(Action::kStrictCall, "NOT", condition->type, {condition},
                       [](const Value* args, Value& out, Arena&) {
                         out = Truth(args[0].int64() == 0);
                         return Fault{};
                       });
}

// Like AND or OR, but every test runs: a bad bound or item is a fault whatever the others say.
NodePointer CombineTests(Nodes tests, bool decisive) {
  const size_t count = tests.size();
  return MakeOperation(Action::kLenientCall, decisive ? "ANY" : "ALL", {.kind = TypeKind::kBoolean},
                       std::move(tests), [count, decisive](const Value* args, Value& out, Arena&) {
                         const auto has = [&](Value wanted) {
                           return std::any_of(args, args + count,
                                              [&](Value arg) { return arg.IdenticalTo(wanted); });
                         };
                         if (has(Truth(decisive))) {
                           out = Truth(decisive);
                         } else if (!has(Value::Null())) {
                           out = Truth(!decisive);
                         }
                         return Fault{};
                       });
}

NodePointer BindUnnegated(const Call& call) {
  const Nodes& args = call.args;
  const Predicate kind = call.tree.kind;
  Nodes tests;
  switch (kind) {
    case Predicate::kIsNull:
      return call.Lenient({.kind = TypeKind::kBoolean}, [](const Value* values, Value& out, Arena&) {
        out = Truth(values[0].is_null());
        return Fault{};
      });
    case Predicate::kBetween:
      return CombineTests({MakeComparison(Predicate::kGreaterOrEqual, args[0], args[1], call.rules),
                           MakeComparison(Predicate::kLessOrEqual, args[0], args[2], call.rules)},
                          false);
    case Predicate::kIn:
      for (const NodePointer& item : std::span(args).subspan(1)) {
        tests.push_back(MakeComparison(Predicate::kEqual, args[0], item, call.rules));
      }
      return CombineTests(std::move(tests), true);
    case Predicate::kNot:
      return MakeNot(MakeCondition(args[0], call.rules));
    case Predicate::kAnd:
    case Predicate::kOr:
      for (const NodePointer& arg : args) tests.push_back(MakeCondition(arg, call.rules));
      return MakeOperation(kind == Predicate::kAnd ? Action::kAnd : Action::kOr, "",
                           {.kind = TypeKind::kBoolean}, std::move(tests));
    default:
      return MakeComparison(kind, args[0], args[1], call.rules);
  }
}

}  // namespace

NodePointer MakeComparison(sql::ExpressionKind kind, const NodePointer& a, const NodePointer& b,
                           const ValueRules& rules) {
  const Type common = ComparisonType(a->type, b->type, rules);
  const TypeKind widest = std::max(a->type.kind, b->type.kind);
  if (kind > Predicate::kNotEqual && widest >= TypeKind::kJson) {
    throw UserError(fmt::format("only the database can put {} values in order", TypeName({.kind = widest})));
  }
  Nodes args = {Comparand(a, common, rules), Comparand(b, common, rules)};
  Function compare = [kind, comparer = Comparer(common)](const Value* values, Value& out, Arena&) {
    out = Truth(OrderSatisfies(kind, comparer.Compare(values[0], values[1])));
    return Fault{};
  };
  if (common.kind == TypeKind::kNumber) {
    compare = [kind, left = args[0]->type, right = args[1]->type](const Value* values, Value& out, Arena&) {
      out = Truth(
          OrderSatisfies(kind, CompareDecimals(DecimalOf(values[0], left), DecimalOf(values[1], right))));
      return Fault{};
    };
  }
  return MakeOperation(Action::kStrictCall, fmt::format("COMPARE {}", static_cast<int>(kind)),
                       {.kind = TypeKind::kBoolean}, std::move(args), std::move(compare));
}

NodePointer MakeCondition(const NodePointer& operand, const ValueRules& rules) {
  const Type& type = operand->type;
  if (type.kind <= TypeKind::kBoolean) return Coerced(operand, {.kind = TypeKind::kBoolean}, rules);
  if (!type.IsNumeric()) throw UserError(fmt::format("a condition is needed here, not a {}", TypeName(type)));
  return MakeComparison(Predicate::kNotEqual, operand,
                        MakeConstant(Value::Integer(0), {.kind = TypeKind::kByteInt}), rules);
}

NodePointer BindPredicate(Call& call) {
  const NodePointer condition = BindUnnegated(call);
  return call.tree.negated ? MakeNot(condition) : condition;
}

}  // namespace longshore::eval
