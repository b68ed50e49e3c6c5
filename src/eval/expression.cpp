#include "eval/expression.h"

#include <algorithm>

#include "eval/branches.h"
#include "eval/call.h"
#include "eval/node.h"

namespace longshore::eval {
namespace {

void CollectReads(const Node& node, Source source, std::vector<size_t>& positions) {
  if (node.action == Action::kInput && node.source == source) positions.push_back(node.index);
  for (const NodePointer& arg : node.args) CollectReads(*arg, source, positions);
}

bool SameNodes(const NodePointer& a, const NodePointer& b) {
  if (a->action != b->action || a->type != b->type || a->name != b->name || a->source != b->source ||
      a->index != b->index) {
    return false;
  }
  const bool same_constant = a->text && b->text ? *a->text == *b->text : a->constant.IdenticalTo(b->constant);
  return same_constant && std::ranges::equal(a->args, b->args, SameNodes);
}

NodePointer WithPartsHoisted(const NodePointer& node, bool surely_runs,
                             const std::function<size_t(const NodePointer&)>& hoist) {
  if (!node->reads_record) return node;
  // Several parts may share one RANDOM, so it is drawn by itself.
  const bool is_input = node->action == Action::kInput || node->action == Action::kRandom;
  if ((is_input || (surely_runs && !node->varies)) && !node->reads_row) {
    return MakeInput({Source::kRecord, hoist(node), node->type});
  }
  Nodes args;
  for (const NodePointer& arg : node->args) {
    args.push_back(
        WithPartsHoisted(arg, surely_runs && (args.empty() || node->action < Action::kAnd), hoist));
  }
  return WithArguments(*node, std::move(args));
}

}  // namespace

Expression Expression::Bind(const sql::Expression& tree, const Scope& scope, const ValueRules& rules) {
  return Expression(BindTree(tree, scope, rules));
}

Expression Expression::Read(const Input& input) { return Expression(MakeInput(input)); }

Expression Expression::Constant(Value value, const Type& type) {
  return Expression(MakeConstant(value, type));
}

Expression Expression::AssignedTo(const Type& type, const ValueRules& rules) const {
  return Expression(ConvertByBranches(root_, type, CastKind::kAssign, rules));
}

Expression Expression::ConvertedTo(const Type& type, CastKind kind, const ValueRules& rules) const {
  return Expression(MakeConversion(root_, type, kind, rules));
}

Expression Expression::UpperCased() const { return Expression(MakeUpperCase(root_)); }

const Type& Expression::type() const { return root_->type; }

Fault Expression::Evaluate(const Inputs& inputs, Arena& arena, Value& result) const {
  // The caller's `result` may be one of the inputs.
  Value value;
  if (root_->varies) DrawAfresh();
  const Fault fault = eval::Evaluate(*root_, inputs, arena, value);
  result = fault ? Value::Null() : value;
  return fault;
}

std::vector<size_t> Expression::Reads(Source source) const {
  std::vector<size_t> positions;
  CollectReads(*root_, source, positions);
  std::ranges::sort(positions);
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  return positions;
}

bool Expression::SameAs(const Expression& other) const { return SameNodes(root_, other.root_); }

std::optional<Expression::Chain> Expression::AsChain() const {
  std::vector<Converter> steps;
  const Node* node = root_.get();
  for (; node->converter; node = node->args[0].get()) {
    if (!node->converter->changes_nothing()) steps.insert(steps.begin(), *node->converter);
  }
  if (node->action != Action::kInput) return std::nullopt;
  return Chain{{node->source, node->index, node->type}, std::move(steps)};
}

Expression Expression::HoistRecordParts(const std::function<size_t(const Expression&)>& hoist) const {
  return Expression(
      WithPartsHoisted(root_, true, [&](const NodePointer& part) { return hoist(Expression(part)); }));
}

}  // namespace longshore::eval
