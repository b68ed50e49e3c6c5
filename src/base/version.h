#pragma once

#include <string_view>

namespace longshore {

std::string_view Version();

}  // namespace longshore
