#include "query/run/workspace.h"

#include <fmt/core.h>

#include <utility>

#include "engine/failure.h"
#include "engine/quote.h"
#include "query/run/system_views.h"
#include "query/run/tables.h"
#include "query/run/views.h"

namespace longshore::query {

Compiler Workspace::NewCompiler(SqlPrinter::Use use) const {
  const bool is_stored = use >= SqlPrinter::Use::kView;
  const auto lookup = [*this, is_stored](const TableName& name) {
    const Relation relation = is_stored ? catalog.Require(name) : RowsOf(name);
    if (relation.is_view) RequireKind(relation, "view");
    if (relation.is_view && !is_stored) RequireNoneHidden(*this, relation);
    return catalog.InspectColumns(relation).table;
  };
  SqlPrinter printer(dialect(), context.rules, use, float_operands);
  if (copies != nullptr && !is_stored)
    printer.stand_in = [*this](const TableName& name) { return Readable(name); };
  return {
      Binder({context.rules, context.parameters, lookup, catalog.ResolveDatabase(""), is_stored,
              [*this, is_stored](const TableName& name) { return FindSystemView(*this, name, is_stored); }}),
      std::move(printer)};
}

std::string Workspace::MakeTemporary(const std::string& name, const std::string& query) const {
  const std::string table = Quote({std::string(kVolatileSchema), name});
  Run(fmt::format("CREATE TEMPORARY TABLE {} AS {}", table, query));
  // The planner needs only its size, and the usual sample takes ten times as long.
  if (!dialect().is_duckdb()) {
    // One at a time, since Citus hands the whole text of a SET LOCAL to its workers.
    Run("SET LOCAL default_statistics_target = 10");
    Run("ANALYZE " + table);
    Run("SET LOCAL default_statistics_target TO DEFAULT");
  }
  return table;
}

std::string Workspace::Readable(const TableName& name) const {
  constexpr const char* kMayBeSpread =
      "SELECT relkind = 'v' OR oid IN (SELECT logicalrelid FROM pg_dist_partition) FROM pg_class "
      "WHERE oid = CAST($1 AS regclass)";
  std::string table = Quote(name);
  if (copies == nullptr) return table;
  if (!copies->contains(table)) {
    if (!catalog.connection().Execute(kMayBeSpread, {table}).Boolean(0, 0)) return table;
    copies->emplace(table, MakeTemporary(fmt::format("longshore copy {}", copies->size()), "TABLE " + table));
  }
  return copies->at(table);
}

Relation Workspace::RowsOf(const TableName& name) const {
  Relation relation = catalog.Require(name);
  const std::optional<Metadata> metadata = MetadataOf(relation);
  return metadata && metadata->global_temporary ? InstanceOfGlobalTemporary(*this, relation) : relation;
}

TableInfo Workspace::RequireTable(const TableName& name) const {
  const Relation relation = catalog.Require(name);
  RequireKind(relation, "table");
  return catalog.Inspect(relation);
}

std::string KindOf(const Relation& relation) {
  if (!relation.is_view) return "table";
  const std::optional<Metadata> metadata = MetadataOf(relation);
  if (!metadata || metadata->kind != Metadata::Kind::kMacro) return "view";
  return metadata->definition.starts_with("CREATE JOIN") || metadata->definition.starts_with("CREATE HASH")
             ? "join index"
             : "macro";
}

void RequireKind(const Relation& relation, const std::string& kind) {
  if (KindOf(relation) == kind) return;
  throw SevereError(fmt::format("{} is a {}, not a {}", relation.name.ToString(), KindOf(relation), kind),
                    failure::kWrongKind);
}

std::optional<size_t> FindStoredColumn(const Table& table, const std::string& name) {
  const std::optional<size_t> position = table.FindColumn(name);
  return position ? position : table.FindColumn(NewName({.kind = EngineKind::kPostgres}, name));
}

size_t RequireColumn(const Table& table, const std::string& name) {
  if (const std::optional<size_t> position = FindStoredColumn(table, name)) return *position;
  throw SevereError(fmt::format("{} has no column {}", table.name.ToString(), name), failure::kNoSuchColumn);
}

}  // namespace longshore::query
