#include "value/row_source.h"

#include <algorithm>
#include <utility>

namespace longshore {

class RowSource::Stream : public BatchStream {
 public:
  explicit Stream(RowSource& source) : source_(source), batch_(source.columns_) {}

  const Batch* Next() override {
    // Runs of many batches keep neighbouring rows together when several threads pull.
    constexpr size_t kRunRows = 60 * Batch::kMaxRows;
    if (next_ == end_) {
      next_ = std::min(source_.next_row_.fetch_add(kRunRows), source_.rows_);
      end_ = std::min(next_ + kRunRows, source_.rows_);
      if (next_ == end_) return nullptr;
    }
    batch_.Clear();
    batch_.set_rows(std::min(Batch::kMaxRows, end_ - next_));
    source_.fill_(next_, batch_);
    next_ += batch_.rows();
    return &batch_;
  }

 private:
  RowSource& source_;
  Batch batch_;
  size_t next_ = 0;
  size_t end_ = 0;
};

RowSource::RowSource(size_t rows, size_t columns, Filler fill)
    : rows_(rows), columns_(columns), fill_(std::move(fill)) {}

std::unique_ptr<BatchStream> RowSource::OpenStream() { return std::make_unique<Stream>(*this); }

}  // namespace longshore
