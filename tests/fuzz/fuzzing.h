#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/error.h"

namespace longshore {

inline std::string_view FuzzedText(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void Require(bool holds, const std::string& complaint) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", complaint.c_str());
  std::abort();
}

// Bad input may be refused, but never by one of Longshore's checks on itself.
inline void RequireClearRefusal(const Error& error) {
  Require(!std::string_view(error.what()).starts_with("internal check failed"), error.Describe());
}

}  // namespace longshore
