#include "engine/row_store.h"

#include "base/error.h"

namespace longshore::engine {

uint64_t RowStore::Merge(const Table& table, const MergeRequest& /*request*/, BatchSource& /*rows*/) {
  throw SevereError("this engine has no MERGE route for " + table.name.ToString());
}

}  // namespace longshore::engine
