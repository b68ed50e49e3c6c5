#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "apply/fold/database.h"
#include "apply/fold/key_map.h"
#include "plan/task_plan.h"
#include "value/arena.h"
#include "value/synonyms.h"

namespace longshore::apply {

// The window needs more memory than it may have; a smaller one will do.
struct WindowTooLarge {};

// The change under way must wait until the engine has the changes before it.
struct WindowEnds {};

// By column, for those whose equality only the engine knows.
using TableSynonyms = std::map<size_t, Synonyms>;

// The net effect of a window on one table. Rows have a place for every column of the table.
struct TableEffect {
  struct Update {
    const Value* address;
    const Value* row;
    const uint8_t* was_set;  // for each of the plan's partly updated columns
  };

  std::vector<const Value*> deletes;  // addresses
  std::vector<Update> updates;
  std::vector<const Value*> inserts;
};

// The rows of one table that a window can touch. A bucket holds the rows that share a key of one index.
// A bucket that was not fetched yet reads as empty, but is wanted: the pass that saw it must be run again.
class TableState {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  // A hidden row is about to be replaced, and comes back if its statement fails.
  enum class Life : uint8_t { kLive, kHidden, kDead };

  TableState(const plan::TablePlan& plan, TableSynonyms& synonyms);

  [[nodiscard]] const plan::TablePlan& plan() const { return plan_; }
  [[nodiscard]] KeyMap& keys(size_t index) { return indexes_[index].keys; }
  [[nodiscard]] Arena& arena() { return arena_; }
  [[nodiscard]] size_t bytes() const;

  uint32_t BucketOf(size_t index, const Value* values, std::span<const size_t> positions, uint64_t hash);
  uint32_t BucketOf(size_t index, const Value* values, std::span<const size_t> positions) {
    return BucketOf(index, values, positions, keys(index).Hash(values, positions));
  }

  // The most rows that the engine has sent for one key.
  [[nodiscard]] size_t largest_key_rows() const { return largest_key_rows_; }

  void Want(size_t index, uint32_t bucket) {
    IndexState& state = indexes_[index];
    if (state.knowledge[bucket] != Knowledge::kUnknown) return;
    state.knowledge[bucket] = Knowledge::kWanted;
    state.wanted.push_back(bucket);
  }

  // Fetches the wanted buckets, and says whether there were any. Throws WindowTooLarge beyond `bytes_max`,
  // if it would help to split the window's `changes`.
  bool FetchWanted(Database& database, size_t bytes_max, size_t changes);

  // Forgets every change, for another pass.
  void Reset(size_t expected_new_rows);

  // Calls visit(row) for the bucket's live rows, until it returns false.
  template <typename Visit>
  void ForEachRow(size_t index, uint32_t bucket, Visit visit) {
    IndexState& state = indexes_[index];
    for (uint32_t* link = &state.heads[bucket]; *link != kNone;) {
      const uint32_t row = *link;
      if (rows_[row].life == Life::kDead) {
        *link = state.next[row];
        continue;
      }
      if (rows_[row].life == Life::kLive && !visit(row)) return;
      link = &state.next[row];
    }
  }

  uint32_t FirstRow(size_t index, uint32_t bucket) {
    uint32_t first = kNone;
    ForEachRow(index, bucket, [&](uint32_t row) {
      first = row;
      return false;
    });
    return first;
  }

  // Columns of an old row that were not fetched are NULL.
  const Value* ValuesOf(uint32_t row);

  // A new row, or the next version of `replaced`. `values` must last, and `buckets` has one for each index.
  uint32_t AddRow(const Value* values, std::span<const uint32_t> buckets, uint32_t replaced = kNone);

  // For an update that changes no key. Values that do not last are copied.
  void Overwrite(uint32_t row, const Value* values, bool values_last);

  // Notes the columns that an UPDATE has set in the row.
  void NoteSet(uint32_t row, std::span<const size_t> partly_updated);

  void SetLife(uint32_t row, Life life) { rows_[row].life = life; }

  [[nodiscard]] bool IsChanged(uint32_t row) const { return rows_[row].changed; }
  [[nodiscard]] bool IsNew(uint32_t row) const { return rows_[row].origin == kNone; }

  // A copy of a whole row that lasts as long as the state.
  Value* Keep(const Value* values);

  [[nodiscard]] TableEffect Effect() const;

  // Adds the one write that a row has had.
  void AddWrite(WriteKind kind, uint32_t row, TableEffect& effect) const;

 private:
  enum class Knowledge : uint8_t { kUnknown, kWanted, kFetched };

  struct Row {
    const Value* values;  // null until an old row is first read
    uint32_t origin;      // in `old_rows_`, or kNone
    Life life;
    bool changed;
    bool owned;  // `values` may be written
  };

  struct IndexState {
    KeyMap keys;
    std::vector<size_t> fetched_positions;  // of its columns, in an old row
    std::vector<Knowledge> knowledge;       // by bucket, as is the next
    std::vector<uint32_t> heads;
    std::vector<uint32_t> wanted;
    std::vector<uint32_t> old_buckets;  // by old row
    std::vector<uint32_t> next;         // by row
  };

  void FetchBuckets(size_t index, Database& database, size_t bytes_max);
  std::vector<uint32_t> BucketsToSearch(size_t index);
  void TakeFetched(size_t index, const Batch& batch);
  void CountByKey(size_t index, const Batch& batch, std::vector<uint32_t>& rows_by_bucket);
  [[nodiscard]] bool MattersAndIsNew(size_t index, const Value* old_row) const;
  void Link(size_t index, uint32_t bucket);

  const plan::TablePlan& plan_;
  std::vector<size_t> text_positions_;  // in an old row
  std::vector<const Value*> old_rows_;  // each is its address and then the fetched columns
  std::vector<Row> rows_;
  std::vector<uint8_t> was_set_;  // by old row and partly updated column
  std::vector<IndexState> indexes_;
  size_t largest_key_rows_ = 0;
  Arena arena_;
};

}  // namespace longshore::apply
