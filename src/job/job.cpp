#include "job/job.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/uuid.h"
#include "engine/catalog.h"
#include "engine/transaction.h"
#include "record/charset.h"
#include "record/errors.h"
#include "record/source/files.h"

namespace longshore::job {

JobClock JobClock::Now() {
  const int64_t micros = NowMicros();
  const int zone_minutes = LocalZoneMinutes(micros);
  return {micros, static_cast<uint64_t>(getpid()), zone_minutes, micros, zone_minutes};
}

std::string JobClock::Format(const char* pattern) const {
  constexpr int64_t kMicrosInMinute = 60'000'000;
  return FormatLocalTime(micros + ((zone_minutes - LocalZoneMinutes(micros)) * kMicrosInMinute), pattern);
}

void JobSite::SetRules() {
  rules.teradata = settings.teradata_conversions;
  rules.century_break = settings.century_break;
  rules.now_micros = clock.sql_micros;
  rules.zone_minutes = clock.sql_zone_minutes;
}

Error JobIsRunning(const TableName& job) {
  return SevereError(
      fmt::format("job {} is already running; `longshore jobs` shows it and can stop it", job.ToString()));
}

TableName FastLoadLogName(engine::Session& session, const TableName& target,
                          const std::string& spare_database) {
  for (const LogNote& note : ListLogs(session)) {
    if (TraitsOf(note.utility).is_named_by_target && note.job == target) return note.table;
  }
  // The digest keeps apart the targets whose names differ only in database or case.
  const std::string name =
      fmt::format("longshore_log_{}_{}", Digest(target.ToString()).substr(0, 6), target.name);
  return session.catalog().ResolveOwn({spare_database, name});
}

std::optional<std::string> FingerprintOfFiles(const std::vector<std::string>& paths) {
  std::string all;
  for (const std::string& path : paths) {
    const std::optional<std::string> one = record::Fingerprint(path);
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
  log_table_ = TraitsOf(identity_.utility).is_named_by_target
                   ? FastLoadLogName(session, identity_.job, identity_.spare_database)
                   : identity_.job;
  log_ = RestartLog::Open(session, log_table_);
  // The run that held the lock has finished the job: this one would do it all again.
  if (contested && !log_ && site.reconnections == 0) throw JobIsRunning(identity_.job);
  if (!log_) return;
  facts_ = log_->Find<JobFacts>(log_key::kJob).value_or(JobFacts());
  ledger_.emplace(*log_, facts_.micros);
  marks_.emplace(*log_, site_.script_uses);
}

JobClock Job::StoredClock() const {
  const int zone_minutes = facts_.zone_minutes.value_or(LocalZoneMinutes(facts_.micros));
  return {facts_.micros, facts_.serial, zone_minutes, facts_.sql_micros.value_or(facts_.micros),
          facts_.sql_zone_minutes.value_or(zone_minutes)};
}

void Job::StoreFacts() { log_->Write(session_, log_key::kJob, Stored(facts_)); }

bool Job::IsOwn() const { return StoredClock() == site_.clock; }

bool Job::has_lasting_work() const {
  return holds_input() || marks_->has_moved_rows() || marks_->has_lasting_writes();
}

bool Job::must_resume() const {
  return facts_.ended == Ended::kNo && (has_lasting_work() || used_files_.harm);
}

void Job::StartAfresh(const Planner& planner, bool discards_load) {
  const bool holds_load =
      log_ && TraitsOf(log_->note().utility).stages_for_any_script && !log_->note().claims.empty();
  if (holds_load && !TraitsOf(identity_.utility).stages_for_any_script) {
    throw TableIsPaused(identity_.job, log_->note());
  }
  const bool continues = holds_load && !discards_load;
  const JobFacts before = facts_;
  used_files_ = {};
  second_append_.reset();
  const char* given_unit = std::getenv("TMSM_UOWID");
  facts_ = {.micros = site_.clock.micros,
            .serial = site_.clock.serial,
            .zone_minutes = site_.clock.zone_minutes,
            .sql_micros = site_.clock.sql_micros,
            .sql_zone_minutes = site_.clock.sql_zone_minutes,
            .unit_of_work = given_unit != nullptr && *given_unit != 0 ? given_unit : NewUuid(),
            .has_marks = true,
            .continues = continues};
  const JobPlan plan = planner(nullptr);
  if (plan.problem) throw Error(*plan.problem);
  SetPlan(plan);
  facts_.follows_failure =
      continues && (before.follows_failure || (before.ended == Ended::kNo && before.script != plan.script));

  engine::Transaction transaction(session_);
  if (continues) {
    for (const TableName& copy : SessionCopiesOf(session_, *log_)) session_.catalog().DropIfExists(copy);
    log_->Erase(session_, std::array{log_key::kStep, log_key::kRequest, log_key::kTable, log_key::kSession});
  } else {
    if (log_) DiscardJob(session_, *log_);
    log_ = RestartLog::Create(session_,
                              {.table = log_table_, .utility = identity_.utility, .job = identity_.job});
  }
  StoreFacts();
  transaction.Commit();
  ledger_.emplace(*log_, facts_.micros);
  marks_.emplace(*log_, site_.script_uses);
}

std::vector<NamedValue> SettingsForInput(const Settings& settings, Utility utility) {
  std::vector<NamedValue> values = {
      {"charset", record::Charset(settings.charset).is_utf8() ? "UTF8" : ToUpper(settings.charset)},
      {"platform", settings.platform.empty() ? "the default" : settings.platform}};
  if (TraitsOf(utility).keeps_records) return values;  // and converts them anew
  values.push_back({"conversions", settings.teradata_conversions ? "teradata" : "strict"});
  values.push_back(
      {"century_break", settings.century_break ? std::to_string(*settings.century_break) : "the default"});
  return values;
}

void JobPlan::AddUsesOf(const sql::Statement& statement) {
  std::vector<TableUse> found = TableUsesOf(statement);
  // One that other tables drive is no way to mark copied rows as done.
  if (found.size() > 1 && found.back().kind == TableUse::Kind::kUpdate) return;
  std::ranges::move(found, std::back_inserter(uses));
}

void Job::SetPlan(const JobPlan& plan) {
  facts_.script = plan.script;
  facts_.names = plan.names;
  facts_.contents = plan.contents.value_or("");
  facts_.outline = plan.outline;
  facts_.accepted = plan.accepted;
  facts_.text = plan.text;
  site_.script_uses = plan.uses;
  facts_.settings = SettingsForInput(site_.settings, identity_.utility);
  facts_.remaking.clear();
  facts_.sources.emplace();
  for (const auto* list :
       {&plan.sources, &plan.reached, &plan.tested_there, &plan.tested_absent, &plan.appended}) {
    for (const JobPlan::Source& source : *list) *facts_.sources += source.digest;
  }
}

void Job::Replan(const std::optional<JobPlan>& plan, bool after_shell) {
  if (plan) {
    const bool has_fetched = after_shell && plan->has_files && plan->contents != facts_.contents &&
                             (plan->sources.empty() || plan->may_fetch_unseen);
    SetPlan(*plan);
    if (has_fetched) facts_.fetched = JobClock::Now().Day();
  } else {
    facts_.remaking = JobClock::Now().Day();
  }
  StoreFacts();
}

const StepRecord* Job::Replay(const StepKey& step) {
  try {
    return ledger_->Replay(step, TraitsOf(identity_.utility).stages_for_any_script && holds_input());
  } catch (const ScriptChanged& change) {
    Mismatch(change);
  }
}

std::optional<TaskResult> Job::ReplayTask(const TaskPlan& plan) {
  files_of_tasks_.push_back(plan.files);
  const StepRecord* record = Replay(plan.key);
  if (record == nullptr) return std::nullopt;
  TaskResult result = record->result.value_or(TaskResult());
  const std::optional<std::string> fingerprint = FingerprintOfFiles(plan.files);
  if (!site_.inputs_opened.insert(plan.ordinal).second) return result;
  if (fingerprint && fingerprint != record->fingerprint &&
      facts_.rewritten.find(Digest(*fingerprint)) != std::string::npos)
    return result;
  try {
    if (!plan.check_input(result) && fingerprint != record->fingerprint) {
      throw record::InputChanged("the input of a finished task has changed");
    }
  } catch (const record::InputChanged& change) {
    if (must_resume()) throw;
    if (second_append_) throw Refusal(*second_append_);
    if (facts_.ended == Ended::kNo) throw StartOver{change.what()};
    if (fingerprint && facts_.ended == Ended::kPaused) throw StartOver{};  // the next file of the load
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

void Job::WriteFiles(const std::function<void()>& work) {
  std::vector<std::optional<std::string>> before;
  std::ranges::transform(files_of_tasks_, std::back_inserter(before), FingerprintOfFiles);
  work();
  const size_t known = facts_.rewritten.size();
  for (size_t task = 0; task < before.size(); ++task) {
    const std::optional<std::string> after = FingerprintOfFiles(files_of_tasks_[task]);
    if (after && after != before[task]) facts_.rewritten += Digest(*after);
  }
  if (facts_.rewritten.size() > known) StoreFacts();
}

void Job::RunCommand(const Planner& planner, const std::function<void()>& command) {
  if (facts_.used_files.Watch([&] { return planner(nullptr).in_play; }, [&] { WriteFiles(command); }))
    StoreFacts();
}

void Job::RequireUngrown(const engine::TableProbe& table) const {
  if (const std::optional<std::string> growth = marks_->GrowthOf(table)) Diverge(*growth);
}

void Job::RequireAllCopied(std::span<const ProbedUse> uses) const {
  const auto alters = [](const ProbedUse& use) { return TableUse{use.kind}.alters_rows(); };
  // New or updated keys in a table that chooses its rows would purge rows that were never copied.
  const bool purges_source = std::ranges::any_of(
      uses, [&](const ProbedUse& use) { return alters(use) && marks_->WasCopied(use.table); });
  for (const ProbedUse& use : uses) {
    if (alters(use)) RequireUngrown(use.table);
    const bool chooses = purges_source && use.kind == TableUse::Kind::kCopy;
    if (const auto change = chooses ? marks_->ChangeOf(use.table) : std::nullopt) Diverge(*change);
  }
}

void Job::MarkStatement(TableMarks& marks, std::span<const ProbedUse> uses, uint64_t rows,
                        const std::string& digest) {
  RequireAllCopied(uses);
  for (const ProbedUse& use : uses) {
    // One row may well be the job's own in a control table, whose other rows others update.
    const bool may_mark = use.kind == TableUse::Kind::kUpdate && rows > 1;
    if (const auto change = may_mark ? marks_->UpdateOf(use.table) : std::nullopt) Diverge(*change);
  }
  marks.AfterStatement(session_, uses, rows, digest);
}

void Job::MarkViews(std::span<const TableName> names) {
  for (const TableName& name : names)
    marks_->NoteViews(session_, ProbeThroughViews(session_, {TableUse::Kind::kRead, name}));
}

StepRecord Job::Stamped(StepRecord outcome) const {
  outcome.accepted = site_.accepted;
  return outcome;
}

void Job::Record(const StepKey& step, StepRecord outcome, const std::function<void(TableMarks&)>& work) {
  const StepRecord record = StepLedger::Finished(step, Stamped(std::move(outcome)));
  TableMarks marks = *marks_;
  engine::Transaction transaction(session_);
  if (work) work(marks);
  log_->Write(session_, ledger_->NextKey(), Stored(record));
  transaction.Commit();
  marks_ = std::move(marks);
  ledger_->Advance(record);
}

void Job::CheckNothingLeft() const {
  if (late_refusal_) throw Refusal(*late_refusal_);
  try {
    ledger_->CheckNothingLeft();
  } catch (const ScriptChanged& change) {
    Mismatch(change);
  }
}

void Job::MarkEnded(bool paused) {
  facts_.ended = paused ? Ended::kPaused : Ended::kFinished;
  engine::Transaction transaction(session_);
  StoreFacts();
  transaction.Commit();
}

void Job::Retire() {
  CrashPoint("before retiring the log table");
  const std::vector<TableName> copies = SessionCopiesOf(session_, *log_);
  // Copies that a crash leaves here are replaced by the job's next run; without them, this one could not
  // end.
  session_.catalog().DropIfExists(log_->note().table);
  for (const TableName& copy : copies) session_.catalog().DropIfExists(copy);
}

}  // namespace longshore::job
