#pragma once

#include <string>

#include "engine/connection.h"
#include "value/table.h"

// What PostgreSQL does by itself when a table is written. `oid` is the table's.
namespace longshore::engine {

void ReadTriggers(Connection& connection, const std::string& oid, Table& table);

// Both sides of its foreign keys, with their cascades.
void ReadReferences(Connection& connection, const std::string& oid, Table& table);

// The foreign keys that only a partition or an heir has, as reactions.
void ReadReferencesOfParts(Connection& connection, const std::string& oid, Table& table);

// Throws if the table has no such column.
size_t PositionInTable(const Table& table, const std::string& column);

}  // namespace longshore::engine
