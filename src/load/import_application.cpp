// MultiLoad's application phase: one transaction, so that readers see all of the task or none.

#include <algorithm>
#include <future>

#include "engine/statements.h"
#include "load/import_load.h"

namespace longshore::load {
namespace {

void StoreViolations(ImportLoad& load, std::span<const apply::Failure> failures) {
  for (size_t target = 0; target < load.second_errors.size(); ++target) {
    Arena arena;
    std::vector<Reject> rejects;
    std::vector<const Value*> rows;
    for (const apply::Failure& failure : failures) {
      const plan::Action& action = load.plan.actions[failure.change->action];
      if (action.target != target) continue;
      load.reporter.Report(
          rejects.emplace_back(RejectFor(failure, load.plan, load.inputs[action.import_number - 1])));
      rows.push_back(IntendedRow(failure, load.plan, arena));
    }
    load.second_errors[target].Append(load.Writing(), rejects, rows);
    load.result.counts.tables[target].second_errors.rows += rejects.size();
  }
}

void StoreFailures(ImportLoad& load, const apply::Outcome& outcome) {
  constexpr size_t kFailuresAtOnce = 32768;
  for (std::span failures(outcome.failures); !failures.empty();) {
    const size_t count = std::min(failures.size(), kFailuresAtOnce);
    StoreViolations(load, failures.first(count));
    failures = failures.subspan(count);
  }
}

// Returns the number of changes that it accounts for.
uint64_t StoreOutcome(ImportLoad& load, const apply::Outcome& outcome) {
  StoreFailures(load, outcome);
  uint64_t changes = 0;
  for (size_t index = 0; index < outcome.counts.size(); ++index) {
    const plan::Action& action = load.plan.actions[index];
    const apply::ActionCounts& counts = outcome.counts[index];
    AddRowCounts(load.result.counts.tables[action.target].rows, action, counts);
    changes += counts.succeeded + counts.failed + counts.ignored;
  }
  return changes;
}

void BeginApplication(ImportLoad& load) {
  load.context.events().Emit(event::PhaseBegan{event::Phase::kApplication});
  load.Writing().LockTables(TargetsOf(load.plan));
}

// With `all_or_none`, the first failures undo the transaction, and only they are kept.
void ApplySpool(ImportLoad& load, bool all_or_none) {
  event::Bus& events = load.context.events();
  engine::Session& session = load.Writing();
  Applier applier(session, load.plan, load.window.bytes, false);
  // While a server works, the next window is decoded. DuckDB needs the cores and the memory itself.
  const std::launch launch =
      session.kind() == engine::EngineKind::kDuckDb ? std::launch::deferred : std::launch::async;
  uint64_t accounted = 0;
  for (ChangeBlocks window = load.spool.TakeWindow(); !window.empty();) {
    std::future<ChangeBlocks> next = std::async(launch, [&] { return load.spool.TakeWindow(); });
    const std::vector<const apply::Change*> all = ChangesOf(window);
    for (std::span changes(all); !changes.empty();) {
      const size_t count = std::min(changes.size(), load.window.changes);
      const apply::Outcome outcome = applier.Apply(changes.first(count));
      if (all_or_none && !outcome.failures.empty()) {
        load.Rollback();
        load.result.counts.tables.front().rows = {};
        return StoreFailures(load, outcome);
      }
      accounted += StoreOutcome(load, outcome);
      changes = changes.subspan(count);
      events.Emit(event::Progress{.records = accounted, .records_total = load.spool.changes()});
    }
    window.clear();
    window = next.get();
  }
  LS_CHECK(accounted == load.spool.changes());
}

}  // namespace

void ApplyImports(ImportLoad& load) {
  BeginApplication(load);
  ApplySpool(load, /*all_or_none=*/false);
}

void ReplaceWithImports(ImportLoad& load) {
  TableCounts& counts = load.result.counts.tables.front();
  const bool may_replace = counts.first_errors.rows == 0 && load.spool.changes() > 0;
  if (may_replace) load.Commit();  // what acquisition wrote must outlast a rollback
  BeginApplication(load);
  if (!may_replace) return;
  const sql::Statement deletion{.body = sql::Delete{.table = load.task.targets.front().table},
                                .verb = "DELETE"};
  counts.rows.deleted = load.Writing().statements().Execute(deletion, {.rules = load.context.rules()}).rows;
  ApplySpool(load, /*all_or_none=*/true);
}

}  // namespace longshore::load
