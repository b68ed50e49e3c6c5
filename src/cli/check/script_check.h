#pragma once

#include "base/settings.h"
#include "cli/check/estate.h"
#include "cli/check/report.h"
#include "plan/schema.h"

namespace longshore::cli {

// Runs nothing and changes nothing. `target` is null without --target.
ScriptReport CheckScript(const FoundScript& found, const Settings& settings,
                         const std::string& script_charset, const plan::Schema* target);

}  // namespace longshore::cli
