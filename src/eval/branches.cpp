#include "eval/branches.h"

#include <algorithm>
#include <utility>

#include "sql/ast.h"
#include "value/number.h"

namespace longshore::eval {
namespace {

// Every second one from `first` on, and the last.
std::vector<size_t> Alternating(size_t first, size_t children) {
  std::vector<size_t> positions;
  for (size_t position = first; position < children; position += 2) positions.push_back(position);
  if (positions.back() + 1 < children) positions.push_back(children - 1);
  return positions;
}

std::vector<size_t> Consecutive(size_t first, size_t children) {
  std::vector<size_t> positions;
  for (size_t position = first; position < children; ++position) positions.push_back(position);
  return positions;
}

std::vector<size_t> BranchesOfNode(const Node& node) {
  if (node.action == Action::kCase) return Alternating(1, node.args.size());
  return node.action == Action::kCoalesce ? Consecutive(0, node.args.size()) : std::vector<size_t>();
}

// An engine's numeric that is read only to be stored again keeps its spelling.
NodePointer AsStored(const NodePointer& value, const Type& wanted) {
  const bool is_read = value->is_coercion && value->args[0]->type == wanted && wanted.IsSpelled();
  return is_read ? value->args[0] : value;
}

NodePointer BranchAsWritten(const NodePointer& branch, const Type& wanted) {
  const NodePointer stored = AsStored(branch, wanted);
  const bool is_unified = stored == branch && branch->is_coercion && branch->args[0]->type.IsNumeric();
  return is_unified ? AsStored(branch->args[0], wanted) : stored;
}

bool LosesDigits(const Node& choice, const Type& wanted, const ValueRules& rules) {
  return std::ranges::any_of(BranchesOfNode(choice), [&](size_t position) {
    const NodePointer branch = BranchAsWritten(choice.args[position], wanted);
    return MayLoseDigits(branch->type, choice.type, wanted, rules) || LosesDigits(*branch, wanted, rules);
  });
}

}  // namespace

bool MayLoseDigits(const Type& branch, const Type& common, const Type& wanted, const ValueRules& rules) {
  constexpr int kDigitsOfFloat = 15;
  if (wanted.IsSpelled() && branch == wanted) return true;
  if (rules.teradata || !branch.IsNumeric() || !ComputedType(wanted).IsNumeric()) return false;
  if (common.IsCharacter()) return branch.kind == TypeKind::kFloat || !branch.format.empty();
  return common.kind == TypeKind::kFloat && branch.kind != TypeKind::kFloat &&
         wanted.kind != TypeKind::kFloat && DigitsOf(branch) > kDigitsOfFloat;
}

std::vector<size_t> BranchesOf(const sql::Expression& choice, size_t children) {
  if (choice.kind == sql::ExpressionKind::kCase) return Alternating(1, children);
  if (choice.kind == sql::ExpressionKind::kSimpleCase) return Alternating(2, children);
  if (choice.kind != sql::ExpressionKind::kFunction) return {};
  if (choice.text == "DECODE") return Alternating(2, children);
  if (choice.text == "NULLIF") return {0};
  if (choice.text == "NVL2") return Consecutive(1, children);
  return choice.text == "COALESCE" || choice.text == "NVL" ? Consecutive(0, children) : std::vector<size_t>();
}

NodePointer ConvertByBranches(const NodePointer& value, const Type& type, CastKind kind,
                              const ValueRules& rules) {
  if (!LosesDigits(*value, type, rules)) return MakeConversion(AsStored(value, type), type, kind, rules);
  Nodes args = value->args;
  for (const size_t position : BranchesOfNode(*value))
    args[position] = ConvertByBranches(BranchAsWritten(args[position], type), type, kind, rules);
  return MakeOperation(value->action, value->name, type, std::move(args));
}

}  // namespace longshore::eval
