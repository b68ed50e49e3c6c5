#include "load/job_cleanup.h"

#include <fmt/core.h>

#include <array>

#include "engine/catalog.h"
#include "engine/row_store.h"
#include "engine/transaction.h"
#include "load/reject_details.h"
#include "load/step_ledger.h"

namespace longshore::load {
namespace {

void DropOwnedTables(engine::Session& session, const RestartLog& log) {
  for (const auto& [key, owned] : log.Under(log_key::kOwned)) {
    const std::optional<Table> table = session.catalog().Describe(TableOfDocument(owned));
    // The name may have passed to a table of the user's since.
    if (!table || !session.catalog().Note(table->name)) continue;
    if (!owned.Has("errors")) {
      session.catalog().DropIfExists(table->name);
    } else if (session.rows().Count(*table) == 0) {
      DropErrorTable(session, table->name);
    }
  }
}

template <typename Work>
void WithDeadJob(engine::Session& session, const LogNote& note, const TableName& table, const Work& work) {
  JobLock lock(session, note.job);
  if (!lock.Try()) {
    throw SevereError(fmt::format("table {} is being loaded by job {}, which is running; stop it with "
                                  "`longshore jobs --stop {}`",
                                  table.ToString(), note.job.ToString(), note.job.ToString()),
                      2652);
  }
  const std::unique_ptr<RestartLog> log = RestartLog::Open(session, note.table);
  if (!log) return;
  engine::Transaction transaction(session);
  work(session, *log);
  transaction.Commit();
}

}  // namespace

JobLock::JobLock(engine::Session& session, const TableName& job)
    : session_(session), name_("job " + job.ToString()) {}

JobLock::~JobLock() {
  try {
    if (held_) session_.Unlock(name_, /*shared=*/false);
  } catch (const Error&) {
    return;  // a broken session holds no lock
  }
}

bool JobLock::Try() {
  held_ = session_.TryLock(name_, /*shared=*/false);
  return held_;
}

bool JobLock::IsTaken() const {
  if (!session_.TryLock(name_, /*shared=*/true)) return true;
  session_.Unlock(name_, /*shared=*/true);
  return false;
}

void DiscardOpenTask(engine::Session& session, RestartLog& log) {
  DropOwnedTables(session, log);
  log.Erase(session, std::array{log_key::kTask, log_key::kOpen, log_key::kOwned});
  if (!log.note().claims.empty()) log.SetClaims(session, {});
}

void DiscardJob(engine::Session& session, RestartLog& log) {
  DropOwnedTables(session, log);
  session.catalog().DropIfExists(log.note().table);
}

Error TableIsPaused(const TableName& table, const LogNote& holder) {
  return SevereError(
      fmt::format(
          "table {} is being loaded: the {} job {} is unfinished. Run that job to its end, or give it "
          "up with `longshore jobs --abandon {}`",
          table.ToString(), ProgramName(holder.utility), holder.job.ToString(), holder.job.ToString()),
      2652);
}

bool ReleaseTable(engine::Session& session, const TableName& table) {
  for (const LogNote& note : ListLogs(session)) {
    if (note.utility != event::Utility::kMultiLoad || !note.Claims(table)) continue;
    WithDeadJob(session, note, table, DiscardOpenTask);
    return true;
  }
  return false;
}

void AbandonBulkLoad(engine::Session& session, const LogNote& note) {
  WithDeadJob(session, note, note.job, DiscardJob);
}

bool AbandonBulkLoadInto(engine::Session& session, const TableName& table) {
  for (const LogNote& note : ListLogs(session)) {
    if (note.utility != event::Utility::kFastLoad || !note.Claims(table)) continue;
    AbandonBulkLoad(session, note);
    return true;
  }
  return false;
}

}  // namespace longshore::load
