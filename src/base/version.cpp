#include "base/version.h"

namespace longshore {

std::string_view Version() { return LONGSHORE_VERSION; }

}  // namespace longshore
