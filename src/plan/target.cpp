#include "plan/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/parser.h"

namespace longshore::plan {
namespace {

bool OnlyPicksFromOneTable(const sql::Query& query) {
  const sql::Select& select = query.select;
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
  for (size_t index = 0; index < std::min(view.columns.size(), columns.size()); ++index) {
    columns[index].name = view.columns[index];
  }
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
  Target target = FindTargetBelow(base, place, schema, rules, depth + 1);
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

Target FindTarget(const TableName& name, const sql::Place& place, const Schema& schema,
                  const ValueRules& rules) {
  return FindTargetBelow(name, place, schema, rules, 0);
}

}  // namespace longshore::plan
