#pragma once

#include <duckdb.h>

#include <span>
#include <string>
#include <vector>

#include "engine/duckdb/connection.h"
#include "engine/row_store.h"
#include "value/type.h"
#include "value/value.h"

// Values to and from DuckDB's vectors. Each Type travels as one DuckDB type, its carrier; DuckDB casts
// between that and a column of another type.
namespace longshore::engine {

// The caller destroys it.
duckdb_logical_type MakeCarrier(const Type& type);

// SQL that gives `operand` the carrier's type.
std::string AsCarrier(const std::string& operand, const Type& type);

// Long text is not copied: the vector points at it.
void FillVector(duckdb_vector vector, const Type& type, std::span<const Value> values);

// Hands over a result whose columns are the carriers of `types`.
void ReadBatches(DuckDbResult& result, const std::vector<Type>& types, const BatchSink& sink);

}  // namespace longshore::engine
