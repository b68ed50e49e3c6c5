#pragma once

#include <memory>

#include "engine/row_store.h"
#include "engine/session.h"
#include "engine/shadow_load.h"

namespace longshore::engine::postgres {

class Connection;  // engine/postgres/connection.h

// Both keep the references, and send nothing to the database until they are used.
std::unique_ptr<RowStore> MakeRowStore(Session& session, Connection& connection);
std::unique_ptr<ShadowLoad> MakeShadowLoad(Session& session, Connection& connection);

}  // namespace longshore::engine::postgres
