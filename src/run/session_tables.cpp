#include "run/session_tables.h"

#include <fmt/core.h>

#include <utility>
#include "base/digest.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/row_store.h"
#include "query/run/session.h"
#include "sql/parser.h"
#include "tasks/definitions.h"
#include "value/row_spool.h"

namespace longshore::run {
namespace {

struct CopyNote {
  std::string kind = "kept";
  std::string owner;  // the job's log table
};

void ListMembers(Members& member, CopyNote& note) {
  member("kind", note.kind);
  member("owner", note.owner);
}

uint64_t CopySessionRows(engine::Session& session, const Table& from, const Table& to) {
  RowSpool rows(TypesOf(from.columns));
  session.rows().Scan(from, from.StoredColumns(), {}, [&](const Batch& batch) {
    for (size_t row = 0; row < batch.rows(); ++row) rows.Add(batch, row);
  });
  if (rows.EstimatedRows() > 0) session.rows().Append(to, to.StoredColumns(), rows);
  return rows.EstimatedRows();
}

std::string DefinitionOfVolatile(engine::Session& session, const TableName& table, const ValueRules& rules) {
  std::string text;
  query::StatementContext context{.rules = rules};
  context.on_columns = [](const std::vector<Column>&) {};
  context.on_rows = [&](const Batch& batch) {
    for (size_t row = 0; row < batch.rows(); ++row) text += std::string(batch.at(row, 0).text()) + '\n';
  };
  query::SqlSession(session).Execute({.body = sql::Show{.name = table}, .verb = "SHOW"}, context);
  return text;
}

TableName NameOfSessionCopy(job::Job& job, const TableName& table) {
  const TableName& log = job.log().note().table;
  return {log.database, "longshore_kept_" + Digest(log.ToString() + '\n' + table.ToString()).substr(0, 16)};
}

}  // namespace

const std::optional<job::SessionCopies>& SessionTables::PendingCopies(job::Job& job) {
  if (!std::exchange(looked_, true)) pending_ = job.log().Find<job::SessionCopies>(job::log_key::kSession);
  return pending_;
}

std::optional<int64_t> SessionTables::Replay(job::Job& job, const std::string& statement) {
  const std::optional<job::SessionCopies>& copies = PendingCopies(job);
  const bool copied = copies && statements_ < copies->statements;
  if (!copied) Restore(job);
  ++statements_;
  history_ = Digest(history_ + statement);
  if (!copies) return std::nullopt;
  for (const auto& [number, code] : copies->codes) {
    if (number == statements_) return codes_[statements_] = code;
  }
  return 0;
}

void SessionTables::Restore(job::Job& job) {
  const std::optional<job::SessionCopies> copies = PendingCopies(job);
  pending_.reset();
  if (!copies) return;
  if (copies->history != history_) {
    job.Mismatch({"the statements that filled its volatile tables have changed"});
  }
  for (const job::SessionCopies::Copy& copy : copies->tables) RestoreTable(job, copy);
}

void SessionTables::RestoreTable(job::Job& job, const job::SessionCopies::Copy& copy) {
  engine::Session& session = job.session();
  const TableName& name = copy.original;
  const std::optional<Table> kept = session.catalog().Describe(NameOfSessionCopy(job, name));
  if (!kept || session.rows().Count(*kept) != copy.rows) {
    job.Diverge(fmt::format("table {}, which held the rows of the temporary table {}, was dropped or changed",
                            NameOfSessionCopy(job, name).ToString(), name.name));
  }
  // A global temporary table gets its instance with its first use.
  const sql::Statement making = !copy.definition.empty()
                                    ? sql::ParseStatement(copy.definition, "volatile table " + name.name)
                                    : sql::Statement{.body = sql::Delete{.table = name}, .verb = "DELETE"};
  if (!copy.definition.empty()) session.catalog().DropIfExists(name);  // made before the job opened
  query::SqlSession(session).Execute(making, {.rules = rules_});
  const Table table = tasks::DescribeOrThrow(session, engine::TableProbe(session, name).RowsName());
  const uint64_t rows = CopySessionRows(session, *kept, table);
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].identity == Identity::kNone || rows == 0) continue;
    session.rows().MakeDefaults(table, {column}, rows, [](const Batch&) {});  // past the numbers in use
  }
  tables_[ToLower(name.ToString())] = {.name = name, .rows = rows};
}

void SessionTables::NoteWrites(std::span<const job::ProbedUse> uses) {
  for (const job::ProbedUse& use : uses) {
    if (use.kind == job::TableUse::Kind::kDrop && !tables_.empty()) changed_ = true;
    if (!job::TableUse{use.kind}.writes() || !use.table.has_session_rows()) continue;
    tables_[ToLower(use.table.name().ToString())] = {.name = use.table.name(), .changed = true};
    changed_ = true;
  }
}

void SessionTables::Keep(job::Job& job) {
  if (!changed_) return;
  engine::Session& session = job.session();
  job::SessionCopies copies{statements_, history_};
  for (const auto& [statement, code] : codes_) copies.codes.push_back({statement, code});
  for (auto& [key, entry] : tables_) {
    const engine::TableProbe probe(session, entry.name);
    const TableName name = NameOfSessionCopy(job, entry.name);
    const std::optional<Table> table =
        probe.has_session_rows() ? session.catalog().Describe(probe.RowsName()) : std::nullopt;
    if ((!table || entry.changed) && session.catalog().Note(name)) session.catalog().DropIfExists(name);
    if (!table) continue;
    if (entry.changed) {
      const CopyNote note{.owner = job.log().note().table.ToString()};
      const Table kept =
          session.catalog().CreateAuxiliary({.name = name, .columns = table->columns}, ToJson(note));
      entry.rows = CopySessionRows(session, *table, kept);
    }
    job::SessionCopies::Copy copy{entry.name, name, entry.rows};
    if (probe.kind() == engine::TableProbe::Kind::kVolatile) {
      copy.definition = DefinitionOfVolatile(session, entry.name, rules_);
    }
    copies.tables.push_back(std::move(copy));
  }
  job.log().Write(session, job::log_key::kSession, Stored(std::move(copies)));
}

void SessionTables::Kept() {
  changed_ = false;
  for (auto& [key, entry] : tables_) entry.changed = false;
}

}  // namespace longshore::run
