#include "load/job.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "base/clock.h"
#include "base/digest.h"
#include "base/uuid.h"
#include "engine/catalog.h"
#include "engine/transaction.h"
#include "input/errors.h"
#include "input/files.h"

namespace longshore::load {
namespace {

bool IsKeyedByTarget(event::Utility utility) {
  return utility == event::Utility::kFastLoad || utility == event::Utility::kLoad;
}

JobClock ClockOfFacts(const Document& facts) {
  return {static_cast<int64_t>(facts.Number("clock")), facts.Number("serial")};
}

std::string DayOf(int64_t micros) { return FormatLocalTime(micros, "%F"); }

}  // namespace

JobClock JobClock::Now() { return {NowMicros(), static_cast<uint64_t>(getpid())}; }

void JobSite::SetRules() {
  rules.teradata = settings.teradata_conversions;
  rules.century_break = settings.century_break;
  rules.now_micros = clock.micros;
  rules.zone_minutes = LocalZoneMinutes(clock.micros);
}

Error JobIsRunning(const TableName& job) {
  return SevereError(
      fmt::format("job {} is already running; `longshore jobs` shows it and can stop it", job.ToString()));
}

TableName BulkLogName(engine::Session& session, const TableName& target, const std::string& spare_database) {
  for (const LogNote& note : ListLogs(session)) {
    if (IsKeyedByTarget(note.utility) && note.job == target) return note.table;
  }
  // The digest keeps apart the targets whose names differ only in database or case.
  const std::string name =
      fmt::format("longshore_log_{}_{}", Digest(target.ToString()).substr(0, 6), target.name);
  return session.catalog().Resolve({spare_database, name});
}

std::optional<std::string> FingerprintOfFiles(const std::vector<std::string>& paths) {
  std::string all;
  for (const std::string& path : paths) {
    const std::optional<std::string> one = input::Fingerprint(path);
    if (!one) return std::nullopt;
    all += Digest(*one);
  }
  return Digest(all);
}

Job::Job(JobSite& site, engine::Session& session, JobIdentity identity, std::chrono::seconds patience)
    : site_(site), session_(session), identity_(std::move(identity)), lock_(session, identity_.job) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  bool contested = false;
  while (!lock_.Try()) {
    if (std::chrono::steady_clock::now() >= deadline) throw JobIsRunning(identity_.job);
    contested = true;
    site.control.Sleep(std::chrono::milliseconds(50));
  }
  log_table_ = IsKeyedByTarget(identity_.utility)
                   ? BulkLogName(session, identity_.job, identity_.spare_database)
                   : identity_.job;
  log_ = RestartLog::Open(session, log_table_);
  // The run that held the lock has finished the job: this one would do it all again.
  if (contested && !log_ && site.reconnections == 0) throw JobIsRunning(identity_.job);
  if (!log_) return;
  if (const Document* facts = log_->Find(std::string(log_key::kJob))) facts_ = *facts;
  ledger_.emplace(*log_, facts_.Number("clock"));
}

bool Job::IsOwn() const { return ClockOfFacts(facts_) == site_.clock; }

void Job::Begin(const Planner& planner, const std::optional<StartOver>& start_over) {
  if (facts_.Has("clock")) {
    const std::optional<std::string> reason = start_over ? start_over->reason : ReasonToStartOver(planner);
    if (!reason) return Resume(planner);
    if (!reason->empty()) {
      site_.events.Say(fmt::format("Job {} starts over from the top: {}.", identity_.job.ToString(), *reason),
                       event::Severity::kNotice);
    }
  }
  StartAfresh(planner);
}

std::optional<std::string> Job::ReasonToStartOver(const Planner& planner) const {
  if (IsOwn()) return std::nullopt;
  const std::string& ended = facts_.Text("ended");
  if (ended.empty() && ledger_->holds_input()) return std::nullopt;  // each step is checked as it comes

  const JobPlan plan = planner(ClockOfFacts(facts_));
  const bool same_script = plan.script == facts_.Text("script") && log_->note().utility == identity_.utility;
  const bool same_names = plan.names == facts_.Text("names");
  if (ended == "paused") {
    // Anything but an exact repeat brings the next file of a multi-file load, and needs no remark.
    return same_script && same_names && plan.contents ? std::nullopt : std::optional<std::string>("");
  }
  if (ended == "finished") {
    if (same_script && same_names) return std::nullopt;
    return "its earlier run had finished, with another script or other input";
  }
  // The run died in a command that makes its files, so they cannot be compared.
  if (facts_.Text("remaking") == DayOf(site_.clock.micros)) return std::nullopt;
  if (!same_script) return "its script has changed, and the earlier run committed no input";
  if (!same_names || plan.contents != facts_.Text("contents")) {
    return plan.contents ? "its input has changed, and the earlier run committed none of it"
                         : "its input is no file, and the earlier run committed none of it";
  }
  return std::nullopt;
}

void Job::Resume(const Planner& planner) {
  resumed_ = true;
  if (!IsOwn()) {
    SetPlan(planner(ClockOfFacts(facts_)));  // what follows the finished steps may have been repaired
    const Document* latest = ledger_->latest();
    if (latest != nullptr && latest->Has("accepted")) site_.accepted = latest->List("accepted");
  }
  site_.clock = ClockOfFacts(facts_);
  facts_.Set("restarts", facts_.Number("restarts") + 1);
  engine::Transaction transaction(session_);
  log_->Erase(session_, std::array{log_key::kRequest});
  log_->Write(session_, std::string(log_key::kJob), facts_);
  transaction.Commit();
}

void Job::StartAfresh(const Planner& planner) {
  const bool holds_load =
      log_ && log_->note().utility == event::Utility::kFastLoad && !log_->note().claims.empty();
  if (holds_load && identity_.utility != event::Utility::kFastLoad) {
    throw TableIsPaused(identity_.job, log_->note());
  }
  const char* given_unit = std::getenv("TMSM_UOWID");
  facts_ = Document();
  facts_.Set("clock", static_cast<uint64_t>(site_.clock.micros)).Set("serial", site_.clock.serial);
  facts_.Set("unit of work", given_unit != nullptr && *given_unit != 0 ? given_unit : NewUuid());
  const JobPlan plan = planner(site_.clock);
  if (plan.problem) throw Error(*plan.problem);
  SetPlan(plan);

  engine::Transaction transaction(session_);
  if (holds_load) {
    log_->Erase(session_, std::array{log_key::kStep, log_key::kRequest});
  } else {
    if (log_) DiscardJob(session_, *log_);
    log_ = RestartLog::Create(session_,
                              {.table = log_table_, .utility = identity_.utility, .job = identity_.job});
  }
  log_->Write(session_, std::string(log_key::kJob), facts_);
  transaction.Commit();
  ledger_.emplace(*log_, facts_.Number("clock"));
}

void Job::SetPlan(const JobPlan& plan) {
  facts_.Set("script", plan.script).Set("names", plan.names).Set("contents", plan.contents.value_or(""));
  facts_.Set("remaking", "");
}

void Job::Replan(const std::optional<JobPlan>& plan) {
  if (plan) {
    SetPlan(*plan);
  } else {
    facts_.Set("remaking", DayOf(NowMicros()));
  }
  log_->Write(session_, std::string(log_key::kJob), facts_);
}

std::string Job::WayOut() const {
  return fmt::format(
      "Put that right and run the job again, or give it up with `longshore jobs --abandon {}`; what it has "
      "applied stays applied",
      identity_.job.ToString());
}

void Job::Mismatch(const ScriptChanged& change) const {
  if (!holds_input() || !facts_.Text("ended").empty()) throw StartOver{change.difference};
  throw UserError(fmt::format("Script altered in unacceptable way: job {} has committed input, and {}. {}",
                              identity_.job.ToString(), change.difference, WayOut()));
}

const Document* Job::Replay(const StepKey& step) {
  try {
    return ledger_->Replay(step, identity_.utility == event::Utility::kFastLoad && holds_input());
  } catch (const ScriptChanged& change) {
    Mismatch(change);
  }
}

std::optional<TaskResult> Job::ReplayTask(const TaskPlan& plan) {
  const Document* record = Replay(plan.key);
  if (record == nullptr) return std::nullopt;
  TaskResult result = ResultOfDocument(record->List("result").at(0));
  const std::optional<std::string> fingerprint = FingerprintOfFiles(plan.files);
  if (fingerprint == record->Text("files") || !site_.inputs_opened.insert(plan.ordinal).second) return result;
  try {
    if (plan.check_input) plan.check_input(result);
  } catch (const input::InputChanged& change) {
    if (holds_input() && facts_.Text("ended").empty()) throw;
    if (fingerprint && facts_.Text("ended") == "paused") throw StartOver{};  // the next file of the load
    if (fingerprint) throw StartOver{"its earlier run had finished with other input"};
    // The pipe has been read, so this run cannot load it; the next must not be turned away too.
    site_.control.Unwatch();
    Retire();
    throw SevereError(
        fmt::format("the earlier run of job {} had finished, and reading the pipe showed new input "
                    "({}). Nothing of it was loaded: run the job again",
                    identity_.job.ToString(), change.what()));
  }
  return result;
}

Document Job::Stamped(Document outcome) const {
  for (const Document& value : site_.accepted) outcome.Add("accepted", value);
  return outcome;
}

void Job::Record(const StepKey& step, Document outcome, const std::function<void()>& work) {
  const RestartLog::Entry entry = ledger_->Finished(step, Stamped(std::move(outcome)));
  engine::Transaction transaction(session_);
  if (work) work();
  log_->Write(session_, entry.first, entry.second);
  transaction.Commit();
  ledger_->Advance(entry.second);
}

void Job::CheckNothingLeft() const {
  try {
    ledger_->CheckNothingLeft();
  } catch (const ScriptChanged& change) {
    Mismatch(change);
  }
}

void Job::MarkEnded(bool paused) {
  facts_.Set("ended", paused ? "paused" : "finished");
  engine::Transaction transaction(session_);
  log_->Write(session_, std::string(log_key::kJob), facts_);
  transaction.Commit();
}

void Job::Retire() {
  CrashPoint("before retiring the log table");
  session_.catalog().DropIfExists(log_->note().table);
}

}  // namespace longshore::load
