#include "query/run/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/failure.h"
#include "engine/quote.h"
#include "sql/column_names.h"
#include "sql/parser.h"

namespace longshore::query {
namespace {

bool ShowsRowsOfOneTable(const sql::Query& query) {
  const sql::Select& select = query.select;
  return query.kind == sql::Query::Kind::kSelect && query.with.empty() && select.from.size() == 1 &&
         select.from.front().kind == sql::FromItem::Kind::kTable && !select.distinct && !select.top &&
         !select.sample && select.group_by.empty() && !select.having && !select.qualify &&
         std::ranges::none_of(select.items,
                              [](const sql::SelectItem& item) { return ReadsOtherRows(item.value); });
}

}  // namespace

WriteTarget::WriteTarget(const Workspace& workspace, const TableName& name) {
  Relation relation = workspace.RowsOf(name);
  name_ = {relation.name.database, name.name};
  while (relation.is_view) {
    RequireKind(relation, "view");
    const std::optional<Metadata> metadata = MetadataOf(relation);
    if (!metadata) break;  // the engine's own view: the engine decides
    auto view = std::get<sql::CreateView>(sql::ParseStatement(metadata->Meaning()).body);
    if (!ShowsRowsOfOneTable(*view.query) || views_.size() > sql::kNestingMax) {
      throw UserError(fmt::format("the view {} cannot be written: it must show the rows of one table",
                                  relation.name.ToString()));
    }
    relation = workspace.catalog.Require(view.query->select.from.front().table);
    views_.insert(views_.begin(), std::move(view));
  }
  info_ = workspace.catalog.Inspect(relation);
  info_.RequireCurrent();
}

WriteTarget::Sight WriteTarget::Through(Compiler& compiler, Range row) const {
  Sight sight{.range = row};
  for (const sql::CreateView& view : views_) {
    const sql::Select& select = view.query->select;
    const sql::FromItem& source = select.from.front();
    Scope scope{.ranges = {sight.range}, .items = &select.items};
    scope.ranges.front().name = source.alias.empty() ? source.table : TableName{"", source.alias};
    sql::ApplyColumnNames(scope.ranges.front().columns, source.column_aliases);
    if (select.where) sight.filters.push_back(compiler.Condition(*select.where, scope));
    if (view.check_option) sight.checks = sight.filters;
    sight.range.columns = compiler.binder.Items(select.items, scope);
    sql::ApplyColumnNames(sight.range.columns, view.columns);
  }
  sight.range.name = name_;
  for (const NamedTerm& column : sight.range.columns) {
    const auto found = std::ranges::find(row.columns, column.value, &NamedTerm::value);
    sight.positions.emplace_back();
    if (found != row.columns.end()) sight.positions.back() = static_cast<size_t>(found - row.columns.begin());
  }
  return sight;
}

size_t WriteTarget::Sight::Position(size_t index) const {
  if (const std::optional<size_t> position = positions[index]) return *position;
  throw UserError(fmt::format("{}.{} is computed, and cannot be written", range.name.ToString(),
                              range.columns[index].name));
}

size_t WriteTarget::Sight::Position(const std::string& column) const {
  if (const std::optional<size_t> index = range.Find(column)) return Position(*index);
  throw SevereError(fmt::format("{} has no column {}", range.name.ToString(), column),
                    failure::kNoSuchColumn);
}

}  // namespace longshore::query
