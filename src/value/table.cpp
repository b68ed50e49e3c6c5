#include "value/table.h"

#include "base/text.h"

namespace longshore {

std::string TableName::ToString() const { return database.empty() ? name : database + '.' + name; }

std::optional<size_t> Table::FindColumn(std::string_view column) const {
  std::optional<size_t> found;
  for (size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].name == column) return index;
    if (!found && SameName(columns[index].name, column)) found = index;
  }
  return found;
}

ColumnList Table::StoredColumns() const {
  ColumnList stored;
  for (size_t index = 0; index < columns.size(); ++index) {
    if (!columns[index].generated) stored.push_back(index);
  }
  return stored;
}

}  // namespace longshore
