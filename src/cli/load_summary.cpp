#include "cli/load_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "load/files/file_load.h"

namespace longshore::cli {

void LoadSummary::On(const event::ImportBegan& event) {
  if (!event.resumed) return;
  output_.Write(fmt::format("Resuming {} at record {}; an earlier run kept those before it.\n", event.source,
                            GroupDigits(event.first_record)));
}

void LoadSummary::On(const event::RejectCause& event) {
  constexpr size_t kMostCauses = 5;
  const bool is_known =
      std::ranges::find(causes_, event.reason, &event::RejectCause::reason) != causes_.end();
  if (causes_.size() < kMostCauses && !is_known) causes_.push_back(event);
}

void LoadSummary::On(const event::Message& event) {
  if (event.severity == event::Severity::kInfo) output_.Write(event.text + '\n');
  if (event.severity > event::Severity::kInfo) output_.Tell(event.text);
}

std::string LoadSummary::Outcome(const TaskCounts& counts) const {
  using enum load::LoadMode;
  const RowCounts& rows = counts.tables.front().rows;
  const uint64_t rejects = load::CountRejects(counts);
  if (mode_ == kReplace && rejects > 0)
    return fmt::format("{} rejected, so nothing was changed", GroupDigits(rejects));
  std::string text;
  const auto add = [&](uint64_t count, const char* verb) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", GroupDigits(count), verb);
  };
  if (mode_ == kDelete || mode_ == kReplace) add(rows.deleted, "deleted");
  if (mode_ != kDelete) add(rows.inserted, "inserted");
  if (mode_ == kUpsert) add(rows.updated, "updated");
  if (rejects > 0) add(rejects, "rejected");
  return text;
}

void LoadSummary::On(const event::TaskEnded& event) {
  const TaskCounts& counts = event.counts;
  uint64_t records = 0;
  for (const ImportCounts& import : counts.imports) records += import.considered;
  const bool has_many_files = counts.imports.size() > 1;
  closing_ =
      fmt::format("{} {} record{}{} for {} in {}: {}.\n", event.earlier_run ? "An earlier run read" : "Read",
                  GroupDigits(records), records == 1 ? "" : "s",
                  has_many_files ? fmt::format(" from {} files", counts.imports.size()) : "",
                  counts.tables.front().full_name, target_, Outcome(counts));
  if (load::CountRejects(counts) == 0) return;
  std::ranges::stable_sort(causes_, {}, &event::RejectCause::record);
  for (const event::RejectCause& cause : causes_) {
    closing_ +=
        fmt::format("  {}{}\n", has_many_files ? "" : fmt::format("record {}: ", cause.record), cause.reason);
  }
  closing_ +=
      fmt::format("`{}` lists the rejects; with --records it writes them out, to fix and load again.\n",
                  rejects_command_);
}

}  // namespace longshore::cli
