#include "run/source_changes.h"

#include <algorithm>

#include "job/state/table_uses.h"
#include "query/run/session.h"
#include "script/cross_checks.h"
#include "sql/parser.h"

namespace longshore::run {
namespace {

constexpr int kDeepestDefinition = 16;

TableName InDatabase(const TableName& name, const std::string& database) {
  return {name.database.empty() ? database : name.database, name.name};
}

}  // namespace

void SourceChanges::AddWithBases(const TableName& name, Tables& tables, int depth) {
  if (std::ranges::count(tables.names, name) > 0) return;
  tables.names.push_back(name);
  if (engine::TableProbe(session_, name).kind() != engine::TableProbe::Kind::kView) return;
  const std::optional<std::string> view = query::SqlSession(session_).ViewDefinition(name);
  if (!view || depth == kDeepestDefinition) {
    tables.has_unknown = true;
    return;
  }
  for (const job::TableUse& use : job::TableUsesOf(sql::ParseStatement(*view, "view " + name.ToString())))
    AddWithBases(use.table, tables, depth + 1);
}

void SourceChanges::AddQuery(const sql::Statement& query, const std::string& database) {
  for (const job::TableUse& use : job::TableUsesOf(query))
    AddWithBases(InDatabase(use.table, database), sources_, 0);
}

SourceChanges::Reach SourceChanges::ReachOfMacro(const TableName& macro, int depth) {
  const std::optional<std::string> definition = query::SqlSession(session_).MacroDefinition(macro);
  if (!definition || depth == kDeepestDefinition) return Reach::kPossible;
  const sql::Statement create = sql::ParseStatement(*definition, "macro " + macro.ToString());
  Reach reach = Reach::kNone;
  for (const sql::Statement& inner : std::get<sql::CreateMacro>(create.body).body)
    reach = std::max(reach, ReachOf(inner, "", depth + 1));
  return reach;
}

SourceChanges::Reach SourceChanges::ReachOf(const sql::Statement& statement, const std::string& database,
                                            int depth) {
  using enum job::TableUse::Kind;
  // The script may yet give it another body than the one that is looked at now.
  if (std::holds_alternative<sql::CreateMacro>(statement.body)) {
    const auto reaches = [&](const sql::Statement& inner) {
      return ReachOf(inner, database, depth) != Reach::kNone;
    };
    has_new_purge_ |= std::ranges::any_of(std::get<sql::CreateMacro>(statement.body).body, reaches);
    return Reach::kNone;
  }
  Reach reach = Reach::kNone;
  for (const job::TableUse& use : job::TableUsesOf(statement)) {
    const TableName name = InDatabase(use.table, database);
    if (use.kind == kCall)
      reach = std::max({reach, ReachOfMacro(name, depth), has_new_purge_ ? Reach::kPossible : Reach::kNone});
    if (use.kind == kDropAll) reach = std::max(reach, Reach::kPossible);
    const bool only_adds = use.kind == kInsert || use.kind == kCreate || use.alters_definition();
    if (!use.writes() || use.kind == kDropAll || (only_adds && !counts_inserts_)) continue;
    Tables written;
    AddWithBases(name, written, 0);
    for (const TableName& table : written.names) {
      const auto is_it = [&](const TableName& source) { return script::MayBeSameTable(source, table); };
      if (std::ranges::any_of(sources_.names, is_it)) return Reach::kCertain;
    }
    if (only_adds) continue;
    const engine::TableProbe table(session_, name);
    const bool may_become_view =
        table.kind() == engine::TableProbe::Kind::kAbsent && (use.kind == kDelete || use.kind == kClear);
    if (sources_.has_unknown || written.has_unknown || may_become_view ||
        (use.kind != kDrop && table.has_lasting_rows() && table.HasSideEffects()))
      reach = Reach::kPossible;
  }
  return reach;
}

bool SourceChanges::AddLater(const std::string& step, const sql::Statement& statement,
                             const std::string& database) {
  const Reach reach = sources_.names.empty() ? Reach::kNone : ReachOf(statement, database, 0);
  if (reach != Reach::kNone) (reach == Reach::kCertain ? certain_ : possible_).push_back(step);
  return reach != Reach::kNone;
}

SourceChange SourceChanges::Progress(const job::StepLedger& ledger) const {
  if (certain_.empty() && possible_.empty()) return SourceChange::kNone;
  const auto is_finished = [&](const std::string& step) { return ledger.HasFinishedAnyOf({step}); };
  const bool has_begun =
      certain_.empty() ? std::ranges::all_of(possible_, is_finished) : ledger.HasFinishedAnyOf(certain_);
  return has_begun ? SourceChange::kBegun : SourceChange::kAhead;
}

}  // namespace longshore::run
