#pragma once

#include <string>

#include "query/run/workspace.h"

// A view is translated anew when its tables change. These rewrite its CREATE VIEW so that it keeps its
// meaning then, as in Teradata. Each gives an empty text if there is nothing to rewrite.
namespace longshore::query {

// A * stands for the columns that its tables have now.
std::string WithStarsWrittenOut(const Workspace& workspace, sql::Statement statement);

// Where it has one of `names` bare, that stays the column or the alias that it is now.
std::string WithNamesSettled(const Workspace& workspace, sql::Statement statement, const NameList& names);

}  // namespace longshore::query
