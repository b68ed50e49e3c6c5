#include "job/state/table_uses.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "base/text.h"
#include "engine/session.h"
#include "query/run/session.h"
#include "script/command.h"
#include "sql/parser.h"
#include "sql/walk.h"

namespace longshore::job {
namespace {

using UseKind = TableUse::Kind;

std::vector<TableUse> OwnUsesOf(const sql::Statement& statement) {
  const auto& body = statement.body;
  if (const auto* insert = std::get_if<sql::Insert>(&body)) return {{UseKind::kInsert, insert->table}};
  if (const auto* update = std::get_if<sql::Update>(&body)) {
    return {{update->else_insert ? UseKind::kUpsert : UseKind::kUpdate, update->table}};
  }
  if (const auto* merge = std::get_if<sql::Merge>(&body)) return {{UseKind::kUpsert, merge->table}};
  if (const auto* deletion = std::get_if<sql::Delete>(&body)) {
    return {
        {deletion->where || !deletion->from.empty() ? UseKind::kDelete : UseKind::kClear, deletion->table}};
  }
  if (const auto* create = std::get_if<sql::CreateTable>(&body)) return {{UseKind::kCreate, create->table}};
  if (const auto* alter = std::get_if<sql::AlterTable>(&body)) {
    const bool reshapes = std::ranges::any_of(alter->alterations, [](const sql::Alteration& change) {
      return change.kind == sql::Alteration::Kind::kDropColumn ||
             change.kind == sql::Alteration::Kind::kRenameColumn;
    });
    return {{reshapes ? UseKind::kReshape : UseKind::kAlter, alter->table}};
  }
  if (const auto* index = std::get_if<sql::CreateIndex>(&body)) return {{UseKind::kAlter, index->table}};
  if (const auto* index = std::get_if<sql::DropIndex>(&body)) return {{UseKind::kAlter, index->table}};
  if (const auto* call = std::get_if<sql::Execute>(&body)) return {{UseKind::kCall, call->macro}};
  if (const auto* drop = std::get_if<sql::Drop>(&body)) {
    if (drop->kind == sql::ObjectKind::kTable) return {{UseKind::kDrop, drop->name}};
    if (drop->kind == sql::ObjectKind::kInstance) return {{UseKind::kClear, drop->name}};
  }
  if (const auto* rename = std::get_if<sql::Rename>(&body);
      rename != nullptr && rename->kind == sql::ObjectKind::kTable) {
    const TableName to{rename->to.database.empty() ? rename->from.database : rename->to.database,
                       rename->to.name};
    return {{UseKind::kRename, rename->from}, {UseKind::kAlter, to}};
  }
  if (const auto* all = std::get_if<sql::DeleteDatabase>(&body))
    return {{UseKind::kDropAll, {all->name, ""}}};
  return {};
}

bool CopiesRows(const sql::Statement& statement) {
  const auto* create = std::get_if<sql::CreateTable>(&statement.body);
  return std::holds_alternative<sql::Insert>(statement.body) ||
         std::holds_alternative<sql::Update>(statement.body) ||
         std::holds_alternative<sql::Delete>(statement.body) ||
         std::holds_alternative<sql::Merge>(statement.body) || (create != nullptr && create->with_data);
}

void AddRangeNames(const std::vector<sql::FromItem>& items, std::vector<std::string>& names) {
  for (const sql::FromItem& item : items) {
    names.push_back(item.alias);
    AddRangeNames(item.sides, names);
  }
}

// The tables that an UPDATE or a DELETE names only in front of their columns.
std::vector<TableName> ImplicitlyJoined(sql::Statement statement) {
  std::vector<std::string> ranges;
  const auto add_ranges = [&](const auto* change) {
    if (change == nullptr) return;
    ranges.push_back(change->alias);
    AddRangeNames(change->from, ranges);
  };
  add_ranges(std::get_if<sql::Update>(&statement.body));
  add_ranges(std::get_if<sql::Delete>(&statement.body));
  if (ranges.empty()) return {};
  std::vector<TableName> listed;
  std::vector<TableName> owners;
  sql::TreeWalker walker;
  walker.on_table = [&](const TableName& name) { listed.push_back(name); };
  walker.on_query = [&](const sql::Query& query) { AddRangeNames(query.select.from, ranges); };
  walker.on_expression = [&](const sql::Expression& node) {
    if (node.kind == sql::ExpressionKind::kName && !node.table.name.empty() &&
        std::ranges::count(owners, node.table) == 0)
      owners.push_back(node.table);
  };
  walker.Walk(statement);
  std::erase_if(owners, [&](const TableName& owner) {
    return std::ranges::any_of(ranges,
                               [&](const std::string& alias) { return SameName(alias, owner.name); }) ||
           std::ranges::any_of(listed,
                               [&](const TableName& table) { return script::MayBeSameTable(table, owner); });
  });
  return owners;
}

void AddWithBases(engine::Session& session, const TableUse& use, std::vector<ProbedUse>& probed) {
  const engine::TableProbe table(session, use.table);
  if (std::ranges::any_of(probed, [&](const ProbedUse& it) { return it.table.name() == table.name(); }))
    return;
  probed.push_back({use.kind, table});
  for (const TableName& base : table.BasesOfView())
    AddWithBases(session, {use.kind == UseKind::kCopy ? use.kind : UseKind::kRead, base}, probed);
}

// The tables by which subqueries of these views choose the rows that are deleted through them.
void AddChoosersOfViews(engine::Session& session, std::span<const ProbedUse> views,
                        std::vector<ProbedUse>& probed) {
  for (const ProbedUse& use : views) {
    if (use.table.BasesOfView().empty()) continue;
    const std::optional<std::string> view = query::SqlSession(session).ViewDefinition(use.table.name());
    if (!view) continue;
    const std::vector<TableUse> reads =
        TableUsesOf(sql::ParseStatement(*view, "view " + use.table.name().ToString()));
    if (reads.size() < 2) continue;
    for (const TableName& base : use.table.BasesOfView())
      std::ranges::move(ProbeThroughViews(session, {UseKind::kCopy, base}), std::back_inserter(probed));
  }
}

}  // namespace

const TableName* TableWrittenBy(const sql::Statement& statement) {
  if (const auto* insert = std::get_if<sql::Insert>(&statement.body)) return &insert->table;
  if (const auto* update = std::get_if<sql::Update>(&statement.body)) return &update->table;
  if (const auto* merge = std::get_if<sql::Merge>(&statement.body)) return &merge->table;
  if (const auto* remove = std::get_if<sql::Delete>(&statement.body)) return &remove->table;
  return nullptr;
}

const TableName* TableDroppedBy(const sql::Statement& statement) {
  const auto* drop = std::get_if<sql::Drop>(&statement.body);
  return drop != nullptr && drop->kind == sql::ObjectKind::kTable ? &drop->name : nullptr;
}

std::vector<TableUse> TableUsesOf(const sql::Statement& statement) {
  const std::vector<TableUse> own = OwnUsesOf(statement);
  std::vector<TableUse> uses;
  sql::TreeWalker walker;
  size_t own_mentions = 0;
  walker.on_table = [&](const TableName& name) {
    // Run again, a DELETE that looks at its table's other rows finds other rows to delete.
    if (own.empty() || own.front().table != name ||
        (own.front().kind == UseKind::kDelete && own_mentions++ > 0)) {
      uses.push_back({CopiesRows(statement) ? UseKind::kCopy : UseKind::kRead, name});
    }
  };
  sql::Statement walked = statement;
  walker.Walk(walked);
  if (auto* create = std::get_if<sql::CreateTable>(&walked.body); create != nullptr && create->as_table) {
    walker.on_table(*create->as_table);
  }
  for (const TableName& joined : ImplicitlyJoined(statement)) uses.push_back({UseKind::kCopy, joined});
  uses.insert(uses.end(), own.begin(), own.end());
  return uses;
}

std::vector<ProbedUse> ProbeThroughViews(engine::Session& session, const TableUse& use) {
  std::vector<ProbedUse> probed;
  AddWithBases(session, use, probed);
  return probed;
}

Purge PurgeOf(engine::Session& session, std::span<const TableUse> uses, const TableName& table) {
  const auto may_be_it = [&](const ProbedUse& use) {
    const bool is_unknown_view =
        use.table.kind() == engine::TableProbe::Kind::kView && use.table.BasesOfView().empty();
    return is_unknown_view || SameName(use.table.name().name, table.name);
  };
  const auto reaches = [&](const TableUse& use) {
    if (use.kind == UseKind::kCall || use.kind == UseKind::kDropAll) return true;
    if (use.kind == UseKind::kDrop) return SameName(use.table.name, table.name);
    return (use.removes_rows() || use.kind == UseKind::kUpdate) &&
           std::ranges::any_of(ProbeThroughViews(session, use), may_be_it);
  };
  Purge purge = Purge::kNone;
  for (const TableUse& use : uses) {
    if (!reaches(use)) continue;
    if (use.kind != UseKind::kUpdate) return Purge::kRemoves;
    purge = Purge::kUpdates;
  }
  return purge;
}

std::vector<ProbedUse> ProbeUses(engine::Session& session, const sql::Statement& statement) {
  std::vector<ProbedUse> probed;
  for (const TableUse& use : TableUsesOf(statement)) {
    if (use.kind == UseKind::kRead) continue;
    std::vector<ProbedUse> reached = ProbeThroughViews(session, use);
    if (use.removes_rows()) AddChoosersOfViews(session, reached, probed);
    std::ranges::move(reached, std::back_inserter(probed));
    if (use.kind != UseKind::kCall) continue;
    // It has just run, so it does not call itself.
    const std::optional<std::string> definition = query::SqlSession(session).MacroDefinition(use.table);
    if (!definition) continue;
    const sql::Statement macro = sql::ParseStatement(*definition, "macro " + use.table.ToString());
    for (const sql::Statement& inner : std::get<sql::CreateMacro>(macro.body).body) {
      std::ranges::move(ProbeUses(session, inner), std::back_inserter(probed));
    }
  }
  return probed;
}

}  // namespace longshore::job
