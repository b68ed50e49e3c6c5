// The SQL of a load without a script. Each field is named after its column.

#include <algorithm>
#include <utility>

#include "load/files/names.h"
#include "load/files/plan.h"

namespace longshore::load {
namespace {

sql::Expression FieldNamed(const std::string& name) {
  return {.kind = sql::ExpressionKind::kParameter, .text = name};
}

sql::Expression KeyCondition(const std::vector<std::string>& key) {
  sql::Expression all{.kind = sql::ExpressionKind::kAnd};
  for (const std::string& name : key) {
    all.children.push_back(
        {.kind = sql::ExpressionKind::kEqual,
         .children = {{.kind = sql::ExpressionKind::kName, .text = name}, FieldNamed(name)}});
  }
  return key.size() == 1 ? all.children.front() : all;
}

sql::Update UpdateOfFields(const Table& table, const ColumnList& columns, const ColumnList& key) {
  sql::Update update{.table = table.name, .where = KeyCondition(ColumnNames(table, key))};
  for (const size_t column : columns) {
    if (std::ranges::find(key, column) != key.end()) continue;
    update.assignments.push_back({table.columns[column].name, FieldNamed(table.columns[column].name)});
  }
  if (update.assignments.empty()) {
    const std::string& name = table.columns[key.front()].name;
    update.assignments.push_back({name, FieldNamed(name)});
  }
  return update;
}

}  // namespace

sql::Statement CreateStatement(const Table& table, const ColumnList& key) {
  sql::CreateTable create{.table = table.name, .is_set = false, .no_primary_index = key.empty()};
  for (const Column& column : table.columns) {
    create.columns.push_back(
        {.name = column.name,
         .type = column.type,
         .case_rule = column.type.IsCharacter() ? sql::CaseRule::kSpecific : sql::CaseRule::kUnstated,
         .not_null = column.not_null});
  }
  if (!key.empty()) create.primary_index = {.unique = true, .columns = ColumnNames(table, key)};
  return {.body = std::move(create), .verb = "CREATE"};
}

script::Label LabelFor(const Table& table, const ColumnList& columns, const ColumnList& key, LoadMode mode) {
  script::Label label{.name = "load", .upsert = mode == LoadMode::kUpsert};
  if (mode == LoadMode::kDelete) {
    label.statements.push_back(
        {{.body = sql::Delete{.table = table.name, .where = KeyCondition(ColumnNames(table, key))}}});
    return label;
  }
  if (label.upsert) {
    label.marks.missing_update = false;
    label.statements.push_back({{.body = UpdateOfFields(table, columns, key)}});
  }
  sql::Insert insert{.table = table.name, .columns = ColumnNames(table, columns)};
  for (const std::string& name : insert.columns) insert.values.push_back(FieldNamed(name));
  label.statements.push_back({{.body = std::move(insert)}});
  return label;
}

}  // namespace longshore::load
