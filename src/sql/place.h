#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"

namespace longshore::sql {

// Text that is being parsed: a whole file, or one unit of a script after substitution.
struct Source {
  // Bytes that feed a logon, and what is shown in their stead.
  struct Hidden {
    size_t begin = 0;
    size_t end = 0;
    std::string shown;
  };

  std::string file;
  std::string text;
  int first_line = 1;
  std::vector<Hidden> hidden;  // ascending, and apart

  // text[begin, end) with the hidden parts replaced.
  [[nodiscard]] std::string Shown(size_t begin, size_t end) const;
};

// A cheap handle on a place in a Source. A default-constructed one is nowhere.
struct Place {
  std::shared_ptr<const Source> source;
  size_t offset = 0;

  // Finds the line: call it when there is something to report.
  [[nodiscard]] SourceSpot Spot() const;
};

// A UserError at `place`.
Error ErrorAt(const Place& place, const std::string& message);

}  // namespace longshore::sql
