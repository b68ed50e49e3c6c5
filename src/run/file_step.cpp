#include "run/file_step.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <set>
#include <thread>

#include "base/crash_point.h"
#include "base/file.h"
#include "engine/catalog.h"
#include "engine/session.h"
#include "record/source/descriptor.h"

namespace longshore::run {
namespace {

// An append replaces the file by a longer copy, so two at once would lose one's rows. The lock is on the
// folder, which outlasts the file.
record::Descriptor AwaitTurnToAppend(const std::string& path, const JobControl& control) {
  const std::filesystem::path file = RealPath(path);
  record::Descriptor folder(open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (folder.get() >= 0 && flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    control.ThrowIfStopping();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return folder;
}

// After a lost connection, its reader would get the first rows twice.
void RefuseSecondWriting(const FileStep& step) {
  static std::set<size_t> begun;
  if (!IsPipeOrDevice(step.file.path) || begun.insert(step.ordinal).second) return;
  throw SevereError(fmt::format(
      "{} is a pipe, which cannot be written twice; run the job and its reader again", step.file.path));
}

void CheckFinishedFile(job::Job& job, const FileStep& step, const job::StepRecord& record) {
  if (!job.site().inputs_opened.insert(step.ordinal).second) return;
  const bool is_stale = job.facts().ended == job::JobFacts::Ended::kFinished &&
                        job.site().clock.Day() != job::JobClock::Now().Day();
  const bool is_repeatable =
      !job.holds_input() && !job.marks().has_moved_rows() && !job.marks().has_lasting_writes();
  if (is_repeatable || is_stale) throw job::StartOver{"what it exported may have changed since"};
  for (const std::string& path : step.file.PathsOfParts()) {
    if (!step.may_be_moved && !IsPipeOrDevice(path) && !RegularFileSize(path))
      throw job.CannotResume(fmt::format("the file {}, which it wrote, is gone", path));
  }
  // A later step may have added to it, and a command may have edited it.
  for (const auto& [path, written] : record.displayed) {
    const uint64_t size = RegularFileSize(path).value_or(written);
    if (size < written && (size == 0 || !step.may_be_moved))
      throw job.CannotResume(fmt::format("the file {}, which it wrote, has been cut short", path));
  }
}

}  // namespace

FileOutcome WriteFileOnce(job::JobSite& site, job::Job* job, const FileStep& step,
                          const std::function<FileOutcome(tasks::RecordFile&)>& fill) {
  const std::string& path = step.file.path;
  const auto finish = [&](const FileOutcome& outcome) {
    if (job == nullptr) return outcome;
    job::StepRecord record{.result = job::TaskResult{outcome.counts}};
    record.rows_digest = outcome.rows_digest;
    for (const std::string& part : step.file.PathsOfParts())
      record.displayed.push_back({part, RegularFileSize(part).value_or(0)});
    job->Record(step.key, record,
                [&](job::TableMarks& marks) { MarkAsCopied(job->session(), marks, outcome.sources); });
    return outcome;
  };

  // An append is announced with the file's sizes before and after it, which tell whether it took place.
  const bool announces = job != nullptr && step.file.appends && !IsPipeOrDevice(path);
  job::StepKey announcement = step.key;
  announcement.text += " (about to append)";
  std::optional<job::StepRecord> announced;
  if (const job::StepRecord* record = announces ? job->Replay(announcement) : nullptr) announced = *record;
  if (const job::StepRecord* record =
          job != nullptr && announces == announced.has_value() ? job->Replay(step.key) : nullptr) {
    CheckFinishedFile(*job, step, *record);
    return {.counts = record->result->counts, .rows_digest = record->rows_digest, .earlier_run = true};
  }
  site.inputs_opened.insert(step.ordinal);
  const record::Descriptor turn = step.file.appends && !IsPipeOrDevice(path)
                                      ? AwaitTurnToAppend(path, site.control)
                                      : record::Descriptor();
  const uint64_t old_size = RegularFileSize(path).value_or(0);
  if (announced && old_size != announced->displayed.at(0).size) {
    if (old_size != announced->displayed.at(1).size)
      throw job->CannotResume(fmt::format("the file {}, to which it was appending, has changed", path));
    return finish(
        {.counts = announced->result->counts, .rows_digest = announced->rows_digest, .earlier_run = true});
  }

  RefuseSecondWriting(step);
  tasks::RecordFile file(step.file);
  FileOutcome outcome;
  site.control.RunInterruptibly([&] { outcome = fill(file); });
  const uint64_t new_size = file.Close();
  if (announces && !announced) {
    job::StepRecord record{.displayed = {{path, old_size}, {path, new_size}},
                           .result = job::TaskResult{outcome.counts},
                           .took_input = !step.is_rewritten};
    record.rows_digest = outcome.rows_digest;
    job->Record(announcement, record,
                [&](job::TableMarks& marks) { MarkAsCopied(job->session(), marks, outcome.sources); });
  }
  CrashPoint("before a file appears");
  job != nullptr ? job->WriteFiles([&] { file.Publish(); }) : file.Publish();
  CrashPoint("after a file appears");
  return finish(outcome);
}

bool MayMoveFile(const std::string& command, const std::string& path) {
  static const RE2 harmless(R"(\s*(?:echo|printf|test|ls|wc|date|touch|mkdir|sleep|true)\b[^;|&$`\n]*)");
  const size_t redirection = std::min(command.find('>'), command.size());
  return !RE2::FullMatch(command, harmless) || command.find(BaseName(path), redirection) != std::string::npos;
}

void RequireNoNewRows(job::Job& job, const std::vector<TableName>& tables) {
  for (const TableName& table : tables) {
    for (const job::ProbedUse& use :
         job::ProbeThroughViews(job.session(), {job::TableUse::Kind::kRead, table})) {
      if (use.table.has_lasting_rows()) job.RequireUngrown(use.table);
    }
  }
}

std::vector<TableName> TablesReadBy(engine::Session& session, const std::vector<sql::Statement>& queries) {
  std::vector<TableName> tables;
  for (const sql::Statement& query : queries) {
    for (const job::TableUse& use : job::TableUsesOf(query))
      tables.push_back(session.catalog().Resolve(use.table));
  }
  return tables;
}

void MarkAsCopied(engine::Session& session, job::TableMarks& marks, const std::vector<TableName>& tables) {
  std::vector<job::ProbedUse> uses;
  for (const TableName& table : tables)
    std::ranges::move(job::ProbeThroughViews(session, {job::TableUse::Kind::kCopy, table}),
                      std::back_inserter(uses));
  marks.AfterStatement(session, uses, 0, "");
}

}  // namespace longshore::run
