#include "engine/stored_catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "engine/carrier.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/postgres/citus/placement.h"
#include "engine/quote.h"
#include "engine/transaction.h"

namespace longshore::engine {
namespace {

const char* RelationKeyword(const Relation& relation) { return relation.is_view ? "VIEW" : "TABLE"; }

std::optional<Metadata> AuxiliaryMetadata(const std::optional<Relation>& relation) {
  if (!relation) return std::nullopt;
  std::optional<Metadata> metadata = MetadataOf(*relation);
  return metadata && metadata->kind == Metadata::Kind::kAuxiliary ? metadata : std::nullopt;
}

bool IsOutdated(const Relation& relation) {
  return relation.has_metadata_in_comment() && !AuxiliaryMetadata(relation);
}

// Adds a foreign key of the metadata, unless the engine enforces the same one.
void AddOwnReference(Reference reference, std::vector<Reference>& all, std::vector<Reference>& own) {
  const bool enforced = std::ranges::any_of(all, [&](const Reference& other) {
    return other.other == reference.other && other.columns == reference.columns &&
           other.other_columns == reference.other_columns;
  });
  if (enforced) return;
  all.push_back(reference);
  own.push_back(std::move(reference));
}

}  // namespace

StoredCatalog::StoredCatalog(Session& session, Connection& connection, std::unique_ptr<Inspector> inspector,
                             const ConnectOptions& options)
    : session_(session),
      connection_(connection),
      inspector_(std::move(inspector)),
      stated_database_(options.database),
      work_database_(options.work_database) {}

std::string StoredCatalog::Quote(const TableName& name) const { return QuoteTable(dialect(), name); }

std::string StoredCatalog::ResolveDatabase(const std::string& name) {
  const std::string& stated = name.empty() ? stated_database_ : name;
  if (stated == kVolatileSchema) return stated;
  if (const auto known = known_databases_.find(stated); known != known_databases_.end()) return known->second;
  const std::optional<std::string> found =
      stated.empty() ? inspector_->DefaultSchema() : inspector_->FindSchema(stated);
  return found ? known_databases_[stated] = *found : NewName(dialect(), stated);
}

void StoredCatalog::RequireDatabase(const std::string& resolved) {
  if (resolved == kVolatileSchema || inspector_->FindSchema(resolved)) return;
  if (!dialect().is_duckdb()) {
    throw SevereError(fmt::format("database {0} does not exist; make it with CREATE DATABASE {0}", resolved),
                      failure::kNoSuchDatabase);
  }
  connection_.Execute(fmt::format("CREATE SCHEMA {}.{}", kDuckDbAlias, QuoteName(resolved)));
}

std::optional<Relation> StoredCatalog::Find(const TableName& name) {
  if (volatile_owner_ && (name.database.empty() || SameName(name.database, *volatile_owner_))) {
    if (std::optional<Relation> found = inspector_->Find({std::string(kVolatileSchema), name.name}))
      return found;
  }
  std::optional<Relation> found = inspector_->Find({ResolveDatabase(name.database), name.name});
  if (found || work_database_.empty()) return found;
  found = inspector_->Find(PlaceOfOwn(name));
  return AuxiliaryMetadata(found) ? found : std::nullopt;
}

TableName StoredCatalog::PlaceOfOwn(const TableName& name) {
  const std::string database = ResolveDatabase(name.database);
  const std::string work =
      work_database_.empty() || database == kVolatileSchema ? database : ResolveDatabase(work_database_);
  const std::string own = NewName(dialect(), name.name);
  return {work, work == database ? own : NewName(dialect(), database + '$' + own)};
}

TableName StoredCatalog::ResolveOwn(const TableName& name) {
  const std::optional<Relation> relation = Find(name);
  return relation ? relation->name : PlaceOfOwn(name);
}

Relation StoredCatalog::Require(const TableName& name) {
  std::optional<Relation> relation = Find(name);
  if (relation) return std::move(*relation);
  throw SevereError(fmt::format("{}.{} does not exist", ResolveDatabase(name.database), name.name),
                    failure::kNoSuchObject);
}

TableName StoredCatalog::Resolve(const TableName& name) {
  const std::optional<Relation> relation = Find(name);
  return relation ? relation->name : TableName{ResolveDatabase(name.database), NewName(dialect(), name.name)};
}

TableName StoredCatalog::AlongSearchPath(const TableName& name) {
  if (!name.database.empty() || !stated_database_.empty() || Find(name)) return name;
  for (const std::string& schema : inspector_->SearchPath()) {
    if (inspector_->Find({schema, name.name})) return {schema, name.name};
  }
  return name;
}

TableName StoredCatalog::Claim(const TableName& name) {
  TableName claimed{ResolveDatabase(name.database), NewName(dialect(), name.name)};
  if (const std::optional<Relation> taken = inspector_->Find({claimed.database, name.name})) {
    throw SevereError(taken->name.ToString() + " already exists", failure::kExists);
  }
  RequireDatabase(claimed.database);
  return claimed;
}

TableInfo StoredCatalog::InspectColumns(const Relation& relation) {
  return ReconcileColumns(relation, inspector_->ReadColumns(relation));
}

TableInfo StoredCatalog::Inspect(const Relation& relation) {
  TableInfo info = InspectColumns(relation);
  if (relation.is_view || (info.metadata && info.metadata->kind == Metadata::Kind::kAuxiliary)) return info;
  if (IsOutdated(relation) && std::ranges::find(outdated_, relation.name) == outdated_.end())
    outdated_.push_back(relation.name);
  inspector_->ReadRules(relation, info.engine);
  ReconcileRules(info);
  AddParents(info);
  AddChildren(info);
  return info;
}

void StoredCatalog::AddParents(TableInfo& info) {
  if (!info.metadata) return;
  for (const Metadata::ForeignKey& key : info.metadata->foreign_keys) {
    // A parent that was dropped by other means takes the rule with it.
    const std::optional<ColumnList> columns = FindColumns(info.table, key.columns);
    if (!key.enforced || !columns || !inspector_->Find(key.parent)) continue;
    AddOwnReference({key.name, *columns, key.parent, key.parent_columns}, info.table.parents,
                    info.own_parents);
  }
}

void StoredCatalog::AddChildren(TableInfo& info) {
  for (const Relation& child : inspector_->FindMarked(kForeignKeyMark)) {
    const Metadata metadata = MetadataOf(child).value_or(Metadata());
    for (const Metadata::ForeignKey& key : metadata.foreign_keys) {
      if (!key.enforced || key.parent != info.table.name) continue;
      if (const std::optional<ColumnList> columns = FindColumns(info.table, key.parent_columns)) {
        AddOwnReference({key.name, *columns, child.name, key.columns}, info.table.children,
                        info.own_children);
      }
    }
  }
}

std::optional<Table> StoredCatalog::Describe(const TableName& name) {
  const std::optional<Relation> relation = Find(name);
  if (!relation || relation->is_view) return std::nullopt;
  TableInfo info = Inspect(*relation);
  info.RequireCurrent();
  if (info.metadata && info.metadata->global_temporary) {
    throw UserError(relation->name.ToString() + " is a GLOBAL TEMPORARY table, which cannot be loaded");
  }
  MigrateInspected();
  WidenTypes(info, inspector_->repertoire(), session_.abilities().has_savepoints);
  return std::move(info.table);
}

std::optional<std::string> StoredCatalog::IdentityOf(const TableName& name) {
  const std::optional<Relation> relation = Find(name);
  return relation ? Cell(inspector_->IdentityOf(*relation)) : std::nullopt;
}

void StoredCatalog::MigrateInspected() {
  if (!migrates_ || session_.in_transaction()) return;
  while (outdated_tried_ < outdated_.size()) TryMigrate(outdated_[outdated_tried_++]);
}

void StoredCatalog::MigrateAll(const std::function<void(const TableName&, const std::string&)>& report) {
  for (const Relation& relation : inspector_->FindMarked(kFormatOneMark)) {
    if (IsOutdated(relation)) report(relation.name, TryMigrate(relation.name));
  }
}

std::string StoredCatalog::TryMigrate(const TableName& name) {
  try {
    Atomically([&] {
      std::optional<Relation> relation = inspector_->Find(name);
      if (relation && !dialect().is_duckdb()) {
        const TextResult owns = connection_.Execute(
            "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = $1", {relation->handle});
        if (!owns.Boolean(0, 0)) throw SevereError("only its owner can alter it");
        // Others' queries would queue behind a request that waits.
        connection_.Execute("SET LOCAL lock_timeout = '100ms'");
        if (dialect().kind == EngineKind::kCitus)
          connection_.Execute("SET LOCAL citus.multi_shard_modify_mode = sequential");
        if (!relation->is_view) connection_.Execute(fmt::format("LOCK TABLE {} NOWAIT", Quote(name)));
        relation = inspector_->Find(name);
      }
      if (!relation || !IsOutdated(*relation)) return;
      Store(*relation, *MetadataOf(*relation));
      EnsureReplicaIdentity(name);
    });
  } catch (const ConnectionLost&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

void StoredCatalog::EnsureReplicaIdentity(const TableName& name) {
  // Only a key of NOT NULL columns will do; without one, subscribers are sent the whole old row.
  constexpr const char* kQuery = R"(
SELECT coalesce((SELECT format('USING INDEX %I', x.relname) FROM pg_index i JOIN pg_class x ON x.oid = indexrelid
    WHERE indrelid = c.oid AND indisunique AND indimmediate AND indisvalid AND indexprs IS NULL AND indpred IS NULL
      AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (indkey) AND NOT attnotnull)
    ORDER BY x.oid LIMIT 1), 'FULL')
FROM pg_class c WHERE oid = $1::regclass AND relkind = 'r' AND relpersistence = 'p' AND relreplident IN ('d', 'i')
  AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND (indisprimary OR indisreplident)))";
  if (dialect().is_duckdb()) return;
  const TextResult identity = connection_.Execute(kQuery, {Quote(name)});
  if (!identity.rows.empty())
    connection_.Execute(fmt::format("ALTER TABLE {} REPLICA IDENTITY {}", Quote(name), identity.Text(0, 0)));
}

void StoredCatalog::SetComment(const Relation& relation, const std::string& text) {
  connection_.Execute(fmt::format("COMMENT ON {} {} IS {}", RelationKeyword(relation), Quote(relation.name),
                                  text.empty() ? "NULL" : QuoteText(text)));
}

void StoredCatalog::Store(const Relation& relation, Metadata metadata) {
  // A job that is under way must find the table's identity unchanged.
  if (dialect().is_duckdb() && !relation.is_view && metadata.id.empty()) {
    const std::string identity = inspector_->IdentityOf(relation);
    metadata.id = identity.substr(0, identity.find(' '));
  }
  if (metadata.kind == Metadata::Kind::kAuxiliary) {
    SetComment(relation, EncodeMetadata(metadata));
    return;
  }
  Carry(connection_, *inspector_, relation, metadata);
  // DuckDB has replaced a view, comment and all.
  if (relation.has_metadata_in_comment() || (relation.is_view && dialect().is_duckdb()))
    SetComment(relation, UserComment(relation));
}

void StoredCatalog::StoreWithColumns(const TableName& name, Metadata metadata) {
  Store(Require(name), WithEngineColumns(name, std::move(metadata)));
}

Metadata StoredCatalog::WithEngineColumns(const TableName& name, Metadata metadata) {
  const Relation relation = Require(name);
  const Structure structure = inspector_->ReadColumns(relation);
  for (Metadata::ColumnFacts& facts : metadata.columns) {
    if (const std::optional<size_t> position = structure.table.FindColumn(facts.column.name)) {
      facts.column.engine_type = structure.table.columns[*position].engine_type;
      facts.engine_default = structure.defaults[*position];
    }
  }
  return metadata;
}

Table StoredCatalog::CreateAuxiliary(const Table& shape, const std::string& note) {
  Table table{.has_metadata = true, .role = TableRole::kWork};
  Metadata metadata{
      .kind = Metadata::Kind::kAuxiliary, .id = dialect().is_duckdb() ? NewTableId() : "", .note = note};
  std::string columns;
  for (const Column& wanted : shape.columns) {
    Column column{.name = NewName(dialect(), wanted.name),
                  .type = StoredType(dialect(), wanted.type),
                  .engine_type = EngineType(dialect(), wanted.type)};
    columns +=
        fmt::format("{}{} {}", columns.empty() ? "" : ", ", QuoteName(column.name), column.engine_type);
    if (column.type.HoldsText() && !column.type.IsBytes()) column.type.repertoire = inspector_->repertoire();
    table.columns.push_back(column);
    metadata.columns.push_back({.column = column});
  }
  Atomically([&] {
    table.name = Claim(ResolveOwn(shape.name));
    table.is_unlogged =
        shape.role != TableRole::kRejects && inspector_->PublishesNewTablesOf(table.name.database);
    try {
      connection_.Execute(fmt::format("CREATE {}TABLE {} ({})", table.is_unlogged ? "UNLOGGED " : "",
                                      Quote(table.name), columns));
    } catch (const Error& error) {
      if (error.number() != failure::kNoPrivilege) throw;
      throw SevereError(
          fmt::format("{}: the job needs to make its table {}. Grant CREATE there, or name another "
                      "schema in the `work_database` setting",
                      error.what(), table.name.ToString()),
          error.number());
    }
    if (!dialect().is_duckdb())
      connection_.Execute(fmt::format("ALTER TABLE {} REPLICA IDENTITY FULL", Quote(table.name)));
    for (const Column& column : table.columns) {
      if (column.engine_type != "bytea" || IsCitusTable(connection_, table.name)) continue;
      // Work tables hold large chunks, and PostgreSQL's compression is slower than writing them.
      connection_.Execute(fmt::format("ALTER TABLE {} ALTER {} SET STORAGE EXTERNAL", Quote(table.name),
                                      QuoteName(column.name)));
    }
    Store({.name = table.name}, metadata);
  });
  return table;
}

std::optional<std::string> StoredCatalog::Note(const TableName& name) {
  const std::optional<Metadata> metadata = AuxiliaryMetadata(Find(name));
  return metadata ? Cell(metadata->note) : std::nullopt;
}

void StoredCatalog::SetNote(const TableName& name, const std::string& note) {
  const Relation relation = Require(name);
  std::optional<Metadata> metadata = AuxiliaryMetadata(relation);
  if (!metadata) {
    throw SevereError(relation.name.ToString() + " exists, and is not a table of Longshore's own",
                      failure::kExists);
  }
  metadata->note = note;
  Store(relation, *metadata);
}

std::vector<NotedTable> StoredCatalog::ListAuxiliary() {
  std::vector<NotedTable> tables;
  for (const Relation& relation : inspector_->FindMarked(kAuxiliaryMark)) {
    if (const auto metadata = AuxiliaryMetadata(relation)) tables.push_back({relation.name, metadata->note});
  }
  return tables;
}

void StoredCatalog::Drop(const Relation& relation) {
  std::string sql = fmt::format("DROP {} {}", RelationKeyword(relation), Quote(relation.name));
  // PostgreSQL drops a sequence with the column that owns it.
  const std::optional<Metadata> metadata = MetadataOf(relation);
  if (metadata && dialect().is_duckdb()) {
    for (const Metadata::ColumnFacts& facts : metadata->columns) {
      if (facts.sequence.empty()) continue;
      sql += "; DROP SEQUENCE IF EXISTS " + Quote({relation.name.database, facts.sequence});
    }
  }
  connection_.Execute(sql);
}

void StoredCatalog::DropIfExists(const TableName& name) {
  if (const std::optional<Relation> relation = Find(name)) Drop(*relation);
}

void StoredCatalog::Rename(const TableName& name, const std::string& new_name) {
  const Relation relation = Require(name);
  const TableName renamed = Claim({relation.name.database, new_name});
  Atomically([&] {
    connection_.Execute(fmt::format("ALTER {} {} RENAME TO {}", RelationKeyword(relation),
                                    Quote(relation.name), QuoteName(renamed.name)));
    if (AuxiliaryMetadata(relation)) return;
    for (const Relation& child : inspector_->FindMarked(kForeignKeyMark)) {
      Metadata metadata = MetadataOf(child).value_or(Metadata());
      bool changed = false;
      for (Metadata::ForeignKey& key : metadata.foreign_keys) {
        if (key.parent != relation.name) continue;
        key.parent = renamed;
        changed = true;
      }
      if (changed) Store(child, metadata);
    }
  });
}

void StoredCatalog::Atomically(const std::function<void()>& work) {
  if (session_.in_transaction()) {
    work();
    return;
  }
  Transaction transaction(session_);
  work();
  transaction.Commit();
}

}  // namespace longshore::engine
