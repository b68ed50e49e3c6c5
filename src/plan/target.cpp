#include "plan/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/column_names.h"
#include "sql/parser.h"

namespace longshore::plan {
namespace {

bool OnlyPicksFromOneTable(const sql::Query& query) {
  const sql::Select& select = query.select;
  if (select.sample) return false;
  return query.kind == sql::Query::Kind::kSelect && query.with.empty() && select.from.size() == 1 &&
         select.from[0].kind == sql::FromItem::Kind::kTable && !select.distinct && !select.top &&
         select.group_by.empty() && !select.having && !select.qualify &&
         std::all_of(select.items.begin(), select.items.end(), [](const sql::SelectItem& item) {
           return item.value.kind == sql::ExpressionKind::kName ||
                  item.value.kind == sql::ExpressionKind::kStar;
         });
}

std::vector<Target::VisibleColumn> ColumnsOfView(const sql::CreateView& view, const Target& below) {
  std::vector<Target::VisibleColumn> columns;
  for (const sql::SelectItem& item : view.query->select.items) {
    if (item.value.kind == sql::ExpressionKind::kStar) {
      columns.insert(columns.end(), below.columns.begin(), below.columns.end());
      continue;
    }
    const std::optional<size_t> column = below.FindColumn(item.value.text);
    if (!column) {
      throw SevereError(fmt::format("View '{}' needs the column {}, which its table no longer has.",
                                    view.name.ToString(), item.value.text),
                        5628);
    }
    columns.push_back({item.alias.empty() ? item.value.text : item.alias, *column});
  }
  sql::ApplyColumnNames(columns, view.columns);
  return columns;
}

Target FindTargetBelow(const TableName& name, const sql::Place& place, const Schema& schema,
                       const ValueRules& rules, int depth) {
  if (std::optional<Table> table = schema.table(name)) return Target::Of(std::move(*table));
  const std::optional<std::string> definition = depth < sql::kNestingMax ? schema.view(name) : std::nullopt;
  if (!definition) {
    throw Error(ReturnCode::kSevere, fmt::format("Object '{}' does not exist.", name.ToString()), 3807,
                place.Spot());
  }
  const auto view = std::get<sql::CreateView>(sql::ParseStatement(*definition).body);
  if (!OnlyPicksFromOneTable(*view.query)) {
    throw sql::ErrorAt(place,
                       fmt::format("view {} cannot be loaded: it must select plain columns from one table",
                                   name.ToString()));
  }
  TableName base = view.query->select.from[0].table;
  if (base.database.empty()) base.database = schema.resolve(name).database;
  const sql::Select& select = view.query->select;
  const auto require_own = [&](const sql::Expression& tree) {
    const sql::Expression* column = FindForeignColumn(tree, base, select.from[0].alias, schema);
    if (column == nullptr) return;
    throw sql::ErrorAt(place, fmt::format("view {} cannot be loaded: it joins {} to its table",
                                          name.ToString(), column->table.ToString()));
  };
  for (const sql::SelectItem& item : select.items) require_own(item.value);
  if (select.where) require_own(*select.where);
  Target target = FindTargetBelow(base, place, schema, rules, depth + 1);
  sql::ApplyColumnNames(target.columns, select.from[0].column_aliases);
  if (const auto& where = view.query->select.where) {
    target.filters.push_back(eval::Expression::Bind(*where, target.RowScope(), rules));
  }
  if (view.check_option) target.guards = target.filters;
  target.columns = ColumnsOfView(view, target);
  target.is_view = true;
  return target;
}

}  // namespace

Target Target::Of(Table table) {
  Target target{.table = std::move(table)};
  for (size_t column = 0; column < target.table.columns.size(); ++column) {
    target.columns.push_back({target.table.columns[column].name, column});
  }
  return target;
}

std::optional<size_t> Target::FindColumn(std::string_view name) const {
  std::optional<size_t> found;
  for (const VisibleColumn& visible : columns) {
    if (visible.name == name) return visible.column;
    if (!found && SameName(visible.name, name)) found = visible.column;
  }
  return found;
}

eval::Scope Target::RowScope() const {
  return {.name = [this](std::string_view /*table*/, std::string_view name) -> std::optional<eval::Input> {
    const std::optional<size_t> column = FindColumn(name);
    if (!column) return std::nullopt;
    return eval::Input{eval::Source::kRow, *column, table.columns[*column].type};
  }};
}

const sql::Expression* FindForeignColumn(const sql::Expression& tree, const TableName& table,
                                         const std::string& alias, const Schema& schema) {
  const TableName& owner = tree.table;
  if ((tree.kind == sql::ExpressionKind::kName || tree.kind == sql::ExpressionKind::kStar) &&
      !owner.name.empty()) {
    const bool is_own = owner.database.empty()
                            ? SameName(owner.name, alias.empty() ? table.name : alias)
                            : alias.empty() && schema.resolve(owner) == schema.resolve(table);
    if (!is_own) return &tree;
  }
  for (const sql::Expression& child : tree.children) {
    if (const sql::Expression* column = FindForeignColumn(child, table, alias, schema)) return column;
  }
  return nullptr;
}

Target FindTarget(const TableName& name, const sql::Place& place, const Schema& schema,
                  const ValueRules& rules) {
  return FindTargetBelow(name, place, schema, rules, 0);
}

}  // namespace longshore::plan
