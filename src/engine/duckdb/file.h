#pragma once

#include <duckdb.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "engine/duckdb/lock_file.h"
#include "engine/duckdb/writeback.h"
#include "engine/session.h"

namespace longshore::engine {

// An in-memory DuckDB that attaches the target file while any connection holds it. Thread-safe.
class DuckDbFile {
 public:
  // One process has one for each file: DuckDB's own lock does not keep a process from itself.
  static std::shared_ptr<DuckDbFile> Open(const ConnectOptions& options);

  DuckDbFile(ConnectOptions options, std::string path);
  DuckDbFile(const DuckDbFile&) = delete;
  DuckDbFile& operator=(const DuckDbFile&) = delete;
  ~DuckDbFile();

  [[nodiscard]] duckdb_database database() const { return database_; }
  [[nodiscard]] const std::string& name() const { return options_.target; }  // as the user gave it
  [[nodiscard]] const std::string& path() const { return path_; }

  // Waits for a process that has the file, until the time limit or until `interrupted` says so.
  void Hold(const std::function<bool()>& interrupted);
  void LetGo();

  // Changes whenever the catalog may have, for any connection.
  [[nodiscard]] uint64_t catalog_version() const { return catalog_version_; }
  void NoteCatalogChange() { ++catalog_version_; }

  // For a connection that holds the file.
  [[nodiscard]] std::jthread StartWriteback();

  bool OthersWaiting();
  void Once(const std::string& name, const std::function<void()>& setup);

 private:
  bool TryAttach();
  void Attach(const std::function<bool()>& interrupted);

  ConnectOptions options_;
  std::string path_;
  std::mutex mutex_;
  LockFile locks_;
  duckdb_database database_ = nullptr;
  duckdb_connection control_ = nullptr;
  std::atomic<uint64_t> catalog_version_ = 0;
  int holders_ = 0;
  std::optional<Writeback> writeback_;  // until the file is detached
  std::set<std::string> done_;
};

}  // namespace longshore::engine
