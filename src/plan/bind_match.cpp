#include "plan/bind_match.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "plan/bind_insert.h"

namespace longshore::plan {
namespace {

void CollectConjuncts(const sql::Expression& condition, std::vector<const sql::Expression*>& conjuncts) {
  if (condition.kind != sql::ExpressionKind::kAnd) {
    conjuncts.push_back(&condition);
    return;
  }
  for (const sql::Expression& child : condition.children) CollectConjuncts(child, conjuncts);
}

// `column = value`, where the record alone gives the value.
struct Equation {
  const sql::Expression* conjunct;
  const sql::Expression* value;
  Type value_type;
};

// Whether equal after assignment means equal: a number such as 7.5 would find the row with 7.
bool AssignmentKeepsEquality(const Type& value, const Type& column) {
  if (value.IsCharacter()) return !value.case_specific || column.case_specific;
  if (value.IsInteger()) return column.IsNumeric();
  return value.kind == column.kind && value.scale <= column.scale && value.last_unit <= column.last_unit;
}

// A number equals several texts: 7, 07 and 7.0. A date equals every moment of its day.
bool EqualsSeveral(const Type& value, const Type& column) {
  if (column.IsCharacter()) return !value.IsCharacter();
  return value.kind == TypeKind::kDate && column.IsTimestamp();
}

class MatchBinder {
 public:
  MatchBinder(const Target& target, const record::InputSpec& input, const ValueRules& rules,
              std::vector<Operand>& operands)
      : target_(target),
        rules_(rules),
        scope_(DmlScope(target, input)),
        operands_(operands),
        is_upsert_(!operands.empty()) {}

  void BindWhere(const std::optional<sql::Expression>& where, const sql::Place& place, bool needs_key) {
    std::vector<const sql::Expression*> conjuncts;
    if (where) CollectConjuncts(*where, conjuncts);
    std::map<size_t, Equation> equalities;
    for (const sql::Expression* conjunct : conjuncts) NoteEquality(*conjunct, equalities);
    const std::optional<ColumnList> declared = DeclaredKey(equalities);
    bound_.key_columns = declared ? *declared : AnyKey(equalities, place, needs_key);
    // Only as part of the key does the engine compare such a column.
    for (const auto& [position, equality] : equalities) {
      if (target_.table.columns[position].equality != Equality::kOwn &&
          std::ranges::count(bound_.key_columns, position) == 0)
        bound_.key_columns.push_back(position);
    }
    for (const size_t position : bound_.key_columns) {
      const Equation& equality = equalities.at(position);
      Column column = target_.table.columns[position];
      // An upsert must find the row that it would insert; otherwise 'a' does not equal a stored 'A'.
      column.uppercase = column.uppercase && (is_upsert_ || !column.type.case_specific);
      // Text too long for a key is a bad record. Elsewhere it only equals no row.
      if (!declared && !is_upsert_ && column.type.IsCharacter()) column.type.length = 0;
      bound_.match.key.push_back(
          AddOperand(BindColumnValue(*equality.value, column, scope_, rules_), position, false));
      if (is_upsert_ || AssignmentKeepsEquality(equality.value_type, column.type)) {
        std::erase(conjuncts, equality.conjunct);
      }
    }
    bound_.match.filters = target_.filters;
    for (const sql::Expression* conjunct : conjuncts) {
      bound_.match.filters.push_back(Hoist(eval::Expression::Bind(*conjunct, scope_, rules_), std::nullopt));
    }
    if (!IsUnique(bound_.key_columns)) Narrow(equalities);
  }

  void BindAssignment(const sql::Assignment& assignment) {
    const sql::Place& place = assignment.value.place;
    const size_t position = RequireColumn(target_, assignment.column, place);
    const Column& column = target_.table.columns[position];
    std::vector<Assignment>& assignments = bound_.match.assignments;
    if (column.generated || column.identity == Identity::kAlways) {
      throw sql::ErrorAt(place,
                         fmt::format("the database generates {}, so an UPDATE cannot set it", column.name));
    }
    if (std::any_of(assignments.begin(), assignments.end(),
                    [&](const auto& a) { return a.column == position; })) {
      throw sql::ErrorAt(place, fmt::format("the UPDATE sets {} twice", column.name));
    }
    const eval::Expression value = BindColumnValue(assignment.value, column, scope_, rules_);
    if (value.Reads(eval::Source::kRow).empty()) {
      const bool not_null = column.not_null && !target_.table.TriggerMaySet(WriteKind::kUpdate, position);
      assignments.push_back({.column = position, .operand = AddOperand(value, position, not_null)});
    } else {
      assignments.push_back({.column = position, .value = Hoist(value, position)});
    }
  }

  BoundMatch Take(bool is_delete) {
    bound_.match.is_delete = is_delete;
    return std::move(bound_);
  }

 private:
  void NoteEquality(const sql::Expression& conjunct, std::map<size_t, Equation>& equalities) const {
    if (conjunct.kind != sql::ExpressionKind::kEqual) return;
    for (size_t side = 0; side < 2; ++side) {
      const sql::Expression& name = conjunct.children[side];
      const sql::Expression& value = conjunct.children[1 - side];
      if (name.kind != sql::ExpressionKind::kName) continue;
      const size_t column = RequireColumn(target_, name.text, name.place);
      const eval::Expression bound = eval::Expression::Bind(value, scope_, rules_);
      if (bound.Reads(eval::Source::kRow).empty() &&
          (is_upsert_ || !EqualsSeveral(bound.type(), target_.table.columns[column].type))) {
        equalities.insert({column, {&conjunct, &value, bound.type()}});
      }
    }
  }

  [[nodiscard]] bool IsUnique(const ColumnList& key) const {
    const Table& table = target_.table;
    return (table.unique_primary_index && key == table.primary_index) ||
           std::ranges::count(table.unique_keys, key, &UniqueKey::columns) > 0;
  }

  void Narrow(const std::map<size_t, Equation>& equalities) {
    Narrowing narrowing;
    for (const auto& [position, equality] : equalities) {
      Type type = target_.table.columns[position].type;
      const Type& given = equality.value_type;
      const bool is_comparable = type.IsCharacter() ? given.IsCharacter()
                                                    : given.IsCharacter() || given.kind == type.kind ||
                                                          (given.IsNumeric() && type.IsNumeric());
      if (!is_comparable || type.kind == TypeKind::kOpaque ||
          std::ranges::count(bound_.key_columns, position) > 0)
        continue;
      if (type.IsCharacter()) type.length = 0;
      narrowing.columns.push_back(position);
      narrowing.values.push_back(Hoist(eval::Expression::Bind(*equality.value, scope_, rules_), std::nullopt)
                                     .AssignedTo(type, rules_));
    }
    if (!narrowing.columns.empty()) bound_.match.narrowing = std::move(narrowing);
  }

  [[nodiscard]] std::optional<ColumnList> DeclaredKey(const std::map<size_t, Equation>& equalities) const {
    const Table& table = target_.table;
    const auto is_given = [&](const ColumnList& key) {
      return !key.empty() &&
             std::all_of(key.begin(), key.end(), [&](size_t c) { return equalities.contains(c); });
    };
    if (table.unique_primary_index && is_given(table.primary_index)) return table.primary_index;
    for (const UniqueKey& key : table.unique_keys) {
      if (is_given(key.columns)) return key.columns;
    }
    return is_given(table.primary_index) ? std::optional(table.primary_index) : std::nullopt;
  }

  [[nodiscard]] ColumnList AnyKey(const std::map<size_t, Equation>& equalities, const sql::Place& place,
                                  bool needs_key) const {
    const Table& table = target_.table;
    if (needs_key && (equalities.empty() || (table.has_metadata && !table.primary_index.empty()))) {
      std::string example;
      for (const size_t column : table.primary_index.empty() ? ColumnList{0} : table.primary_index) {
        example += fmt::format("{}{} = :field", example.empty() ? "" : " AND ", table.columns[column].name);
      }
      throw sql::ErrorAt(place, fmt::format("the WHERE must give {} of {} by equality, in its own "
                                            "types and outside any OR: {}",
                                            table.primary_index.empty() ? "a column" : "the primary index",
                                            table.name.ToString(), example));
    }
    ColumnList key;
    for (const auto& [column, equality] : equalities) key.push_back(column);
    return key;
  }

  size_t AddOperand(const eval::Expression& value, std::optional<size_t> column, bool not_null) {
    size_t found = operands_.size();
    if (column && *column < operands_.size() && operands_[*column].value.SameAs(value)) found = *column;
    for (size_t index = 0; found == operands_.size() && index < operands_.size(); ++index) {
      if (operands_[index].value.SameAs(value)) found = index;
    }
    if (found == operands_.size()) {
      operands_.emplace_back(value, column ? target_.table.columns[*column].name : "", not_null);
    }
    operands_[found].not_null = operands_[found].not_null || not_null;
    return found;
  }

  eval::Expression Hoist(const eval::Expression& expression, std::optional<size_t> column) {
    return expression.HoistRecordParts(
        [&](const eval::Expression& part) { return AddOperand(part, column, false); });
  }

  const Target& target_;
  const ValueRules& rules_;
  eval::Scope scope_;
  std::vector<Operand>& operands_;
  bool is_upsert_;
  BoundMatch bound_;
};

}  // namespace

BoundMatch BindMatch(const sql::Statement& statement, const Target& target, const record::InputSpec& input,
                     const ValueRules& rules, bool needs_key, std::vector<Operand>& operands) {
  const auto* update = std::get_if<sql::Update>(&statement.body);
  const auto* deletion = std::get_if<sql::Delete>(&statement.body);
  if (!(update != nullptr ? update->from : deletion->from).empty()) {
    throw sql::ErrorAt(statement.place, "a load's statement works on one table; run a join outside the task");
  }
  MatchBinder binder(target, input, rules, operands);
  binder.BindWhere(update != nullptr ? update->where : deletion->where, statement.place, needs_key);
  if (update != nullptr) {
    for (const sql::Assignment& assignment : update->assignments) binder.BindAssignment(assignment);
  }
  return binder.Take(update == nullptr);
}

}  // namespace longshore::plan
