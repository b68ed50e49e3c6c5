#include "query/run/tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "engine/failure.h"
#include "engine/quote.h"
#include "query/run/changes.h"
#include "query/run/definition.h"
#include "query/run/rules.h"
#include "query/run/storage.h"
#include "query/run/views.h"

namespace longshore::query {
namespace {

// A new table compares as Teradata does, whatever its source does.
Column CopiedColumn(const Dialect& dialect, Column column) {
  column.name = NewName(dialect, column.name);
  column.type = StoredType(dialect, column.type);
  column.type.blanks_count = false;
  if (column.type.kind == TypeKind::kNull) column.type.kind = TypeKind::kInteger;
  return column;
}

Metadata CopiedFromQuery(const Workspace& workspace, const sql::CreateTable& create) {
  Metadata metadata;
  Compiler compiler = workspace.NewCompiler();
  for (const OutputColumn& column : compiler.binder.Query(*create.as_query).columns) {
    if (column.name.empty() && create.columns.empty()) {
      throw SevereError(
          fmt::format("column {} of the query needs a name: add AS", metadata.columns.size() + 1),
          failure::kUnnamedColumn);
    }
    metadata.columns.push_back({.column = CopiedColumn(workspace.dialect(), {column.name, column.type})});
    metadata.columns.back().column.type.format.clear();
  }
  return metadata;
}

Metadata CopiedFromTable(const Workspace& workspace, const sql::CreateTable& create,
                         const TableName& source) {
  const TableInfo info = workspace.catalog.Inspect(workspace.catalog.Require(source));
  info.RequireCurrent();
  Metadata metadata = DefinitionOf(info);
  metadata.kind = Metadata::Kind::kTable;
  metadata.note = metadata.definition = metadata.expansion = "";
  metadata.uses.clear();
  metadata.foreign_keys.clear();
  for (Metadata::ColumnFacts& facts : metadata.columns) {
    facts.column = CopiedColumn(workspace.dialect(), facts.column);
    // A copied identity would start again, and repeat the numbers of the copied rows.
    if (create.with_data || facts.identity_options.empty()) {
      facts.column.identity = Identity::kNone;
      facts.sequence = facts.identity_options = "";
    }
  }
  const auto rename = [&](NameList& names) {
    for (std::string& name : names) {
      const size_t position = RequireColumn(info.table, name);
      name = NewName(workspace.dialect(),
                     position < create.columns.size() ? create.columns[position].name : name);
    }
  };
  rename(metadata.primary_index.columns);
  for (Metadata::Index& index : metadata.indexes) rename(index.columns);
  const auto lost_its_column = [&](const Metadata::Check& check) {
    NameList renamed = check.columns;
    rename(renamed);
    return !std::ranges::equal(renamed, check.columns, SameName);
  };
  std::erase_if(metadata.checks, lost_its_column);
  if (lost_its_column(metadata.partitioning)) metadata.partitioning = {};
  return metadata;
}

TableName VolatileName(const Workspace& workspace, const TableName& name) {
  if (!name.database.empty() && !SameName(name.database, workspace.context.rules.user)) {
    throw SevereError(
        fmt::format("a volatile table belongs to no database; leave out \"{}.\"", name.database),
        failure::kVolatileElsewhere);
  }
  workspace.catalog.ExpectVolatileTables(workspace.context.rules.user);
  return {std::string(kVolatileSchema), name.name};
}

TableName InstanceName(const TableName& definition) {
  return {std::string(kVolatileSchema), definition.ToString()};
}

sql::Insert FillingInsert(const sql::CreateTable& create, const TableName& name) {
  sql::Insert insert{.table = name, .query = create.as_query};
  if (!create.as_table) return insert;
  sql::Query query;
  query.select.items.push_back({.value = {.kind = sql::ExpressionKind::kStar}});
  query.select.from.push_back({.table = *create.as_table});
  insert.query = std::make_shared<const sql::Query>(std::move(query));
  return insert;
}

// The declared facts, on the columns as the engine has them.
std::string AdoptColumns(const Dialect& dialect, const TableInfo& info, Metadata& metadata) {
  const Table& actual = info.engine.table;
  NameList differing;
  for (Metadata::ColumnFacts& facts : metadata.columns) {
    Column& column = facts.column;
    const size_t position = RequireColumn(actual, column.name);
    const Column& present = actual.columns[position];
    const Type declared = column.type;
    if (EngineType(dialect, declared) == present.engine_type &&
        info.table.columns[position].type.kind == declared.kind)
      continue;
    column.type = AdoptedType(present.type, declared);
    if (column.type.kind != declared.kind && !(declared.IsCharacter() && column.type.IsCharacter())) {
      differing.push_back(fmt::format("{} stays {}", column.name, TypeName(column.type)));
    }
  }
  return JoinSql(differing);
}

}  // namespace

void ResolveForeignKey(const Workspace& workspace, const TableName& table, const Metadata& metadata,
                       Metadata::ForeignKey& key) {
  key.parent = workspace.catalog.Resolve(key.parent);
  if (!key.enforced) return;
  Metadata parent = metadata;
  if (key.parent != table) {
    const TableInfo info = workspace.RequireTable(key.parent);
    parent = DefinitionOf(info);
    for (const EngineIndex& index : info.engine.indexes) {
      if (index.plain) parent.indexes.push_back({index.name, index.columns, index.unique});
    }
  }
  std::vector<Metadata::Index> keys = parent.indexes;
  keys.insert(keys.begin(), parent.primary_index);
  std::erase_if(keys, [](const Metadata::Index& index) { return !index.unique; });
  if (key.parent_columns.empty() && !keys.empty()) key.parent_columns = keys.front().columns;
  key.parent_columns = DefinedColumns(parent, key.parent_columns, {});
  if (std::ranges::none_of(keys,
                           [&](const auto& index) { return SameNames(index.columns, key.parent_columns); })) {
    throw UserError(fmt::format("REFERENCES needs a unique key of {}; add one, or write WITH NO CHECK OPTION",
                                key.parent.ToString()));
  }
  const auto same_kind = [&](const std::string& own, const std::string& other) {
    const Type& a = metadata.FindColumn(own)->column.type;
    const Type& b = parent.FindColumn(other)->column.type;
    return (a.kind == b.kind && (a.kind != TypeKind::kDecimal || a.scale == b.scale)) ||
           (a.IsInteger() && b.IsInteger()) || (a.IsCharacter() && b.IsCharacter());
  };
  if (!std::ranges::equal(key.columns, key.parent_columns, same_kind)) {
    throw UserError(
        fmt::format("the foreign key ({}) must match {} ({}) in the number and types of its columns",
                    JoinSql(key.columns), key.parent.ToString(), JoinSql(key.parent_columns)));
  }
}

StatementResult CreateTable(const Workspace& workspace, const sql::CreateTable& create) {
  Metadata base;
  if (create.as_query) base = CopiedFromQuery(workspace, create);
  if (create.as_table) base = CopiedFromTable(workspace, create, *create.as_table);
  Metadata metadata = DefineTable(workspace.dialect(), create, std::move(base));
  const bool is_volatile = create.life == sql::TableLife::kVolatile;
  const TableName name =
      workspace.catalog.Claim(is_volatile ? VolatileName(workspace, create.table) : create.table);
  // The source is found before a volatile table of the same name can hide it.
  sql::Statement filling{.body = FillingInsert(create, name)};
  if (create.with_data) QualifyTables(workspace, "", filling);
  for (Metadata::ForeignKey& key : metadata.foreign_keys) ResolveForeignKey(workspace, name, metadata, key);
  TableStorage{workspace, name}.Create(metadata);
  if (is_volatile && metadata.deletes_on_commit) workspace.emptied_on_commit.push_back(name);
  RefreshViewsOn(workspace, name);
  if (!create.with_data) return {};
  return {.rows = InsertRows(workspace, std::get<sql::Insert>(filling.body))};
}

StatementResult AdoptTable(const Workspace& workspace, const sql::CreateTable& create) {
  if (create.as_query || create.as_table || create.life != sql::TableLife::kPermanent) {
    throw UserError(
        "--adopt needs the CREATE TABLE of a permanent table with its columns, as SHOW TABLE prints it");
  }
  const TableInfo before = workspace.RequireTable(create.table);
  const TableName& name = before.relation.name;
  const Table& actual = before.engine.table;
  Metadata base;
  if (workspace.dialect().is_duckdb()) base.id = before.metadata ? before.metadata->id : NewTableId();
  for (const sql::ColumnDefinition& column : create.columns) {
    base.columns.push_back({.column = {.name = actual.columns[RequireColumn(actual, column.name)].name}});
  }
  Metadata metadata = DefineTable(workspace.dialect(), create, std::move(base));
  const std::string differing = AdoptColumns(workspace.dialect(), before, metadata);
  for (Metadata::ColumnFacts& facts : metadata.columns) {
    const Metadata::ColumnFacts* old =
        before.metadata ? before.metadata->FindColumn(facts.column.name) : nullptr;
    if (old != nullptr) facts.sequence = old->sequence;
    if (facts.column.identity != Identity::kNone &&
        !actual.columns[RequireColumn(actual, facts.column.name)].engine_default) {
      throw UserError(
          fmt::format("{} is declared an identity, but nothing numbers it in {}; give it a sequence "
                      "as its default first",
                      facts.column.name, name.ToString()));
    }
  }
  for (Metadata::ForeignKey& key : metadata.foreign_keys) ResolveForeignKey(workspace, name, metadata, key);
  workspace.catalog.StoreWithColumns(name, metadata);

  const TableInfo after = workspace.RequireTable(name);
  CheckStoredRows(workspace, after);
  const TableStorage storage{workspace, name};
  storage.DropConstraints();
  storage.AddConstraints(metadata);
  storage.EnsureIndex(after, metadata.primary_index);
  for (const Metadata::Index& index : metadata.indexes) storage.EnsureIndex(after, index);
  RefreshViewsOn(workspace, name);
  return {.note = differing};
}

void DropTable(const Workspace& workspace, const Relation& relation) {
  for (const Reference& child : workspace.catalog.Inspect(relation).table.children) {
    if (child.other == relation.name) continue;
    throw SevereError(fmt::format("{} cannot be dropped while {} refers to it", relation.name.ToString(),
                                  child.other.ToString()),
                      failure::kReferenced);
  }
  SuspendViewsOn(workspace, relation.name);
  workspace.catalog.Drop(relation);
  const Metadata metadata = MetadataOf(relation).value_or(Metadata());
  if (metadata.global_temporary) workspace.catalog.DropIfExists(InstanceName(relation.name));
  // An error table keeps the reasons for its rows beside it.
  const TableName reasons{relation.name.database, relation.name.name + "_why"};
  if (metadata.kind == Metadata::Kind::kAuxiliary && workspace.catalog.Note(reasons)) {
    workspace.catalog.DropIfExists(reasons);
  }
}

Relation InstanceOfGlobalTemporary(const Workspace& workspace, const Relation& definition) {
  if (std::optional<Relation> instance = workspace.catalog.Find(InstanceName(definition.name)))
    return *instance;
  Metadata metadata = DefinitionOf(workspace.catalog.InspectColumns(definition));
  metadata.global_temporary = false;
  const TableName name = workspace.catalog.Claim(InstanceName(definition.name));
  TableStorage{workspace, name}.Create(metadata);
  if (metadata.deletes_on_commit) workspace.emptied_on_commit.push_back(name);
  return workspace.catalog.Require(name);
}

void DropInstance(const Workspace& workspace, const Relation& definition) {
  if (!MetadataOf(definition).value_or(Metadata()).global_temporary)
    throw SevereError(definition.name.ToString() + " is not a GLOBAL TEMPORARY table", failure::kWrongKind);
  workspace.catalog.DropIfExists(InstanceName(definition.name));
}

void DropEmptyInstance(const Workspace& workspace, const TableName& table) {
  const std::optional<Relation> instance = workspace.catalog.Find(InstanceName(table));
  if (!instance) return;
  if (!workspace.Run(fmt::format("SELECT 1 FROM {} LIMIT 1", workspace.Quote(instance->name))).rows.empty()) {
    throw SevereError(fmt::format(
        "{0} cannot be changed while this session has rows in it; DROP TEMPORARY TABLE {0} removes them",
        table.ToString()));
  }
  workspace.catalog.Drop(*instance);
}

}  // namespace longshore::query
