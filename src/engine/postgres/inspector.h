#pragma once

#include <memory>

#include "engine/connection.h"
#include "engine/inspector.h"

namespace longshore::engine {

std::unique_ptr<Inspector> MakePostgresInspector(Connection& connection);

// From pg_type.typname and a type modifier.
Type TypeFromPostgres(const std::string& name, int modifier);

}  // namespace longshore::engine
