#include "job/state/script_clock.h"

#include <algorithm>
#include <utility>

#include "job/state/step_ledger.h"
#include "sql/statement.h"

namespace longshore::job {

ClockUses& ScriptClock::AddStep(std::string step) {
  steps_.push_back({std::move(step)});
  return steps_.back().uses;
}

void ScriptClock::AddSql(std::string step, std::span<const sql::Statement> request,
                         const std::string& database) {
  ClockUses& uses = AddStep(std::move(step));
  for (const sql::Statement& statement : request) uses.Add(statement, database);
  steps_.back().is_volatile = request.size() == 1 && volatile_tables_.Follow(request.front());
}

ClockUse ScriptClock::OfFinishedSteps(engine::Session& session, const StepLedger& ledger,
                                      uint64_t kept) const {
  ClockUse most = ClockUse::kNone;
  for (uint64_t volatile_steps = 0; const Step& step : steps_) {
    const bool is_kept = step.is_volatile && volatile_steps++ < kept;
    if (is_kept || ledger.HasFinishedAnyOf({step.text})) most = std::max(most, step.uses.Most(session));
  }
  return most;
}

}  // namespace longshore::job
