#include "base/uuid.h"

#include <fmt/core.h>

#include <cstdint>
#include <random>

#include "base/clock.h"

namespace longshore {

std::string NewUuid() {
  std::random_device random;
  const auto millis = static_cast<uint64_t>(NowMicros() / 1000);
  return fmt::format("{:08x}-{:04x}-7{:03x}-{:04x}-{:04x}{:08x}", millis >> 16, millis & 0xFFFF,
                     random() & 0xFFF, 0x8000 | (random() & 0x3FFF), random() & 0xFFFF, random());
}

}  // namespace longshore
