#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "apply/fold/change.h"
#include "apply/fold/database.h"
#include "apply/fold/failure.h"
#include "apply/fold/row_rules.h"
#include "plan/task_plan.h"

namespace longshore::apply {

// What one action did. Each of its changes succeeded, failed, or failed in a way that its label ignores.
struct ActionCounts {
  uint64_t matched_rows = 0;  // updated or deleted
  uint64_t inserted_rows = 0;
  uint64_t succeeded = 0;
  uint64_t failed = 0;
  uint64_t ignored = 0;

  ActionCounts& operator+=(const ActionCounts& other);
};

struct Outcome {
  std::vector<ActionCounts> counts;  // by action
  std::vector<Failure> failures;     // in order
  // The rows of the largest key, if each statement looked at only a few of them. Fetching them costs a small
  // window as much as a large one.
  size_t hot_key_rows = 0;
};

// Runs a window of changes in order, in memory, on the rows that they can touch. That decides every count
// and error, and leaves a net effect that breaks no constraint the plan knows of.
class Fold {
 public:
  // The plan and the changes must outlive the fold. Throws WindowTooLarge if the rows of several keys
  // need more than about `bytes_max`. With `lets_wait`, foreign keys that may wait are left to the engine.
  Fold(const plan::TaskPlan& plan, std::span<const Change* const> changes, Database& database,
       size_t bytes_max, bool lets_wait);

  [[nodiscard]] Outcome& outcome() { return outcome_; }

  // How many of the changes it ran. The rest need the engine to have these first, or their memory.
  [[nodiscard]] size_t taken() const { return changes_.size(); }

  [[nodiscard]] size_t BytesUsed();

  [[nodiscard]] std::map<ColumnList, size_t> DefaultsTaken(size_t table) {
    return rules_.answers(table).DefaultsTaken();
  }

  // What to write, in this order, each with its table. Points into the fold and into the changes' operands.
  [[nodiscard]] std::vector<std::pair<size_t, TableEffect>> Effects();

 private:
  struct Write {
    size_t table;
    WriteKind kind;
    uint32_t action;  // of an update, since the engine's triggers see which columns it names
    uint32_t row;
  };

  std::vector<std::pair<size_t, TableEffect>> NetEffects();
  void NoteWrite(const Change& change, WriteKind kind, uint32_t row);
  void RunChanges();
  void FindFirstBuckets();
  // An index and one of its buckets.
  std::pair<size_t, uint32_t> WantMatches(const Change& change, uint32_t first_bucket);
  void WantForInsert(const Change& change, uint32_t first_bucket);
  bool AskDatabase();
  void RunPass();
  void CountWork(size_t rows);

  void Run(const Change& change, uint32_t first_bucket);
  Refusal FindMatches(const Change& change, uint32_t first_bucket);
  Refusal Insert(const Change& change, uint32_t first_bucket);
  Refusal Delete(const plan::Action& action);
  Refusal Update(const Change& change);
  Refusal ComputeUpdate(const Change& change, uint32_t row, Value* updated);
  Refusal MoveRows(const Change& change);
  void Mark(const Change& change, bool in_insert, const Refusal& refusal);
  void Fail(const Change& change, bool in_insert, const Refusal& refusal, bool marked);
  void PrepareBuckets(const plan::Action& action, uint32_t first_bucket);

  const plan::TaskPlan& plan_;
  std::span<const Change* const> changes_;
  Database* database_;  // only while it is made
  size_t bytes_max_;
  uint64_t work_ = 0;  // changes run and rows looked at
  uint64_t next_pulse_ = 0;
  RowRules rules_;
  Outcome outcome_;
  std::vector<Write> writes_;  // unless the net effect will do
  size_t position_ = 0;        // of the change under way
  std::vector<size_t> changes_by_table_;
  // For each change, the bucket that it searches; for a plain insert, its bucket in the first index.
  std::vector<uint32_t> first_buckets_;

  // Of the statement under way.
  std::vector<uint32_t> matches_;
  std::vector<uint32_t> buckets_;
  std::vector<Value> narrow_key_;
  std::vector<size_t> narrow_positions_;
  std::vector<Value> updated_rows_;
};

}  // namespace longshore::apply
