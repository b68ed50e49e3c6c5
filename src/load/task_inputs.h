#pragma once

#include <span>
#include <vector>

#include "input/spec.h"
#include "load/task.h"
#include "script/steps.h"

namespace longshore::load {

// An InputSpec for each import of a MultiLoad or TPump task.
std::vector<input::InputSpec> MakeInputs(TaskContext& context, std::span<const script::Import> imports,
                                         const script::TaskOptions& options, event::Utility utility);

}  // namespace longshore::load
