#include "engine/shadow_load.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "engine/catalog.h"
#include "engine/inspector.h"
#include "engine/metadata.h"
#include "engine/quote.h"

namespace longshore::engine {
namespace {

constexpr const char* kShadowNote = R"({"role":"shadow"})";

}  // namespace

bool TakesRowsUnchecked(const Table& table) {
  const auto follows_insert = [](const Reaction& reaction) { return reaction.on_insert; };
  const auto is_engines = [&](size_t column) { return table.columns[column].equality != Equality::kOwn; };
  return table.unique_keys.empty() && table.parents.empty() && !table.has_opaque_checks &&
         std::ranges::none_of(table.reactions, follows_insert) &&
         std::ranges::none_of(table.primary_index, is_engines) &&
         std::ranges::none_of(table.columns,
                              [](const Column& column) { return column.generated || column.engine_judges; });
}

Table ShadowLoad::Describe(const Table& target, const TableName& name) const {
  Table shadow{.name = name};
  for (const Column& column : target.columns) {
    shadow.columns.push_back({.name = column.name, .type = column.type, .engine_type = column.engine_type});
  }
  std::string ordinal = "longshore_ordinal";
  while (target.FindColumn(ordinal)) ordinal += '_';
  shadow.columns.push_back({.name = ordinal, .type = {TypeKind::kBigInt}, .not_null = true});
  // A type of the engine's own could refuse a row, and that must not happen before the row can be set aside.
  const size_t first_plain = TakesRowsUnchecked(target) ? target.columns.size() : 0;
  for (size_t index = first_plain; index < shadow.columns.size(); ++index) {
    shadow.columns[index].engine_type = EngineType(connection_.dialect(), shadow.columns[index].type);
  }
  const auto distribution = target.distribution_column;
  if (distribution && first_plain > 0 && !target.columns[*distribution].engine_default) {
    shadow.distribution_column = distribution;
  }
  return shadow;
}

Table ShadowLoad::Create(const Table& target, const std::string& spare_database) {
  const std::string beside =
      session_.catalog().ResolveOwn({target.name.database, std::string(kShadowPrefix)}).database;
  const TableName name{MayCreateIn(beside) ? beside : spare_database,
                       NewName(connection_.dialect(), fmt::format("{}{}${}", kShadowPrefix,
                                                                  target.name.database, target.name.name))};
  if (session_.catalog().Note(name)) session_.catalog().DropIfExists(name);
  Table shadow = Describe(target, name);
  CreateTable(target, shadow);
  const Metadata metadata{.kind = Metadata::Kind::kAuxiliary,
                          .id = connection_.dialect().is_duckdb() ? NewTableId() : "",
                          .note = kShadowNote};
  connection_.Execute(
      fmt::format("COMMENT ON TABLE {} IS {}", Name(shadow), QuoteText(EncodeMetadata(metadata))));
  return shadow;
}

Table ShadowLoad::Remake(const Table& target, const TableName& old, const std::string& spare_database) {
  const Table aside{.name = {old.database, NewName(connection_.dialect(), "longshore_earlier$" + old.name)}};
  connection_.Execute(
      fmt::format("ALTER TABLE {} RENAME TO {}", Name({.name = old}), QuoteName(aside.name.name)));
  Table shadow = Create(target, spare_database);
  std::string values;
  for (const Column& column : shadow.columns)
    values += fmt::format("{}CAST({} AS {})", values.empty() ? "" : ", ", QuoteName(column.name),
                          column.engine_type);
  connection_.Execute(fmt::format("INSERT INTO {} SELECT {} FROM {}", Name(shadow), values, Name(aside)));
  connection_.Execute("DROP TABLE " + Name(aside));
  return shadow;
}

bool ShadowLoad::IsEmpty(const Table& table) {
  return connection_.Execute(fmt::format("SELECT 1 FROM {} LIMIT 1", Name(table))).rows.empty();
}

void ShadowLoad::DeleteAfter(const Table& shadow, uint64_t ordinal) {
  session_.LockTables(std::array{shadow.name});
  connection_.Execute(fmt::format("DELETE FROM {} WHERE {} > {}", Name(shadow),
                                  QuoteName(shadow.columns.back().name), ordinal));
}

void ShadowLoad::Publish(const Table& target, const Table& shadow, uint64_t rows) {
  const auto require = [&](bool is_whole) {
    if (!is_whole)
      throw SevereError(fmt::format("{} no longer has its {} rows", shadow.name.ToString(), rows));
  };
  if (rows > 0 && AllowsTwin(target) && Swap(target, shadow))
    return require(IsKnownToHave(target, rows) || session_.rows().Count(target) == rows);
  const TextResult inserted =
      connection_.Execute(fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2}", Name(target),
                                      QuoteColumns(target, target.StoredColumns()), Name(shadow)));
  require(inserted.changed == rows);
  connection_.Execute("DROP TABLE " + Name(shadow));
}

std::string ShadowLoad::Name(const Table& table) const {
  return QuoteTable(connection_.dialect(), table.name);
}

std::string ShadowLoad::ColumnDefinitions(const Table& shadow) {
  std::string list;
  for (const Column& column : shadow.columns) {
    list += fmt::format("{}{} {}", list.empty() ? "" : ", ", QuoteName(column.name), column.engine_type);
  }
  return list;
}

bool ShadowLoad::AllowsTwin(const Table& target) {
  return TakesRowsUnchecked(target) && target.reactions.empty() &&
         std::ranges::none_of(target.columns, &Column::engine_default);
}

}  // namespace longshore::engine
