#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "job/state/clock_uses.h"
#include "job/state/volatile_tables.h"

namespace longshore::job {

class StepLedger;  // job/state/step_ledger.h

// What the steps of a script read of the clock. They are added in order, by their canonical text.
class ScriptClock {
 public:
  // The result lasts until the next step is added.
  ClockUses& AddStep(std::string step);
  void AddSql(std::string step, std::span<const sql::Statement> request, const std::string& database);

  // `kept` is the number of statements on volatile tables whose work an earlier run has kept.
  [[nodiscard]] ClockUse OfFinishedSteps(engine::Session& session, const StepLedger& ledger,
                                         uint64_t kept) const;

 private:
  struct Step {
    std::string text;
    ClockUses uses;
    bool is_volatile = false;
  };

  std::vector<Step> steps_;
  VolatileTables volatile_tables_;
};

}  // namespace longshore::job
