#pragma once

#include <string>

#include "query/run/workspace.h"

// Views and macros. A macro is stored as an empty view, so that it shares the namespace of tables.
namespace longshore::query {

void CreateView(const Workspace& workspace, const sql::Statement& statement);
void CreateMacro(const Workspace& workspace, const sql::Statement& statement);

// Only its name and text are kept, as a macro's are, for the statements that go on to name it.
void CreateJoinIndex(const Workspace& workspace, const sql::CreateJoinIndex& index);

// A Teradata view names its tables and does not hold on to them, whereas PostgreSQL's does. So before a
// table or view is dropped, renamed or altered, the views on it become stubs that fail when read; and when
// its name is back, they are translated anew.
void SuspendViewsOn(const Workspace& workspace, const TableName& name);
void RefreshViewsOn(const Workspace& workspace, const TableName& name);

// Before a table gains columns, so that the views on it do not take them for what they meant by those names.
void SettleNamesInViewsOn(const Workspace& workspace, const TableName& name, const NameList& new_columns);

// Within a view, DuckDB takes a table of its default schema for the volatile table of that name.
void RequireNoneHidden(const Workspace& workspace, const Relation& view);

// Gives each bare table name the default database, or else `home`, if the table is there.
void QualifyTables(const Workspace& workspace, const std::string& home, sql::Statement& statement);

}  // namespace longshore::query
