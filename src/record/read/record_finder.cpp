#include "record/read/record_finder.h"

#include "base/error.h"
#include "record/read/framer.h"
#include "record/spec.h"

namespace longshore::record {

RecordFinder::RecordFinder(const InputSpec& spec) : spec_(spec) {}

RecordFinder::~RecordFinder() = default;

void RecordFinder::Start(const Chunk& chunk) {
  if (!framing_ || context_ != chunk.context) {
    context_ = chunk.context;
    framing_ = std::make_unique<FileFraming>(spec_, FileTraits::FromContext(context_));
  }
  rest_ = chunk.bytes;
  next_number_ = chunk.first_record;
}

std::string RecordFinder::Take(uint64_t number) {
  const Cut passed = framing_->framer->CutRecords(rest_, true, number - next_number_);
  rest_.remove_prefix(passed.bytes);
  LS_CHECK(next_number_ + passed.records == number && !rest_.empty());
  std::string record(rest_.substr(0, framing_->framer->Next(rest_, true).size));
  rest_.remove_prefix(record.size());
  next_number_ = number + 1;
  if (HasLineEnds(spec_, framing_->traits) && !framing_->rules.HasLineEnd(record))
    record += framing_->rules.newline;
  return record;
}

}  // namespace longshore::record
