#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "record/read/decoder.h"
#include "tasks/load/detect/broken_record.h"
#include "tasks/load/detect/shape.h"

namespace longshore::tasks {

// Takes the lines that are no records out of a delimited file's batches. Blank rows, comments and repeats of
// the header count as blank lines; what only may be such is rejected. Where the whole file may be misread, it
// throws a UserError that names the flag.
class RecordScreen {
 public:
  explicit RecordScreen(const FileShape& shape);

  void StartChunk() { broken_.Forget(); }
  void Apply(record::RecordBatch& batch);

 private:
  using FirstBytes = std::array<bool, 256>;

  void CheckQuotes(const record::RecordBatch& batch) const;
  [[nodiscard]] bool IsSkipped(record::BadRecord& bad) const;
  [[nodiscard]] bool IsBlankRow(std::string_view bytes) const;
  [[nodiscard]] bool IsComment(std::string_view bytes) const;
  [[nodiscard]] bool IsHeader(const record::RecordBatch& batch, size_t row) const;
  [[nodiscard]] bool HasQuotesAcrossFields(const record::RecordBatch& batch, size_t row) const;
  [[nodiscard]] std::optional<std::string> Objection(const record::RecordBatch& batch, size_t row) const;
  [[nodiscard]] std::optional<std::string> ObjectionToTotals(const Batch& fields, size_t row) const;

  std::string file_name_;
  Screening screening_;
  std::string delimiter_;
  std::string quote_;
  std::string filling_;       // what a blank row is made of, besides empty quotes
  std::string loose_header_;  // without its delimiters, quotes, blanks and capitals
  size_t width_;
  size_t first_padding_;
  FirstBytes starts_name_{};
  BrokenRecord broken_;
  bool has_quotes_ = false;  // some record of the batch
  std::vector<bool> gone_;
};

// Whether a record with a line break in quotes reads as well as one record on each of its lines.
bool MayBeSeveralRecords(std::string_view record, std::string_view delimiter, size_t width, bool is_header);
Error SwallowedLinesError(uint64_t record, const std::string& file);

// Case, quotes, blanks, underscores and a byte-order mark aside.
bool SpellsName(std::string_view text, std::string_view name);

// Whether a value's text still points into its record.
inline bool LiesIn(std::string_view record, std::string_view text) {
  return !std::less()(text.data(), record.data()) && std::less()(text.data(), record.data() + record.size());
}

bool IsTotalsLabel(std::string_view text);
bool MentionsTotal(std::string_view text);
std::string TotalsReason(std::string_view label);

}  // namespace longshore::tasks
