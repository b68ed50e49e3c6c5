#include "job/job_task.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "base/digest.h"
#include "engine/catalog.h"
#include "engine/failure.h"
#include "engine/transaction.h"

namespace longshore::job {
namespace {

std::string TableLockName(const TableName& table) { return "table " + table.ToString(); }

std::string KeyUnder(std::string_view prefix, const std::string& key) { return std::string(prefix) + key; }

}  // namespace

JobTask::JobTask(Job& job, std::chrono::seconds claim_wait)
    : job_(job), site_(job.site()), claim_wait_(claim_wait), log_(&job.log()) {}

JobTask::~JobTask() {
  try {
    DropLocks();
  } catch (const Error&) {
    return;  // a broken session holds no lock
  }
}

void JobTask::KeepStateWith(const TableName& target, const std::string& spare_database) {
  if (target == job_.identity().job) return;
  own_lock_ = std::make_unique<JobLock>(session(), target);
  if (!own_lock_->Try()) throw JobIsRunning(target);
  const TableName name = FastLoadLogName(session(), target, spare_database);
  own_log_ = RestartLog::Open(session(), name);
  if (own_log_ && !TraitsOf(own_log_->note().utility).stages_for_any_script) {
    throw TableIsPaused(target, own_log_->note());
  }
  if (!own_log_) {
    engine::Transaction transaction(session());
    own_log_ = RestartLog::Create(session(), {.table = name, .utility = Utility::kFastLoad, .job = target});
    job_.log().Write(session(), KeyUnder(log_key::kOwned, name.ToString()),
                     Stored(OwnedTable{.name = name, .is_log = true}));
    transaction.Commit();
  }
  log_ = own_log_.get();
}

void JobTask::Run(const TaskPlan& plan, const std::function<void()>& work) {
  const std::optional<std::string> fingerprint = FingerprintOfFiles(plan.files);
  site_.inputs_opened.insert(plan.ordinal);
  plan_ = plan;
  outcome_ = job_.Stamped({.fingerprint = fingerprint.value_or("pipe"), .rows_digest = plan.rows_digest});
  for (const std::string& file : plan.files) outcome_.name_digests.push_back(Digest(file));
  finished_.reset();
  site_.control.RunInterruptibly(work);
  if (finished_) job_.ledger().Advance(*finished_);
  if (marks_) job_.marks() = *std::exchange(marks_, std::nullopt);
}

void JobTask::DropLocks() {
  for (; !claimed_.empty(); claimed_.pop_back())
    session().Unlock(TableLockName(claimed_.back()), shares_tables());
  for (; !own_.names.empty(); own_.names.pop_back())
    session().Unlock(TableLockName(own_.names.back()), own_.appends);
}

std::optional<Error> JobTask::TryClaimOwn(const OwnTables& own) {
  own_.appends = own.appends;
  for (const TableName& table : own.names) {
    if (std::ranges::find(claimed_, table) != claimed_.end()) continue;  // the task will refuse that
    if (!session().TryLock(TableLockName(table), own.appends)) {
      return SevereError(
          fmt::format("table {} is in use by a running job, which `longshore jobs` shows; give each "
                      "job error and work tables of its own",
                      table.ToString()),
          engine::failure::kTableBusy);
    }
    own_.names.push_back(table);
    const std::optional<LogNote> holder =
        own.appends ? std::nullopt : HolderOf(session(), table, log_table());
    if (holder) return TableIsHeld(table, *holder);
  }
  return std::nullopt;
}

std::optional<Error> JobTask::TryClaim(std::span<const TableName> tables) {
  for (const TableName& table : tables) {
    if (std::ranges::find(claimed_, table) != claimed_.end()) continue;
    if (!session().TryLock(TableLockName(table), shares_tables())) {
      return SevereError(fmt::format("table {} is being loaded by another job, which `longshore jobs` shows",
                                     table.ToString()),
                         engine::failure::kTableBusy);
    }
    claimed_.push_back(table);
  }
  for (const LogNote& other : ListLogs(session())) {
    if (other.table == log_table()) continue;
    for (const TableName& table : tables) {
      if (other.Claims(table)) return TableIsPaused(table, other);
    }
  }
  return std::nullopt;
}

void JobTask::Claim(std::span<const TableName> tables, const OwnTables& own) {
  const auto deadline = std::chrono::steady_clock::now() + claim_wait_;
  for (bool first = true;; first = false) {
    std::optional<Error> obstacle = TryClaim(tables);
    if (!obstacle) obstacle = TryClaimOwn(own);
    if (!obstacle) break;
    // Two jobs that each kept a part of their tables would wait for each other.
    DropLocks();
    if (std::chrono::steady_clock::now() >= deadline) throw Error(*obstacle);
    if (first) events().Say(fmt::format("Waiting: {}.", obstacle->what()), event::Severity::kNotice);
    session().Release();
    site_.control.Sleep(std::chrono::seconds(1));
  }
  for (const TableName& table : tables) job_.RequireUngrown({session(), table});
  std::vector<ProbedUse> deletion;
  for (const TableUse& use : plan_.deletion)
    std::ranges::move(ProbeThroughViews(session(), use), std::back_inserter(deletion));
  job_.RequireAllCopied(deletion);
  job_.marks().BeginTask(session(), claimed_, own_.names);
  if (shares_tables()) unsampled_ = claimed_;
  if (!TraitsOf(job_.identity().utility).has_script()) return;  // its users have no Teradata past
  for (const TableName& name : tables) {
    const std::optional<Table> table = session().catalog().Describe(name);
    if (!table || table->has_metadata) continue;
    events().Say(
        fmt::format("Table {} has no Teradata metadata: it is MULTISET, its primary key is its primary "
                    "index, and it compares as the engine does. `longshore sql --adopt` changes that.",
                    name.ToString()));
  }
}

std::optional<Stored> JobTask::LoadStored(const std::string& key) const {
  return log_->FindStored(KeyUnder(log_key::kTask, key));
}

void JobTask::Save(engine::Session& session, const std::string& key, const Stored& state) {
  log_->Write(session, KeyUnder(log_key::kTask, key), state);
}

void JobTask::SaveProgress(engine::Session& session, const std::string& key, const Stored& state) {
  const std::array entries = {
      RestartLog::Entry{KeyUnder(log_key::kTask, key), state},
      RestartLog::Entry{KeyUnder(log_key::kOpen, key), Stored(job_.ledger().Opened(plan_.key, outcome_))}};
  log_->Write(session, entries);
  if (own_log_) job_.log().Write(session, entries[1].first, entries[1].second);
  if (!shares_tables()) log_->SetClaims(session, claimed_);
  SampleStream(session);
}

void JobTask::SampleStream(engine::Session& session) {
  const std::scoped_lock lock(sampling_);
  std::erase_if(unsampled_,
                [&](const TableName& table) { return job_.marks().SampleStream(session, table); });
}

void JobTask::MarkTables(engine::Session& session, const TaskResult& result) {
  marks_ = job_.marks();
  marks_->EndTask(session, claimed_, result.counts, plan_.deletion);
  for (const TableName& name : own_.names) {
    const engine::TableProbe table(session, name);
    if (!table.has_lasting_rows()) continue;
    const uint64_t rows = shares_tables() ? result.counts.stream_errors.rows : table.Count().value_or(0);
    if (rows > 0) marks_->KeepErrors(session, name, rows);
  }
  if (plan_.on_finish) plan_.on_finish(claimed_);
}

void JobTask::OwnWorkTable(engine::Session& session, const TableName& table) {
  log_->Write(session, KeyUnder(log_key::kOwned, table.ToString()), Stored(OwnedTable{table}));
}

void JobTask::OwnErrorTable(engine::Session& session, const TableName& table) {
  log_->Write(session, KeyUnder(log_key::kOwned, table.ToString()),
              Stored(OwnedTable{.name = table, .is_error_table = true}));
}

void JobTask::RecordResult(engine::Session& session, const TaskResult& result) {
  StepRecord record = StepLedger::Finished(plan_.key, outcome_);
  record.result = result;
  const auto has_records = [](const record::Position& end) { return end.records > 0; };
  record.took_input = std::ranges::any_of(result.consumed, has_records) || plan_.key.kind != StepKind::kTask;
  job_.log().Write(session, job_.ledger().NextKey(), Stored(record));
  finished_ = std::move(record);
}

void JobTask::FinishInsert(engine::Session& session, const TaskResult& result) {
  // In `longshore load`, the INSERT is no step of its own.
  if (plan_.key.kind != StepKind::kTask) RecordResult(session, result);
}

void JobTask::Finish(engine::Session& session, const TaskResult& result) {
  if (own_log_) {
    session.catalog().DropIfExists(own_log_->note().table);
    job_.log().Erase(session, std::array{log_key::kOpen, log_key::kOwned});
  } else {
    log_->Erase(session, std::array{log_key::kTask, log_key::kOpen, log_key::kOwned});
    if (!log_->note().claims.empty()) log_->SetClaims(session, {});
  }
  MarkTables(session, result);
  RecordResult(session, result);
}

}  // namespace longshore::job
