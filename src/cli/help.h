#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace longshore::cli {

// `program` is how the command was reached: "mload" or "longshore sql".
std::string CommandHelp(const Command& command, const std::string& program);

std::string ProgramHelp(const std::vector<Command>& commands);

}  // namespace longshore::cli
