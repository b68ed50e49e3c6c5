#pragma once

#include <string>
#include <vector>

#include "value/table.h"
#include "value/type.h"

namespace longshore::engine {

// Finds a table in duckdb_tables() and its kin, given its database as $1 and its name as $2.
std::string DuckDbTableFilter();

// A select list over a table called `t`, and the types in which its values arrive.
struct DuckDbSelection {
  // The rowid. Where a column of that name hides it, a digest of the whole row: identical rows then share
  // an address, and no statement can tell them apart either.
  void AddAddress(const Table& table);

  void AddColumns(const Table& table, const ColumnList& columns);
  void Add(const std::string& expression, const Type& type);

  std::string sql;
  std::vector<Type> types;
};

}  // namespace longshore::engine
