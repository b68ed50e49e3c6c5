#pragma once

#include <string>
#include <string_view>

namespace longshore::engine {

// Named locks beside a DuckDB file, as one-byte locks on FILE.locks. They work while the database is closed,
// and end with this object or its process. Two objects exclude each other even within one process.
class LockFile {
 public:
  explicit LockFile(const std::string& database_path) : path_(database_path + kSuffix) {}
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  // Whether it is a database that Longshore has opened, or a file that goes with one. A process that opens
  // and closes such a file by itself loses DuckDB's lock on it.
  static bool IsOfDatabase(std::string_view path);

  bool TryLock(std::string_view name, bool shared);
  void Unlock(std::string_view name);
  bool HeldByOthers(std::string_view name);

 private:
  static constexpr const char* kSuffix = ".locks";

  std::string path_;
  int descriptor_ = -1;
};

}  // namespace longshore::engine
