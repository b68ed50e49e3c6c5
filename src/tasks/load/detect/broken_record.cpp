#include "tasks/load/detect/broken_record.h"

#include <algorithm>
#include <utility>

#include "record/read/decoder.h"
#include "tasks/load/detect/shape.h"
#include "value/codes.h"

namespace longshore::tasks {

BrokenRecord::BrokenRecord(const FileShape& shape)
    : delimiter_(shape.format.delimiter),
      quote_(shape.format.quoting == record::Quoting::kNo ? "" : shape.format.open_quote),
      width_(shape.stored_fields()),
      has_escapes_(shape.backslashes != record::Backslashes::kData),
      breaks_in_use_(shape.screening.breaks_in_use) {}

void BrokenRecord::Pass(const record::BadRecord& bad) {
  if (quote_.empty()) return;
  if (bad.misquoted_field > 0) {
    is_open_ = true;
    last_line_fields_ = width_ + 1 - std::min(bad.misquoted_field, width_);
    // A line with all its fields has a stray quote, unless this file's values do run over lines.
    may_be_over_ = CountFields(bad.bytes) >= width_ && !(breaks_in_use_ && HasUnpairedQuote(bad.bytes));
  } else if (is_open_) {
    may_be_over_ = may_be_over_ || CountFields(bad.bytes) >= last_line_fields_;
  } else if (bad.code == code::kRecordLength && bad.bytes.find(quote_) != std::string_view::npos) {
    is_open_ = true;
    const size_t fields = CountFields(bad.bytes);
    may_be_over_ = fields >= width_ || !HasUnpairedQuote(bad.bytes);
    last_line_fields_ = width_ + 1 - std::min(fields, width_);
  }
}

bool BrokenRecord::Judge(std::string_view line) {
  const bool closes = HasUnpairedQuote(line);
  const bool is_rest = !std::exchange(may_be_over_, true);
  is_open_ = is_rest && !closes;
  return is_rest || closes;
}

size_t BrokenRecord::CountFields(std::string_view line) const {
  size_t fields = 1;
  for (size_t at = 0; (at = line.find(delimiter_, at)) != std::string_view::npos; at += delimiter_.size())
    ++fields;
  return fields;
}

bool BrokenRecord::HasUnpairedQuote(std::string_view line) const {
  bool is_unpaired = false;
  bool is_escaped = false;
  for (const char letter : line) {
    if (letter == '\0') continue;  // of UTF-16
    if (letter == quote_[0] && !is_escaped) is_unpaired = !is_unpaired;
    is_escaped = has_escapes_ && letter == '\\' && !is_escaped;
  }
  return is_unpaired;
}

}  // namespace longshore::tasks
