#include "query/run/view_expansion.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "engine/errors.h"
#include "sql/print.h"
#include "sql/walk.h"

namespace longshore::query {
namespace {

// Whether it found any. An alias's expression may bring in more of them.
bool SettleNames(const Workspace& workspace, sql::Statement& statement, const NameList& names) {
  std::map<const sql::Expression*, sql::Expression*> mentions;
  sql::TreeWalker walker;
  walker.on_expression = [&](sql::Expression& part) {
    const auto is_it = [&](const std::string& name) { return SameName(name, part.text); };
    if (part.kind == sql::ExpressionKind::kName && part.table.name.empty() &&
        std::ranges::any_of(names, is_it))
      mentions[&part] = &part;
  };
  walker.Walk(statement);
  if (mentions.empty()) return false;

  std::map<sql::Expression*, sql::Expression> meanings;
  Compiler compiler = workspace.NewCompiler(SqlPrinter::Use::kView);
  compiler.binder.on_bare_name = [&](const sql::Expression& name, const sql::Expression& meaning) {
    const auto mention = mentions.find(&name);
    if (mention != mentions.end() && sql::Print(meaning) != sql::Print(name))
      meanings[mention->second] = meaning;
  };
  compiler.binder.Query(*std::get<sql::CreateView>(statement.body).query);
  for (auto& [name, meaning] : meanings) *name = std::move(meaning);
  return !meanings.empty();
}

}  // namespace

std::string WithStarsWrittenOut(const Workspace& workspace, sql::Statement statement) {
  std::vector<sql::Select*> selects;
  bool tests_existence = false;
  sql::TreeWalker walker;
  walker.on_expression = [&](const sql::Expression& part) {
    tests_existence = part.kind == sql::ExpressionKind::kExists;
  };
  walker.on_query = [&](sql::Query& query) {
    if (!std::exchange(tests_existence, false)) selects.push_back(&query.select);
  };
  walker.Walk(statement);

  std::map<const sql::Expression*, std::vector<sql::SelectItem>> stars;
  std::set<const sql::Expression*> unnameable;
  Compiler compiler = workspace.NewCompiler(SqlPrinter::Use::kView);
  compiler.binder.on_star = [&](const sql::Expression& star, const Range& range) {
    for (size_t position = 0; const NamedTerm& column : range.columns) {
      if (column.name.empty() || range.Find(column.name) != position++) unnameable.insert(&star);
      stars[&star].push_back(
          {{.kind = sql::ExpressionKind::kName, .text = column.name, .table = range.name}});
    }
  };
  // It is printed so that a mistake is shown in its place.
  compiler.printer.Query(compiler.binder.Query(*std::get<sql::CreateView>(statement.body).query));
  if (stars.empty()) return "";

  for (sql::Select* select : selects) {
    std::vector<sql::SelectItem> items;
    for (const sql::SelectItem& item : select->items) {
      const auto star = unnameable.contains(&item.value) ? stars.end() : stars.find(&item.value);
      const std::vector<sql::SelectItem>& meant = star == stars.end() ? std::vector{item} : star->second;
      items.insert(items.end(), meant.begin(), meant.end());
    }
    select->items = std::move(items);
  }
  return sql::Print(statement);
}

std::string WithNamesSettled(const Workspace& workspace, sql::Statement statement,
                             const NameList& names) try {
  std::string settled;
  while (SettleNames(workspace, statement, names)) settled = sql::Print(statement);
  return settled;
} catch (const engine::ConnectionLost&) {
  throw;
} catch (const Error&) {
  return "";  // It has no meaning now, and may be waiting for just such a column.
}

}  // namespace longshore::query
