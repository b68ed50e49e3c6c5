#pragma once

#include <cstddef>
#include <cstdint>

// Reading a fixed number of bytes is far quicker than branching on a text's size. The surplus is masked off,
// and cannot fault while it lies in the page of the text's first byte.
namespace longshore {

inline constexpr size_t kPageBytes = 4096;  // or a multiple

inline bool StaysInPage(const char* text, size_t bytes) {
  return reinterpret_cast<uintptr_t>(text) % kPageBytes <= kPageBytes - bytes;
}

__attribute__((no_sanitize("address", "undefined"))) inline uint64_t LoadWithinPage(const char* text) {
  using Unaligned [[gnu::may_alias, gnu::aligned(1)]] = uint64_t;
  return *reinterpret_cast<const Unaligned*>(text);
}

}  // namespace longshore
