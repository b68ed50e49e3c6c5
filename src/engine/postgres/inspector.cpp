#include "engine/postgres/inspector.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "engine/carrier.h"
#include "engine/failure.h"
#include "engine/postgres/reactions.h"
#include "engine/postgres/repertoire.h"
#include "engine/quote.h"
#include "value/number.h"

// Only pg_catalog is read, which any role may do.
namespace longshore::engine {
namespace {

// Given no relation, pg_get_expr waits for no lock.
constexpr const char* kPostgresRelations = R"(
SELECT CASE WHEN c.relpersistence = 't' THEN 'pg_temp' ELSE n.nspname END, c.relname,
  c.relkind IN ('v', 'm'), d.description, c.oid,
  CASE WHEN c.relkind = 'v' THEN (SELECT pg_get_expr(adbin, 0) FROM pg_attrdef WHERE adrelid = c.oid AND adnum = 1)
    ELSE (SELECT pg_get_expr(conbin, 0) FROM pg_constraint WHERE conrelid = c.oid AND conislocal
            AND conname IN ('longshore_metadata', 'longshore_metadata_of_child') LIMIT 1) END,
  c.relpersistence = 'u'
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND )";

constexpr const char* kPostgresColumns = R"(
SELECT a.attname, format_type(a.atttypid, a.atttypmod), t.typname, a.atttypmod, a.attnotnull,
  pg_get_expr(d.adbin, d.adrelid), a.attidentity, a.attgenerated <> '', t.typtype, t.oid,
  (SELECT a.attcollation::regcollation::text FROM pg_collation WHERE oid = a.attcollation AND NOT collisdeterministic)
FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
  LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum)";

constexpr const char* kPostgresDomain = R"(
SELECT b.typname, t.typtypmod, t.typnotnull, t.typdefault, b.typtype, b.oid,
  EXISTS (SELECT FROM pg_constraint WHERE contypid = t.oid)
FROM pg_type t JOIN pg_type b ON b.oid = t.typbasetype WHERE t.oid = $1)";

// One row for each column that an index reads.
constexpr const char* kPostgresIndexes = R"(
SELECT c.relname, a.attname, i.indisunique, i.indisprimary, i.indexprs IS NULL AND i.indpred IS NULL
    AND NOT i.indisexclusion AND NOT EXISTS (
      SELECT FROM unnest(i.indkey::int2[], i.indcollation::oid[]) k(num, coll), pg_attribute x, pg_collation o
      WHERE (x.attrelid, x.attnum) = (i.indrelid, k.num) AND x.attcollation <> k.coll
        AND o.oid IN (x.attcollation, k.coll) AND NOT o.collisdeterministic),
  i.indnullsnotdistinct, i.indisexclusion,
  (SELECT format('%s.%I', connamespace::regnamespace, conname) FROM pg_constraint
   WHERE conrelid = i.indrelid AND conindid = i.indexrelid AND contype IN ('u', 'x') AND condeferred)
FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
  LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum > 0 AND
    (a.attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1]) OR ((i.indexprs IS NOT NULL OR i.indpred IS NOT NULL) AND a.attnum IN
      (SELECT refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = i.indexrelid)))
WHERE i.indrelid = $1 AND i.indisready ORDER BY c.oid, array_position(i.indkey::int2[], a.attnum), a.attnum)";

// One row for each CHECK. A partition's own keys and foreign keys act on the whole table too, and a default
// that calls a function of the user's may read the rows before its own.
constexpr const char* kPostgresTraits = R"(
WITH RECURSIVE tree(oid) AS (SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits, tree WHERE inhparent = oid)
SELECT c.relhasrules, c.relkind = 'p' OR c.relhassubclass, c.relispartition OR c.relkind = 'f', k.conname,
  EXISTS (SELECT FROM pg_index i JOIN tree ON i.indrelid = tree.oid JOIN pg_class x ON x.oid = i.indexrelid
    WHERE tree.oid <> $1 AND (i.indisunique OR i.indisexclusion) AND NOT x.relispartition),
  c.relrowsecurity, EXISTS (
    SELECT FROM pg_attrdef a JOIN pg_depend ON (classid, objid) = ('pg_attrdef'::regclass, a.oid)
      JOIN pg_proc p ON (refclassid, refobjid) = ('pg_proc'::regclass, p.oid) JOIN pg_language l ON l.oid = prolang
    WHERE adrelid = c.oid AND provolatile <> 'i' AND lanname NOT IN ('c', 'internal')),
  CASE WHEN c.relkind = 'r' AND c.relreplident <> 'f' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid
      AND CASE c.relreplident WHEN 'd' THEN indisprimary ELSE indisreplident END) THEN (
    SELECT min(pubname) FROM pg_publication JOIN pg_publication_tables USING (pubname)
    WHERE pubupdate AND pubdelete AND schemaname = n.nspname AND tablename = c.relname) END,
  (SELECT to_json(ARRAY[nspname, relname]) FROM tree JOIN pg_class h USING (oid) JOIN pg_namespace s ON s.oid = h.relnamespace
    WHERE h.oid <> c.oid AND NOT h.relispartition LIMIT 1),
  (SELECT to_json(ARRAY[nspname, relname]) FROM pg_constraint f JOIN pg_class h ON h.oid = f.conrelid
    JOIN pg_namespace s ON s.oid = h.relnamespace WHERE f.confrelid IN (TABLE tree) AND f.confrelid <> c.oid
    AND f.conrelid NOT IN (TABLE tree) AND f.confdeltype NOT IN ('a', 'r') LIMIT 1)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace LEFT JOIN pg_constraint k ON k.conrelid = c.oid
  AND k.contype = 'c' AND NOT starts_with(k.conname, 'longshore_metadata') WHERE c.oid = $1)";

// A shadow that took a table's place says so in a comment, which a copy of the table cannot claim.
constexpr const char* kPostgresIdentity = R"(
SELECT oid || ' ' || coalesce(
    (SELECT substring(obj_description(oid, 'pg_constraint') FROM '^Table ' || $1::oid || ' continues table (\d+)$')
     FROM pg_constraint WHERE conrelid = $1::oid AND starts_with(conname, 'longshore_metadata') LIMIT 1), $1::oid::text)
FROM pg_database WHERE datname = current_database())";

constexpr const char* kCitusDistribution = R"(
SELECT column_to_column_name(logicalrelid, partkey) FROM pg_dist_partition
WHERE logicalrelid = $1::oid AND partkey IS NOT NULL)";

// For the engine's other types, and for numbers and times that Longshore's cannot hold.
Type ExactPostgresType(const Column& column, const std::string& name, int modifier) {
  Type type = column.type;
  if (type.kind == TypeKind::kNumber) {
    type = {.kind = TypeKind::kOpaque, .element = TypeKind::kNumber};
    const int stated = modifier - 4;
    if (modifier >= 0 && (stated & 0xFFFF) <= stated >> 16) {
      type.precision = stated >> 16;
      type.scale = stated & 0xFFFF;
    }
  }
  if (type.kind == TypeKind::kTimeTz) type = {.kind = TypeKind::kOpaque, .element = TypeKind::kTimeTz};
  if ((name == "interval" || name == "_interval") && modifier >= 0)
    type.precision = modifier;  // see CastFromText
  constexpr auto kMayBeEmpty = std::to_array<std::string_view>(
      {"bytea", "char", "hstore", "ltree", "name", "tsquery", "tsvector", "varbit", "xml"});
  if (!type.HoldsText() || type.IsSpelled() || std::ranges::count(kMayBeEmpty, name) > 0)
    type.engine_range = EngineRange::kPostgres;
  return type;
}

class PostgresInspector final : public Inspector {
 public:
  explicit PostgresInspector(Connection& connection) : connection_(connection) {}

  std::string DefaultSchema() override {
    const std::string schema = connection_.Execute("SELECT current_schema()").Text(0, 0);
    return schema.empty() ? "public" : schema;
  }

  NameList SearchPath() override {
    NameList schemas;
    for (const std::vector<Cell>& row : connection_.Execute("SELECT unnest(current_schemas(false))").rows)
      schemas.push_back(row.front().value_or(""));
    return schemas;
  }

  std::optional<std::string> FindSchema(const std::string& name) override {
    const TextResult rows = connection_.Execute(
        R"(SELECT nspname FROM pg_namespace WHERE lower(nspname::text COLLATE "C") = $2
           ORDER BY nspname::text = $1 DESC, nspname DESC)",
        {name, NewName(connection_.dialect(), name)});
    return rows.rows.empty() ? Cell() : rows.Text(0, 0);
  }

  std::optional<Relation> Find(const TableName& name) override {
    const std::string in_schema = name.database == kVolatileSchema
                                      ? "n.oid = pg_my_temp_schema() AND "
                                      : fmt::format("n.nspname = {} AND ", QuoteText(name.database));
    const std::string lower = QuoteText(NewName(connection_.dialect(), name.name));
    // The usual spellings are found through the index; only a miss scans the schema.
    std::vector<Relation> found =
        Select(fmt::format("{}c.relname IN ({}, {}) AND lower(c.relname::text COLLATE \"C\") = {} ORDER BY 2",
                           in_schema, QuoteText(name.name), lower, lower));
    if (found.empty()) {
      found = Select(fmt::format("{}lower(c.relname::text COLLATE \"C\") = {} ORDER BY 2", in_schema, lower));
    }
    if (found.empty()) return std::nullopt;
    return std::move(found.front());
  }

  std::vector<Relation> List(const std::string& schema) override {
    return Select(fmt::format("n.nspname = {} ORDER BY 2", QuoteText(schema)));
  }

  std::vector<Relation> FindMarked(std::string_view mark) override {
    std::string candidates =
        fmt::format("SELECT objoid FROM pg_description WHERE objoid >= 16384 AND strpos(description, {}) > 0",
                    QuoteText(mark));
    if (mark == kViewMark)
      candidates +=
          " UNION SELECT adrelid FROM pg_attrdef JOIN pg_class v ON v.oid = adrelid WHERE v.relkind = 'v'";
    if (mark == kForeignKeyMark)
      candidates +=
          " UNION SELECT conrelid FROM pg_constraint WHERE conname = " + QuoteText(kChildCarrierName);
    std::vector<Relation> found =
        Select(fmt::format("c.oid = ANY (ARRAY({})) AND NOT pg_is_other_temp_schema(n.oid) AND "
                           "has_schema_privilege(n.oid, 'USAGE') ORDER BY 1, 2",
                           candidates));
    std::erase_if(
        found, [&](const Relation& relation) { return relation.metadata().find(mark) == std::string::npos; });
    return found;
  }

  std::string IdentityOf(const Relation& relation) override {
    return connection_.Execute(kPostgresIdentity, {relation.handle}).Text(0, 0);
  }

  Structure ReadColumns(const Relation& relation) override {
    const TextResult rows = connection_.Execute(kPostgresColumns, {relation.handle});
    Structure structure;
    structure.table.name = relation.name;
    for (size_t row = 0; row < rows.rows.size(); ++row) {
      Column& column = structure.table.columns.emplace_back();
      column.name = rows.Text(row, 0);
      column.engine_type = rows.Text(row, 1);
      column.not_null = rows.Boolean(row, 4);
      column.generated = rows.Boolean(row, 7);
      structure.table.has_opaque_checks |= column.generated;
      structure.defaults.push_back(
          column.generated || (relation.is_view && !relation.carried.empty()) ? "" : rows.Text(row, 5));
      if (rows.Text(row, 6) == "a") column.identity = Identity::kAlways;
      if (rows.Text(row, 6) == "d") column.identity = Identity::kByDefault;
      column.collation = rows.Text(row, 10);
      const CatalogType base = BaseType(
          {rows.Text(row, 2), rows.Integer(row, 3), rows.Text(row, 8), rows.Text(row, 9)}, structure);
      column.type = ReadType(base);
      const Type& exact = structure.exact_types.emplace_back(
          ExactPostgresType(column, base.name, static_cast<int>(base.modifier)));
      const bool is_opaque = exact.kind == TypeKind::kOpaque;
      column.engine_judges |= base.name == "jsonb" || (is_opaque && column.engine_type != "numeric");
      if ((is_opaque && base.name != "xml") || base.name == "jsonb" || base.name == "citext" ||
          !column.collation.empty())
        column.equality = Equality::kEngine;
      column.engine_default = column.identity != Identity::kNone || !structure.defaults.back().empty();
    }
    return structure;
  }

  void ReadRules(const Relation& relation, Structure& structure) override {
    Table& table = structure.table;
    const TextResult traits = connection_.Execute(kPostgresTraits, {relation.handle});
    ReadTriggers(connection_, relation.handle, table);
    const ColumnList all = table.AllColumns();
    if (traits.Boolean(0, 0)) table.reactions.push_back({Pace::kOneAtATime, true, true, all, all, true});
    if (traits.Boolean(0, 4)) table.reactions.push_back({Pace::kInOrder, true, true, all});
    if (traits.Boolean(0, 1)) ReadReferencesOfParts(connection_, relation.handle, table);
    table.has_triggers = !table.reactions.empty();
    table.has_row_security = traits.Boolean(0, 5);
    if (table.has_row_security) table.reactions.push_back({Pace::kEachChange, true, true, all});
    if (traits.Boolean(0, 6)) table.reactions.push_back({.on_insert = true});
    if (!traits.Text(0, 7).empty()) {
      table.refuses_changes = fmt::format(
          "{0} is in the publication {1} and has no replica identity, so the database refuses to update or "
          "delete its rows. Give it a primary key, or run ALTER TABLE {0} REPLICA IDENTITY FULL there",
          table.name.ToString(), traits.Text(0, 7));
    }
    // An heir, and a child of a partition.
    for (const std::string& other : {traits.Text(0, 8), traits.Text(0, 9)}) {
      if (other.empty()) continue;
      const auto name = nlohmann::json::parse(other);
      table.emptied_with.push_back({name.at(0), name.at(1)});
    }
    structure.partitioned = traits.Boolean(0, 1);
    table.has_opaque_checks |= structure.partitioned || traits.Boolean(0, 2);
    for (const std::vector<Cell>& row : traits.rows) {
      if (const Cell& name = row[3]) structure.check_names.push_back(*name);
    }
    ReadIndexes(relation, structure);
    ReadReferences(connection_, relation.handle, table);
    if (connection_.dialect().kind != EngineKind::kCitus) return;
    const TextResult distribution = connection_.Execute(kCitusDistribution, {relation.handle});
    if (distribution.rows.empty()) return;
    table.distribution_column = PositionInTable(table, distribution.Text(0, 0));
  }

  const Repertoire* repertoire() override {
    if (!repertoire_) repertoire_ = ReadRepertoire(connection_);
    return *repertoire_;
  }

  bool PublishesNewTablesOf(const std::string& schema) override {
    return !connection_
                .Execute(
                    "SELECT FROM pg_publication WHERE puballtables UNION ALL SELECT FROM "
                    "pg_publication_namespace "
                    "JOIN pg_namespace n ON n.oid = pnnspid WHERE nspname = $1",
                    {schema})
                .rows.empty();
  }

  Cell ColumnComment(const Relation& relation, const std::string& column) override {
    return connection_
        .Execute(
            "SELECT col_description(attrelid, attnum) FROM pg_attribute WHERE attrelid = $1 AND attname = $2",
            {relation.handle, column})
        .rows.at(0)
        .at(0);
  }

 private:
  struct CatalogType {
    std::string name;
    int64_t modifier;
    std::string kind;
    std::string oid;
  };

  std::vector<Relation> Select(const std::string& condition) {
    const TextResult rows = connection_.Execute(kPostgresRelations + condition);
    std::vector<Relation> relations;
    relations.reserve(rows.rows.size());
    for (size_t row = 0; row < rows.rows.size(); ++row) {
      relations.push_back({{rows.Text(row, 0), rows.Text(row, 1)},
                           rows.Boolean(row, 2),
                           rows.Text(row, 3),
                           rows.Text(row, 4),
                           CarriedMetadata(rows.Text(row, 5)),
                           rows.Boolean(row, 6)});
    }
    return relations;
  }

  // A domain's rules go to the structure's last column.
  CatalogType BaseType(CatalogType type, Structure& structure) {
    while (type.kind == "d") {
      const TextResult domain = connection_.Execute(kPostgresDomain, {type.oid});
      structure.table.columns.back().not_null |= domain.Boolean(0, 2);
      if (structure.defaults.back().empty()) structure.defaults.back() = domain.Text(0, 3);
      structure.table.has_opaque_checks |= domain.Boolean(0, 6);
      structure.table.columns.back().engine_judges |= domain.Boolean(0, 6);
      type = {domain.Text(0, 0), domain.Integer(0, 1), domain.Text(0, 4), domain.Text(0, 5)};
    }
    return type;
  }

  Type ReadType(const CatalogType& type) {
    if (type.kind != "e") return TypeFromPostgres(type.name, static_cast<int>(type.modifier));
    const TextResult labels = connection_.Execute(
        "SELECT enumlabel FROM pg_enum WHERE enumtypid = $1 ORDER BY enumsortorder", {type.oid});
    Type result{.kind = TypeKind::kEnum};
    for (size_t row = 0; row < labels.rows.size(); ++row) result.labels.push_back(labels.Text(row, 0));
    return result;
  }

  void ReadIndexes(const Relation& relation, Structure& structure) {
    const TextResult rows = connection_.Execute(kPostgresIndexes, {relation.handle});
    for (size_t row = 0; row < rows.rows.size(); ++row) {
      if (row == 0 || rows.Text(row, 0) != rows.Text(row - 1, 0)) {
        structure.indexes.push_back({.name = rows.Text(row, 0),
                                     .unique = rows.Boolean(row, 2) || rows.Boolean(row, 6),
                                     .primary = rows.Boolean(row, 3),
                                     .plain = rows.Boolean(row, 4),
                                     .nulls_equal = rows.Boolean(row, 5),
                                     .deferred_as = rows.Text(row, 7)});
      }
      if (const Cell& column = rows.rows[row][1]) structure.indexes.back().columns.push_back(*column);
    }
  }

  Connection& connection_;
  std::optional<const Repertoire*> repertoire_;
};

}  // namespace

std::unique_ptr<Inspector> MakePostgresInspector(Connection& connection) {
  return std::make_unique<PostgresInspector>(connection);
}

Type TypeFromPostgres(const std::string& name, int modifier) {
  using enum TypeKind;
  static const std::map<std::string, Type> types = {
      {"bool", {.kind = kBoolean}},
      {"int2", {.kind = kSmallInt}},
      {"int4", {.kind = kInteger}},
      {"int8", {.kind = kBigInt}},
      {"numeric", {.kind = kNumber}},
      {"float4", {.kind = kFloat, .precision = 24}},
      {"float8", {.kind = kFloat}},
      {"bpchar", {.kind = kChar, .case_specific = true}},
      {"varchar", {.kind = kVarChar, .case_specific = true, .blanks_count = true}},
      {"text", {.kind = kVarChar, .case_specific = true, .blanks_count = true}},
      {"citext", {.kind = kVarChar, .blanks_count = true}},
      {"bytea", {.kind = kVarByte}},
      {"date", {.kind = kDate}},
      {"time", {.kind = kTime, .scale = 6}},
      {"timetz", {.kind = kTimeTz, .scale = 6}},
      {"timestamp", {.kind = kTimestamp, .scale = 6}},
      {"timestamptz", {.kind = kTimestampTz, .scale = 6}},
      {"uuid", {.kind = kUuid}},
      {"json", {.kind = kJson}},
      {"jsonb", {.kind = kJson}},
  };
  const auto found = types.find(name);
  if (found == types.end()) return {.kind = kOpaque};
  Type type = found->second;
  if (modifier < 0 && type.kind == kChar) type.kind = kVarChar;  // it keeps its blanks, but ignores them
  if (modifier < 0) return type;
  const int stated = modifier - 4;  // lengths and precisions are offset by the size of a value's header
  if (type.IsCharacter()) type.length = stated;
  if (type.IsTime() || type.IsTimestamp()) type.scale = modifier;
  const int precision = stated >> 16;
  const int scale = stated & 0xFFFF;
  if (type.kind == kNumber && precision <= kMaxDecimalDigits && scale <= precision) {
    return {.kind = kDecimal, .precision = precision, .scale = scale};
  }
  return type;
}

}  // namespace longshore::engine
