#pragma once

#include <functional>
#include <vector>

#include "job/job.h"
#include "sql/statement.h"
#include "tasks/export/record_file.h"

namespace longshore::run {

// A step whose outcome is a file.
struct FileStep {
  job::StepKey key;
  size_t ordinal = 0;
  tasks::RecordFileSpec file;
  bool is_rewritten = false;  // an earlier step replaces the file, so that an append may be repeated
  bool may_be_moved = false;  // by a later command
};

struct FileOutcome {
  TaskCounts counts;
  std::vector<TableName> sources;  // the tables of the job's own database from which the rows came
  std::string rows_digest;         // if the caller wants to compare them on a rerun
  bool earlier_run = false;
};

// The file appears whole or not at all, and gets an append once. Without a job, nothing is remembered.
//
// A job that has done nothing lasting starts over rather than pass a finished export, since its tables may
// hold other rows today.
FileOutcome WriteFileOnce(job::JobSite& site, job::Job* job, const FileStep& step,
                          const std::function<FileOutcome(tasks::RecordFile&)>& fill);

// False only for a command that surely leaves the file alone.
bool MayMoveFile(const std::string& command, const std::string& path);

// For a finished step whose rows cannot be compared. Throws as Job::Diverge does if one of the tables has
// gained rows.
void RequireNoNewRows(job::Job& job, const std::vector<TableName>& tables);

// As the catalog spells them.
std::vector<TableName> TablesReadBy(engine::Session& session, const std::vector<sql::Statement>& queries);

// Tells the job that their rows have gone elsewhere, so that it does not start over once it has deleted them.
void MarkAsCopied(engine::Session& session, job::TableMarks& marks, const std::vector<TableName>& tables);

}  // namespace longshore::run
