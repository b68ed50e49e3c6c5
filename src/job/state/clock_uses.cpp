#include "job/state/clock_uses.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.h"
#include "engine/catalog.h"
#include "engine/session.h"
#include "engine/table_probe.h"
#include "query/run/session.h"
#include "script/steps.h"
#include "sql/parser.h"
#include "sql/walk.h"

namespace longshore::job {
namespace {

bool IsMoment(const sql::Expression& node) {
  return node.kind == sql::ExpressionKind::kFunction &&
         (node.text == "CURRENT_TIMESTAMP" || node.text == "CURRENT_TIME" || node.text == "TIME");
}

bool IsDate(const sql::Expression& node) {
  if (node.kind == sql::ExpressionKind::kFunction) return node.text == "CURRENT_DATE";
  return node.kind == sql::ExpressionKind::kCast && node.type.kind == TypeKind::kDate &&
         IsMoment(node.children.front());
}

bool OnlyDeclares(const sql::Statement& statement) {
  const auto* create = std::get_if<sql::CreateTable>(&statement.body);
  return (create != nullptr && !create->with_data) ||
         std::holds_alternative<sql::AlterTable>(statement.body) ||
         std::holds_alternative<sql::CreateView>(statement.body) ||
         std::holds_alternative<sql::CreateMacro>(statement.body);
}

}  // namespace

void ClockUses::AddNode(const sql::Expression& node) {
  if (IsDate(node)) own_ = ClockUse::kDate;
  if (IsMoment(node)) own_ = std::max(own_, ClockUse::kMoment);
}

void ClockUses::Add(const sql::Statement& statement, const std::string& database) {
  if (OnlyDeclares(statement)) return;
  const auto qualified = [&](const TableName& table) {
    return TableName{table.database.empty() ? database : table.database, table.name};
  };
  sql::Statement walked = statement;
  sql::TreeWalker walker;
  walker.on_expression = [&](const sql::Expression& node) { AddNode(node); };
  walker.on_table = [&](const TableName& name) { names_.push_back(qualified(name)); };
  walker.Walk(walked);
  if (const auto* insert = std::get_if<sql::Insert>(&statement.body);
      insert != nullptr && !insert->columns.empty())
    inserts_.push_back({qualified(insert->table), insert->columns});
}

void ClockUses::Add(std::span<const script::Label> labels, const std::string& database) {
  for (const script::Label& label : labels) {
    for (const script::Dml& dml : label.statements) Add(dml.statement, database);
  }
}

void ClockUses::Add(std::span<const script::Apply> applies) {
  for (const script::Apply& apply : applies) {
    if (apply.where) Add(*apply.where);
  }
}

void ClockUses::Add(const sql::Expression& expression) {
  sql::Expression walked = expression;
  sql::TreeWalker walker;
  walker.on_expression = [&](const sql::Expression& node) { AddNode(node); };
  walker.Walk(walked);
}

ClockUse ClockUses::Most(engine::Session& session) const {
  std::vector<TableName> seen;
  return MostBehind(session, seen);
}

ClockUse ClockUses::MostBehind(engine::Session& session, std::vector<TableName>& seen) const {
  ClockUse most = std::max(own_, OfDefaults(session));
  for (const TableName& name : names_) {
    if (std::ranges::count(seen, name) > 0) continue;
    seen.push_back(name);
    const engine::TableProbe probe(session, name);
    if (probe.kind() != engine::TableProbe::Kind::kView) continue;
    ClockUses inner("");
    if (const auto macro = query::SqlSession(session).MacroDefinition(name)) {
      const sql::Statement parsed = sql::ParseStatement(*macro, "macro " + name.ToString());
      for (const sql::Statement& statement : std::get<sql::CreateMacro>(parsed.body).body)
        inner.Add(statement, "");
    } else if (const auto view = query::SqlSession(session).ViewDefinition(name)) {
      const sql::Statement parsed = sql::ParseStatement(*view, "view " + name.ToString());
      inner.Add(sql::Statement{.body = *std::get<sql::CreateView>(parsed.body).query}, "");
    } else if (ToLower(probe.EngineSqlOfView()).find("current_date") != std::string::npos) {
      return ClockUse::kDate;
    }
    most = std::max(most, inner.MostBehind(session, seen));
  }
  return most;
}

ClockUse ClockUses::OfDefaults(engine::Session& session) const {
  ClockUses defaults("");
  for (const PartialInsert& insert : inserts_) {
    const std::optional<Table> table = session.catalog().Describe(insert.table);
    if (!table) continue;
    for (const Column& column : table->columns) {
      const auto is_it = [&](const std::string& name) { return SameName(name, column.name); };
      if (!column.default_sql.empty() && std::ranges::none_of(insert.given, is_it))
        defaults.Add(sql::ParseExpression(column.default_sql));
    }
  }
  return defaults.own_;
}

}  // namespace longshore::job
