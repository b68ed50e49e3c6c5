// CASE, and the functions that pick one of their arguments.

#include <fmt/core.h>

#include <array>

#include "eval/functions/shared.h"
#include "eval/sql/conversion.h"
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

// As text, a branch must not take PostgreSQL's padded type from another.
std::string AsBranch(const SqlCall& call, const Fragment& value) {
  const std::string sql = ConvertSql(call.printer, value, call.result).sql;
  return call.result.IsCharacter() ? call.printer.Cast(sql, call.result) : sql;
}

// Each of `conditions` leads to every second argument from `first` on.
Fragment PrintBranches(const SqlCall& call, const std::string& subject,
                       const std::vector<std::string>& conditions, size_t first) {
  std::string sql = "CASE" + subject;
  for (size_t index = 0; index < conditions.size(); ++index)
    sql += fmt::format(" WHEN {} THEN {}", conditions[index], AsBranch(call, call.args[first + (2 * index)]));
  if (call.args.size() == first + (2 * conditions.size())) sql += " ELSE " + AsBranch(call, call.args.back());
  return call.Give(sql + " END");
}

// The first argument picks the branch. If it is computed, it gives the branch's number, so that no result is
// computed where the argument has its name.
Fragment PrintPicked(const SqlCall& call, bool null_matches) {
  const auto tests_of = [&](const Fragment& operand) {
    std::vector<std::string> tests;
    for (size_t index = 1; index + 1 < call.args.size(); index += 2) {
      tests.push_back(
          call.printer
              .With(call.args[index],
                    [&](const Fragment& sought) {
                      const std::string equal = PrintComparison(call.printer, "=", operand, sought);
                      return Fragment{null_matches ? fmt::format("({} OR ({} IS NULL AND {} IS NULL))", equal,
                                                                 operand.sql, sought.sql)
                                                   : equal};
                    })
              .sql);
    }
    return tests;
  };
  if (call.args[0].constant || IsAtom(call[0])) return PrintBranches(call, "", tests_of(call.args[0]), 2);
  const auto number_of = [&](const Fragment& operand) {
    std::string sql = "CASE";
    for (size_t number = 0; const std::string& test : tests_of(operand))
      sql += fmt::format(" WHEN {} THEN {}", test, number++);
    return Fragment{sql + " END"};
  };
  std::vector<std::string> numbers;
  while (numbers.size() < (call.args.size() - 1) / 2) numbers.push_back(std::to_string(numbers.size()));
  return call.printer.With(call.printer.With(call.args[0], number_of), [&](const Fragment& number) {
    return PrintBranches(call, ' ' + number.sql, numbers, 2);
  });
}

NodePointer BindCase(Call& call) {
  if (call.tree.kind == sql::ExpressionKind::kCase) return MakeCase(call.args, call.rules);
  Nodes parts(call.args.begin() + 1, call.args.end());
  for (size_t index = 0; index + 1 < parts.size(); index += 2)
    parts[index] = MakeEquality(call.args[0], parts[index], call.rules);
  return MakeCase(std::move(parts), call.rules);
}

Fragment PrintCase(const SqlCall& call) {
  if (call.tree.kind == sql::ExpressionKind::kSimpleCase) return PrintPicked(call, false);
  std::vector<std::string> conditions;
  for (size_t index = 0; index + 1 < call.args.size(); index += 2)
    conditions.push_back(AsCondition(call.printer, call.args[index]));
  return PrintBranches(call, "", conditions, 1);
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

Fragment PrintDecode(const SqlCall& call) { return PrintPicked(call, true); }

NodePointer BindCoalesce(Call& call) {
  const Type type = UnifyArguments(call);
  return MakeOperation(Action::kCoalesce, "", type, call.args);
}

Fragment PrintCoalesce(const SqlCall& call) {
  std::vector<std::string> branches;
  for (const Fragment& arg : call.args) branches.push_back(AsBranch(call, arg));
  return call.Give(fmt::format("coalesce({})", JoinSql(branches)));
}

NodePointer BindNvl2(Call& call) {
  return MakeCase({MakeNullTest({call.args[0]}), call.args[2], call.args[1]}, call.rules);
}

Fragment PrintNvl2(const SqlCall& call) {
  return call.Give(fmt::format("CASE WHEN {} IS NULL THEN {} ELSE {} END", call[0],
                               AsBranch(call, call.args[2]), AsBranch(call, call.args[1])));
}

NodePointer BindNullIf(Call& call) {
  return MakeCase({MakeEquality(call.args[0], call.args[1], call.rules), NullLiteral(), call.args[0]},
                  call.rules);
}

Fragment PrintNullIf(const SqlCall& call) {
  return call.Give(fmt::format("CASE WHEN {} THEN NULL ELSE {} END",
                               PrintComparison(call.printer, "=", call.args[0], call.args[1]),
                               AsBranch(call, call.args[0])));
}

NodePointer BindNullIfZero(Call& call) {
  call.TakeNumber(0);
  return MakeCase({MakeEquality(call.args[0], ZeroLiteral(), call.rules), NullLiteral(), call.args[0]},
                  call.rules);
}

Fragment PrintNullIfZero(const SqlCall& call) {
  return call.GiveCast(fmt::format("CASE WHEN {0} <> 0 THEN {0} END", call[0]));
}

NodePointer BindZeroIfNull(Call& call) {
  const Type type = call.TakeNumber(0);
  return MakeOperation(Action::kCoalesce, "", type, {call.args[0], Coerced(ZeroLiteral(), type, call.rules)});
}

Fragment PrintZeroIfNull(const SqlCall& call) {
  return call.GiveCast(fmt::format("coalesce({}, 0)", call[0]));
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

// NULL if any argument is, and the first of equals.
Fragment PrintExtremeOf(const SqlCall& call) {
  std::vector<std::string> nulls;
  std::vector<std::string> keys;
  for (const Fragment& arg : call.args) {
    nulls.push_back(arg.sql + " IS NULL");
    keys.push_back(call.printer.SortKey(arg));
  }
  const std::string best = fmt::format("{}({})", call.tree.text, JoinSql(keys));
  std::string result = best;
  if (call.result.IsCharacter() || call.printer.NeedsKey(call.result)) {
    result = "CASE " + best;
    for (size_t index = 0; index < keys.size(); ++index)
      result += fmt::format(" WHEN {} THEN {}", keys[index], AsBranch(call, call.args[index]));
    result += " END";
  }
  return call.Give(fmt::format("CASE WHEN {} THEN NULL ELSE {} END", JoinSql(nulls, " OR "), result));
}

}  // namespace

const FunctionEntry kCaseOperator{"CASE", 3, kAnyCount, BindCase, PrintCase, Trait::kSkipsOperands};

std::span<const FunctionEntry> ChoiceFunctions() {
  static constexpr auto kEntries = std::to_array<FunctionEntry>({
      {"COALESCE", 2, kAnyCount, BindCoalesce, PrintCoalesce, Trait::kSkipsOperands},
      {"DECODE", 3, kAnyCount, BindDecode, PrintDecode, Trait::kSkipsOperands},
      {"GREATEST", 1, kAnyCount, BindExtreme<1>, PrintExtremeOf},
      {"LEAST", 1, kAnyCount, BindExtreme<-1>, PrintExtremeOf},
      {"NULLIF", 2, 2, BindNullIf, PrintNullIf},
      {"NULLIFZERO", 1, 1, BindNullIfZero, PrintNullIfZero},
      {"NVL", 2, 2, BindCoalesce, PrintCoalesce, Trait::kSkipsOperands},
      {"NVL2", 3, 3, BindNvl2, PrintNvl2, Trait::kSkipsOperands},
      {"ZEROIFNULL", 1, 1, BindZeroIfNull, PrintZeroIfNull},
  });
  return kEntries;
}

}  // namespace longshore::eval
