#pragma once

#include <string>

namespace longshore {

// A fresh version 7 UUID, which sorts by time.
std::string NewUuid();

}  // namespace longshore
