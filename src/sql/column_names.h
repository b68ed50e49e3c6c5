#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace longshore::sql {

// Applies the list of names that follows a view's or a derived table's own name, if it has one.
template <typename Named>
void ApplyColumnNames(std::vector<Named>& columns, const std::vector<std::string>& names) {
  for (size_t index = 0; index < std::min(names.size(), columns.size()); ++index)
    columns[index].name = names[index];
}

}  // namespace longshore::sql
