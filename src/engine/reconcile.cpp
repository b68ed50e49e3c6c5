#include "engine/reconcile.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace longshore::engine {
namespace {

// PostgreSQL names a sequence's schema only where the search path would not find it.
bool IsSameDefault(std::string_view stored, std::string_view present) {
  constexpr std::string_view kCall = "nextval('";
  const auto bare = [&](std::string_view sql) {
    return sql.substr(std::max(kCall.size(), sql.rfind('.') + 1));
  };
  return stored == present ||
         (stored.starts_with(kCall) && present.starts_with(kCall) && bare(stored) == bare(present));
}

void ApplyColumnFacts(const Metadata::ColumnFacts& facts, const std::string& engine_default, Column& column) {
  if (facts.column.engine_type == column.engine_type) {
    column.type = facts.column.type;
    // A declared type brings its own rules, but for those that only the engine has.
    if (column.type.kind != TypeKind::kOpaque && column.type.kind != TypeKind::kJson)
      column.equality = Equality::kOwn;
    if (!column.type.HoldsText()) column.engine_judges = false;
  } else if (column.type.IsCharacter() && facts.column.type.IsCharacter()) {
    column.type.case_specific = facts.column.type.case_specific;
    column.type.blanks_count = facts.column.type.blanks_count;
  }
  column.title = facts.column.title;
  column.uppercase = facts.column.uppercase && column.type.IsCharacter();
  if (!IsSameDefault(facts.engine_default, engine_default)) return;
  if (facts.column.identity != Identity::kNone && column.engine_default) {
    column.identity = facts.column.identity;
  } else if (!facts.column.default_sql.empty()) {
    column.default_sql = facts.column.default_sql;
    column.engine_default = false;
  }
}

ColumnList RuleColumns(TableInfo& info, const NameList& names) {
  ColumnList columns;
  for (const std::string& name : names) {
    if (const std::optional<size_t> position = info.table.FindColumn(name)) {
      columns.push_back(*position);
    } else {
      info.lost_column = name;
    }
  }
  return columns;
}

// The engine's RENAME COLUMN looks like one column gone and one added, and must not cost a column its rules.
void FindRenamedColumns(const Metadata& metadata, TableInfo& info) {
  for (const Metadata::ColumnFacts& facts : metadata.columns) {
    const Column& known = facts.column;
    const auto lacks_its_rules = [&](const Column& column) {
      return metadata.FindColumn(column.name) == nullptr && column.engine_type == known.engine_type &&
             (column.type != known.type || known.uppercase || !known.default_sql.empty() ||
              known.identity != Identity::kNone);
    };
    if (!info.table.FindColumn(known.name) && std::ranges::any_of(info.table.columns, lacks_its_rules))
      info.lost_column = known.name;
  }
}

void AddMetadataRules(const Metadata& metadata, TableInfo& info) {
  Table& table = info.table;
  FindRenamedColumns(metadata, info);
  table.is_set = metadata.is_set;
  table.primary_index = RuleColumns(info, metadata.primary_index.columns);
  table.unique_primary_index = metadata.primary_index.unique;
  for (const Metadata::Index& index : metadata.indexes) {
    if (index.unique) table.unique_keys.push_back({index.name, RuleColumns(info, index.columns)});
  }
  for (const Metadata::Check& check : metadata.checks) {
    RuleColumns(info, check.columns);
    table.checks.push_back({check.name, check.condition});
  }
  if (!metadata.partitioning.condition.empty()) {
    RuleColumns(info, metadata.partitioning.columns);
    table.checks.push_back({"", metadata.partitioning.condition, true});
  }
  for (const Metadata::ForeignKey& key : metadata.foreign_keys) {
    if (key.enforced) RuleColumns(info, key.columns);
  }
}

// Whether the index refuses nothing that a key of the metadata allows.
bool BacksMetadataKey(const EngineIndex& index, const Metadata& metadata) {
  const auto backs = [&](const Metadata::Index& key) {
    return key.unique && SameNames(key.columns, index.columns);
  };
  return (index.plain || index.nulls_equal) &&
         (backs(metadata.primary_index) || std::ranges::any_of(metadata.indexes, backs));
}

void AddEngineKey(const EngineIndex& index, TableInfo& info) {
  if (!index.unique || (info.metadata && BacksMetadataKey(index, *info.metadata))) return;
  Table& table = info.table;
  const ColumnList columns = RuleColumns(info, index.columns);
  const bool has_generated =
      std::ranges::any_of(columns, [&](size_t at) { return table.columns[at].generated; });
  if (!index.plain || has_generated || !index.deferred_as.empty()) {
    table.has_triggers = true;
    table.reactions.push_back(
        {Pace::kInOrder, true, true, columns.empty() || has_generated ? table.AllColumns() : columns});
    table.reactions.back().deferred_as = index.deferred_as;
  } else if (index.primary && !info.metadata) {
    table.primary_index = columns;
    table.unique_primary_index = true;
  } else {
    table.unique_keys.push_back({index.name, columns, index.nulls_equal});
  }
}

}  // namespace

void TableInfo::RequireCurrent() const {
  if (lost_column.empty()) return;
  throw SevereError(
      fmt::format("a rule of {} needs the column {}, which was dropped or renamed "
                  "by other means; give `longshore sql --adopt` the table's present DDL",
                  table.name.ToString(), lost_column));
}

TableInfo ReconcileColumns(const Relation& relation, Structure structure) {
  TableInfo info{.relation = relation, .metadata = MetadataOf(relation)};
  info.engine = std::move(structure);
  info.table = info.engine.table;
  info.table.is_unlogged = relation.is_unlogged;
  if (!info.metadata) return info;
  if (info.metadata->kind == Metadata::Kind::kAuxiliary) info.table.role = TableRole::kWork;
  info.table.has_metadata = true;
  for (size_t index = 0; index < info.table.columns.size(); ++index) {
    Column& column = info.table.columns[index];
    if (const Metadata::ColumnFacts* facts = info.metadata->FindColumn(column.name)) {
      ApplyColumnFacts(*facts, info.engine.defaults[index], column);
    }
  }
  return info;
}

void ReconcileRules(TableInfo& info) {
  Table& table = info.table;
  const Table& engine = info.engine.table;
  table.parents = engine.parents;
  table.children = engine.children;
  table.reactions = engine.reactions;
  table.has_triggers = engine.has_triggers;
  table.has_row_security = engine.has_row_security;
  table.refuses_changes = engine.refuses_changes;
  table.emptied_with = engine.emptied_with;
  table.distribution_column = engine.distribution_column;
  // No shard takes a NULL.
  if (table.distribution_column) table.columns[*table.distribution_column].not_null = true;
  table.has_opaque_checks =
      engine.has_opaque_checks || std::ranges::any_of(info.engine.check_names, [&](const std::string& name) {
        return !info.metadata || !name.starts_with(kConstraintPrefix);
      });
  if (info.metadata) AddMetadataRules(*info.metadata, info);
  for (const EngineIndex& index : info.engine.indexes) AddEngineKey(index, info);
}

void WidenTypes(TableInfo& info, const Repertoire* repertoire, bool has_savepoints) {
  for (size_t index = 0; index < info.table.columns.size(); ++index) {
    Column& column = info.table.columns[index];
    const Type& exact = info.engine.exact_types[index];
    const Metadata::ColumnFacts* facts = info.metadata ? info.metadata->FindColumn(column.name) : nullptr;
    if (info.table.role != TableRole::kUsers) {
      // An error table holds what its target would.
      if (exact.kind == column.type.kind) column.type.engine_range = exact.engine_range;
    } else if ((facts == nullptr || facts->column.engine_type != column.engine_type) &&
               !column.type.IsCharacter()) {
      column.type = exact;
    }
    // Without savepoints, a refusal must be foreseen.
    info.table.has_opaque_checks |= column.engine_judges && !has_savepoints;
    if (column.type.HoldsText() && !column.type.IsBytes()) column.type.repertoire = repertoire;
  }
}

std::optional<ColumnList> FindColumns(const Table& table, const NameList& names) {
  ColumnList columns;
  for (const std::string& name : names) {
    const std::optional<size_t> position = table.FindColumn(name);
    if (!position) return std::nullopt;
    columns.push_back(*position);
  }
  return columns;
}

bool SameNames(const NameList& a, const NameList& b) { return std::ranges::is_permutation(a, b); }

Type AdoptedType(const Type& actual, const Type& declared) {
  Type type = actual;
  if (actual.IsCharacter() && declared.IsCharacter()) {
    // A declared CHAR stays a VARCHAR where the engine's is one: its values may have been stored padded.
    if (type.length == 0 || (declared.length > 0 && declared.length < type.length))
      type.length = declared.length;
    type.case_specific = declared.case_specific;
    type.blanks_count = false;
  } else if ((actual.IsBytes() && declared.IsBytes()) ||
             (actual.kind == TypeKind::kVarChar && declared.kind == TypeKind::kPeriod)) {
    return declared;
  } else if (actual.kind == declared.kind && actual.IsDateTime()) {
    type.scale = std::min(actual.scale, declared.scale);
  } else if (!actual.IsNumeric() || !declared.IsNumeric()) {
    return actual;
  }
  type.format = declared.format;
  type.rounds_half_away = declared.rounds_half_away && type.kind == TypeKind::kDecimal;
  return type;
}

}  // namespace longshore::engine
