#pragma once

#include <string>
#include <string_view>

namespace longshore {

// 32 hex digits that stand for `bytes`, the same on every machine and in every version. Not cryptographic.
std::string Digest(std::string_view bytes);

}  // namespace longshore
