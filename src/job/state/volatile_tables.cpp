#include "job/state/volatile_tables.h"

#include "base/text.h"
#include "job/state/table_uses.h"

namespace longshore::job {

bool VolatileTables::Follow(const sql::Statement& statement) {
  const auto* create = std::get_if<sql::CreateTable>(&statement.body);
  if (create != nullptr && create->life == sql::TableLife::kVolatile) {
    names_.insert(ToLower(create->table.name));
    return true;
  }
  if (const TableName* dropped = TableDroppedBy(statement))
    return dropped->database.empty() && names_.erase(ToLower(dropped->name)) > 0;
  const TableName* written = TableWrittenBy(statement);
  return written != nullptr && written->database.empty() && names_.contains(ToLower(written->name));
}

}  // namespace longshore::job
