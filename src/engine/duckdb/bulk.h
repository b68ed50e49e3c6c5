#pragma once

#include <memory>

#include "engine/duckdb/connection.h"
#include "engine/row_store.h"
#include "engine/session.h"
#include "engine/shadow_load.h"

namespace longshore::engine {

// Both keep the references, and send nothing to the database until they are used.
std::unique_ptr<RowStore> MakeDuckDbRowStore(DuckDbConnection& connection, Session& session);
std::unique_ptr<ShadowLoad> MakeDuckDbShadowLoad(DuckDbConnection& connection, Session& session);

}  // namespace longshore::engine
