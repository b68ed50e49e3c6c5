#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/settings.h"
#include "input/spec.h"
#include "load/files/data_file.h"
#include "load/files/request.h"
#include "script/layout.h"
#include "value/table.h"

namespace longshore::load {

struct FileField {
  std::string name;          // as the file spells it, until the plan gives it its column's
  std::string key;           // in JSON
  std::optional<Type> type;  // if the format says
  bool is_string = false;    // in JSON, so it is no number even if it has only digits
  bool ignored = false;
  bool is_padding = false;  // an empty column that a spreadsheet saved; it is ignored, and must stay empty
};

// How one file is laid out.
struct FileShape {
  DataFile file;
  FileKind kind = FileKind::kDelimited;
  std::string charset;
  script::RecordFormat format;
  uint64_t first_record = 1;
  std::vector<FileField> fields;  // none if the file is empty
  std::string header;             // as it came, with any byte-order mark
  std::vector<std::string> nulls;
  std::vector<std::string> notes;  // for the user
};

// `table` is null if there is none yet. Where the file could be read in two ways, throws a UserError that
// names the flag.
FileShape FindShape(const DataFile& file, const FileLoadRequest& request, const Table* table,
                    const Settings& settings);

// The part of FindShape for delimited text.
void FindDelimitedShape(FileShape& shape, const FileLoadRequest& request, const Table* table);

// Frames the file's records, and has a text field for each of its fields.
input::InputSpec FramedInput(const FileShape& shape);

}  // namespace longshore::load
