#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace longshore::engine {

// All the rows of a table, counted and summed in groups by their hash. A row that is added or updated shows
// in its group, unless that group has lost more.
struct RowCensus {
  struct Group {
    uint64_t rows = 0;
    std::string sum;
  };

  static constexpr uint64_t kGroups = 64;

  std::vector<std::string> columns;
  std::string types;          // a digest: a row reads otherwise once a column is retyped
  std::vector<Group> groups;  // none if the rows could not be read
};

}  // namespace longshore::engine
