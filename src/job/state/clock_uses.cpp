#include "job/state/clock_uses.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "base/text.h"
#include "engine/catalog.h"
#include "engine/session.h"
#include "engine/table_probe.h"
#include "job/state/table_uses.h"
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

// Whether a timestamp keeps no time of day as this type.
bool HoldsOnlyDate(const Type& type) {
  constexpr int kLengthOfDate = 10;
  return type.kind == TypeKind::kDate ||
         (type.IsCharacter() && type.length > 0 && type.length <= kLengthOfDate);
}

// The timestamp itself, or one that is shifted, cast or chosen from it.
bool ComesFromTimestamp(const sql::Expression& node) {
  return (node.kind == sql::ExpressionKind::kFunction && node.text == "CURRENT_TIMESTAMP") ||
         std::ranges::any_of(node.children, ComesFromTimestamp);
}

bool IsDate(const sql::Expression& node) {
  const bool is_call = node.kind == sql::ExpressionKind::kFunction;
  if (is_call && node.text == "CURRENT_DATE") return true;
  const bool takes_part = (is_call && (node.text == "TO_CHAR" || node.text == "TRUNC")) ||
                          node.kind == sql::ExpressionKind::kExtract ||
                          (node.kind == sql::ExpressionKind::kCast && HoldsOnlyDate(node.type));
  return takes_part && !node.children.empty() && ComesFromTimestamp(node.children.front());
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
  if (const auto* insert = std::get_if<sql::Insert>(&statement.body))
    AddInsert(*insert, qualified(insert->table));
  if (const auto* update = std::get_if<sql::Update>(&statement.body)) {
    AddAssignments(update->assignments, qualified(update->table));
    if (update->else_insert) AddInsert(*update->else_insert, qualified(update->table));
  }
  if (const auto* merge = std::get_if<sql::Merge>(&statement.body)) {
    AddAssignments(merge->assignments, qualified(merge->table));
    if (merge->insert) AddInsert(*merge->insert, qualified(merge->table));
  }
}

void ClockUses::AddAssignments(std::span<const sql::Assignment> assignments, const TableName& table) {
  for (const sql::Assignment& assignment : assignments) {
    if (ComesFromTimestamp(assignment.value)) stamps_.push_back({table, assignment.column});
  }
}

void ClockUses::AddInsert(const sql::Insert& insert, const TableName& table) {
  const bool says_default =
      std::ranges::count(insert.values, sql::ExpressionKind::kDefault, &sql::Expression::kind) > 0 ||
      (insert.values.empty() && !insert.query && !insert.all_fields);
  inserts_.push_back({table, says_default ? std::vector<std::string>() : insert.columns,
                      !says_default && insert.columns.empty()});

  std::vector<sql::Expression> values = insert.values;
  if (insert.query)
    std::ranges::transform(insert.query->select.items, std::back_inserter(values), &sql::SelectItem::value);
  // After a *, a value's place is known only from the end of the row.
  for (size_t after = 0; after < values.size(); ++after) {
    if (!ComesFromTimestamp(values[values.size() - 1 - after])) continue;
    const size_t named = insert.columns.size();
    stamps_.push_back({table, after < named ? insert.columns[named - 1 - after] : "", after});
  }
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
  if (StampsDateColumn(session)) return ClockUse::kDate;
  ClockUse most = std::max(own_, OfDefaults(session));
  for (const TableName& name : names_) {
    if (std::ranges::count(seen, name) > 0) continue;
    seen.push_back(name);
    const engine::TableProbe probe(session, name);
    if (probe.kind() != engine::TableProbe::Kind::kView) continue;
    ClockUses inner;
    if (const auto macro = query::SqlSession(session).MacroDefinition(name)) {
      const sql::Statement parsed = sql::ParseStatement(*macro, "macro " + name.ToString());
      const auto& definition = std::get<sql::CreateMacro>(parsed.body);
      for (const sql::Statement& statement : definition.body) inner.Add(statement, "");
      for (const sql::ColumnDefinition& parameter : definition.parameters) {
        if (parameter.default_value) inner.Add(*parameter.default_value);
      }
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

bool ClockUses::StampsDateColumn(engine::Session& session) const {
  return std::ranges::any_of(stamps_, [&](const Stamp& stamp) {
    const std::optional<Table> table = session.catalog().Describe(stamp.table);
    if (!table || stamp.columns_after >= table->columns.size()) return false;
    const std::optional<size_t> column = stamp.column.empty()
                                             ? table->columns.size() - 1 - stamp.columns_after
                                             : table->FindColumn(stamp.column);
    return column && HoldsOnlyDate(table->columns[*column].type);
  });
}

ClockUse ClockUses::OfDefaults(engine::Session& session) const {
  ClockUses defaults;
  for (const Insertion& insert : inserts_) {
    const std::vector<ProbedUse> reached =
        ProbeThroughViews(session, {TableUse::Kind::kInsert, insert.table});
    // A view may leave any column out.
    if (insert.gives_all && reached.size() == 1) continue;
    const std::optional<Table> table = session.catalog().Describe(reached.back().table.name());
    if (!table) continue;
    for (const Column& column : table->columns) {
      const auto is_it = [&](const std::string& name) { return SameName(name, column.name); };
      if (column.default_sql.empty() || std::ranges::any_of(insert.given, is_it)) continue;
      const sql::Expression value = sql::ParseExpression(column.default_sql);
      if (ComesFromTimestamp(value) && HoldsOnlyDate(column.type)) return ClockUse::kDate;
      defaults.Add(value);
    }
  }
  return defaults.own_;
}

}  // namespace longshore::job
