#include "job/state/step_ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/digest.h"

namespace longshore::job {
namespace {

std::string FirstWordsOf(const std::string& text) {
  constexpr size_t kShownBytes = 100;
  if (text.size() <= kShownBytes) return text;
  return text.substr(0, text.rfind(' ', kShownBytes) == std::string::npos ? kShownBytes
                                                                          : text.rfind(' ', kShownBytes)) +
         " ...";
}

std::string StepDigest(const StepKey& step) { return Digest(step.context + '\n' + step.text); }

bool MayBeOmitted(const StepRecord& record, const StepKey& step) {
  return record.kind == StepKind::kSupport ||
         (record.kind == StepKind::kInsert && step.kind == StepKind::kEndLoading);
}

ScriptChanged StepDiffers(const char* verb, const StepRecord& record, const StepKey& step) {
  const std::string now = FirstWordsOf(step.text);
  if (now == record.first_words) {
    return {fmt::format("the step \"{}\" has changed since the earlier run {} it", now, verb)};
  }
  return {
      fmt::format(R"(the earlier run {} "{}" where the script now has "{}")", verb, record.first_words, now)};
}

void RequireSameDatabase(const StepRecord& record, const StepKey& step) {
  if (record.database.empty() || step.database.empty() || record.database == step.database) return;
  throw ScriptChanged{
      fmt::format("its table names now lead to the database {}, and in the earlier run they led to {}",
                  step.database, record.database),
      /*in_script=*/false};
}

}  // namespace

StepLedger::StepLedger(RestartLog& log, int64_t run) : run_(run) {
  for (const auto& [key, stored] : log.Under(log_key::kStep)) finished_.push_back(stored.As<StepRecord>());
  for (const auto& [key, stored] : log.Under(log_key::kOpen)) {
    auto record = stored.As<StepRecord>();
    if (record.run == run && record.steps_before == finished_.size()) open_ = std::move(record);
  }
}

bool StepLedger::holds_input() const {
  return open_ || std::ranges::any_of(finished_, &StepRecord::took_input);
}

bool StepLedger::has_applied_input() const {
  return std::ranges::any_of(
      finished_, [](const StepRecord& step) { return step.took_input && step.kind != StepKind::kInsert; });
}

bool StepLedger::HasFinishedAnyOf(const std::vector<std::string>& steps) const {
  std::set<std::string> texts;
  for (const std::string& step : steps) texts.insert(FirstWordsOf(step));
  return std::ranges::any_of(finished_,
                             [&](const StepRecord& step) { return texts.contains(step.first_words); });
}

bool StepLedger::HasFailed(const std::string& step) const {
  const std::string words = FirstWordsOf(step);
  return std::ranges::any_of(
      finished_, [&](const StepRecord& record) { return record.code != 0 && record.first_words == words; });
}

const StepRecord* StepLedger::latest() const {
  if (open_) return &*open_;
  return finished_.empty() ? nullptr : &finished_.back();
}

const StepRecord* StepLedger::Replay(const StepKey& step, bool may_omit) {
  const std::string digest = StepDigest(step);
  for (size_t index = next_; index < finished_.size(); ++index) {
    const StepRecord& record = finished_[index];
    if (record.digest == digest && record.subject == step.subject) {
      RequireSameDatabase(record, step);
      next_ = index + 1;
      return &record;
    }
    // A support step never stands in for another: that would be a different DROP or DELETE.
    const bool omitted = may_omit && MayBeOmitted(record, step) &&
                         (step.kind != StepKind::kSupport || index + 1 < finished_.size());
    if (!omitted)
      throw StepDiffers("finished", finished_[step.kind == StepKind::kSupport ? next_ : index], step);
  }
  next_ = finished_.size();
  if (open_) {
    const bool same_kind = open_->kind == step.kind || (may_omit && MayBeOmitted(*open_, step));
    if (!same_kind || open_->subject != step.subject) throw StepDiffers("began", *open_, step);
    RequireSameDatabase(*open_, step);
    if (open_->kind == step.kind && open_->meaning != step.meaning) {
      throw ScriptChanged{
          "the unfinished task no longer reads or applies its records as it did (its imports, "
          "layouts or statements differ)"};
    }
  }
  return nullptr;
}

bool StepLedger::FinishedLoadAhead(const std::string& subject) const {
  for (size_t index = next_; index < finished_.size(); ++index) {
    const StepRecord& record = finished_[index];
    if (record.kind == StepKind::kEndLoading) return record.subject == subject;
  }
  return false;
}

void StepLedger::CheckNothingLeft() const {
  const StepRecord* missing = next_ < finished_.size() ? &finished_[next_] : (open_ ? &*open_ : nullptr);
  if (missing == nullptr) return;
  throw ScriptChanged{fmt::format("the script now ends before \"{}\"", missing->first_words)};
}

StepRecord StepLedger::Finished(const StepKey& step, StepRecord outcome) {
  outcome.kind = step.kind;
  outcome.digest = StepDigest(step);
  outcome.first_words = FirstWordsOf(step.text);
  outcome.subject = step.subject;
  outcome.database = step.database;
  return outcome;
}

StepRecord StepLedger::Opened(const StepKey& step, StepRecord outcome) const {
  outcome.run = run_;
  outcome.steps_before = finished_.size();
  outcome.meaning = step.meaning;
  return Finished(step, std::move(outcome));
}

std::string StepLedger::NextKey() const { return fmt::format("{}{:09}", log_key::kStep, finished_.size()); }

void StepLedger::Advance(const StepRecord& record) {
  finished_.push_back(record);
  next_ = finished_.size();
  open_.reset();
}

}  // namespace longshore::job
