// The items of FROM that are not joins or plain queries.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "query/bind/binder.h"

#include "eval/functions/aggregates.h"
#include "sql/print.h"
#include "sql/walk.h"

namespace longshore::query {
namespace {

using Syntax = sql::Expression;
using sql::ExpressionKind;

Syntax NameSyntax(const std::string& name) { return {.kind = ExpressionKind::kName, .text = name}; }
Syntax NumberSyntax(size_t number) {
  return {.kind = ExpressionKind::kNumber, .text = std::to_string(number)};
}
Syntax TextSyntax(const std::string& text) { return {.kind = ExpressionKind::kString, .text = text}; }

Syntax Joined(ExpressionKind kind, std::vector<Syntax> tests) {
  return tests.size() == 1 ? tests.front() : Syntax{.kind = kind, .children = std::move(tests)};
}

std::vector<Syntax> NamesIn(Syntax expression) {
  std::vector<Syntax> names;
  sql::TreeWalker walker;
  walker.on_expression = [&](const Syntax& part) {
    if (part.kind == ExpressionKind::kName) names.push_back(part);
  };
  walker.Walk(expression);
  return names;
}

// The columns that a rotation does not name stay as they are.
sql::Select UntouchedColumns(const Scope& scope, const std::vector<Syntax>& named) {
  sql::Select select;
  for (const Range& range : scope.ranges) {
    for (const NamedTerm& column : range.columns) {
      if (std::ranges::none_of(named, [&](const Syntax& name) { return SameName(name.text, column.name); }))
        select.items.push_back({NameSyntax(column.name)});
    }
  }
  return select;
}

std::string NameOfCase(const sql::Rotation::Case& it) {
  std::string name = it.name;
  for (size_t index = 0; it.name.empty() && index < it.values.size(); ++index) {
    const Syntax& value = it.values[index];
    name += (index == 0 ? "" : "_") + (value.kind == ExpressionKind::kName ? value.text : sql::Print(value));
  }
  return name;
}

// Makes each aggregate in `result` skip the rows that fail `test`.
void KeepTo(const Syntax& test, Syntax& result) {
  if (eval::FindAggregate(result) == nullptr || result.children.empty()) {
    for (Syntax& child : result.children) KeepTo(test, child);
    return;
  }
  if (result.order && result.text != "XMLAGG") throw UserError("PIVOT does not take " + result.text);
  Syntax& operand = result.children.front();
  operand = {.kind = ExpressionKind::kCase,
             .children = {test, operand.kind == ExpressionKind::kStar ? NumberSyntax(1) : operand, {}}};
}

sql::Select Pivoted(const sql::Rotation& rotation, const Scope& scope) {
  std::vector<Syntax> named;
  std::ranges::transform(rotation.keys, std::back_inserter(named), NameSyntax);
  for (const sql::SelectItem& result : rotation.results) {
    if (!ReadsOtherRows(result.value))
      throw sql::ErrorAt(result.value.place, "PIVOT needs an aggregate, such as SUM");
    std::ranges::copy(NamesIn(result.value), std::back_inserter(named));
  }
  sql::Select select = UntouchedColumns(scope, named);
  for (const sql::SelectItem& item : select.items) select.group_by.push_back(item.value);

  for (const sql::Rotation::Case& it : rotation.cases) {
    std::vector<Syntax> tests;
    tests.reserve(it.values.size());
    for (size_t key = 0; key < it.values.size(); ++key)
      tests.push_back({.kind = ExpressionKind::kEqual, .children = {named[key], it.values[key]}});
    for (sql::SelectItem result : rotation.results) {
      if (result.alias.empty() && rotation.results.size() > 1) result.alias = TitleOf(result.value);
      result.alias = NameOfCase(it) + (result.alias.empty() ? "" : '_' + result.alias);
      KeepTo(Joined(ExpressionKind::kAnd, tests), result.value);
      select.items.push_back(std::move(result));
    }
  }
  return select;
}

// No name of Teradata's holds U+001A.
constexpr const char* kCaseNumber = "\x1An";

// Each row is joined with the numbers of the cases.
sql::FromItem CaseNumbers(const sql::Rotation& rotation) {
  sql::Query numbers{.kind = sql::Query::Kind::kUnion, .all = true};
  for (size_t number = 0; number < rotation.cases.size(); ++number) {
    const Syntax integer{
        .kind = ExpressionKind::kCast, .children = {NumberSyntax(number)}, .type = {TypeKind::kInteger}};
    numbers.operands.push_back({.select = {.items = {{integer, kCaseNumber}}}});
  }
  return {.kind = sql::FromItem::Kind::kQuery, .query = std::make_shared<sql::Query>(std::move(numbers))};
}

sql::Select Unpivoted(const sql::Rotation& rotation, const Scope& scope) {
  std::vector<Syntax> named = {NameSyntax(kCaseNumber)};
  for (const sql::Rotation::Case& it : rotation.cases)
    named.insert(named.end(), it.values.begin(), it.values.end());
  sql::Select select = UntouchedColumns(scope, named);

  const auto by_case = [&](const auto& pick) {
    Syntax choice{.kind = ExpressionKind::kSimpleCase, .children = {named.front()}};
    for (size_t number = 0; number < rotation.cases.size(); ++number)
      choice.children.insert(choice.children.end(), {NumberSyntax(number), pick(rotation.cases[number])});
    choice.children.emplace_back();
    return choice;
  };
  select.items.push_back(
      {by_case([](const auto& it) { return TextSyntax(NameOfCase(it)); }), rotation.label});
  std::vector<Syntax> present;
  for (size_t key = 0; key < rotation.keys.size(); ++key) {
    select.items.push_back({by_case([&](const auto& it) { return it.values[key]; }), rotation.keys[key]});
    present.push_back(
        {.kind = ExpressionKind::kIsNull, .negated = true, .children = {select.items.back().value}});
  }
  if (!rotation.includes_nulls) select.where = Joined(ExpressionKind::kOr, present);
  return select;
}

bool GoesBy(const sql::FromItem& item, const TableName& qualifier) {
  return SameName(item.alias.empty() ? item.table.name : item.alias, qualifier.name);
}

// Those before `split` that its arguments name.
bool AddItemsRead(const std::vector<sql::FromItem>& items, const sql::FromItem& split,
                  const std::vector<Syntax>& names, std::vector<sql::FromItem>& read) {
  for (const sql::FromItem& item : items) {
    if (&item == &split) return false;
    if (item.kind == sql::FromItem::Kind::kJoin) {
      if (!AddItemsRead(item.sides, split, names, read)) return false;
    } else if (std::ranges::any_of(names, [&](const Syntax& name) {
                 return name.table.name.empty() || GoesBy(item, name.table);
               })) {
      read.push_back(item);
    }
  }
  return true;
}

void AddConjuncts(const Syntax& condition, std::vector<Syntax>& tests) {
  if (condition.kind != ExpressionKind::kAnd) return tests.push_back(condition);
  for (const Syntax& child : condition.children) AddConjuncts(child, tests);
}

// Whether it is false or unknown. One that fails is left for the engine to report.
bool Excludes(const eval::Expression& test, const std::array<Value, 2>& names) {
  Arena arena;
  Value truth;
  return !test.Evaluate({.row = names.data()}, arena, truth) && (truth.is_null() || truth.int64() == 0);
}

}  // namespace

Range Binder::Rotated(const sql::FromItem& item, const Scope& scope, Source& source) {
  const sql::Rotation& rotation = item.rotation;
  Scope inner = OpenSelect(scope.outer);
  AddFrom(item.sides.front(), inner);
  if (rotation.results.empty()) AddFrom(CaseNumbers(rotation), inner);

  BoundQuery& query = queries_.emplace_back();
  FinishSelect({.select = rotation.results.empty() ? Unpivoted(rotation, inner) : Pivoted(rotation, inner)},
               inner, query);
  source.kind = Source::Kind::kQuery;
  source.query = &query;
  return RangeOfColumns(query.columns, source.alias, scope.select);
}

// As in Teradata, the function reads its tables by itself, and only a condition ties its rows to theirs.
Range Binder::Pieces(const sql::FromItem& item, const Scope& scope, Source& source) {
  const Syntax& call = *item.call;
  const auto as_text = [](const Syntax& value) {
    return Syntax{.kind = ExpressionKind::kCast,
                  .children = {value},
                  .type = {TypeKind::kVarChar},
                  .place = value.place};
  };
  sql::Query texts{
      .select = {.items = {{call.children[0]}, {as_text(call.children[1])}, {as_text(call.children[2])}}}};
  source.keeps_empty_pieces = call.text == "REGEXP_SPLIT_TO_TABLE";
  if (source.keeps_empty_pieces) {
    const Syntax mark = TextSyntax("\uFDD3");  // a noncharacter
    Syntax marked{.kind = ExpressionKind::kFunction,
                  .text = "REGEXP_REPLACE",
                  .children = {call.children[1], call.children[2], mark, NumberSyntax(1), NumberSyntax(0)},
                  .place = call.place};
    if (call.children.size() > 3) marked.children.push_back(call.children[3]);
    texts.select.items = {{call.children[0]}, {marked}, {mark}};
  }
  if (scope.syntax != nullptr) AddItemsRead(scope.syntax->from, item, NamesIn(call), texts.select.from);
  source.kind = Source::Kind::kPieces;
  source.query = &Query(texts, scope.outer);

  const std::array<Type, 3> given = {source.query->columns[0].type, Type{TypeKind::kInteger},
                                     Type{TypeKind::kVarChar}};
  std::vector<OutputColumn> columns;
  for (const auto& [name, type] : item.returns)
    columns.push_back({.name = name, .type = given.at(columns.size())});
  Range range = RangeOfColumns(columns, source.alias, scope.select);
  for (size_t index = 0; index < columns.size(); ++index)
    range.columns[index].value =
        Converted(range.columns[index].value, item.returns[index].second, CastKind::kAssign);
  return range;
}

Range Binder::NamedRows(const sql::FromItem& item, const Scope& scope, Source& source) {
  const auto common =
      std::find_if(common_tables_.rbegin(), common_tables_.rend(), [&](const NamedTable& table) {
        return item.table.database.empty() && SameName(table.name, item.table.name);
      });
  if (common != common_tables_.rend()) {
    source.kind = Source::Kind::kCommonTable;
    source.table.name = common->alias;
    ++common->uses;
    return RangeOfColumns(common->columns, source.alias, scope.select);
  }

  const std::optional<SystemView> view =
      options_.find_system_view ? options_.find_system_view(item.table) : std::nullopt;
  if (!view) {
    const Table table = options_.lookup(item.table);
    source.table = table.name;
    return StoredRange(table, source.alias, scope.select);
  }
  source.kind = view->kind;
  if (view->definition) {
    source.query = &Query(*view->definition);
    return RangeOfColumns(source.query->columns, source.alias, scope.select);
  }
  if (view->list)
    source.listed = std::make_shared<ListedRows>(view->list(FilterOfNames(item, scope, view->shape)));
  std::vector<OutputColumn> columns;
  for (const Column& column : view->shape.columns)
    columns.push_back({.name = column.name, .type = column.type});
  return RangeOfColumns(columns, source.alias, scope.select);
}

// It asks the parts of WHERE that read nothing but the item's DatabaseName and TableName. The engine still
// applies all of WHERE; this only spares reading the definition of every table.
NameFilter Binder::FilterOfNames(const sql::FromItem& item, const Scope& scope, const Table& shape) const {
  std::vector<Syntax> conjuncts;
  if (scope.syntax != nullptr && scope.syntax->where && item.column_aliases.empty())
    AddConjuncts(*scope.syntax->where, conjuncts);

  eval::Scope names;
  names.name = [&](std::string_view table, std::string_view name) -> std::optional<eval::Input> {
    const std::optional<size_t> column = shape.FindColumn(name);
    const bool is_table = SameName(name, "TableName");
    if (!column || (!is_table && !SameName(name, "DatabaseName")) ||
        (!table.empty() && !GoesBy(item, {"", std::string(table)})))
      return std::nullopt;
    return eval::Input{eval::Source::kRow, is_table ? 1U : 0U, shape.columns[*column].type};
  };
  sql::TreeWalker walker;
  walker.on_expression = [&](Syntax& part) {
    if (part.kind == ExpressionKind::kFunction && part.text == "DATABASE")
      part = TextSyntax(options_.database);
    if (part.kind == ExpressionKind::kParameter) {
      for (const Parameter& parameter : options_.parameters) {
        if (SameName(parameter.name, part.text) && parameter.type.kind == TypeKind::kVarChar &&
            !parameter.type.case_specific && !parameter.value.is_null()) {
          part = TextSyntax(std::string(parameter.value.text()));
          break;
        }
      }
    }
  };

  std::vector<eval::Expression> tests;
  for (Syntax& conjunct : conjuncts) {
    walker.Walk(conjunct);
    try {
      const eval::Expression test = eval::Expression::Bind(conjunct, names, options_.rules);
      // An outer join gives NULLs for the rows that are left out, and those must fail too.
      if (test.type().kind == TypeKind::kBoolean &&
          test.SameAs(eval::Expression::Bind(conjunct, names, options_.rules)) &&
          Excludes(test, {Value::Null(), Value::Null()}))
        tests.push_back(test);
    } catch (const Error&) {
      continue;  // It reads something else.
    }
  }
  return [tests](const TableName& name) {
    return std::ranges::none_of(tests, [&](const eval::Expression& test) {
      const std::vector<size_t> read = test.Reads(eval::Source::kRow);
      const bool needs_table = !read.empty() && read.back() == 1;
      return !(needs_table && name.name.empty()) &&
             Excludes(test, {Value::Text(name.database), Value::Text(name.name)});
    });
  };
}

}  // namespace longshore::query
