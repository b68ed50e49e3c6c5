#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/session.h"
#include "input/spec.h"
#include "load/files/data_file.h"
#include "load/files/request.h"
#include "script/steps.h"

namespace longshore::load {

// A load without a script, as the task that a script would have described.
struct FileLoadPlan {
  Table table;
  ColumnList key;
  bool creates_table = false;
  script::ImportTask task;               // with an import and a label for each file that is not empty
  std::vector<input::InputSpec> inputs;  // by import
  std::vector<std::string> notes;        // for the user
};

// Reads the files, and changes nothing. For an existing table it reads only as much as it needs, unless
// `whole` asks for the view that a new table would get.
FileLoadPlan PlanFileLoad(const FileLoadRequest& request, const std::vector<DataFile>& files,
                          engine::Session& session, const Settings& settings, const ValueRules& rules,
                          bool whole);

// These two are in statements.cpp.
sql::Statement CreateStatement(const Table& table, const ColumnList& key);
script::Label LabelFor(const Table& table, const ColumnList& columns, const ColumnList& key, LoadMode mode);

}  // namespace longshore::load
