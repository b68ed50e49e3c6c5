#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/statement.h"

// Each function parses all of `text`, or throws a UserError with the place and what was expected. SQL that
// Teradata has and Longshore lacks is an error that names the construct. `file` is only for messages.
namespace longshore::sql {

Expression ParseExpression(std::string_view text, const std::string& file = "");

// A type with any attributes that Type holds: "DATE FORMAT 'YYYYMMDD'", "CHAR(2) CASESPECIFIC".
Type ParseType(std::string_view text);

// "name" or "database.name", each part bare or in double quotes.
TableName ParseTableName(std::string_view text);

// The closing semicolon is optional.
Statement ParseStatement(std::string_view text, const std::string& file = "");
std::vector<Statement> ParseStatements(std::string_view text, const std::string& file = "");

}  // namespace longshore::sql
