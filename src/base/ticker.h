#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace longshore {

// Calls `tick` after each pause, on a thread of its own, until it returns false or the result is destroyed.
[[nodiscard]] std::jthread StartTicking(std::chrono::milliseconds pause, std::function<bool()> tick);

}  // namespace longshore
