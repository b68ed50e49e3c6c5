#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "engine/failure.h"
#include "engine/quote.h"
#include "query/run/definition.h"
#include "query/run/rules.h"
#include "query/run/storage.h"
#include "query/run/tables.h"
#include "query/run/views.h"
#include "sql/print.h"

namespace longshore::query {
namespace {

bool HoldsName(const NameList& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

// Changes a table and its metadata together.
class TableEditor {
 public:
  TableEditor(const Workspace& workspace, const TableName& name)
      : workspace_(workspace),
        info_(workspace.RequireTable(name)),
        metadata_(DefinitionOf(info_)),
        storage_{workspace, info_.relation.name} {
    info_.RequireCurrent();
    if (metadata_.global_temporary) DropEmptyInstance(workspace, storage_.name);
  }

  void Alter(const std::vector<sql::Alteration>& changes) {
    SettleNamesInViewsOn(workspace_, storage_.name, NewColumns(changes));
    SuspendViewsOn(workspace_, storage_.name);
    storage_.DropConstraints();
    for (const sql::Alteration& change : changes) Apply(change);
    Finish();
    storage_.AddConstraints(metadata_);
    RefreshViewsOn(workspace_, storage_.name);
  }

  void AddIndex(const sql::Index& index) {
    const NameList columns = DefinedColumns(metadata_, index.columns, index.place);
    if (std::ranges::any_of(metadata_.indexes, [&](const Metadata::Index& other) {
          return (!index.name.empty() && SameName(other.name, index.name)) ||
                 SameNames(other.columns, columns);
        })) {
      throw SevereError(TableText() + " already has that index", failure::kIndexExists);
    }
    metadata_.indexes.push_back({index.name, columns, index.unique});
    unbuilt_.push_back(metadata_.indexes.back());
    has_new_rule_ |= index.unique;
  }

  void DropIndex(const sql::Index& index) {
    if (DropIndexLike(index.name, DefinedColumns(metadata_, index.columns, index.place))) return;
    throw SevereError(TableText() + " has no such secondary index", failure::kNoSuchIndex);
  }

  void Finish() {
    workspace_.catalog.StoreWithColumns(storage_.name, metadata_);
    info_ = workspace_.RequireTable(storage_.name);
    if (has_new_rule_) CheckStoredRows(workspace_, info_);
    for (const Metadata::Index& index : unbuilt_) storage_.EnsureIndex(info_, index);
  }

 private:
  [[nodiscard]] std::string TableText() const { return storage_.name.ToString(); }

  [[nodiscard]] NameList NewColumns(const std::vector<sql::Alteration>& changes) const {
    NameList names;
    for (const sql::Alteration& change : changes) {
      if (change.kind == sql::Alteration::Kind::kAddColumn) names.push_back(change.column.name);
      if (change.kind == sql::Alteration::Kind::kRenameColumn) names.push_back(change.new_name);
    }
    std::erase_if(names, [&](const std::string& name) { return info_.table.FindColumn(name).has_value(); });
    return names;
  }

  void Change(const std::string& sql) const {
    workspace_.Run(fmt::format("ALTER TABLE {} {}", workspace_.Quote(storage_.name), sql));
  }

  Metadata::ColumnFacts& FactsOf(const std::string& name) {
    return metadata_.columns[RequireColumn(ShapeOf(metadata_, storage_.name), name)];
  }

  void Apply(const sql::Alteration& change) {
    using enum sql::Alteration::Kind;
    switch (change.kind) {
      case kAddColumn:
        AddColumn(change.column);
        break;
      case kDropColumn:
        DropColumn(std::string(FactsOf(change.name).column.name));
        break;
      case kRenameColumn:
        RenameColumn(FactsOf(change.name).column, NewName(workspace_.dialect(), change.new_name));
        break;
      case kAddConstraint:
        AddConstraint(change.constraint);
        break;
      case kDropConstraint:
        DropConstraint(change);
        break;
    }
  }

  void AddColumn(const sql::ColumnDefinition& definition) {
    if (FindStoredColumn(ShapeOf(metadata_, {}), definition.name)) {
      ChangeColumn(FactsOf(definition.name), definition);
      return;
    }
    DefineColumn(workspace_.dialect(), definition, metadata_.columns.emplace_back());
    storage_.AddColumn(metadata_.columns.back());
  }

  void ChangeColumn(Metadata::ColumnFacts& facts, const sql::ColumnDefinition& definition) {
    const Column old = facts.column;
    DefineColumn(workspace_.dialect(), definition, facts);
    const Column& column = facts.column;
    const Type& type = column.type;
    const bool only_widens =
        (type.kind == old.type.kind ||
         (type.IsInteger() && old.type.IsInteger() && type.kind > old.type.kind)) &&
        type.scale == old.type.scale && type.precision >= old.type.precision &&
        (type.length == old.type.length ||
         (type.kind != TypeKind::kByte && old.type.length > 0 && type.length > old.type.length));
    if (!only_widens || column.identity != old.identity) {
      throw sql::ErrorAt(definition.place,
                         fmt::format("ALTER TABLE can only widen {}, which is {}; add a new "
                                     "column and copy the values",
                                     column.name, TypeName(old.type)));
    }
    if (type.case_specific != old.type.case_specific || column.uppercase != old.uppercase)
      RequireUnused(column.name, true);
    const std::string alter = "ALTER " + QuoteName(column.name);
    const std::string engine_type = EngineType(workspace_.dialect(), type);
    if (engine_type != EngineType(workspace_.dialect(), old.type)) Change(alter + " TYPE " + engine_type);
    if (column.not_null != old.not_null)
      Change(alter + (column.not_null ? " SET NOT NULL" : " DROP NOT NULL"));
    if (definition.default_value) Change(alter + " SET DEFAULT " + storage_.DefaultSql(column));
    has_new_rule_ |= type.case_specific != old.type.case_specific;
  }

  // Conditions and other tables' foreign keys name the column; indexes only hold it.
  void RequireUnused(const std::string& column, bool counts_indexes) const {
    const auto reads = [&](const auto& rule) { return HoldsName(rule.columns, column); };
    const bool is_parent = std::ranges::any_of(info_.table.children, [&](const Reference& child) {
      return std::ranges::any_of(child.columns,
                                 [&](size_t at) { return info_.table.columns[at].name == column; });
    });
    const bool is_indexed = reads(metadata_.primary_index) || std::ranges::any_of(metadata_.indexes, reads);
    if (is_parent || (counts_indexes && is_indexed) || reads(metadata_.partitioning) ||
        std::ranges::any_of(metadata_.checks, reads) || std::ranges::any_of(metadata_.foreign_keys, reads)) {
      throw SevereError(
          fmt::format("an index or a constraint uses {}.{}; drop that first", TableText(), column),
          failure::kColumnInUse);
    }
  }

  void DropColumn(const std::string& name) {
    std::erase_if(metadata_.checks,
                  [&](const Metadata::Check& check) { return check.columns == NameList{name}; });
    RequireUnused(name, true);
    Change("DROP COLUMN " + QuoteName(name));
    std::erase_if(metadata_.columns,
                  [&](const Metadata::ColumnFacts& facts) { return facts.column.name == name; });
    has_new_rule_ |= metadata_.is_set;
  }

  void RenameColumn(Column& column, const std::string& name) {
    RequireUnused(column.name, false);
    if (ShapeOf(metadata_, {}).FindColumn(name)) {
      throw SevereError(fmt::format("{} already has a column {}", TableText(), name), failure::kColumnTwice);
    }
    Change(fmt::format("RENAME COLUMN {} TO {}", QuoteName(column.name), QuoteName(name)));
    std::ranges::replace(metadata_.primary_index.columns, column.name, name);
    for (Metadata::Index& index : metadata_.indexes) std::ranges::replace(index.columns, column.name, name);
    column.name = name;
  }

  void AddConstraint(const sql::Constraint& constraint) {
    has_new_rule_ = true;
    if (constraint.kind == sql::Constraint::Kind::kPrimaryKey ||
        constraint.kind == sql::Constraint::Kind::kUnique) {
      AddIndex({constraint.name, true, constraint.columns, constraint.place});
      return;
    }
    DefineConstraint(constraint, metadata_);
    if (!constraint.condition)
      ResolveForeignKey(workspace_, storage_.name, metadata_, metadata_.foreign_keys.back());
  }

  void DropConstraint(const sql::Alteration& change) {
    const sql::Constraint& like = change.constraint;
    const NameList columns = DefinedColumns(metadata_, like.columns, change.place);
    const bool by_name = !change.name.empty();
    const size_t checks = std::erase_if(metadata_.checks, [&](const Metadata::Check& check) {
      if (by_name) return SameName(check.name, change.name);
      if (like.kind != sql::Constraint::Kind::kCheck) return false;
      return like.condition ? SameName(check.condition, sql::Print(*like.condition)) : check.name.empty();
    });
    const size_t keys = std::erase_if(metadata_.foreign_keys, [&](const Metadata::ForeignKey& key) {
      if (by_name) return SameName(key.name, change.name);
      return like.kind == sql::Constraint::Kind::kForeignKey && SameNames(key.columns, columns);
    });
    const bool may_be_index = by_name || like.kind != sql::Constraint::Kind::kForeignKey;
    if (checks + keys > 0 || (may_be_index && DropIndexLike(change.name, columns))) return;
    throw SevereError(TableText() + " has no such constraint of Longshore's", failure::kNoSuchIndex);
  }

  bool DropIndexLike(const std::string& name, const NameList& columns) {
    const auto found = std::ranges::find_if(metadata_.indexes, [&](const Metadata::Index& index) {
      return name.empty() ? SameNames(index.columns, columns) : SameName(index.name, name);
    });
    if (found == metadata_.indexes.end()) return false;
    for (const Reference& child : info_.table.children) {
      if (FindColumns(info_.table, found->columns) != child.columns) continue;
      throw SevereError(fmt::format("{} refers to that key of {}", child.other.ToString(), TableText()),
                        failure::kReferenced);
    }
    storage_.DropIndex(info_, *found);
    metadata_.indexes.erase(found);
    return true;
  }

  const Workspace& workspace_;
  TableInfo info_;
  Metadata metadata_;
  TableStorage storage_;
  std::vector<Metadata::Index> unbuilt_;
  bool has_new_rule_ = false;
};

}  // namespace

void AlterTable(const Workspace& workspace, const sql::AlterTable& alter) {
  TableEditor editor(workspace, alter.table);
  if (!alter.alterations.empty()) editor.Alter(alter.alterations);
}

void CreateIndexes(const Workspace& workspace, const sql::CreateIndex& create) {
  TableEditor editor(workspace, create.table);
  for (const sql::Index& index : create.indexes) editor.AddIndex(index);
  editor.Finish();
}

void DropIndex(const Workspace& workspace, const sql::DropIndex& drop) {
  TableEditor editor(workspace, drop.table);
  editor.DropIndex(drop.index);
  editor.Finish();
}

}  // namespace longshore::query
