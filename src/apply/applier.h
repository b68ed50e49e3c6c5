#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>

#include "apply/default_supply.h"
#include "apply/fold/fold.h"
#include "apply/route.h"
#include "base/counts.h"
#include "base/job_control.h"
#include "base/settings.h"
#include "engine/session.h"
#include "plan/schema.h"
#include "plan/task_plan.h"
#include "value/row_spool.h"

namespace longshore::apply {

class Sweep;

// Answers a plan's questions from the session's catalog.
plan::Schema SchemaOf(engine::Session& session);

// The tables that a plan writes.
std::vector<TableName> TargetsOf(const plan::TaskPlan& plan);

// For a load without a script: later inserts must not get the identities that its files gave.
void AdvanceIdentities(engine::Session& session, const plan::TaskPlan& plan);

void AddRowCounts(RowCounts& total, const plan::Action& action, const ActionCounts& counts);

void AddOutcome(Outcome& total, Outcome part);

// Into the order of their changes.
void SortFailures(const plan::TaskPlan& plan, Outcome& outcome);

// How many changes are folded at once.
struct WindowSize {
  size_t changes;
  size_t bytes;  // that they may hold; the fold may take as much again

  static WindowSize For(const engine::Session& session, const Settings& settings, const plan::TaskPlan& plan);
};

// Fetch, fold, write: applies changes as if one at a time, in the session's open transaction.
class Applier {
 public:
  struct Setup {
    Route route;
    size_t fold_bytes;
    const JobControl* control = nullptr;  // if a stop is to end the work at once
    Sweep* sweep = nullptr;               // if the route has one
  };

  Applier(engine::Session& session, const plan::TaskPlan& plan, Setup setup);

  // The failures point at `changes`. `fetched` may have the rows of all their keys, as they are now.
  Outcome Apply(std::span<const Change* const> changes, RowSpool* fetched = nullptr);

 private:
  class Tables;

  Outcome ApplyAtOnce(std::span<const Change* const> changes);
  Outcome ApplyInParts(std::span<const Change* const> changes);

  // Adds to `total`, and returns how many of the changes that was for.
  size_t FoldAndWrite(std::span<const Change* const> changes, Outcome& total);
  void ApplyOne(const Change* change, Outcome& total);
  bool TradeKeys(const Change* change, Outcome& total);
  void WriteTables(Fold& fold);
  void UseDefaults(Fold& fold);

  engine::Session& session_;
  const plan::TaskPlan& plan_;
  Setup setup_;
  DefaultSupply defaults_;
  RowSpool* fetched_ = nullptr;                    // until the first fold
  std::chrono::steady_clock::time_point started_;  // the last call of Apply
  bool lets_wait_ = false;
  bool trades_keys_ = false;    // see UpdateRequest
  bool had_room_ = false;       // the last fold would have fitted in memory twice
  bool was_inserting_ = false;  // when a write last failed
};

}  // namespace longshore::apply
