#pragma once

#include "base/document.h"
#include "load/task.h"

namespace longshore::load {

// A task's counters and positions, as restart state stores them.
Document ResultDocument(const TaskResult& result);
TaskResult ResultOfDocument(const Document& document);

}  // namespace longshore::load
