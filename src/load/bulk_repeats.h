#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "engine/session.h"
#include "load/column_hasher.h"
#include "load/pair_partitions.h"
#include "value/batch.h"
#include "value/compare.h"
#include "value/table.h"

namespace longshore::load {

// Finds the staged rows that repeat an earlier one: in their key if the primary index is unique, else in
// every column. It keeps a hash and an ordinal for each row, and compares only the rows that share a hash.
class RepeatFinder {
 public:
  // Hashes rows on one thread.
  class Recorder {
   public:
    explicit Recorder(RepeatFinder& finder) : finder_(finder), writer_(finder.hashes_.AddWriter()) {}

    // `rows` has the shadow's columns.
    void Add(const Batch& rows);

   private:
    friend RepeatFinder;

    void Add(const Batch& rows, const ColumnList& compared);

    RepeatFinder& finder_;
    PairPartitions::Writer& writer_;
  };

  // `row` of `rows` has its address and then, from column `first`, the shadow's columns.
  struct Repeat {
    const Batch& rows;
    size_t row;
    size_t first;
    uint64_t ordinal;
    bool identical;  // in every column
  };

  // The target has a primary index.
  explicit RepeatFinder(const Table& target);

  // For a shadow whose rows no Recorder has seen.
  void AddStored(engine::Session& session, const Table& shadow);

  [[nodiscard]] uint64_t rows() const;

  // `visit` must not use the session.
  void Find(engine::Session& session, const Table& shadow, const std::function<void(const Repeat&)>& visit);

 private:
  // A file in the order of an integer key has no repeats, and its hashes need not be read back.
  void NoteOrder(std::span<const Value> keys);
  bool KeysAscend();

  std::vector<Comparer> comparers_;  // for each column of the target
  ColumnList compared_;
  std::vector<ColumnHasher> hashers_;  // for each of those
  size_t leading_part_;                // of those, the primary index's first
  std::atomic<bool> may_ascend_;
  std::mutex mutex_;
  std::vector<std::pair<Int128, Int128>> key_ranges_;  // of the batches
  PairPartitions hashes_;
};

}  // namespace longshore::load
