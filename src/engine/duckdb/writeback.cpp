#include "engine/duckdb/writeback.h"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace longshore::engine {

Writeback::Writeback(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}

Writeback::~Writeback() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::jthread Writeback::Start() const {
  return std::jthread([descriptor = descriptor_](const std::stop_token& stop) {
    // It is short because DuckDB writes a third of a table as the statement ends.
    constexpr std::chrono::milliseconds kPause{10};
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, kPause, [&] { return stop.stop_requested(); })) {
      // Linux reports a failed write to each descriptor, so DuckDB's own sync still hears of it.
      fdatasync(descriptor);
    }
  });
}

}  // namespace longshore::engine
