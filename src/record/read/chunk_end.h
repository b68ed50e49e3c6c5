#pragma once

#include <cstdint>
#include <string_view>

#include "record/read/simd.h"

namespace longshore::record {

struct FileFraming;  // record/read/framer.h
struct InputSpec;    // record/spec.h

// As Framer::CutRecords, of `wanted` records.
//
// `longshore load` judges the lines behind a broken quote by the lines above them, and chunks are decoded
// apart. So its chunks take in such a stretch of lines, within `most` records, or end in front of it.
Cut CutForChunk(const InputSpec& spec, const FileFraming& framing, std::string_view text, bool at_end,
                uint64_t wanted, uint64_t most);

}  // namespace longshore::record
