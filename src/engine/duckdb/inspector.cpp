#include "engine/duckdb/inspector.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "engine/carrier.h"
#include "engine/duckdb/file.h"
#include "engine/quote.h"

namespace longshore::engine {
namespace {

// Volatile tables appear under kVolatileSchema. duckdb_columns() is avoided: its first use takes 30 ms.
const std::string& DuckDbRelations() {
  static const std::string sql = fmt::format(
      R"(SELECT * FROM (
           SELECT if(database_name = 'temp', '{1}', schema_name) AS s, table_name AS n, false, comment AS c, sql
             FROM duckdb_tables() WHERE database_name IN ('{0}', 'temp')
           UNION ALL SELECT schema_name, view_name, true, comment, sql
             FROM duckdb_views() WHERE database_name = '{0}' AND NOT internal) ORDER BY s, n)",
      kDuckDbAlias, kVolatileSchema);
  return sql;
}

std::string InDuckDbSchemaOf(const Relation& relation) {
  const bool is_volatile = relation.name.database == kVolatileSchema;
  return fmt::format("database_name = '{}' AND schema_name = {}", is_volatile ? "temp" : kDuckDbAlias,
                     QuoteText(is_volatile ? "main" : relation.name.database));
}

// For numbers and times that Longshore's types cannot hold, and the engine's further values.
Type ExactDuckDbType(const Column& column) {
  constexpr int kManyDigits = 1'000'000;  // the engine knows how many
  const std::string& name = column.engine_type;
  Type type = column.type;
  if (name == "HUGEINT" || name == "UHUGEINT" || name == "BIGNUM")
    type = {.kind = TypeKind::kOpaque, .precision = kManyDigits, .element = TypeKind::kNumber};
  if (name == "TIMESTAMP_NS") type = {.kind = TypeKind::kOpaque, .element = TypeKind::kTimestamp};
  if (type.kind == TypeKind::kTimeTz) type = {.kind = TypeKind::kOpaque, .element = TypeKind::kTimeTz};
  if (!type.HoldsText() || type.IsSpelled() || type.IsBytes()) type.engine_range = EngineRange::kDuckDb;
  return type;
}

// The catalog shows it only in the table's definition.
std::string CollationIn(const std::string& definition, const std::string& column) {
  for (const std::string& name : {QuoteName(column), column}) {
    for (const char* before : {"(", ", "}) {
      const std::string start = fmt::format("{}{} VARCHAR COLLATE ", before, name);
      const size_t found = definition.find(start);
      if (found == std::string::npos) continue;
      const size_t first = found + start.size();
      return definition.substr(first, definition.find_first_of(" ,)", first) - first);
    }
  }
  return "";
}

class DuckDbInspector final : public Inspector {
 public:
  explicit DuckDbInspector(DuckDbConnection& connection) : connection_(connection) {}

  std::string DefaultSchema() override { return "main"; }
  NameList SearchPath() override { return {DefaultSchema()}; }

  std::optional<std::string> FindSchema(const std::string& name) override {
    const TextResult schemas = connection_.Execute(
        fmt::format("SELECT schema_name FROM duckdb_schemas() WHERE database_name = '{}'", kDuckDbAlias));
    for (size_t row = 0; row < schemas.rows.size(); ++row) {
      if (SameName(schemas.Text(row, 0), name)) return schemas.Text(row, 0);
    }
    return std::nullopt;
  }

  std::optional<Relation> Find(const TableName& name) override {
    for (const Relation& relation : Relations()) {
      if (relation.name.database == name.database && SameName(relation.name.name, name.name)) return relation;
    }
    return std::nullopt;
  }

  std::vector<Relation> List(const std::string& schema) override {
    return Select([&](const Relation& relation) { return relation.name.database == schema; });
  }

  std::vector<Relation> FindMarked(std::string_view mark) override {
    return Select(
        [&](const Relation& relation) { return relation.metadata().find(mark) != std::string::npos; });
  }

  // An id, a blank and the schema. DuckDB's oids change each time that the file is opened.
  std::string IdentityOf(const Relation& relation) override {
    std::string id = MetadataOf(relation).value_or(Metadata()).id;
    if (id.empty()) {
      const std::string known = (relation.metadata().empty() ? "" : "longshore ") + relation.handle;
      id = fmt::format("{:016x}", XXH3_64bits(known.data(), known.size()));
    }
    return id + ' ' + relation.name.database;
  }

  Structure ReadColumns(const Relation& relation) override {
    const std::string table = QuoteTable(connection_.dialect(), relation.name);
    const TextResult rows = connection_.Execute(
        fmt::format(R"(SELECT name, type, "notnull", dflt_value FROM pragma_table_info({}) ORDER BY cid)",
                    QuoteText(table)));
    Structure structure;
    structure.table.name = relation.name;
    for (size_t row = 0; row < rows.rows.size(); ++row) {
      Column& column = structure.table.columns.emplace_back();
      column.name = rows.Text(row, 0);
      column.engine_type = rows.Text(row, 1);
      column.type = TypeFromDuckDb(column.engine_type);
      if (column.type.kind == TypeKind::kEnum) column.type.labels = ReadLabels(column.engine_type);
      column.engine_judges =
          structure.exact_types.emplace_back(ExactDuckDbType(column)).kind == TypeKind::kOpaque;
      if (column.engine_judges) column.equality = Equality::kEngine;
      if (column.type.IsCharacter()) column.collation = CollationIn(relation.handle, column.name);
      if (!column.collation.empty()) column.equality = Equality::kEngineInSearches;
      column.not_null = rows.Boolean(row, 2);
      std::string value = rows.Text(row, 3);
      if (UnwrapDefault(value)) structure.carriers.push_back(row);
      structure.defaults.push_back(value == "NULL" ? "" : value);
      column.engine_default = !structure.defaults.back().empty();
    }
    if (!relation.is_view && relation.handle.find("GENERATED ALWAYS") != std::string::npos)
      MarkGenerated(relation, structure);
    return structure;
  }

  void ReadRules(const Relation& relation, Structure& structure) override {
    // One row for each column of a rule. An index's `expressions` is the text of a list of SQL.
    const TextResult rows = connection_.Execute(fmt::format(
        R"(SELECT constraint_type, constraint_index, constraint_name, table_name, referenced_table,
             unnest(constraint_column_names), unnest(referenced_column_names),
             generate_subscripts(constraint_column_names, 1) AS place
           FROM duckdb_constraints() WHERE {0} AND constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY')
             AND (table_name = {1} OR lower(referenced_table) = lower({1}))
           UNION ALL SELECT constraint_type, constraint_index, constraint_name, '', '', '', '', 1
           FROM duckdb_constraints() WHERE {0} AND table_name = {1} AND constraint_type = 'CHECK'
             AND NOT starts_with(expression, '(''{{"longshore":')
           UNION ALL SELECT 'INDEX', index_oid, index_name, '', '', unnest(CAST(expressions AS VARCHAR[])), '',
             generate_subscripts(CAST(expressions AS VARCHAR[]), 1)
           FROM duckdb_indexes() WHERE {0} AND table_name = {1} AND is_unique
           {2} ORDER BY 1, 2, place)",
        InDuckDbSchemaOf(relation), QuoteText(relation.name.name),
        fmt::format(
            "UNION ALL SELECT 'TRIGGER', 0, event_manipulation, sql, '', '', '', 1 FROM duckdb_triggers() "
            "WHERE {} AND table_name = {}",
            InDuckDbSchemaOf(relation), QuoteText(relation.name.name))));
    for (size_t row = 0; row < rows.rows.size(); ++row) {
      const std::string& kind = rows.Text(row, 0);
      if (kind == "TRIGGER") {
        AddTrigger(rows.Text(row, 2), rows.Text(row, 3), structure.table);
      } else if (kind == "CHECK") {
        structure.check_names.push_back(rows.Text(row, 2));
      } else if (kind == "FOREIGN KEY") {
        AddReferenceColumn(rows, row, structure.table);
      } else {
        AddKeyColumn(rows, row, structure);
      }
    }
    if (!structure.table.children.empty()) NoteRewrittenColumns(relation, structure);
  }

  Cell ColumnComment(const Relation& relation, const std::string& column) override {
    return connection_
        .Execute(fmt::format(
            "SELECT comment FROM duckdb_columns() WHERE {} AND table_name = {} AND column_name = {}",
            InDuckDbSchemaOf(relation), QuoteText(relation.name.name), QuoteText(column)))
        .rows.at(0)
        .at(0);
  }

 private:
  // DuckDB lists everything to find anything, so the list is kept until the catalog changes.
  const std::vector<Relation>& Relations() {
    connection_.handle();  // taking the file back counts as a change
    const uint64_t version = connection_.file()->catalog_version();
    if (listed_version_ == version) return relations_;
    const TextResult rows = connection_.Execute(DuckDbRelations());
    relations_.clear();
    for (size_t row = 0; row < rows.rows.size(); ++row) {
      relations_.push_back({{rows.Text(row, 0), rows.Text(row, 1)},
                            rows.Boolean(row, 2),
                            rows.Text(row, 3),
                            rows.Text(row, 4),
                            CarriedMetadata(rows.Text(row, 4))});
    }
    listed_version_ = version;
    return relations_;
  }

  std::vector<Relation> Select(const std::function<bool(const Relation&)>& is_wanted) {
    std::vector<Relation> found;
    std::ranges::copy_if(Relations(), std::back_inserter(found), is_wanted);
    return found;
  }

  NameList ReadLabels(const std::string& enum_type) {
    const TextResult rows =
        connection_.Execute(fmt::format("SELECT unnest(enum_range(CAST(NULL AS {})))", enum_type));
    NameList labels;
    for (size_t row = 0; row < rows.rows.size(); ++row) labels.push_back(rows.Text(row, 0));
    return labels;
  }

  void MarkGenerated(const Relation& relation, Structure& structure) {
    const TextResult rows = connection_.Execute(fmt::format(
        "SELECT column_index - 1 FROM duckdb_columns() WHERE {} AND table_name = {} AND is_generated",
        InDuckDbSchemaOf(relation), QuoteText(relation.name.name)));
    for (size_t row = 0; row < rows.rows.size(); ++row) {
      const auto index = static_cast<size_t>(rows.Integer(row, 0));
      structure.table.columns.at(index).generated = true;
      structure.table.columns[index].engine_default = false;
      structure.table.has_opaque_checks = true;  // its expression may fail
      structure.defaults[index].clear();
    }
  }

  // A statement's rows set off a trigger in any order.
  static void AddTrigger(const std::string& event, const std::string& sql, Table& table) {
    if (event == "DELETE" && sql.find("DELETE FROM") != std::string::npos)
      table.emptied_with.push_back({"", "its trigger's table"});
    table.reactions.push_back({.on_insert = event == "INSERT", .on_delete = event == "DELETE"});
    if (event != "INSERT" && event != "DELETE") table.reactions.back().on_update = table.AllColumns();
    table.has_triggers = true;
  }

  // DuckDB updates an indexed or nested column by deleting the row and inserting it again.
  void NoteRewrittenColumns(const Relation& relation, Structure& structure) {
    const TextResult indexed = connection_.Execute(fmt::format(
        "SELECT unnest(CAST(expressions AS VARCHAR[])) FROM duckdb_indexes() WHERE {} AND table_name = {}",
        InDuckDbSchemaOf(relation), QuoteText(relation.name.name)));
    std::set<std::string> rewritten;
    for (size_t position = 0; position < structure.table.columns.size(); ++position) {
      const Column& column = structure.table.columns[position];
      const auto holds = [&](const EngineIndex& index) {
        return std::ranges::count(index.columns, column.name) > 0;
      };
      const auto names = [&](const std::vector<Cell>& row) {
        return row[0] == column.name || row[0] == QuoteName(column.name);
      };
      const auto refers = [&](const Reference& parent) {
        return std::ranges::count(parent.columns, position) > 0;
      };
      if (column.engine_type.find('[') == std::string::npos &&
          column.engine_type.find("MAP(") == std::string::npos &&
          std::ranges::none_of(structure.indexes, holds) && std::ranges::none_of(indexed.rows, names) &&
          std::ranges::none_of(structure.table.parents, refers))
        continue;
      rewritten.insert(column.name);
    }
    // An UPDATE also writes the other columns of each CHECK that it touches, taking the CHECKs in order.
    const TextResult checked = connection_.Execute(
        fmt::format("SELECT constraint_index, unnest(constraint_column_names) FROM duckdb_constraints() "
                    "WHERE {} AND table_name = {} AND constraint_type = 'CHECK'",
                    InDuckDbSchemaOf(relation), QuoteText(relation.name.name)));
    std::map<int64_t, NameList> checks;
    for (size_t row = 0; row < checked.rows.size(); ++row)
      checks[checked.Integer(row, 0)].push_back(checked.Text(row, 1));
    for (size_t position = 0; position < structure.table.columns.size(); ++position) {
      NameList written = {structure.table.columns[position].name};
      for (const auto& [index, columns] : checks) {
        if (std::ranges::find_first_of(written, columns) != written.end())
          written.insert(written.end(), columns.begin(), columns.end());
      }
      if (std::ranges::find_first_of(written, rewritten) == written.end()) continue;
      for (Reference& child : structure.table.children) child.also_guards.push_back(position);
    }
  }

  static void AddKeyColumn(const TextResult& rows, size_t row, Structure& structure) {
    const std::string& kind = rows.Text(row, 0);
    if (rows.Integer(row, 7) == 1) {
      structure.indexes.push_back(
          {.name = rows.Text(row, 2), .unique = true, .primary = kind == "PRIMARY KEY"});
    }
    const std::string& text = rows.Text(row, 5);
    const auto column = std::ranges::find_if(structure.table.columns, [&](const Column& candidate) {
      return SameName(candidate.name, text) || (kind == "INDEX" && SameName(QuoteName(candidate.name), text));
    });
    if (column == structure.table.columns.end()) {
      structure.indexes.back().plain = false;
    } else {
      structure.indexes.back().columns.push_back(column->name);
    }
  }

  static void AddReferenceColumn(const TextResult& rows, size_t row, Table& table) {
    // `own` and `other` are 0 for the child's side and 1 for the parent's.
    const auto add = [&](std::vector<Reference>& references, size_t own, size_t other) {
      if (!SameName(rows.Text(row, 3 + own), table.name.name)) return;
      if (rows.Integer(row, 7) == 1) {
        references.push_back({.name = rows.Text(row, 2),
                              .other = {table.name.database, rows.Text(row, 3 + other)},
                              .needs_stored = own == 0 && SameName(rows.Text(row, 4), table.name.name)});
      }
      references.back().columns.push_back(table.FindColumn(rows.Text(row, 5 + own)).value_or(0));
      references.back().other_columns.push_back(rows.Text(row, 5 + other));
    };
    add(table.parents, 0, 1);
    add(table.children, 1, 0);
  }

  DuckDbConnection& connection_;
  std::vector<Relation> relations_;
  std::optional<uint64_t> listed_version_;
};

}  // namespace

std::unique_ptr<Inspector> MakeDuckDbInspector(DuckDbConnection& connection) {
  return std::make_unique<DuckDbInspector>(connection);
}

Type TypeFromDuckDb(const std::string& name) {
  using enum TypeKind;
  static const std::map<std::string, Type> types = {
      {"BOOLEAN", {.kind = kBoolean}},
      {"TINYINT", {.kind = kByteInt}},
      {"SMALLINT", {.kind = kSmallInt}},
      {"INTEGER", {.kind = kInteger}},
      {"BIGINT", {.kind = kBigInt}},
      {"HUGEINT", {.kind = kDecimal, .precision = 38}},
      {"UTINYINT", {.kind = kByteInt, .is_unsigned = true}},
      {"USMALLINT", {.kind = kSmallInt, .is_unsigned = true}},
      {"UINTEGER", {.kind = kInteger, .is_unsigned = true}},
      {"UBIGINT", {.kind = kBigInt, .is_unsigned = true}},
      {"UHUGEINT", {.kind = kDecimal, .precision = 38, .is_unsigned = true}},
      {"FLOAT", {.kind = kFloat, .precision = 24}},
      {"DOUBLE", {.kind = kFloat}},
      {"VARCHAR", {.kind = kVarChar, .case_specific = true, .blanks_count = true}},
      {"BLOB", {.kind = kVarByte}},
      {"DATE", {.kind = kDate}},
      {"TIME", {.kind = kTime, .scale = 6}},
      {"TIME WITH TIME ZONE", {.kind = kTimeTz, .scale = 6}},
      {"TIMESTAMP_S", {.kind = kTimestamp}},
      {"TIMESTAMP_MS", {.kind = kTimestamp, .scale = 3}},
      {"TIMESTAMP", {.kind = kTimestamp, .scale = 6}},
      {"TIMESTAMP_NS", {.kind = kTimestamp, .scale = 6}},
      {"TIMESTAMP WITH TIME ZONE", {.kind = kTimestampTz, .scale = 6}},
      {"UUID", {.kind = kUuid}},
      {"JSON", {.kind = kJson}},
  };
  if (const auto found = types.find(name); found != types.end()) return found->second;
  if (name.starts_with("ENUM(") && name.ends_with(')')) return {.kind = kEnum};
  if (name.starts_with("DECIMAL(") && name.ends_with(')')) {
    return {.kind = kDecimal,
            .precision = std::stoi(name.substr(name.find('(') + 1)),
            .scale = std::stoi(name.substr(name.find(',') + 1))};
  }
  return {.kind = kOpaque};
}

}  // namespace longshore::engine
