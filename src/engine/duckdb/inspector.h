#pragma once

#include <memory>

#include "engine/duckdb/connection.h"
#include "engine/inspector.h"

namespace longshore::engine {

std::unique_ptr<Inspector> MakeDuckDbInspector(DuckDbConnection& connection);

// From its name in DuckDB's catalog. An ENUM comes without its labels.
Type TypeFromDuckDb(const std::string& name);

}  // namespace longshore::engine
