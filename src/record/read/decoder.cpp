#include "record/read/decoder.h"

#include <algorithm>
#include <utility>

#include "record/read/field_rules.h"
#include "record/read/framer.h"
#include "record/read/splitter.h"
#include "record/spec.h"

namespace longshore::record {
namespace {

// What is decided once for each file.
struct FileDecoding {
  FileDecoding(const InputSpec& spec, const std::string& file_context)
      : context(file_context),
        traits(FileTraits::FromContext(file_context)),
        rules(spec, traits),
        splitter(spec.format.framing == Framing::kVarText ? MakeDelimitedSplitter(spec, traits, rules)
                                                          : MakeFixedSplitter(spec, traits, rules)),
        field_rules(spec, rules.charset) {}

  std::string context;
  FileTraits traits;
  TextRules rules;
  std::unique_ptr<Splitter> splitter;
  FieldRules field_rules;
};

class ChunkDecoder : public Decoder {
 public:
  explicit ChunkDecoder(InputSpec spec) : spec_(std::move(spec)) {}

  void Start(const Chunk& chunk) override {
    if (!file_ || file_->context != chunk.context)
      file_ = std::make_unique<FileDecoding>(spec_, chunk.context);
    draft_.rest = chunk.bytes;
    draft_.number = chunk.first_record;
    end_number_ = chunk.first_record + chunk.records;
  }

  bool Next(RecordBatch& batch) override {
    if (batch.fields.columns() != spec_.fields.size()) batch.fields = Batch(spec_.fields.size());
    batch.fields.Clear();
    batch.numbers.clear();
    batch.bytes.clear();
    batch.bad.clear();
    batch.blank_lines = 0;
    if (draft_.rest.empty()) {
      LS_CHECK(draft_.number == end_number_);
      return false;
    }
    batch.fields.set_buffer(draft_.rest);
    draft_.batch = &batch;
    draft_.suspects.clear();
    draft_.faults.clear();
    file_->splitter->Split(draft_);
    file_->field_rules.Finish(draft_);
    if (draft_.rest.empty() && HasLineEnds(spec_, file_->traits)) EndLastLine(batch);
    return true;
  }

 private:
  // Rejected records are written out one after another, so a file's last one needs the line end that it may
  // lack.
  void EndLastLine(RecordBatch& batch) const {
    std::string_view* last = nullptr;
    if (!batch.numbers.empty() && batch.numbers.back() + 1 == end_number_) last = &batch.bytes.back();
    if (!batch.bad.empty() && batch.bad.back().number + 1 == end_number_) last = &batch.bad.back().bytes;
    const std::string& newline = file_->rules.newline;
    if (last == nullptr || file_->rules.HasLineEnd(*last)) return;
    *last = batch.fields.arena().CopyText(std::string(*last) + newline).text();
  }

  InputSpec spec_;
  std::unique_ptr<FileDecoding> file_;
  Draft draft_;
  uint64_t end_number_ = 1;
};

}  // namespace

std::unique_ptr<Decoder> MakeDecoder(const InputSpec& spec) {
  return spec.decode ? spec.decode() : std::make_unique<ChunkDecoder>(spec);
}

void RecordBatch::RemoveRows(const std::vector<bool>& gone) {
  std::ranges::sort(bad, {}, &BadRecord::number);
  size_t kept = 0;
  const auto close_gaps = [&](auto* values) {
    kept = 0;
    for (size_t row = 0; row < gone.size(); ++row) {
      if (!gone[row]) values[kept++] = values[row];
    }
  };
  for (size_t column = 0; column < fields.columns(); ++column) close_gaps(fields.column(column).data());
  close_gaps(numbers.data());
  close_gaps(bytes.data());
  numbers.resize(kept);
  bytes.resize(kept);
  fields.set_rows(kept);
}

}  // namespace longshore::record
