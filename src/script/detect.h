#pragma once

#include "script/reader.h"

namespace longshore::script {

// Throws a UserError if the script is plainly for another utility or another tool.
void RefuseOtherUtilities(const Script& script, Utility utility);

}  // namespace longshore::script
