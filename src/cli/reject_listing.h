#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/session.h"
#include "rejects/reject.h"
#include "value/table.h"

namespace longshore::cli {

// The error tables that a name on the command line stands for.
struct RejectTables {
  TableName named;  // as the catalog spells it
  bool names_error_table = false;
  std::vector<TableName> current;
  std::vector<rejects::TaskId> tasks;  // that made those
  std::vector<TableName> set_aside;    // by later jobs
  std::vector<TableName> targets;      // whose rejects `current` holds
  std::string file;                    // if given, only its rejects count
};

// `name` is a target or an error table. Any other name is a UserError that lists the tables with rejects.
RejectTables FindRejectTables(engine::Session& session, const TableName& name);

// Those of all current tables, in order of task, import and record. Imports are numbered through all tasks.
void ForEachReject(engine::Session& session, const RejectTables& tables,
                   const std::function<void(const rejects::Reject&)>& visit);

// Whether the error table has rejects of another target than the one named.
bool HoldsOthersRejects(engine::Session& session, const RejectTables& tables, const TableName& error_table);

// "db.a, db.b".
std::string JoinTableNames(const std::vector<TableName>& names);

}  // namespace longshore::cli
