#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/failure.h"
#include "eval/branches.h"
#include "eval/functions/aggregates.h"
#include "eval/typing.h"
#include "query/bind/binder.h"
#include "sql/print.h"
#include "value/codes.h"
#include "value/format/render.h"

namespace longshore::query {
namespace {

using SyntaxKind = sql::ExpressionKind;

// Aliases build on each other, so a term may be deeper than any expression that the parser takes.
constexpr int kDeepestTerm = 4 * sql::kNestingMax;

[[noreturn]] void RefuseDepth() { throw UserError("too many aliases are built on each other here"); }

bool IsOpaque(const Term* term) { return term->type.kind == TypeKind::kOpaque; }

size_t ColumnsFoundIn(const Scope* scope) {
  return scope == nullptr ? 0 : scope->columns_found + ColumnsFoundIn(scope->outer);
}

void RequireCondition(const Type& type) {
  if (type.kind <= TypeKind::kFloat || type.kind == TypeKind::kOpaque) return;
  throw UserError(fmt::format("a condition is needed here, not a {}", TypeName(type)));
}

// The evaluator cannot order or compute with the types that only an engine has, but a query can.
std::optional<Type> TypeByEngine(const sql::Expression& expression,
                                 const std::vector<const Term*>& operands) {
  if (expression.kind >= SyntaxKind::kMultiply && expression.kind <= SyntaxKind::kSubtract)
    return std::ranges::any_of(operands, IsOpaque) ? std::optional(Type{TypeKind::kOpaque}) : std::nullopt;
  const bool is_test = expression.kind >= SyntaxKind::kEqual && expression.kind <= SyntaxKind::kOr &&
                       expression.kind != SyntaxKind::kLike;
  const auto is_foreign = [](const Term* term) { return term->type.kind >= TypeKind::kJson; };
  return is_test && std::ranges::any_of(operands, is_foreign) ? std::optional(Type{TypeKind::kBoolean})
                                                              : std::nullopt;
}

bool IsComparison(const sql::Expression& expression) {
  return expression.kind >= SyntaxKind::kEqual && expression.kind <= SyntaxKind::kIn;
}

const Term& AsWritten(const Term& branch) {
  const auto* conversion = branch.As<term::Conversion>();
  const bool is_unified =
      conversion != nullptr && conversion->kind == CastKind::kAssign && branch.operands[0]->type.IsNumeric();
  return is_unified ? *branch.operands[0] : branch;
}

}  // namespace

void RequireKnownFunction(const sql::Expression& call) {
  if (eval::FindFunction(call) != nullptr || eval::FindAggregate(call) != nullptr) return;
  if ((call.text == "DATABASE" || call.text == "SESSION") && call.children.empty()) return;
  throw Error(ReturnCode::kUserError,
              fmt::format("Longshore has no function {}{}", call.text, call.window ? " with OVER" : ""),
              engine::failure::kSyntax, call.place.Spot());
}

const Term* Binder::Make(Term term, const std::optional<std::string>& identity) {
  for (const Term* part : PartsOf(term)) {
    term.height = std::max(term.height, part->height + 1);
    term.size = std::min(term.size + part->size, Term::kHugeSize);
  }
  if (term.height > kDeepestTerm) RefuseDepth();
  if (!identity) return &terms_.emplace_back(std::move(term));
  std::string key = fmt::format("{} {}", term.what.index(), term.operands.size());
  for (const Term* operand : term.operands) key += fmt::format(" {}", static_cast<const void*>(operand));
  key += ' ' + *identity;
  for (auto [known, end] = known_terms_.equal_range(key); known != end; ++known) {
    if (known->second->type == term.type) return known->second;
  }
  return known_terms_.emplace(std::move(key), &terms_.emplace_back(std::move(term)))->second;
}

const Term* Binder::Converted(const Term* value, const Type& type, CastKind kind) {
  if (value->type == type) return value;
  return Make({term::Conversion{kind}, type, {value}}, std::to_string(static_cast<int>(kind)));
}

bool Binder::IsConstant(const sql::Expression& expression) const {
  if (expression.query || expression.kind == SyntaxKind::kName || expression.kind == SyntaxKind::kStar)
    return false;
  if (expression.kind == SyntaxKind::kFunction) {
    const eval::FunctionEntry* entry = eval::FindFunction(expression);
    if (entry == nullptr || entry->trait == eval::Trait::kVaries) return false;
    if (options_.is_stored && entry->trait == eval::Trait::kReadsSession) return false;
  }
  return std::ranges::all_of(expression.children,
                             [this](const sql::Expression& child) { return IsConstant(child); });
}

// Sets `type` even if the value cannot be computed.
eval::Expression Binder::Compute(const sql::Expression& expression, const Column* column, Type& type) const {
  std::vector<Value> record;
  eval::Scope scope;
  scope.parameter = [&](std::string_view name) -> std::optional<eval::Input> {
    const auto found = std::ranges::find_if(options_.parameters,
                                            [&](const Parameter& it) { return SameName(it.name, name); });
    if (found == options_.parameters.end()) return std::nullopt;
    record.push_back(found->value);
    return eval::Input{.index = record.size() - 1, .type = found->type};
  };
  eval::Expression bound = eval::Expression::Bind(expression, scope, options_.rules);
  if (column != nullptr) bound = bound.AssignedTo(column->type, options_.rules);
  if (column != nullptr && column->uppercase) bound = bound.UpperCased();
  type = bound.type();
  Arena arena;
  Value value = Value::Null();
  if (const Fault fault = bound.Evaluate({.record = record.data()}, arena, value)) {
    throw Error(ReturnCode::kSevere,
                fmt::format("{}{} {}", sql::Print(expression),
                            column == nullptr ? "" : fmt::format(", for {},", column->name), fault.reason),
                code::ForSql(fault.code), expression.place.Spot());
  }
  // What the evaluator has folded by itself still knows whether it is the clock, which converts as no other
  // value.
  return record.empty() && IsConstant(expression) ? bound : eval::Expression::Constant(value, type);
}

Value Binder::Evaluate(const sql::Expression& expression, const Column& column, Arena& arena) const {
  Type type;
  Value value;
  const eval::Expression constant = Compute(expression, &column, type);
  LS_CHECK(!constant.Evaluate({}, arena, value));
  return type.HoldsText() && !value.is_null() ? arena.CopyText(value.text()) : value;
}

const Term* Binder::ConstantTerm(const eval::Expression& constant) {
  Arena arena;
  Value value;
  LS_CHECK(!constant.Evaluate({}, arena, value));
  return Make({term::Constant{constant}, constant.type()},
              value.is_null() ? "" : '=' + RenderValue(value, constant.type()));
}

const Term* Binder::Fold(const sql::Expression& expression, const Column* column) {
  Type type;
  try {
    return ConstantTerm(Compute(expression, column, type));
  } catch (const Error& error) {
    // In a CASE, it only fails if its branch is taken.
    if (open_cases_ == 0 || error.return_code() != ReturnCode::kSevere) throw;
    return Make({term::Failure{error.number(), error.what()}, type}, error.what());
  }
}

const Term* Binder::Expression(const sql::Expression& expression, Scope& scope) try {
  if (IsConstant(expression)) return Fold(expression, nullptr);
  if (++depth_ > 2 * sql::kNestingMax) RefuseDepth();
  const Term* term = Dispatch(expression, scope);
  --depth_;
  return term;
} catch (Error& error) {
  error.Locate(expression.place.Spot());
  throw;
}

const Term* Binder::Condition(const sql::Expression& expression, Scope& scope) try {
  const Term* condition = Expression(expression, scope);
  RequireCondition(condition->type);
  return condition;
} catch (Error& error) {
  error.Locate(expression.place.Spot());
  throw;
}

const Term* Binder::Assigned(const sql::Expression& expression, Scope& scope, const Column& column) {
  return IsConstant(expression) ? Fold(expression, &column) : Assigned(Expression(expression, scope), column);
}

const Term* Binder::Assigned(const Term* value, const Column& column) {
  if (LosesDigits(*value, column.type)) return ByBranches(*value, column.type, {.column = column.name});
  if (value->type == column.type && !column.uppercase) return value;
  return Make({term::Conversion{.column = column.name, .uppercases = column.uppercase}, column.type, {value}},
              std::nullopt);
}

bool Binder::LosesDigits(const Term& choice, const Type& wanted) const {
  const auto* operation = choice.As<term::Operation>();
  if (operation == nullptr) return false;
  return std::ranges::any_of(eval::BranchesOf(operation->syntax, choice.operands.size()),
                             [&](size_t position) {
                               const Term& branch = AsWritten(*choice.operands[position]);
                               return eval::MayLoseDigits(branch.type, choice.type, wanted, options_.rules) ||
                                      LosesDigits(branch, wanted);
                             });
}

const Term* Binder::ByBranches(const Term& value, const Type& type, const term::Conversion& conversion) {
  if (!LosesDigits(value, type))
    return value.type == type
               ? &value
               : Make({conversion, type, {&value}},
                      fmt::format("{} {}", static_cast<int>(conversion.kind), conversion.column));
  const term::Operation& choice = *value.As<term::Operation>();
  std::vector<const Term*> operands = value.operands;
  for (const size_t position : eval::BranchesOf(choice.syntax, operands.size()))
    operands[position] = ByBranches(AsWritten(*operands[position]), type, conversion);
  return Make({choice, type, operands},
              fmt::format("by branches {} {}", static_cast<int>(choice.syntax.kind), choice.syntax.text));
}

const Term* Binder::Dispatch(const sql::Expression& expression, Scope& scope) {
  if (const std::optional<sql::Expression> member = AsJsonMember(expression, scope))
    return Operation(*member, scope);
  if (expression.kind == SyntaxKind::kName) return Name(expression, scope);
  if (expression.kind == SyntaxKind::kStar) throw UserError("* is not a value here");
  if (expression.query) return Subquery(expression, scope);
  if (eval::FindFunction(expression) != nullptr) return Operation(expression, scope);
  RequireKnownFunction(expression);
  if (expression.text == "SESSION") return Make({term::SessionNumber{}, {TypeKind::kInteger}}, "");
  if (expression.text != "DATABASE") return Aggregate(expression, scope);
  if (options_.is_stored)
    throw UserError("DATABASE cannot stand in a view, a default or a CHECK; write the database's name");
  return ConstantTerm(eval::Expression::Constant(Value::Text(options_.database),
                                                 {.kind = TypeKind::kVarChar, .length = 128}));
}

std::vector<const Term*> Binder::Operands(const sql::Expression& expression, Scope& scope) {
  std::vector<const Term*> operands;
  operands.reserve(expression.children.size());
  for (const sql::Expression& child : expression.children) operands.push_back(Expression(child, scope));
  return operands;
}

const Term* Binder::Operation(const sql::Expression& expression, Scope& scope) {
  const eval::Trait trait = eval::FindFunction(expression)->trait;
  const int opens = trait == eval::Trait::kSkipsOperands ? 1 : 0;
  open_cases_ += opens;
  std::vector<const Term*> operands = Operands(expression, scope);
  open_cases_ -= opens;

  std::optional<Type> result = TypeByEngine(expression, operands);
  if (!result) {
    std::vector<Type> types;
    types.reserve(operands.size());
    for (const Term* operand : operands) types.push_back(operand->type);
    const eval::Signature signature = eval::SignatureOf(expression, types, options_.rules);
    const auto number = std::ranges::find_if(types, &Type::IsNumeric);
    for (size_t index = 0; index < operands.size(); ++index) {
      const Type& wanted = signature.operands[index];
      if (LosesDigits(*operands[index], wanted)) {
        operands[index] = ByBranches(*operands[index], wanted, {signature.conversion});
      } else if (IsComparison(expression) && number != types.end() &&
                 LosesDigits(*operands[index], *number)) {
        operands[index] =
            ByBranches(*operands[index], eval::ComparisonType(types[index], *number, options_.rules), {});
      } else {
        operands[index] = Converted(operands[index], wanted, signature.conversion);
      }
    }
    result = signature.result;
  }
  // TYPE reads no value, so its operand needs no place in GROUP BY either.
  if (expression.kind == SyntaxKind::kFunction && expression.text == "TYPE")
    operands[0] = ConstantTerm(eval::Expression::Constant(Value::Null(), operands[0]->type));
  const sql::Expression syntax{.kind = expression.kind,
                               .negated = expression.negated,
                               .postfix = expression.postfix,
                               .uppercase = expression.uppercase,
                               .text = expression.kind == SyntaxKind::kCast ? "" : expression.text,
                               .place = expression.place};
  if (trait == eval::Trait::kVaries) {
    for (const Range& range : scope.ranges) {
      if (!range.columns.empty()) operands.push_back(range.columns[0].value);
    }
    return Make({term::Operation{syntax}, *result, operands}, std::nullopt);
  }
  if (syntax.kind == SyntaxKind::kCast && LosesDigits(*operands[0], *result))
    return ByBranches(*operands[0], *result, {eval::KindOfCast(expression)});
  // A TITLE or a NAMED changes no value.
  if (syntax.kind == SyntaxKind::kCast && !syntax.uppercase && operands[0]->type == *result)
    return operands[0];
  return Make({term::Operation{syntax}, *result, operands},
              fmt::format("{} {} {} {} {}", static_cast<int>(syntax.kind), syntax.negated, syntax.postfix,
                          syntax.uppercase, syntax.text));
}

const Term* Binder::Subquery(const sql::Expression& expression, Scope& scope) {
  const std::vector<const Term*> operands = Operands(expression, scope);
  const size_t found = ColumnsFoundIn(&scope);
  const BoundQuery& query = Query(*expression.query, &scope);
  const size_t needed = std::max<size_t>(operands.size(), 1);
  if (expression.kind != SyntaxKind::kExists && query.columns.size() != needed)
    throw UserError(
        fmt::format("the subquery gives {} columns, where {} are needed", query.columns.size(), needed));
  return Make(
      {term::Subquery{expression.kind, expression.negated, expression.text, &query,
                      ColumnsFoundIn(&scope) > found},
       expression.kind == SyntaxKind::kSubquery ? query.columns.front().type : Type{TypeKind::kBoolean},
       operands},
      std::nullopt);
}

}  // namespace longshore::query
