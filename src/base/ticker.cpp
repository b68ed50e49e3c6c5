#include "base/ticker.h"

#include <condition_variable>
#include <mutex>
#include <utility>

namespace longshore {

std::jthread StartTicking(std::chrono::milliseconds pause, std::function<bool()> tick) {
  return std::jthread([pause, tick = std::move(tick)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }) && tick()) {
    }
  });
}

}  // namespace longshore
