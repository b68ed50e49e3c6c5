#pragma once

#include <memory>

#include "engine/postgres/connection.h"
#include "engine/row_store.h"
#include "engine/session.h"
#include "engine/shadow_load.h"

namespace longshore::engine {

// Both keep the references, and send nothing to the database until they are used.
std::unique_ptr<RowStore> MakePostgresRowStore(PostgresConnection& connection, Session& session);
std::unique_ptr<ShadowLoad> MakePostgresShadowLoad(PostgresConnection& connection, Session& session);

}  // namespace longshore::engine
