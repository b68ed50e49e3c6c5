#pragma once

#include <string_view>

#include "record/read/file_start.h"

namespace longshore::record {

// Whether the job loses nothing by holding its first records until more have come.
bool MayWaitForPipe(const InputSpec& spec);

// Learns from the first records of a script's VARTEXT file how its lines end, how wide they are and how it
// escapes quotes. False if it needs more of them. Throws Unframable for a header that contradicts the layout.
bool ExamineFirstRecords(const InputSpec& spec, std::string_view text, bool at_end, bool is_stored,
                         FileStart& start);

}  // namespace longshore::record
