#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "eval/typing.h"
#include "query/bind/binder.h"
#include "sql/column_names.h"
#include "sql/print.h"
#include "sql/walk.h"
#include "value/format/integer_result.h"
#include "value/format/number_format.h"

namespace longshore::query {
namespace {

void RequireNames(size_t columns, const std::vector<std::string>& names) {
  if (!names.empty() && names.size() != columns)
    throw UserError(fmt::format("{} names are given for {} columns", names.size(), columns));
}

template <typename Named>
void RenameColumns(std::vector<Named>& columns, const std::vector<std::string>& names) {
  RequireNames(columns.size(), names);
  sql::ApplyColumnNames(columns, names);
}

// A bare number in GROUP BY or ORDER BY.
std::optional<size_t> ListPosition(const sql::Expression& expression, size_t count) {
  if (expression.kind != sql::ExpressionKind::kNumber) return std::nullopt;
  size_t position = 0;
  std::from_chars(expression.text.data(), expression.text.data() + expression.text.size(), position);
  if (position < 1 || position > count)
    throw sql::ErrorAt(expression.place, fmt::format("the select list has no item {}", expression.text));
  return position - 1;
}

// An average is a FLOAT, but a report shows it as it shows the operand.
std::string ReportFormat(const Term& value) {
  const auto* aggregate = value.As<term::Aggregate>();
  if (aggregate == nullptr) return "";
  const std::string& name = aggregate->syntax.text;
  if (name == "COUNT" || name == "ROW_NUMBER" || name == "RANK" || name == "DENSE_RANK" ||
      (name == "SUM" && value.type.kind == TypeKind::kBigInt && value.type.format.empty() &&
       value.operands.front()->type.kind < TypeKind::kBigInt))
    return std::string(kFormatOfIntegerResult);
  if (name != "AVG") return "";
  const Type& operand = value.operands.front()->type;
  if (!operand.format.empty() || (!operand.IsInteger() && operand.kind != TypeKind::kDecimal))
    return operand.format;
  return NumberFormat("", operand).picture();
}

// `syntax` is null for a column of a *.
OutputColumn OutputOf(const NamedTerm& item, const sql::Expression* syntax) {
  const bool is_named = !item.name.empty() || syntax == nullptr;
  const auto* column = item.value->As<term::Column>();
  const bool is_computed = item.value->height > 1 && item.value->As<term::Aggregate>() == nullptr;
  return {.name = item.name,
          .heading = is_named ? item.name : sql::Print(*syntax),
          .title = item.title.value_or(is_named ? item.name : TitleOf(*syntax)),
          .stated_title = item.title,
          .type = item.value->type,
          .report_format = ReportFormat(*item.value),
          .is_computed = column != nullptr ? column->is_computed : is_computed};
}

// A query of a WITH may use a later one, as old releases of Teradata required.
std::vector<const sql::NamedQuery*> InOrderOfUse(const std::vector<sql::NamedQuery>& with) {
  std::vector<std::pair<const sql::NamedQuery*, std::vector<std::string>>> left;
  for (const sql::NamedQuery& named : with) {
    std::vector<std::string>& used = left.emplace_back(&named, std::vector<std::string>()).second;
    if (with.size() == 1) break;
    sql::TreeWalker walker;
    walker.on_table = [&](const TableName& table) {
      if (table.database.empty() && !SameName(table.name, named.name)) used.push_back(table.name);
    };
    sql::Query copy = *named.query;
    walker.Walk(copy);
  }
  const auto is_left = [&](const std::string& name) {
    return std::ranges::any_of(left, [&](const auto& it) { return SameName(it.first->name, name); });
  };
  std::vector<const sql::NamedQuery*> order;
  while (!left.empty()) {
    auto next =
        std::ranges::find_if(left, [&](const auto& it) { return std::ranges::none_of(it.second, is_left); });
    if (next == left.end()) next = left.begin();
    order.push_back(next->first);
    left.erase(next);
  }
  return order;
}

void RequireSameWidth(const BoundQuery& operand, const BoundQuery& first) {
  if (operand.columns.size() != first.columns.size())
    throw UserError("the queries of a UNION, INTERSECT or EXCEPT must have the same number of columns");
}

}  // namespace

std::string Binder::NewAlias() { return fmt::format("t{}", ++aliases_); }

void Binder::AddFrom(const sql::FromItem& item, Scope& scope) {
  Source source = FromItem(item, scope);
  scope.from.push_back(std::move(source));
}

Source Binder::FromItem(const sql::FromItem& item, Scope& scope) try {
  if (item.kind == sql::FromItem::Kind::kJoin) {
    Scope sides{.outer = scope.outer, .items = scope.items, .select = scope.select, .syntax = scope.syntax};
    Source join{.kind = Source::Kind::kJoin, .join = item.join};
    for (const sql::FromItem& side : item.sides) join.sides.push_back(FromItem(side, sides));
    join.first_column = join.sides.front().first_column;
    if (item.on) join.on = Condition(*item.on, sides);
    scope.ranges.insert(scope.ranges.end(), sides.ranges.begin(), sides.ranges.end());
    return join;
  }
  Source source{.alias = NewAlias()};
  Range range;
  if (item.query) {
    source.kind = Source::Kind::kQuery;
    source.query = &Query(*item.query, scope.outer);
    range = RangeOfColumns(source.query->columns, source.alias, scope.select);
  } else if (item.kind == sql::FromItem::Kind::kRotation) {
    range = Rotated(item, scope, source);
  } else {
    range = item.call ? Pieces(item, scope, source) : NamedRows(item, scope, source);
  }
  range.name = item.alias.empty()
                   ? TableName{item.table.database.empty() ? range.name.database : item.table.database,
                               item.table.name}
                   : TableName{"", item.alias};
  RenameColumns(range.columns, item.column_aliases);
  if (!range.columns.empty()) source.first_column = range.columns.front().value;
  scope.ranges.push_back(std::move(range));
  return source;
} catch (Error& error) {
  error.Locate(item.place.Spot());
  throw;
}

// Adds to `items` what it needs that is not among them.
std::vector<Ordering> Binder::OrderBy(const sql::Query& query, Scope& scope, std::vector<NamedTerm>& items) {
  const Range listed{.columns = items};
  std::vector<Ordering> order;
  for (const sql::OrderItem& item : query.order_by) {
    const sql::Expression& key = item.value;
    std::optional<size_t> position = ListPosition(key, listed.columns.size());
    if (key.kind == sql::ExpressionKind::kName && key.table.name.empty()) position = listed.Find(key.text);
    if (!position) {
      const Term* value = Expression(key, scope);
      position = std::ranges::find(items, value, &NamedTerm::value) - items.begin();
      if (position == items.size()) items.push_back({"", value});
    }
    if (position >= listed.columns.size() && query.kind == sql::Query::Kind::kSelect && query.select.distinct)
      throw sql::ErrorAt(key.place, "under DISTINCT, ORDER BY can only use what is selected");
    order.push_back({*position, items[*position].value->type, item.descending, item.nulls_first});
  }
  return order;
}

Scope Binder::OpenSelect(const Scope* outer) {
  return {.outer = outer,
          .joins_implicitly = true,
          .select = &selects_.emplace_back(BoundSelect{.alias = NewAlias()})};
}

void Binder::Select(const sql::Query& query, const Scope* outer, BoundQuery& bound) {
  Scope scope = OpenSelect(outer);
  scope.items = &query.select.items;
  scope.syntax = &query.select;
  for (const sql::FromItem& item : query.select.from) AddFrom(item, scope);
  FinishSelect(query, scope, bound);
}

void Binder::FinishSelect(const sql::Query& query, Scope& scope, BoundQuery& bound) {
  const sql::Select& syntax = query.select;
  BoundSelect& select = *scope.select;
  select.is_grouped =
      select.is_grouped || !syntax.group_by.empty() || !syntax.grouping_sets.empty() || syntax.having;
  select.grouping_sets = syntax.grouping_sets;
  select.distinct = syntax.distinct;
  select.top = syntax.top;
  bound.select = &select;
  if (syntax.where) select.where = Condition(*syntax.where, scope);

  scope.binds_results = true;
  std::vector<NamedTerm> items;
  for (const sql::SelectItem& item : syntax.items) {
    for (const NamedTerm& column : Items({&item, 1}, scope)) {
      bound.columns.push_back(
          OutputOf(column, item.value.kind == sql::ExpressionKind::kStar ? nullptr : &item.value));
      items.push_back(column);
    }
  }
  if (syntax.qualify) select.qualify = Condition(*syntax.qualify, scope);
  bound.order = OrderBy(query, scope, items);
  for (const NamedTerm& item : items) select.items.push_back(item.value);

  scope.binds_results = false;
  for (const sql::Expression& key : syntax.group_by) {
    const std::optional<size_t> position = ListPosition(key, bound.columns.size());
    select.keys.push_back(position ? select.items[*position] : Expression(key, scope));
  }
  if (syntax.having) select.having = Condition(*syntax.having, scope);
  if (syntax.sample) Sample(*syntax.sample, scope);
  select.from = std::move(scope.from);
  CheckGrouping(select);
}

void Binder::SetOperation(const sql::Query& query, const Scope* outer, BoundQuery& bound) {
  for (const sql::Query& operand : query.operands) bound.operands.push_back(&Query(operand, outer));
  bound.columns = bound.operands.front()->columns;
  for (const BoundQuery* operand : bound.operands) {
    RequireSameWidth(*operand, bound);
    for (size_t index = 0; index < bound.columns.size(); ++index) {
      Type& type = bound.columns[index].type;
      if (!options_.rules.teradata) type = eval::CommonType(std::array{type, operand->columns[index].type});
      // In Teradata the first query decides, though that cuts the values of the others.
      if (options_.rules.teradata && type.kind == TypeKind::kNull) type = {TypeKind::kInteger};
    }
  }
  Scope scope{.ranges = {RangeOfColumns(bound.columns, "r", nullptr)}};
  std::vector<NamedTerm> items = scope.ranges.front().columns;
  bound.order = OrderBy(query, scope, items);
  if (items.size() > bound.columns.size())
    throw UserError("after a UNION, INTERSECT or EXCEPT, ORDER BY takes names or positions");
}

// The first query gives the columns their types, as in Teradata.
const BoundQuery& Binder::Recursive(const sql::NamedQuery& named, const Scope* outer) {
  const sql::Query& query = *named.query;
  if (query.kind != sql::Query::Kind::kUnion || !query.all)
    throw sql::ErrorAt(query.place, "a recursive query needs UNION ALL");
  const BoundQuery& seed = Query(query.operands.front(), outer);
  BoundQuery& bound = queries_.emplace_back(
      BoundQuery{.operands = {&seed}, .kind = query.kind, .all = true, .columns = seed.columns});
  RenameColumns(bound.columns, named.columns);
  for (OutputColumn& column : bound.columns) {
    // A literal's narrow type would overflow after a few rounds. A bare NULL is an INTEGER too.
    if (column.type.IsInteger() || column.type.kind == TypeKind::kNull)
      column.type.kind = std::max(column.type.kind, TypeKind::kInteger);
    column.is_computed = false;
  }
  common_tables_.push_back({named.name, NewAlias(), bound.columns});
  for (const sql::Query& operand : std::span(query.operands).subspan(1)) {
    const size_t uses = common_tables_.back().uses;
    const BoundQuery& rows = Query(operand, outer);
    RequireSameWidth(rows, bound);
    (common_tables_.back().uses > uses ? bound.steps : bound.operands).push_back(&rows);
  }
  return bound;
}

void Binder::With(const sql::Query& query, const Scope* outer, BoundQuery& bound) {
  for (const sql::NamedQuery* next : InOrderOfUse(query.with)) {
    const sql::NamedQuery& named = *next;
    const bool is_recursive = named.recursive && named.query->kind != sql::Query::Kind::kSelect;
    const BoundQuery& table = is_recursive ? Recursive(named, outer) : Query(*named.query, outer);
    if (!is_recursive) common_tables_.push_back({named.name, NewAlias(), table.columns});
    RenameColumns(common_tables_.back().columns, named.columns);
    bound.with.push_back({common_tables_.back().alias, &table, is_recursive});
  }
}

const BoundQuery& Binder::Query(const sql::Query& query, const Scope* outer) try {
  BoundQuery& bound = queries_.emplace_back(BoundQuery{.kind = query.kind, .all = query.all});
  if (!query.summaries.empty()) throw UserError("only the outermost SELECT of a report can have WITH totals");
  const size_t outer_tables = common_tables_.size();
  With(query, outer, bound);
  if (query.kind == sql::Query::Kind::kSelect) {
    Select(query, outer, bound);
  } else {
    SetOperation(query, outer, bound);
  }
  common_tables_.resize(outer_tables);
  return bound;
} catch (Error& error) {
  error.Locate(query.place.Spot());
  throw;
}

}  // namespace longshore::query
