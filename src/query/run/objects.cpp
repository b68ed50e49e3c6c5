#include "query/run/objects.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/failure.h"
#include "engine/quote.h"
#include "query/run/results.h"
#include "query/run/tables.h"
#include "query/run/views.h"
#include "sql/parser.h"
#include "sql/print.h"

namespace longshore::query {
namespace {

std::string QuoteSchema(const Dialect& dialect, const std::string& name) {
  return dialect.is_duckdb() ? fmt::format("{}.{}", kDuckDbAlias, QuoteName(name)) : QuoteName(name);
}

std::string ExistingDatabase(const Workspace& workspace, const std::string& name) {
  if (Cell found = workspace.catalog.inspector().FindSchema(name)) return std::move(*found);
  throw SevereError(fmt::format("database {} does not exist", name), failure::kNoSuchDatabase);
}

// Not the log, work and error tables: the running job may need them.
std::vector<Relation> UsersRelations(const Workspace& workspace, const std::string& database) {
  std::vector<Relation> relations = workspace.catalog.inspector().List(database);
  std::erase_if(relations, [](const Relation& relation) {
    return MetadataOf(relation).value_or(Metadata()).kind == Metadata::Kind::kAuxiliary;
  });
  return relations;
}

Relation RequireObject(const Workspace& workspace, sql::ObjectKind kind, const TableName& name) {
  if (kind == sql::ObjectKind::kMacro && !workspace.catalog.Find(name)) {
    throw SevereError(fmt::format("the macro {} does not exist", name.ToString()), failure::kNoSuchMacro);
  }
  Relation relation = workspace.catalog.Require(name);
  RequireKind(relation, kind == sql::ObjectKind::kTable  ? "table"
                        : kind == sql::ObjectKind::kView ? "view"
                                                         : "macro");
  return relation;
}

void DropRelation(const Workspace& workspace, const Relation& relation) {
  if (!relation.is_view) {
    DropTable(workspace, relation);
    return;
  }
  SuspendViewsOn(workspace, relation.name);
  workspace.catalog.Drop(relation);
}

void DropDatabase(const Workspace& workspace, const std::string& name) {
  const std::string database = ExistingDatabase(workspace, name);
  const std::vector<Relation> relations = workspace.catalog.inspector().List(database);
  if (!relations.empty()) {
    throw SevereError(
        fmt::format("database {} still holds {}; drop what it holds first, as DELETE DATABASE does", database,
                    relations.front().name.name),
        failure::kDatabaseNotEmpty);
  }
  workspace.Run("DROP SCHEMA " + QuoteSchema(workspace.dialect(), database));
}

StatementResult CommentOnDatabase(const Workspace& workspace, const sql::Comment& comment) {
  const std::string database = ExistingDatabase(workspace, comment.object.name);
  if (workspace.dialect().is_duckdb()) return {.note = "DuckDB keeps no comment on a database"};
  if (comment.text) {
    workspace.Run(fmt::format("COMMENT ON SCHEMA {} IS {}", QuoteName(database), QuoteText(*comment.text)));
    return {};
  }
  const TextResult found = workspace.catalog.connection().Execute(
      "SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = $1", {database});
  return {GiveTextRows(workspace.context, {"comment"}, {{found.Text(0, 0)}})};
}

StatementResult CommentOnColumn(const Workspace& workspace, const Relation& relation,
                                const sql::Comment& comment) {
  const Table table = workspace.catalog.InspectColumns(relation).table;
  const std::string& column = table.columns[RequireColumn(table, comment.column)].name;
  if (!comment.text) {
    const Cell text = workspace.catalog.inspector().ColumnComment(relation, column);
    return {GiveTextRows(workspace.context, {"comment"}, {{text.value_or("")}})};
  }
  workspace.Run(fmt::format("COMMENT ON COLUMN {}.{} IS {}", workspace.Quote(relation.name),
                            QuoteName(column), QuoteText(*comment.text)));
  return {};
}

}  // namespace

void CreateDatabase(const Workspace& workspace, const std::string& name) {
  const Cell present = workspace.catalog.inspector().FindSchema(name);
  if (!present) {
    workspace.Run("CREATE SCHEMA " + QuoteSchema(workspace.dialect(), NewName(workspace.dialect(), name)));
    return;
  }
  // On DuckDB, the job's own log table may have brought it into being.
  if (workspace.dialect().is_duckdb() && UsersRelations(workspace, *present).empty()) return;
  throw SevereError(fmt::format("database {} already exists", *present), failure::kDatabaseExists);
}

void EmptyDatabase(const Workspace& workspace, const std::string& name) {
  std::vector<Relation> left = UsersRelations(workspace, ExistingDatabase(workspace, name));
  while (!left.empty()) {
    // Views go before tables, and children before their parents.
    auto next = std::ranges::find_if(left, &Relation::is_view);
    if (next == left.end()) {
      next = std::ranges::find_if(left, [&](const Relation& relation) {
        return std::ranges::all_of(workspace.catalog.Inspect(relation).table.children,
                                   [&](const Reference& child) { return child.other == relation.name; });
      });
    }
    if (next == left.end()) next = left.begin();
    if (workspace.catalog.Find(next->name)) DropRelation(workspace, *next);
    left.erase(next);
  }
}

void DropObject(const Workspace& workspace, const sql::Drop& drop) {
  if (drop.kind == sql::ObjectKind::kErrorTable) return;
  if (drop.kind == sql::ObjectKind::kJoinIndex) {
    // Version 0.1 kept no trace of one, so an absent one is no error.
    const std::optional<Relation> index = workspace.catalog.Find(drop.name);
    if (index && KindOf(*index) == "join index") workspace.catalog.Drop(*index);
  } else if (drop.kind == sql::ObjectKind::kInstance) {
    DropInstance(workspace, workspace.catalog.Require(drop.name));
  } else if (drop.kind == sql::ObjectKind::kDatabase) {
    DropDatabase(workspace, drop.name.name);
  } else {
    DropRelation(workspace, RequireObject(workspace, drop.kind, drop.name));
  }
}

void RenameObject(const Workspace& workspace, const sql::Rename& rename) {
  const Relation relation = RequireObject(workspace, rename.kind, rename.from);
  if (!rename.to.database.empty() &&
      workspace.catalog.ResolveDatabase(rename.to.database) != relation.name.database) {
    throw UserError("RENAME cannot move an object to another database; use CREATE TABLE AS");
  }
  DropEmptyInstance(workspace, relation.name);
  SuspendViewsOn(workspace, relation.name);
  workspace.catalog.Rename(relation.name, rename.to.name);
  const Relation renamed = workspace.catalog.Require({relation.name.database, rename.to.name});
  std::ranges::replace(workspace.emptied_on_commit, relation.name, renamed.name);
  if (std::optional<Metadata> metadata = MetadataOf(renamed); metadata && renamed.is_view) {
    sql::Statement statement = sql::ParseStatement(metadata->definition);
    if (auto* view = std::get_if<sql::CreateView>(&statement.body)) view->name = renamed.name;
    if (auto* macro = std::get_if<sql::CreateMacro>(&statement.body)) macro->name = renamed.name;
    metadata->definition = sql::Print(statement);
    workspace.catalog.Store(renamed, *metadata);
  }
  RefreshViewsOn(workspace, renamed.name);
}

StatementResult CommentOn(const Workspace& workspace, const sql::Comment& comment) {
  if (comment.kind == sql::ObjectKind::kDatabase) return CommentOnDatabase(workspace, comment);
  const Relation relation = workspace.catalog.Require(comment.object);
  if (comment.kind == sql::ObjectKind::kColumn) return CommentOnColumn(workspace, relation, comment);
  if (!comment.text) return {GiveTextRows(workspace.context, {"comment"}, {{UserComment(relation)}})};
  const std::optional<Metadata> metadata = MetadataOf(relation);
  if (metadata && metadata->kind == Metadata::Kind::kAuxiliary)
    return {.note = "the comment of a log, work or error table says what it is for, so it stays"};
  if (relation.has_metadata_in_comment()) workspace.catalog.Store(relation, *metadata);
  if (!metadata && DecodeMetadata(*comment.text, relation.name))
    throw UserError("that comment would pass for Longshore's metadata");
  workspace.catalog.SetComment(relation, *comment.text);
  return {};
}

}  // namespace longshore::query
