#include "engine/duckdb/writeback.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/ticker.h"

namespace longshore::engine {

Writeback::Writeback(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}

Writeback::~Writeback() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::jthread Writeback::Start() const {
  // The pause is short because DuckDB writes a third of a table as the statement ends. Linux reports a failed
  // write to each descriptor, so DuckDB's own sync still hears of it.
  return StartTicking(std::chrono::milliseconds(10), [this] { return fdatasync(descriptor_) == 0; });
}

}  // namespace longshore::engine
