#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "record/chunk.h"

namespace longshore::record {

struct InputSpec;  // record/spec.h

struct ReadLimits {
  uint64_t records = UINT64_MAX;  // in the chunk, but see record/read/chunk_end.h
  // How long to wait for a slow source. Whole records that have arrived are then handed over.
  std::chrono::milliseconds wait{200};
};

enum class ReadResult : uint8_t { kChunk, kNothingYet, kEnd };

// Cuts one input into chunks of about a megabyte, and leaves out the records outside FROM..THRU.
// This is the serial part of a load: callers share it under a lock, and decode in parallel.
class Reader {
 public:
  virtual ~Reader() = default;

  // Reuses the memory of `chunk`. Input that cannot be framed throws a SevereError that names the likely
  // cause, but only once the whole records in front of it have been handed over.
  virtual ReadResult Read(Chunk& chunk, const ReadLimits& limits) = 0;

  // After the last chunk handed over. Cheap, but a source that keeps its own position is asked to checkpoint.
  virtual Position Checkpoint() = 0;

  // Says that `position` is committed, so that a source may let go of what lies before it.
  virtual void Committed(const Position& position) = 0;

  // For progress: bytes of the files as stored. The total is unknown for a pipe.
  [[nodiscard]] virtual uint64_t stored_bytes_read() const = 0;
  [[nodiscard]] virtual std::optional<uint64_t> stored_bytes_total() const = 0;
};

// With `resume`, reads past what was consumed before, and throws InputChanged (record/errors.h) if its
// checksum differs. A source that keeps its own position is trusted.
std::unique_ptr<Reader> OpenReader(const InputSpec& spec, const std::optional<Position>& resume);

}  // namespace longshore::record
