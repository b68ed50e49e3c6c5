#include "eval/node.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "base/error.h"
#include "value/format/datetime_format.h"
#include "value/interval.h"

namespace longshore::eval {
namespace {

Fault EvaluateCall(const Node& node, const Inputs& inputs, Arena& arena, Value& out) {
  std::array<Value, 4> few;
  const size_t count = node.args.size();
  Value* args = count <= few.size() ? few.data() : arena.AllocateValues(count).data();
  bool has_null = false;
  for (size_t index = 0; index < count; ++index) {
    if (const Fault fault = Evaluate(*node.args[index], inputs, arena, args[index])) return fault;
    has_null = has_null || args[index].is_null();
  }
  out = Value::Null();
  return has_null && node.action != Action::kLenientCall ? Fault{} : node.function(args, out, arena);
}

// `decisive` is the truth value that ends the search: false for AND, true for OR.
Fault EvaluateLogic(const Node& node, bool decisive, const Inputs& inputs, Arena& arena, Value& out) {
  bool is_unknown = false;
  for (const NodePointer& arg : node.args) {
    if (const Fault fault = Evaluate(*arg, inputs, arena, out)) return fault;
    if (!out.is_null() && (out.int64() != 0) == decisive) return {};
    is_unknown = is_unknown || out.is_null();
  }
  if (is_unknown) out = Value::Null();
  return {};
}

Fault EvaluateCase(const Node& node, const Inputs& inputs, Arena& arena, Value& out) {
  for (size_t index = 0; index + 1 < node.args.size(); index += 2) {
    if (const Fault fault = Evaluate(*node.args[index], inputs, arena, out)) return fault;
    if (!out.is_null() && out.int64() != 0) return Evaluate(*node.args[index + 1], inputs, arena, out);
  }
  return Evaluate(*node.args.back(), inputs, arena, out);
}

Fault EvaluateCoalesce(const Node& node, const Inputs& inputs, Arena& arena, Value& out) {
  for (const NodePointer& arg : node.args) {
    if (const Fault fault = Evaluate(*arg, inputs, arena, out)) return fault;
    if (!out.is_null()) break;
  }
  return {};
}

NodePointer FinishNode(Node node) {
  // BETWEEN, IN and their kin use their operand more than once, so nesting them multiplies the work.
  constexpr size_t kHeaviest = 1'000'000;
  node.varies = node.action == Action::kRandom;
  node.reads_record = node.varies;
  node.reads_row = false;
  node.weight = 1;
  for (const NodePointer& arg : node.args) {
    node.reads_record = node.reads_record || arg->reads_record;
    node.varies = node.varies || arg->varies;
    node.reads_row = node.reads_row || arg->reads_row;
    node.is_clock =
        node.is_clock || (arg->is_clock && node.type.IsZoned() && node.action <= Action::kStrictCall);
    node.weight += arg->weight;
  }
  if (node.weight > kHeaviest)
    throw UserError("this expression takes over a million steps to evaluate; split it up");
  if (!node.reads_record && !node.reads_row) {
    Arena arena;
    Value value;
    if (!Evaluate(node, {}, arena, value)) return MakeConstant(value, node.type, node.is_clock);
  }
  return std::make_shared<const Node>(std::move(node));
}

Fault StoreWallTime(Moment moment, const Type& type, Value& out) {
  moment.micros -= FloorModulo(moment.micros, MicrosPerTick(type.scale));
  if (!type.IsZoned()) moment.zone_minutes = 0;
  return StoreMoment(moment, type.kind, out);
}

// What a type with fewer decimals, or with no zone, sees of the clock.
NodePointer ClockAsReadFor(const NodePointer& clock, const Type& reader) {
  const Type& from = clock->type;
  Type type{.kind = from.kind, .scale = std::min(from.scale, reader.scale)};
  if (!reader.IsZoned()) type.kind = from.IsTime() ? TypeKind::kTime : TypeKind::kTimestamp;
  return MakeOperation(Action::kStrictCall, "CLOCK", type, {clock},
                       [from, type](const Value* args, Value& out, Arena&) {
                         return StoreWallTime(MomentOf(args[0], from), type, out);
                       });
}

}  // namespace

Fault Evaluate(const Node& node, const Inputs& inputs, Arena& arena, Value& out) {
  switch (node.action) {
    case Action::kConstant:
      out = node.constant;
      return {};
    case Action::kInput:
      out = (node.source == Source::kRecord ? inputs.record : inputs.row)[node.index];
      return {};
    case Action::kConvert:
      if (const Fault fault = Evaluate(*node.args[0], inputs, arena, out)) return fault;
      return node.converter->Convert(out, out, arena);
    case Action::kAnd:
    case Action::kOr:
      return EvaluateLogic(node, node.action == Action::kOr, inputs, arena, out);
    case Action::kCase:
      return EvaluateCase(node, inputs, arena, out);
    case Action::kCoalesce:
      return EvaluateCoalesce(node, inputs, arena, out);
    default:
      return EvaluateCall(node, inputs, arena, out);
  }
}

NodePointer MakeConstant(Value value, const Type& type, bool is_clock) {
  Node node{.type = type, .constant = value, .is_clock = is_clock};
  if (type.HoldsText() && !value.is_null()) {
    node.text = std::make_shared<const std::string>(value.text());
    node.constant = Value::Text(*node.text);
  }
  return std::make_shared<const Node>(std::move(node));
}

NodePointer MakeInput(const Input& input) {
  return std::make_shared<const Node>(Node{.action = Action::kInput,
                                           .type = input.type,
                                           .source = input.source,
                                           .index = input.index,
                                           .reads_record = input.source == Source::kRecord,
                                           .reads_row = input.source == Source::kRow});
}

NodePointer MakeOperation(Action action, std::string name, const Type& type, Nodes args, Function function) {
  return FinishNode({.action = action,
                     .type = type,
                     .name = std::move(name),
                     .args = std::move(args),
                     .function = std::move(function)});
}

NodePointer MakeConversion(const NodePointer& operand, const Type& type, CastKind kind,
                           const ValueRules& rules) {
  const Type& from = operand->type;
  if (from == type) return operand;
  if (operand->is_clock && from.kind == TypeKind::kFloat && type.IsTime()) {
    return MakeConversion(MakeClock({.kind = TypeKind::kTimeTz}, rules), type, kind, rules);
  }
  if (operand->is_clock && from.IsZoned() && type.IsDateTime() &&
      (!type.IsZoned() || type.scale < from.scale)) {
    return MakeConversion(ClockAsReadFor(operand, type), type, kind, rules);
  }
  return FinishNode({.action = Action::kConvert,
                     .type = type,
                     .name = fmt::format("{} {}", static_cast<int>(kind), static_cast<int>(rules.date_form)),
                     .args = {operand},
                     .converter = Converter(from, type, kind, rules),
                     .is_coercion = kind == CastKind::kAssign});
}

NodePointer WithArguments(const Node& node, Nodes args) {
  Node copy = node;
  copy.args = std::move(args);
  return FinishNode(std::move(copy));
}

NodePointer MakeClock(const Type& type, const ValueRules& rules) {
  Value value;
  const Fault fault = StoreWallTime(Now(rules), type, value);
  LS_CHECK(!fault);
  return MakeConstant(value, type, type.IsZoned());
}

}  // namespace longshore::eval
