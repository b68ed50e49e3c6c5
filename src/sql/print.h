#pragma once

#include <string>
#include <string_view>

#include "sql/statement.h"

// Trees as canonical Teradata text, on one line and with no closing semicolon. Parsing it gives the same
// tree.
namespace longshore::sql {

std::string Print(const Expression& expression);
std::string Print(const Query& query);
std::string Print(const Statement& statement);
std::string Print(const ColumnDefinition& column);
std::string Print(const Constraint& constraint);
std::string Print(const TableName& name);

// With the attributes that ParseType reads.
std::string Print(const Type& type);

// In double quotes where it needs them.
std::string PrintName(std::string_view name);

// As a literal in single quotes.
std::string PrintString(std::string_view text);

}  // namespace longshore::sql
