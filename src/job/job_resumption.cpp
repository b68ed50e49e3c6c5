// Whether a run resumes the stored job, starts it over or is refused.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/transaction.h"
#include "job/job.h"
#include "job/state/tpump_state.h"

namespace longshore::job {
namespace {

const char* AnotherIdentity(Utility utility) {
  return utility == Utility::kTpt ? "give this one another name on the command line"
                                  : "name another log table";
}

const char* ChangedThings(bool in_database) { return in_database ? "changed rows" : "changed its files"; }

// What an unfinished TPump task has applied.
TaskCounts StreamedCounts(const RestartLog& log) {
  const std::optional<TPumpWindow> window = LoadLastWindow(
      [&](const std::string& key) { return log.FindStored(std::string(log_key::kTask) + key); });
  return window ? window->After().counts : TaskCounts();
}

}  // namespace

void Job::Begin(const Planner& planner, const std::optional<StartOver>& start_over) {
  std::optional<StartOver> reason = start_over;
  if (is_stored() && facts_.ended == Ended::kNo && !facts_.used_files.changes.empty())
    used_files_ = facts_.used_files.Compare(planner(nullptr).in_play);
  if (is_stored() && !reason) {
    try {
      return Resume(planner);
    } catch (const StartOver& found) {
      if (IsOwn()) throw;
      reason = found;
    } catch (const Refusal& refusal) {
      resumed_ = true;
      refusal_ = refusal;
      return;
    }
  }
  if (used_files_.risk()) {
    resumed_ = true;
    refusal_ = CannotResume(reason->reason.empty() ? "it has changed" : reason->reason);
    return;
  }
  const bool keeps_load = facts_.continues && reason && !reason->discards_load;
  if (is_stored() && !reason->reason.empty() && !keeps_load) {
    site_.events.Say(
        fmt::format("Job {} starts over from the top: {}.", identity_.job.ToString(), reason->reason),
        event::Severity::kNotice);
  }
  StartAfresh(planner, reason && reason->discards_load);
}

EarlierRun Job::Earlier() const {
  EarlierRun earlier{.clock = StoredClock(), .last_seen = facts_.accepted};
  if (const StepRecord* latest = ledger_->latest()) earlier.accepted = latest->accepted;
  earlier.remaking = IsRemaking();
  return earlier;
}

// It died today in a command, which may have made or changed its files.
bool Job::IsRemaking() const { return facts_.remaking == site_.clock.Day(); }

bool Job::HasSameText(const JobPlan& plan) const {
  return facts_.outline.empty() ? plan.script == facts_.script : plan.outline == facts_.outline;
}

void Job::Resume(const Planner& planner) {
  bool repaired = false;
  bool has_new_files = false;
  if (IsOwn()) {
    CheckTables(nullptr);
  } else {
    const EarlierRun earlier = Earlier();
    const JobPlan plan = planner(&earlier);
    second_append_ = SecondAppend(plan);
    CheckUsedFiles(plan);
    CheckPlan(plan, planner);
    CheckSources(plan);
    CheckTestedFiles(plan);
    site_.script_uses = plan.uses;
    CheckTables(&plan);
    CheckSourceTables(plan);
    CheckSettings(plan);
    repaired = plan.script != facts_.script || plan.contents != facts_.contents;
    has_new_files = plan.contents != facts_.contents && ResumesForNewFiles(plan, planner);
    if (plan.contents != facts_.contents && !facts_.fetched.empty()) facts_.fetched = site_.clock.Day();
    if (TakesLaterInput(plan)) {
      facts_.sql_micros = site_.clock.sql_micros;
      facts_.sql_zone_minutes = site_.clock.sql_zone_minutes;
    }
    SetPlan(plan);  // what follows the finished steps may have been repaired
    if (!earlier.accepted.empty()) site_.accepted = earlier.accepted;
  }
  resumed_ = true;
  site_.clock = StoredClock();
  ++facts_.restarts;
  engine::Transaction transaction(session_);
  // Such a job cannot start over for repaired input, but its task can.
  const bool renews = marks_->has_moved_rows() || (repaired && (must_resume() || has_new_files));
  if (renews && !holds_input() && log_->note().claims.empty()) DiscardOpenTask(session_, *log_);
  log_->Erase(session_, std::array{log_key::kRequest});
  StoreFacts();
  transaction.Commit();
}

bool Job::TakesLaterInput(const JobPlan& plan) const {
  return facts_.ended == Ended::kNo && !holds_input() && plan.contents != facts_.contents &&
         StoredClock().Day() != site_.clock.Day();
}

// The rest of its SQL gets today's date, but variables and finished steps keep the earlier one.
bool Job::WouldMixDays(const JobPlan& plan, const Planner& planner, ClockUse least) const {
  const uint64_t kept = log_->Find<SessionCopies>(log_key::kSession).value_or(SessionCopies()).statements;
  return planner(nullptr).script != plan.script ||
         plan.clock.OfFinishedSteps(session_, *ledger_, kept) >= least;
}

// For a job that cannot start over. Its steps and its input are checked as they come.
void Job::CheckBinding(const JobPlan& plan, const Planner& planner) const {
  if (!holds_input() && !HasSameText(plan) && !ledger_->HasFinishedAnyOf(plan.steps)) {
    const bool is_named = identity_.utility == Utility::kTpt;
    throw Refusal(
        ReturnCode::kUserError,
        fmt::format("{1} {0} belongs to an unfinished job that has {3}, and this script "
                    "has none of its steps. Run that job to its end, give it up with `longshore jobs "
                    "--abandon {0}`, or {2}",
                    identity_.job.ToString(), is_named ? "the name" : "log table",
                    AnotherIdentity(identity_.utility), ChangedThings(has_lasting_work())));
  }
  // Only input that is there to be compared shows that a run with other values is still the earlier one.
  const bool has_proof = holds_input() && (plan.has_files || !plan.contents);
  std::optional<std::string> difference = plan.today;
  if (!difference && !has_proof && !IsRemaking()) {
    if (HasSameText(plan) && !facts_.accepted.empty() && plan.accepted != facts_.accepted) {
      difference = "a value that it accepts has changed";
    } else if (holds_input() && !plan.text.empty() && plan.text == facts_.text &&
               plan.script != facts_.script && StoredClock().Day() != site_.clock.Day()) {
      difference =
          "its variables have changed, while the input that it read on " + StoredClock().Day() + " is gone";
    } else if (TakesLaterInput(plan) && WouldMixDays(plan, planner, ClockUse::kDate)) {
      difference = "its input has changed, and its script would still use the date of " + StoredClock().Day();
    }
  }
  if (!difference) return;
  throw Refusal(
      ReturnCode::kSevere,
      fmt::format("job {0} is unfinished, and {1}. To finish it first, run it with the earlier values, "
                  "or with those written in its script. Or {2}",
                  identity_.job.ToString(), *difference, HowToGiveUp()));
}

void Job::StartOverOrRefuse(const std::string& difference) const {
  if (must_resume()) throw CannotResume(difference);
  throw StartOver{difference};
}

bool Job::Knows(const JobPlan::Source& source) const {
  return facts_.sources && facts_.sources->find(source.digest) != std::string::npos;
}

// A finished command is not run again, so the input that it made would be the old one.
void Job::CheckSources(const JobPlan& plan) const {
  if (!facts_.sources || IsRemaking()) return;
  if (!facts_.fetched.empty() && facts_.fetched != site_.clock.Day() && plan.contents == facts_.contents) {
    const std::string difference = fmt::format(
        "a finished command fetched its input on {}, and would not fetch today's", facts_.fetched);
    if (!must_resume()) throw StartOver{difference};
    throw Refusal(
        ReturnCode::kSevere,
        fmt::format(
            "job {0} is unfinished, and {1}. To finish it first, keep any new delivery aside, "
            "put its input file back if that was moved, `touch` its input file and run it again. Or {2}",
            identity_.job.ToString(), difference, HowToGiveUp()));
  }
  const bool lacks_files = plan.contents && !plan.has_files && facts_.ended == Ended::kNo;
  if (lacks_files && plan.may_fetch_unseen && !has_lasting_work() && !marks_->has_lasting_definitions())
    throw StartOver{"its input is missing, and a command may fetch it"};
  for (const JobPlan::Source& source : plan.sources) {
    if (Knows(source) || !ledger_->HasFinishedAnyOf({source.command})) continue;
    if (must_resume() && !holds_input() && ledger_->HasFailed(source.command)) {
      if (plan.has_files && plan.contents != facts_.contents) continue;
      throw CannotResume(fmt::format(
          "the command that makes its input from {} failed and is not run again, so run it yourself",
          source.path));
    }
    StartOverOrRefuse(fmt::format(
        "the file {} has changed since a finished command made the job's input from it", source.path));
  }
}

// A finished command keeps its status, so the script would treat today's input by the earlier run's files.
void Job::CheckTestedFiles(const JobPlan& plan) const {
  if (!facts_.sources || IsRemaking()) return;
  for (const JobPlan::Source& file : plan.tested_there) {
    if (Knows(file) || !ledger_->HasFailed(file.command)) continue;
    StartOverOrRefuse(fmt::format(
        "the file {} has come since a finished command looked for it, and the script went on without it",
        file.path));
  }
  // Once its input is read, the files that announced it may be cleared away.
  if (holds_input() || plan.contents == facts_.contents) return;
  for (const JobPlan::Source& file : plan.tested_absent) {
    if (Knows(file) || !ledger_->HasFinishedAnyOf({file.command})) continue;
    StartOverOrRefuse(fmt::format(
        "the file {} has gone since a finished command found it, and the input has changed", file.path));
  }
  const auto has_failed = [&](const std::string& command) { return ledger_->HasFailed(command); };
  if (TakesLaterInput(plan) && std::ranges::any_of(plan.tested_unseen, has_failed))
    StartOverOrRefuse("its input has changed since " + StoredClock().Day() +
                      ", when a command failed whose status the script reads");
}

// A finished command is not run again, so it would not prepare a file that came after it.
void Job::CheckUsedFiles(const JobPlan& plan) const {
  if (IsRemaking()) return;
  if (used_files_.delivered) StartOverOrRefuse(*used_files_.delivered);
  if (used_files_.doubt && !must_resume()) throw CannotResume("its input has changed");
  if (!used_files_.is_edited) return;
  for (const JobPlan::Source& file : plan.reached) {
    if (plan.in_play.read.contains(file.path) && !Knows(file) && ledger_->HasFinishedAnyOf({file.command}))
      throw CannotResume(
          fmt::format("the file {} has come since a finished command looked for it", file.path));
  }
}

// Whoever saw it die may not know that it had finished.
std::optional<Refusal> Job::SecondAppend(const JobPlan& plan) const {
  const auto file = std::ranges::find_if(plan.appended, [&](const auto& it) { return Knows(it); });
  if (facts_.ended != Ended::kFinished || file == plan.appended.end()) return std::nullopt;
  return Refusal(
      ReturnCode::kSevere,
      fmt::format("job {0} died after it had loaded all its files, and {1} is among today's again. Leave "
                  "out the records that it loaded, or run `longshore jobs --abandon {0}` to load them again",
                  identity_.job.ToString(), file->path));
}

void Job::CheckPlan(const JobPlan& plan, const Planner& planner) const {
  if (must_resume()) return CheckBinding(plan, planner);
  const bool same_script = plan.script == facts_.script && log_->note().utility == identity_.utility;
  const bool same_names = plan.names == facts_.names && !plan.today;
  if (facts_.ended == Ended::kPaused) {
    // Anything but an exact repeat brings the next file of a multi-file load, and needs no remark.
    if (!same_script || !same_names || !plan.contents) throw StartOver{};
  } else if (facts_.ended == Ended::kFinished) {
    if (same_script && same_names) return;
    if (second_append_) throw Refusal(*second_append_);
    throw StartOver{"its earlier run had finished, with another script or other input"};
  } else if (plan.today) {
    throw StartOver{*plan.today + ", and that run committed no input"};
  } else if (!IsRemaking()) {
    const bool takes_files = plan.contents == facts_.contents || ResumesForNewFiles(plan, planner);
    if (!same_script || !same_names || !takes_files) StartOverForPlan(plan, same_script);
  }
}

bool Job::HasOnceOnlySteps(const JobPlan& plan) const {
  return marks_->has_lasting_definitions() || ledger_->HasFinishedAnyOf(plan.once_only);
}

// Files that came late, or were mended, are no cause to repeat steps that would not go as they did. Another
// day's files must not get the earlier day's date, though.
bool Job::ResumesForNewFiles(const JobPlan& plan, const Planner& planner) const {
  if (!plan.contents || !HasOnceOnlySteps(plan)) return false;
  return StoredClock().Day() == site_.clock.Day() || !WouldMixDays(plan, planner, ClockUse::kMoment);
}

void Job::StartOverForPlan(const JobPlan& plan, bool same_script) const {
  if (HasSameText(plan) && !facts_.accepted.empty() && plan.accepted != facts_.accepted) {
    throw StartOver{"a value that it accepts has changed, and the earlier run committed no input"};
  }
  if (!same_script) throw StartOver{"its script has changed, and the earlier run committed no input"};
  throw StartOver{plan.contents ? "its input has changed, and the earlier run committed none of it"
                                : "its input is no file, and the earlier run committed none of it"};
}

void Job::CheckTables(const JobPlan* plan) {
  const TaskCounts streamed = StreamedCounts(*log_);
  if (!facts_.has_marks) {
    const StepRecord* latest = ledger_->latest();
    if (latest != nullptr && latest->result) marks_->Infer(latest->result->counts);
    TaskCounts untouched = streamed;
    for (TableCounts& table : untouched.tables) table.rows = {};
    if (ledger_->task_open()) marks_->Infer(untouched);
  }
  // Others may rightly trim a table under a live run, or behind a stream that never ends.
  const bool strict = plan != nullptr && !plan->has_module;
  marks_->FindGrownSources(session_);
  const auto difference =
      marks_->Compare(session_, ledger_->task_open(), streamed, strict, strict && plan->reads_only_tables);
  if (!difference) return;
  const bool can_read_again = plan != nullptr && plan->has_files && plan->script == facts_.script;
  const bool loses_nothing =
      !holds_input() || (can_read_again && (InputOnlyWaits() || facts_.ended == Ended::kFinished));
  if (difference->may_repeat && loses_nothing) throw StartOver{difference->text, !facts_.continues};
  if (plan == nullptr || facts_.ended == Ended::kNo) throw CannotResume(difference->text);
  // Reading its input will tell whether this is the ended job again, or the next one.
  if (!plan->contents) throw StartOver{"its earlier run had finished, and " + difference->text};
  late_refusal_ = CannotResume(difference->text);
}

// Finished steps keep what they read, as a business date in a control table. New input must not meet that.
void Job::CheckSourceTables(const JobPlan& plan) const {
  if (facts_.ended != Ended::kNo || holds_input()) return;
  if (!plan.reads_only_tables) {
    const std::optional<std::string> change = marks_->ChangedSource(/*only_steering=*/true);
    if (change && plan.contents && plan.contents != facts_.contents && !IsRemaking())
      StartOverOrRefuse("its input has changed, and " + *change);
    return;
  }
  const std::optional<std::string> change = marks_->ChangedSource(/*only_steering=*/false);
  const std::string day = StoredClock().Day();
  const bool is_later = day != site_.clock.Day();
  if (must_resume() || HasOnceOnlySteps(plan)) {
    // On the same day, this is how a row that stopped the job is mended.
    if (change && is_later) StartOverOrRefuse(*change);
  } else if (change || (is_later && marks_->has_sources())) {
    throw StartOver{change.value_or("the tables that it copied from on " + day + " may have changed")};
  }
}

// Or the task would store one text as two values.
void Job::CheckSettings(const JobPlan& plan) const {
  if (!ledger_->task_open() || facts_.ended != Ended::kNo) return;
  for (const NamedValue& now : SettingsForInput(site_.settings, identity_.utility)) {
    const auto then = std::ranges::find(facts_.settings, now.name, &NamedValue::name);
    if (then == facts_.settings.end() || then->value == now.value) continue;
    const std::string difference = fmt::format("the setting {} is {}, and the unfinished task began with {}",
                                               now.name, now.value, then->value);
    const bool is_harmless =
        !marks_->has_moved_rows() && !marks_->has_lasting_writes() && !marks_->has_lasting_definitions();
    if (is_harmless && plan.has_files && InputOnlyWaits())
      throw StartOver{difference, /*discards_load=*/true};
    throw CannotResume(difference);
  }
}

// Input that only waits in a work table can be read again. What was applied may have been passed on.
bool Job::InputOnlyWaits() const {
  return !ledger_->has_applied_input() && !ReachedTables(StreamedCounts(*log_)) && !facts_.continues;
}

Refusal Job::CannotResume(const std::string& difference) const {
  return {ReturnCode::kSevere,
          fmt::format("job {} {}cannot resume: {}. {}", identity_.job.ToString(),
                      holds_input() ? "has committed input, and " : "", difference, WayOut())};
}

void Job::Diverge(const std::string& difference) const {
  if (has_lasting_work()) throw CannotResume(difference);
  throw StartOver{difference};
}

void Job::Mismatch(const ScriptChanged& change) const {
  if (!must_resume()) throw StartOver{change.difference};
  if (!change.in_script) throw CannotResume(change.difference);
  throw Refusal(
      ReturnCode::kUserError,
      fmt::format("Script altered in unacceptable way: job {} has {}, and {}. If this is another job, {}. {}",
                  identity_.job.ToString(),
                  holds_input() ? "committed input" : ChangedThings(has_lasting_work()), change.difference,
                  AnotherIdentity(identity_.utility), WayOut()));
}

std::string Job::WayOut() const { return "Put that right and run the job again, or " + HowToGiveUp(); }

std::string Job::HowToGiveUp() const {
  const std::optional<std::string>& risk = used_files_.risk();
  return fmt::format("give it up with `longshore jobs --abandon {}`; what it has applied stays applied{}",
                     identity_.job.ToString(),
                     risk ? ". A fresh run needs its files as they were delivered, since " + *risk : "");
}

}  // namespace longshore::job
