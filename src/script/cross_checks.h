#pragma once

#include <string>
#include <vector>

#include "script/command.h"

// Mistakes that show, without a database, in how one command uses another. Each becomes a complaint.
namespace longshore::script {

// The table of an INSERT, UPDATE or DELETE; null for other statements.
const TableName* ChangedTable(const sql::Statement& statement);

// Adds the field unless its name is taken.
void AddField(Command& command, record::Layout& layout, record::LayoutField field);

// The names in NULLIF, derived fields and APPLY WHERE.
void CheckFieldNames(Command& command, const record::Layout& layout, const sql::Expression& expression);
void CheckFieldName(Command& command, const record::Layout& layout, const std::string& name,
                    const sql::Place& place);
void CheckLayout(Command& command, const record::Layout& layout);

// WHERE id = id would match every row. Where id is a field too, it lacks its colon.
void CheckComparedNames(Command& command, const record::Layout& layout, const sql::Expression& condition);

// Each :name is a field, and no field lacks its colon.
void CheckStatementFields(Command& command, const record::Layout& layout, const sql::Statement& statement);

// Reads a statement outside a task, where not all are allowed.
Step ReadPlainSql(Command& command);

}  // namespace longshore::script
