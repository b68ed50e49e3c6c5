#include "query/run/views.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/carrier.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/quote.h"
#include "query/run/system_views.h"
#include "query/run/view_expansion.h"
#include "sql/parser.h"
#include "sql/print.h"
#include "sql/walk.h"

namespace longshore::query {
namespace {

struct StoredView {
  Relation relation;
  Metadata metadata;
};

std::vector<StoredView> ViewsOn(const Workspace& workspace, const TableName& name) {
  std::vector<StoredView> views;
  for (const Relation& relation : workspace.catalog.inspector().FindMarked(kViewMark)) {
    const Metadata metadata = MetadataOf(relation).value_or(Metadata());
    if (std::ranges::find(metadata.uses, name) != metadata.uses.end()) views.push_back({relation, metadata});
  }
  return views;
}

// `uses`, and all that the views among them read.
std::vector<TableName> WithTablesBehind(const Workspace& workspace, std::vector<TableName> uses) {
  for (size_t index = 0; index < uses.size(); ++index) {
    const std::optional<Relation> relation = workspace.catalog.inspector().Find(uses[index]);
    const Metadata metadata =
        relation && relation->is_view ? MetadataOf(*relation).value_or(Metadata()) : Metadata();
    for (const TableName& used : metadata.uses) {
      if (std::ranges::count(uses, used) == 0) uses.push_back(used);
    }
  }
  return uses;
}

// PostgreSQL replaces a view in place only if its columns keep their types and collations.
std::string ViewColumnSql(const Dialect& dialect, const std::string& value, const Column& column) {
  const bool collates = !dialect.is_duckdb() && column.type.IsCharacter();
  return fmt::format("CAST({} AS {}){} AS {}", value, column.engine_type,
                     collates ? " COLLATE \"default\"" : "", QuoteName(column.name));
}

// Fills in the metadata's columns, and gives the view's query.
std::string TranslateView(const Workspace& workspace, Metadata& metadata) {
  sql::Statement statement = sql::ParseStatement(metadata.Meaning());
  const auto& view = std::get<sql::CreateView>(statement.body);
  Compiler compiler = workspace.NewCompiler(SqlPrinter::Use::kView);
  const BoundQuery& query = compiler.binder.Query(*view.query);
  if (!view.columns.empty() && view.columns.size() != query.columns.size()) {
    throw UserError(fmt::format("the view names {} columns, but its query has {}", view.columns.size(),
                                query.columns.size()));
  }
  metadata.columns.clear();
  NameList items;
  for (size_t index = 0; index < query.columns.size(); ++index) {
    Column column{.name = NewName(workspace.dialect(),
                                  view.columns.empty() ? query.columns[index].name : view.columns[index]),
                  .type = StoredType(workspace.dialect(), query.columns[index].type)};
    if (column.name.empty() || metadata.FindColumn(column.name) != nullptr) {
      throw SevereError(fmt::format("column {} of the view needs a name of its own: add AS", index + 1),
                        failure::kUnnamedColumn);
    }
    column.title = query.columns[index].stated_title;
    column.engine_type = EngineType(workspace.dialect(), column.type);
    items.push_back(ViewColumnSql(workspace.dialect(), fmt::format("r.c{}", index), column));
    metadata.columns.push_back({.column = column});
  }
  metadata.uses.clear();
  sql::TreeWalker walker;
  walker.on_table = [&](const TableName& table) {
    if (!IsSystemView(workspace, table)) metadata.uses.push_back(workspace.catalog.Resolve(table));
  };
  walker.Walk(statement);
  return fmt::format("SELECT {} FROM ({}) AS r", JoinSql(items), compiler.printer.Query(query));
}

// The user's comment stays, even if the view is dropped first.
void ReplaceView(const Workspace& workspace, const TableName& name, const std::string& query,
                 const Metadata& metadata, bool drops_first) {
  const std::optional<Relation> present = workspace.catalog.inspector().Find(name);
  if (drops_first) workspace.Run("DROP VIEW " + workspace.Quote(name));
  WriteCarryingView(workspace.catalog.connection(), name, query, metadata);
  if (present && !present->comment.empty()) workspace.catalog.SetComment(*present, UserComment(*present));
}

// `old` is the metadata of the view that is there, if any.
void WriteView(const Workspace& workspace, const TableName& name, const std::string& query,
               const Metadata& metadata, const std::optional<Metadata>& old) {
  const auto same_shape = [](const Metadata::ColumnFacts& a, const Metadata::ColumnFacts& b) {
    return a.column.name == b.column.name && a.column.engine_type == b.column.engine_type;
  };
  // In place if possible, because that keeps grants and other views.
  const bool drops_first =
      old && (old->columns.empty() || !std::ranges::equal(old->columns, metadata.columns, same_shape));
  if (drops_first) SuspendViewsOn(workspace, name);
  ReplaceView(workspace, name, query, metadata, drops_first);
}

// Empty unless a REPLACE finds something to replace.
std::optional<Metadata> ClaimOrReplace(const Workspace& workspace, TableName& name, bool replace,
                                       const std::string& kind) {
  const std::optional<Relation> present = replace ? workspace.catalog.Find(name) : std::nullopt;
  if (!present) {
    name = workspace.catalog.Claim(name);
    return std::nullopt;
  }
  RequireKind(*present, kind);
  name = present->name;
  return MetadataOf(*present).value_or(Metadata());
}

void RefreshViewsFrom(const Workspace& workspace, std::vector<TableName>& path) {
  for (const auto& [relation, old] : ViewsOn(workspace, path.back())) {
    if (std::ranges::find(path, relation.name) != path.end()) {
      throw UserError(relation.name.ToString() + " would depend on itself");
    }
    Metadata metadata = old;
    try {
      workspace.catalog.session().Attempt(
          [&] { WriteView(workspace, relation.name, TranslateView(workspace, metadata), metadata, old); });
    } catch (const engine::ConnectionLost&) {
      throw;
    } catch (const Error&) {
      continue;  // It lacks another table, or a column: as in Teradata, it fails when it is used.
    }
    path.push_back(relation.name);
    RefreshViewsFrom(workspace, path);
    path.pop_back();
  }
}

}  // namespace

void QualifyTables(const Workspace& workspace, const std::string& home, sql::Statement& statement) {
  sql::TreeWalker walker;
  walker.on_table = [&](TableName& table) {
    if (!table.database.empty()) return;
    std::optional<Relation> found = workspace.catalog.Find(table);
    if (!found) found = workspace.catalog.Find({home, table.name});
    if (found && found->name.database != kVolatileSchema) table.database = found->name.database;
  };
  walker.Walk(statement);
}

void RequireNoneHidden(const Workspace& workspace, const Relation& view) {
  if (!workspace.dialect().is_duckdb() || !workspace.catalog.may_have_volatile_tables()) return;
  engine::Inspector& inspector = workspace.catalog.inspector();
  for (const TableName& used : WithTablesBehind(workspace, MetadataOf(view).value_or(Metadata()).uses)) {
    if (used.database != inspector.DefaultSchema() ||
        !inspector.Find({std::string(kVolatileSchema), used.name}))
      continue;
    throw UserError(fmt::format(
        "on DuckDB, the view {} would read the volatile table {} in place of {}; give that another name",
        view.name.ToString(), used.name, used.ToString()));
  }
}

void CreateView(const Workspace& workspace, const sql::Statement& statement) {
  sql::Statement stored{.body = statement.body, .verb = statement.verb};
  auto& view = std::get<sql::CreateView>(stored.body);
  const std::optional<Metadata> old = ClaimOrReplace(workspace, view.name, view.replace, "view");
  QualifyTables(workspace, view.name.database, stored);
  Metadata metadata{.kind = Metadata::Kind::kView,
                    .definition = sql::Print(stored),
                    .expansion = WithStarsWrittenOut(workspace, stored)};
  const std::string query = TranslateView(workspace, metadata);
  for (const TableName& used : metadata.uses) {
    if (used.database == kVolatileSchema)
      throw UserError("a view cannot read the volatile table " + used.name);
    if (MetadataOf(workspace.catalog.Require(used)).value_or(Metadata()).global_temporary) {
      throw UserError("Longshore cannot make a view on the GLOBAL TEMPORARY table " + used.name);
    }
  }
  if (std::ranges::count(WithTablesBehind(workspace, metadata.uses), view.name) > 0)
    throw UserError(view.name.ToString() + " would depend on itself");
  WriteView(workspace, view.name, query, metadata, old);
  RefreshViewsOn(workspace, view.name);
}

void CreateMacro(const Workspace& workspace, const sql::Statement& statement) {
  sql::Statement stored{.body = statement.body, .verb = statement.verb};
  auto& macro = std::get<sql::CreateMacro>(stored.body);
  ClaimOrReplace(workspace, macro.name, macro.replace, "macro");
  QualifyTables(workspace, macro.name.database, stored);
  WriteView(workspace, macro.name, "SELECT 1 AS macro WHERE false",
            {.kind = Metadata::Kind::kMacro, .definition = sql::Print(stored)}, std::nullopt);
}

void CreateJoinIndex(const Workspace& workspace, const sql::CreateJoinIndex& index) {
  TableName name = index.name;
  ClaimOrReplace(workspace, name, true, "join index");
  WriteView(workspace, name, "SELECT 1 AS macro WHERE false",
            {.kind = Metadata::Kind::kMacro, .definition = index.sql}, std::nullopt);
}

void SuspendViewsOn(const Workspace& workspace, const TableName& name) {
  const Dialect& dialect = workspace.dialect();
  for (const auto& [relation, metadata] : ViewsOn(workspace, name)) {
    const std::string failing =
        FailingSql(dialect, failure::kNoSuchObject,
                   fmt::format("the view {} reads what was dropped or changed", relation.name.ToString()),
                   eval::Unforeseeable(name.ToString()), "text");
    NameList items;
    for (const Metadata::ColumnFacts& facts : metadata.columns)
      items.push_back(ViewColumnSql(dialect, "f", facts.column));
    ReplaceView(workspace, relation.name,
                fmt::format("SELECT {} FROM (SELECT {} AS f) AS r WHERE f <> ''", JoinSql(items), failing),
                metadata, false);
  }
}

void SettleNamesInViewsOn(const Workspace& workspace, const TableName& name, const NameList& new_columns) {
  if (new_columns.empty()) return;
  for (const auto& [relation, old] : ViewsOn(workspace, name)) {
    Metadata metadata = old;
    metadata.expansion = WithNamesSettled(workspace, sql::ParseStatement(old.Meaning()), new_columns);
    if (!metadata.expansion.empty())
      WriteView(workspace, relation.name, TranslateView(workspace, metadata), metadata, old);
  }
}

void RefreshViewsOn(const Workspace& workspace, const TableName& name) {
  std::vector<TableName> path = {name};
  RefreshViewsFrom(workspace, path);
}

}  // namespace longshore::query
