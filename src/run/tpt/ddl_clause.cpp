// The DDL operator.

#include <algorithm>

#include "base/text.h"
#include "engine/failure.h"
#include "engine/transaction.h"
#include "run/tpt/step_run.h"

namespace longshore::run::tpt {
namespace {

bool IsListed(const Consumer& ddl, int number) { return std::ranges::count(ddl.error_list, number) > 0; }

// A table that a statement reads, or should have filled, was not meant to be absent.
bool MayMissItsTable(engine::Session& session, const std::vector<sql::Statement>& request) {
  using enum job::TableUse::Kind;
  return request.size() == 1 &&
         std::ranges::all_of(job::TableUsesOf(request.front()), [&](const job::TableUse& use) {
           if (use.kind != kDelete)
             return use.kind == kClear || use.kind == kDrop || use.alters_definition() || use.kind == kRename;
           return engine::TableProbe(session, use.table).kind() == engine::TableProbe::Kind::kAbsent;
         });
}

// Starting over would fail on a table that the script makes but never drops, so its job resumes instead.
void MindCreatedTable(Pass& pass, const Consumer& ddl, const sql::Statement& statement) {
  const auto* create = std::get_if<sql::CreateTable>(&statement.body);
  if (create == nullptr || create->life != sql::TableLife::kPermanent ||
      IsListed(ddl, engine::failure::kExists))
    return;
  job::Job& job = *pass.run.runner.job();
  engine::Transaction transaction(job.session());
  const job::ProbedUse use{job::TableUse::Kind::kUpdate, {job.session(), create->table}};
  job.marks().AfterStatement(job.session(), {&use, 1}, 0, "");
  transaction.Commit();
}

}  // namespace

void RunDdlClause(Pass& pass, const Consumer& ddl) {
  OperatorSession session = pass.run.Open(ddl.database);
  job::Job& job = *pass.run.runner.job();
  for (const std::vector<sql::Statement>& request : ddl.requests) {
    pass.run.site().control.AfterCheckpoint();
    const script::Step step{script::Sql{request.front()}, CanonicalOf(ddl, request), request.front().place};
    const bool is_new = job.ledger().at_end();
    const auto is_ignored = [&](const Error& error) {
      return IsListed(ddl, error.number()) &&
             (error.number() != engine::failure::kNoSuchObject || MayMissItsTable(session.get(), request));
    };
    try {
      const auto rows = pass.support.RunRequest({&session.get(), &job}, step, request, is_ignored);
      for (size_t index = 0; index < rows.size(); ++index)
        pass.run.console.RowsChanged(request[index].verb, rows[index]);
      if (is_new && !rows.empty()) MindCreatedTable(pass, ddl, request.front());
    } catch (Error& error) {
      error.Locate(step.place.Spot());
      throw;
    }
  }
}

}  // namespace longshore::run::tpt
