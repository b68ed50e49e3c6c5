#pragma once

#include "base/counts.h"
#include "base/events.h"
#include "base/transcript.h"
#include "load/files/request.h"
#include "load/run_options.h"

namespace longshore::load {

// Runs `longshore load` as a job, and gives its exit status.
int RunFileLoad(const FileLoadRequest& request, RunOptions options, event::Bus& events,
                Transcript& transcript);

uint64_t CountRejects(const TaskCounts& counts);

}  // namespace longshore::load
