#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace longshore::rejects {

// Which task made an error table. Both are 0 for those of release 0.1.0.
struct TaskId {
  int64_t job = 0;    // when its first run began
  uint64_t step = 0;  // how many came before

  auto operator<=>(const TaskId&) const = default;
};

// One error row, for any of the utilities' error tables. It owns its text.
struct Reject {
  int import_number = 1;  // these four count from 1; 0 where the record reached no statement
  int label_number = 0;
  int statement_number = 0;
  int apply_number = 0;
  uint64_t record_number = 0;
  int code = 0;
  std::string field;
  int field_number = 0;  // from 1; 0 if unknown
  std::optional<std::string> value;
  std::string reason;  // in words
  std::string record;  // as it came
  std::string file;
  std::string target;  // "db.table"
  std::string header;  // of the file, as it came, if the record needs it to load again
};

}  // namespace longshore::rejects
