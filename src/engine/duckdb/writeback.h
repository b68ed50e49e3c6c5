#pragma once

#include <chrono>
#include <future>
#include <string>

namespace longshore::engine {

// Syncs a file in the background while DuckDB writes it. Its end closes a descriptor of the file, and that
// drops every POSIX lock which the process has on it, DuckDB's too.
class Writeback {
 public:
  explicit Writeback(const std::string& path);
  Writeback(const Writeback&) = delete;
  Writeback& operator=(const Writeback&) = delete;
  ~Writeback();

  // Does nothing while a sync is under way, or one began a moment ago.
  void Start();

 private:
  int descriptor_;
  std::chrono::steady_clock::time_point next_start_;
  std::future<int> sync_;
};

}  // namespace longshore::engine
