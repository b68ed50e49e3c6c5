#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/chunk.h"
#include "value/batch.h"
#include "value/fault.h"

namespace longshore::record {

struct InputSpec;  // record/spec.h

// A record that yields no fields.
struct BadRecord {
  uint64_t number = 0;
  std::string_view bytes;
  int code = 0;        // 2673, 6706, ...
  std::string field;   // or empty
  std::string reason;  // a sentence with the likely cause and the fix
  // It cannot be split into its fields, which stops the job unless the script says NOSTOP.
  bool unsplittable = false;
  std::optional<std::string> value;  // of the field
  size_t misquoted_field = 0;        // from 1, if that is why it cannot be split
};

// The next records of a chunk. Text points into the chunk or into the arena of `fields`.
struct RecordBatch {
  // A column for each field of the layout, fillers and derived ones too, after NULLIF and DROP.
  // Text is valid UTF-8.
  Batch fields;
  std::vector<uint64_t> numbers;        // of each row's record
  std::vector<std::string_view> bytes;  // each row's record as it came, with its framing and line end
  std::vector<BadRecord> bad;           // in record order
  uint64_t blank_lines = 0;

  // Takes out the rows that `gone` marks, and puts `bad` back in order, since they may have been added to it.
  void RemoveRows(const std::vector<bool>& gone);
};

// Splits chunks into typed fields. Each thread needs its own.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // The chunk must outlive the use of its batches.
  virtual void Start(const Chunk& chunk) = 0;

  // False at the end of the chunk. Rows, bad records and blank lines add up to the chunk's records.
  // It sizes and clears `batch`; a caller that keeps values moves the arena out first.
  virtual bool Next(RecordBatch& batch) = 0;
};

std::unique_ptr<Decoder> MakeDecoder(const InputSpec& spec);

}  // namespace longshore::record
