#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/settings.h"
#include "record/layout.h"
#include "record/spec.h"
#include "tasks/load/detect/data_file.h"
#include "tasks/load/request.h"
#include "value/table.h"

namespace longshore::tasks {

struct FileField {
  std::string name;               // as the file spells it, until the plan gives it its column's
  std::vector<std::string> keys;  // its spellings in JSON
  std::optional<Type> type;       // if the format says
  bool is_string = false;         // in JSON, so it is no number even if it has only digits
  bool is_optional = false;       // some JSON line lacks it
  bool is_partition = false;      // named by a folder above a Parquet file
  bool ignored = false;
  bool keeps_json = false;  // its column holds JSON, so a string stays one
  bool is_padding = false;  // an empty column that a spreadsheet saved; it is ignored, and must stay empty
  std::optional<std::string> constant;  // given by a flag; such fields come last
};

// What the start of a delimited file shows about lines that are no records.
struct Screening {
  std::vector<std::string> names;  // of the header, if it may be repeated
  std::string comment;
  bool all_rows = false;
  bool quotes_all = false;       // so that quotes do not tell text from NULL
  bool quotes_in_doubt = false;  // no flag says whether they enclose fields
  bool quotes_in_use = false;    // they enclose a delimiter or a quote somewhere
  bool breaks_in_use = false;    // they enclose a line break somewhere
  bool escapes_in_doubt = false;
  bool starts_with_values = false;         // the first column has numbers or dates
  bool hash_is_data = false;               // many records start with #
  bool may_have_totals = true;             // beyond `doubts`
  std::map<uint64_t, std::string> doubts;  // records to reject, with the reason
};

// The fields whose absence from a JSON line calls for other statements, and the sets in which they come.
struct KeySets {
  static constexpr const char* kFieldName = "\tkeys";  // no header is tidied to this

  std::vector<size_t> fields;
  std::map<std::vector<bool>, size_t> numbers;  // by whether a line has each of `fields`
};

// How one file is laid out.
struct FileShape {
  DataFile file;
  FileKind kind = FileKind::kDelimited;
  std::string charset;
  record::RecordFormat format;
  record::Backslashes backslashes = record::Backslashes::kData;
  bool mixed_line_ends = false;
  uint64_t first_record = 1;
  std::optional<uint64_t> last_record;
  std::vector<FileField> fields;  // none if the file is empty
  std::string header;             // as it came, with any byte-order mark
  std::vector<std::string> nulls;
  Screening screening;
  KeySets key_sets;
  std::vector<std::string> notes;  // for the user

  // How many of `fields` come from the file.
  [[nodiscard]] size_t stored_fields() const;
};

// `table` is null if there is none yet. Where the file could be read in two ways, throws a UserError that
// names the flag.
FileShape FindShape(const DataFile& file, const FileLoadRequest& request, const Table* table,
                    const Settings& settings);

// The part of FindShape for delimited text.
void FindDelimitedShape(FileShape& shape, const FileLoadRequest& request, const Table* table);

// Frames the file's records, and has a text field for each of its fields. With key sets, one more field has
// each record's number in them.
record::InputSpec FramedInput(const FileShape& shape);

}  // namespace longshore::tasks
