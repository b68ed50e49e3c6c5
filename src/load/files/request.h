#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "load/files/spelling.h"
#include "value/table.h"

namespace longshore::load {

enum class LoadMode : uint8_t { kAppend, kUpsert, kDelete, kReplace };
enum class FileKind : uint8_t { kDelimited, kJsonLines, kParquet };

// What `longshore load` was asked to do. What is empty here is found out from the files and the table.
struct FileLoadRequest {
  std::vector<std::string> files;  // names, globs, or "-"
  TableName table;
  LoadMode mode = LoadMode::kAppend;
  std::vector<std::string> key;

  std::optional<FileKind> kind;
  std::string delimiter;
  std::optional<std::string> quote;  // "" where quotes are data
  std::optional<uint64_t> skip;      // lines above the header
  std::optional<bool> header;
  std::vector<std::string> columns;  // in place of the header's names
  std::vector<std::string> ignored;
  std::vector<std::string> text;  // columns that a new table holds as text
  std::vector<std::string> nulls;
  Spelling spelling;

  uint64_t checkpoint_records = 0;
};

}  // namespace longshore::load
