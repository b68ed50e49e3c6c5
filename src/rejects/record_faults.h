#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/events.h"
#include "plan/operands.h"
#include "record/read/decoder.h"
#include "record/spec.h"
#include "rejects/reject.h"
#include "script/steps.h"

// What all tasks do about records that fail before they reach a table.
namespace longshore::rejects {

// What must stand in front of the chunk's refused records for them to load again.
std::string HeaderFor(const record::InputSpec& input, const record::Chunk& chunk);

// The caller adds the target and the statement's numbers.
Reject RejectFor(const record::BadRecord& record, const record::InputSpec& input, const record::Chunk& chunk);
Reject RejectFor(const plan::ValueFault& fault, const record::RecordBatch& records,
                 const record::InputSpec& input, const record::Chunk& chunk);

// Puts the reason for a clash or a miss in the words of `longshore load`, whose user wrote no statement.
void RewordForLoad(Reject& reject);

// Tells the user about rejects. Use from one thread at a time.
class RejectReporter {
 public:
  explicit RejectReporter(event::Bus& events) : events_(events) {}

  // Emits RejectCause for the first reject of each code and field.
  void Report(const Reject& reject);

  // Between these two, rejects may come in any order. The second emits the earliest of each cause.
  void Hold() { holds_ = true; }
  void Release();

  // For a record that cannot be split into its fields: honours DISPLAY ERRORS, then throws a SevereError
  // unless the script says NOSTOP. If it returns, the record belongs in the first error table.
  void ReportUnsplittable(const Reject& reject, const record::RecordFormat& format);

 private:
  event::Bus& events_;
  std::set<std::pair<int, std::string>> causes_;
  bool holds_ = false;
  std::map<std::pair<int, std::string>, Reject> held_;
  std::ofstream error_file_;
  std::string error_file_name_;
};

// The error that stops a job at a record that cannot be read.
Error UnsplittableError(const Reject& reject);

// The error that stops MultiLoad or TPump once `errors` among `records` exceed the limit.
// `are_committed` says that a rerun will not take those records in another form.
std::optional<Error> OverErrorLimit(const std::optional<script::ErrorLimit>& limit, uint64_t errors,
                                    uint64_t records, bool are_committed);

// The error that stops a load whose every record went to the first error table.
Error EveryRecordRejected(const std::optional<Reject>& first);

}  // namespace longshore::rejects
