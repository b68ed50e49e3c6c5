#pragma once

#include <memory>
#include <vector>

#include "record/layout.h"
#include "record/write/record_format.h"

namespace longshore::record {

struct VarTextOptions {
  RecordFormat marks;  // the delimiter, its escape, the quotes and what to trim
  bool backslashes_quotes = false;
  bool teradata = false;  // a value that no reader could tell from the marks is written, rather than refused
};

// Delimited text as a DataConnector writes it, in UTF-8: no header, nothing for NULL, and CHAR at full width.
std::unique_ptr<RecordFormatter> MakeVarTextFormatter(const std::vector<Column>& columns,
                                                      const VarTextOptions& options);

}  // namespace longshore::record
