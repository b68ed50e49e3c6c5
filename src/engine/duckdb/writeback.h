#pragma once

#include <string>
#include <thread>

namespace longshore::engine {

// Sends a file to the disk in the background while DuckDB writes it, so that a commit has little to wait for.
// Its end closes a descriptor of the file, and that drops every POSIX lock which the process has on it,
// DuckDB's too.
class Writeback {
 public:
  explicit Writeback(const std::string& path);
  Writeback(const Writeback&) = delete;
  Writeback& operator=(const Writeback&) = delete;
  ~Writeback();

  // It goes on until the result is destroyed.
  [[nodiscard]] std::jthread Start() const;

 private:
  int descriptor_;
};

}  // namespace longshore::engine
