#include "engine/duckdb/writeback.h"

#include <fcntl.h>
#include <unistd.h>

namespace longshore::engine {

Writeback::Writeback(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}

Writeback::~Writeback() {
  if (sync_.valid()) sync_.wait();
  if (descriptor_ >= 0) close(descriptor_);
}

void Writeback::Start() {
  constexpr std::chrono::milliseconds kPause{200};
  const auto now = std::chrono::steady_clock::now();
  if (now < next_start_ || (sync_.valid() && sync_.wait_until(now) != std::future_status::ready)) return;
  next_start_ = now + kPause;
  // Linux reports a failed write to each descriptor, so DuckDB's own sync still hears of it.
  sync_ = std::async(std::launch::async, fdatasync, descriptor_);
}

}  // namespace longshore::engine
