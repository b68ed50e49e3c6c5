#include "engine/table_probe.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/quote.h"
#include "engine/stored_catalog.h"

namespace longshore::engine {
namespace {

constexpr size_t kSampledRows = 16;
constexpr size_t kSampledColumns = 100;

TableProbe::Kind ProbedKind(const Relation& relation) {
  using enum TableProbe::Kind;
  if (relation.is_view) return kView;
  if (relation.name.database == kVolatileSchema) return kVolatile;
  const std::optional<Metadata> metadata = MetadataOf(relation);
  if (!metadata) return kTable;
  if (metadata->global_temporary) return kGlobalTemporary;
  return metadata->kind == Metadata::Kind::kAuxiliary ? kAuxiliary : kTable;
}

// Empty if a column is gone.
std::string DigestOfColumnTypes(const Table& table, const std::vector<std::string>& columns) {
  std::string types;
  for (const std::string& name : columns) {
    const auto column = std::ranges::find(table.columns, name, &Column::name);
    if (column == table.columns.end()) return "";
    types += column->engine_type + '\n';
  }
  return Digest(types);
}

std::string ListOfColumns(const std::vector<std::string>& columns) {
  std::string list;
  for (const std::string& column : columns) list += (list.empty() ? "r." : ", r.") + QuoteName(column);
  return list;
}

}  // namespace

TableProbe::TableProbe(Session& session, const TableName& name)
    : catalog_(&dynamic_cast<StoredCatalog&>(session.catalog())) {
  if (std::optional<Relation> found = catalog_->Find(name)) {
    relation_ = *std::move(found);
    kind_ = ProbedKind(relation_);
  } else {
    relation_.name = catalog_->Resolve(name);
  }
}

TableName TableProbe::RowsName() const {
  return kind_ == Kind::kGlobalTemporary ? TableName{std::string(kVolatileSchema), name().ToString()}
                                         : name();
}

std::string TableProbe::DigestOfView() const {
  if (kind_ != Kind::kView) return "";
  if (const std::optional<Metadata> metadata = MetadataOf(relation_)) return Digest(metadata->Meaning());
  return Digest(EngineSqlOfView());
}

std::string TableProbe::EngineSqlOfView() const {
  if (kind_ != Kind::kView) return "";
  const char* sql =
      catalog_->dialect().is_duckdb()
          ? "SELECT sql FROM duckdb_views() WHERE (database_name, schema_name, view_name) = "
            "(current_database(), $1, $2)"
          : "SELECT pg_get_viewdef(CAST(format('%I.%I', CAST($1 AS text), CAST($2 AS text)) AS regclass))";
  return catalog_->connection().Execute(sql, {name().database, name().name}).Text(0, 0);
}

std::vector<TableName> TableProbe::BasesOfView() const {
  return kind_ == Kind::kView ? MetadataOf(relation_).value_or(Metadata()).uses : std::vector<TableName>();
}

bool TableProbe::HasSideEffects() const { return catalog_->Inspect(relation_).table.has_triggers; }

std::optional<TextResult> TableProbe::Read(const std::string& sql) const {
  Session& session = catalog_->session();
  if (!session.abilities().has_savepoints) return catalog_->connection().Execute(sql);
  std::optional<TextResult> result;
  const auto read = [&] { result = catalog_->connection().Execute(sql); };
  try {
    session.in_transaction() ? session.Attempt(read) : read();
  } catch (const ConnectionLost&) {
    throw;
  } catch (const Conflict&) {
    throw;
  } catch (const Error& error) {
    // A role may write a table that it cannot read, and a look must not undo the write.
    if (error.number() == failure::kInterrupted) throw;
    if (error.number() != failure::kNoPrivilege && !session.in_transaction()) throw;
  }
  return result;
}

std::optional<uint64_t> TableProbe::Count() const {
  const std::optional<TextResult> result = Read("SELECT count(*) FROM " + catalog_->Quote(name()));
  return result ? std::optional<uint64_t>(result->Integer(0, 0)) : std::nullopt;
}

std::optional<uint64_t> TableProbe::CountUpTo(uint64_t most) const {
  // DuckDB counts a whole table far sooner than it passes many rows through a LIMIT.
  constexpr uint64_t kFewRows = 10'000;
  if (most > kFewRows && catalog_->dialect().is_duckdb()) return std::min(Count().value_or(0), most);
  const std::optional<TextResult> result = Read(
      fmt::format("SELECT count(*) FROM (SELECT 1 FROM {} LIMIT {}) AS r", catalog_->Quote(name()), most));
  return result ? std::optional<uint64_t>(result->Integer(0, 0)) : std::nullopt;
}

std::string TableProbe::DigestSql(const std::vector<std::string>& columns) const {
  const std::string text = fmt::format("CAST(ROW({}) AS text)", ListOfColumns(columns));
  if (catalog_->dialect().is_duckdb()) return fmt::format("left(md5({}), 16)", text);
  // A server in FIPS mode has no md5.
  return fmt::format("left(encode(sha256(convert_to({}, 'UTF8')), 'hex'), 16)", text);
}

RowSample TableProbe::Sample(bool keys_only) const { return SampleWhere(keys_only, catalog_->Quote(name())); }

RowSample TableProbe::SampleWritten() const {
  // New row versions go to the last page, unless an earlier one has room. A distributed table has no pages.
  constexpr const char* kLastPage = R"(
SELECT CAST(part AS regclass), pg_relation_size(part) / current_setting('block_size')::bigint - 1
FROM (SELECT CAST(relid AS oid) FROM pg_partition_tree({0}) UNION SELECT CAST({0} AS regclass)) AS r (part)
WHERE pg_relation_size(part) > 0
ORDER BY pg_stat_get_xact_tuples_inserted(part) + pg_stat_get_xact_tuples_updated(part) DESC LIMIT 1)";
  const std::string table = catalog_->Quote(name());
  if (catalog_->dialect().is_duckdb()) {
    // DuckDB numbers a transaction's new rows from its MAX_ROW_ID. A column of the user's would hide that.
    if (catalog_->InspectColumns(relation_).table.FindColumn("rowid")) return {};
    return SampleWhere(/*keys_only=*/false, table + " WHERE rowid >= 36028797018960000");
  }
  const std::optional<TextResult> page = Read(fmt::format(kLastPage, QuoteText(table)));
  if (!page || page->rows.empty()) return {};
  return SampleWhere(/*keys_only=*/false, fmt::format("{} WHERE ctid >= '({},0)' AND age(xmin) <= 0",
                                                      page->Text(0, 0), page->Integer(0, 1)));
}

RowSample TableProbe::SampleWhere(bool keys_only, const std::string& rows) const {
  const Table table = (keys_only ? catalog_->Inspect(relation_) : catalog_->InspectColumns(relation_)).table;
  RowSample sample;
  for (const size_t column : keys_only ? table.primary_index : table.StoredColumns()) {
    if (sample.columns.size() < kSampledColumns) sample.columns.push_back(table.columns[column].name);
  }
  if (sample.columns.empty()) return sample;
  sample.types = DigestOfColumnTypes(table, sample.columns);
  const std::optional<TextResult> found = Read(fmt::format("SELECT {} FROM (SELECT * FROM {} LIMIT {}) AS r",
                                                           DigestSql(sample.columns), rows, kSampledRows));
  for (size_t row = 0; found && row < found->rows.size(); ++row)
    sample.digests.push_back(found->Text(row, 0));
  return sample;
}

bool TableProbe::HasLost(const RowSample& sample) const {
  if (sample.digests.empty()) return false;
  if (DigestOfColumnTypes(catalog_->InspectColumns(relation_).table, sample.columns) != sample.types) {
    return CountUpTo(1) == uint64_t{0};
  }
  std::string list;
  for (const std::string& digest : sample.digests) list += (list.empty() ? "" : ", ") + QuoteText(digest);
  const std::optional<TextResult> found =
      Read(fmt::format("SELECT 1 FROM {} AS r WHERE {} IN ({}) LIMIT 1", catalog_->Quote(name()),
                       DigestSql(sample.columns), list));
  return found && found->rows.empty();
}

std::vector<RowCensus::Group> TableProbe::GroupRows(const std::vector<std::string>& columns) const {
  const std::string list = ListOfColumns(columns);
  const std::string hash =
      catalog_->dialect().is_duckdb()
          ? fmt::format("hash({})", list)
          : fmt::format("hashtextextended(CAST(ROW({}) AS text) COLLATE \"C\", 0)", list);
  // OFFSET keeps PostgreSQL from hashing each row twice.
  const std::optional<TextResult> found = Read(fmt::format(
      "SELECT h & {}, count(*), sum(h) FROM (SELECT {} AS h FROM {} AS r OFFSET 0) AS r GROUP BY 1",
      RowCensus::kGroups - 1, hash, catalog_->Quote(name())));
  if (!found) return {};
  std::vector<RowCensus::Group> groups(RowCensus::kGroups);
  for (size_t row = 0; row < found->rows.size(); ++row)
    groups.at(found->Integer(row, 0)) = {static_cast<uint64_t>(found->Integer(row, 1)), found->Text(row, 2)};
  return groups;
}

RowCensus TableProbe::Census() const {
  const Table table = catalog_->InspectColumns(relation_).table;
  RowCensus census;
  for (const size_t column : table.StoredColumns()) census.columns.push_back(table.columns[column].name);
  if (census.columns.empty()) return census;
  census.types = DigestOfColumnTypes(table, census.columns);
  census.groups = GroupRows(census.columns);
  return census;
}

bool TableProbe::HasNewRows(const RowCensus& census) const {
  if (census.groups.empty() ||
      DigestOfColumnTypes(catalog_->InspectColumns(relation_).table, census.columns) != census.types)
    return false;
  const auto is_within = [](const RowCensus::Group& now, const RowCensus::Group& then) {
    return now.rows < then.rows || (now.rows == then.rows && now.sum == then.sum);
  };
  const std::vector<RowCensus::Group> groups = GroupRows(census.columns);
  return !groups.empty() && !std::ranges::equal(groups, census.groups, is_within);
}

}  // namespace longshore::engine
