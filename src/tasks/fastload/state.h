#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "job/task.h"
#include "record/chunk.h"
#include "value/table.h"

namespace longshore::tasks {

// What is committed of one INSERT of a FastLoad. Record n has the ordinal `base` + n.
struct FastLoadFile {
  std::string name;
  std::string fingerprint;  // empty unless it can be read twice
  std::string step;         // a digest of the script's INSERT, with its layout and its range of records
  uint64_t base = 0;
  std::optional<record::Position> position;  // empty before the first checkpoint
  bool finished = false;
  uint64_t skipped = 0;
  uint64_t staged = 0;        // rows in the shadow
  uint64_t errors = 0;        // rows in the first error table
  uint64_t unsplittable = 0;  // of those, the ones that NOSTOP let pass

  [[nodiscard]] uint64_t end_ordinal() const { return base + (position ? position->records : 0); }
};

// A FastLoad's restart state. With the shadow and the error tables, it is all that a later run has.
struct FastLoadState {
  static std::optional<FastLoadState> Load(const job::TaskState& state);

  // As progress once it holds any input.
  void Save(job::TaskState& state, engine::Session& session) const;

  [[nodiscard]] bool HoldsInput() const { return !files.empty() && files.front().position; }
  [[nodiscard]] uint64_t end_ordinal() const { return files.empty() ? 0 : files.back().end_ordinal(); }
  [[nodiscard]] uint64_t Total(uint64_t FastLoadFile::* count) const;
  [[nodiscard]] uint64_t ShadowRows() const {
    return Total(&FastLoadFile::staged) - duplicates - second_errors;
  }

  TableName shadow;
  std::string identity;      // of the target, as is the next
  std::string shape;         // when the load began
  std::string error_tables;  // their names
  ColumnList defaulted;      // where NULL in the shadow stands for the engine's default
  std::vector<FastLoadFile> files;
  uint64_t duplicates = 0;  // these two have been taken out of the shadow
  uint64_t second_errors = 0;

  // Rows of the first error table that show why the load stopped, but whose records will be read again.
  uint64_t provisional_errors = 0;
};

}  // namespace longshore::tasks
