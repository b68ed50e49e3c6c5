#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "input/reader.h"
#include "load/change_block.h"

namespace longshore::load {

// Turns the chunks of one import into blocks on all cores, a bounded round at a time.
class BlockReader {
 public:
  using ChunkSource = std::function<input::ReadResult(input::Chunk&, const input::ReadLimits&)>;

  struct Round {
    ChangeBlocks blocks;  // in order
    uint64_t records = 0;
    bool input_ended = false;
    std::exception_ptr failure;  // of the source, after these blocks
  };

  // Both must outlive it.
  BlockReader(const plan::TaskPlan& plan, const input::InputSpec& input);

  // Up to `records_max` records and about `bytes_max` of memory; fewer if the source is slow.
  Round Read(const ChunkSource& source, uint64_t records_max, size_t bytes_max);

 private:
  const plan::TaskPlan& plan_;
  const input::InputSpec& input_;
  size_t bytes_per_record_;
  std::vector<std::unique_ptr<ChangeDecoder>> decoders_;
};

inline BlockReader::ChunkSource ChunksOf(input::Reader& reader) {
  return
      [&reader](input::Chunk& chunk, const input::ReadLimits& limits) { return reader.Read(chunk, limits); };
}

}  // namespace longshore::load
