#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

#include "value/batch.h"

namespace longshore {

// A BatchSource over `rows` rows that are already in memory, in any shape.
class RowSource : public BatchSource {
 public:
  // Sets every value of `batch`, whose size is set, from row `first` on. Several threads may call it at once.
  using Filler = std::function<void(size_t first, Batch& batch)>;

  RowSource(size_t rows, size_t columns, Filler fill);

  std::unique_ptr<BatchStream> OpenStream() override;
  [[nodiscard]] size_t EstimatedRows() const override { return rows_; }

 private:
  class Stream;

  size_t rows_;
  size_t columns_;
  Filler fill_;
  std::atomic<size_t> next_row_ = 0;
};

}  // namespace longshore
