#pragma once

#include <vector>

#include "base/settings.h"
#include "cli/command.h"

namespace longshore::cli {

// One for each setting; every command takes them.
std::vector<Flag> SettingFlags();

// Each setting from its flag, else the environment, else longshore.toml. A bad value is a UserError that says
// where it came from.
Settings ReadSettings(const Arguments& arguments);

}  // namespace longshore::cli
