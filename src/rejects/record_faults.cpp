#include "rejects/record_faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "apply/fold/failure.h"
#include "record/read/preamble.h"
#include "value/format/render.h"

namespace longshore::rejects {
namespace {

std::pair<int, uint64_t> PlaceOfReject(const Reject& reject) {
  return {reject.import_number, reject.record_number};
}

}  // namespace

std::string HeaderFor(const record::InputSpec& input, const record::Chunk& chunk) {
  return input.header.empty() ? std::string(record::PreambleOfContext(chunk.context)) : input.header;
}

Reject RejectFor(const record::BadRecord& record, const record::InputSpec& input,
                 const record::Chunk& chunk) {
  const std::optional<eval::Input> field = record.field.empty() ? std::nullopt : input.Find(record.field);
  return {.import_number = input.import_number,
          .record_number = record.number,
          .code = record.code,
          .field = record.field,
          .field_number = field ? static_cast<int>(field->index) + 1 : 0,
          .value = record.value,
          .reason = record.reason,
          .record = std::string(record.bytes),
          .file = chunk.file,
          .header = HeaderFor(input, chunk)};
}

Reject RejectFor(const plan::ValueFault& fault, const record::RecordBatch& records,
                 const record::InputSpec& input, const record::Chunk& chunk) {
  Reject reject{.import_number = input.import_number,
                .record_number = records.numbers[fault.row],
                .code = fault.fault.code,
                .field = fault.name,
                .record = std::string(records.bytes[fault.row]),
                .file = chunk.file,
                .header = HeaderFor(input, chunk)};
  if (fault.field) {
    const record::Field& field = input.fields[*fault.field];
    const Value value = records.fields.at(fault.row, *fault.field);
    reject.field = field.name;
    reject.field_number = static_cast<int>(*fault.field) + 1;
    if (!value.is_null()) reject.value = RenderValue(value, field.type);
  }
  reject.reason = reject.field + ' ' + fault.fault.reason;
  return reject;
}

void RewordForLoad(Reject& reject) {
  switch (reject.code) {
    case apply::kPrimaryKeyClash:
      reject.reason = "another row has its key; --upsert updates that row, and --skip-existing leaves it";
      break;
    case apply::kDuplicateRow:
      reject.reason = "the table has this very row already; --skip-existing leaves it";
      break;
    case apply::kSecondaryKeyClash:
      if (!reject.field.empty())
        reject.reason = fmt::format("another row has the same {}, which must be unique", reject.field);
      break;
    case apply::kMissingDelete:
      reject.reason = "no row has its key";
      break;
    case apply::kMissingUpdate:
      reject.reason = "no row has its key, and it lacks a NOT NULL column that a new row needs";
      break;
    default:
      break;
  }
}

void RejectReporter::Release() {
  holds_ = false;
  std::vector<Reject> rejects;
  for (auto& [cause, reject] : std::exchange(held_, {})) rejects.push_back(std::move(reject));
  std::ranges::sort(rejects, {}, PlaceOfReject);
  for (const Reject& reject : rejects) Report(reject);
}

void RejectReporter::Report(const Reject& reject) {
  if (holds_) {
    Reject& earliest = held_.try_emplace({reject.code, reject.field}, reject).first->second;
    if (PlaceOfReject(reject) < PlaceOfReject(earliest)) earliest = reject;
  } else if (causes_.emplace(reject.code, reject.field).second) {
    events_.Emit(event::RejectCause{reject.record_number, reject.code, reject.field, reject.reason});
  }
}

void RejectReporter::ReportUnsplittable(const Reject& reject, const record::RecordFormat& format) {
  if (format.display_errors && format.error_file.empty()) {
    std::fwrite(reject.record.data(), 1, reject.record.size(), stderr);
  } else if (format.display_errors) {
    if (error_file_name_ != format.error_file) {
      error_file_ = std::ofstream(format.error_file, std::ios::binary);
      error_file_name_ = format.error_file;
    }
    if (!(error_file_ << reject.record << std::flush)) throw SystemError("cannot write " + format.error_file);
  }
  if (format.no_stop) return;
  throw UnsplittableError(reject);
}

Error UnsplittableError(const Reject& reject) {
  return SevereError(fmt::format("Error at record number {} of {}{}: {}", reject.record_number, reject.file,
                                 reject.field.empty() ? "" : ", field " + reject.field, reject.reason));
}

std::optional<Error> OverErrorLimit(const std::optional<script::ErrorLimit>& limit, uint64_t errors,
                                    uint64_t records, bool are_committed) {
  if (!limit) return std::nullopt;
  const bool over = limit->percent ? records >= limit->count && errors * 100 > records * *limit->percent
                                   : errors > limit->count;
  if (!over) return std::nullopt;
  const std::string allowed =
      limit->percent ? fmt::format("{} percent", *limit->percent) : std::to_string(limit->count);
  return SevereError(fmt::format(
      "The error limit was exceeded: {} errors in {} records, and ERRLIMIT allows {}. "
      "See why with `longshore rejects`, then {}.",
      errors, records, allowed,
      are_committed
          ? "raise the limit and run the job again. The records so far are committed, so leave them "
            "as they are, and load the rejects afterwards: `longshore rejects --records` gives them"
          : "repair the input or raise the limit, and run the job again"));
}

Error EveryRecordRejected(const std::optional<Reject>& first) {
  if (!first)
    return SevereError("Every record was rejected, so nothing was loaded. See why with `longshore rejects`.");
  return SevereError(
      fmt::format("Every record was rejected, so nothing was loaded. The first is record {} of {}: {}",
                  first->record_number, first->file, first->reason));
}

}  // namespace longshore::rejects
