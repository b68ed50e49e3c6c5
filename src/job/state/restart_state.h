#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/counts.h"
#include "base/stored.h"
#include "job/state/used_files.h"
#include "record/chunk.h"
#include "value/table.h"

// What a job's log table holds. The names that ListMembers gives are a released format: add, but never
// rename.
namespace longshore::job {

// The keys of a log table, or their first parts, and what stands under each.
namespace log_key {
inline constexpr std::string_view kJob = "job";          // JobFacts
inline constexpr std::string_view kStep = "step/";       // a StepRecord for each finished step
inline constexpr std::string_view kOpen = "open/";       // one for the unfinished task, once it commits input
inline constexpr std::string_view kTask = "task/";       // whatever that task stores through TaskState
inline constexpr std::string_view kOwned = "own/";       // an OwnedTable for each table that it made
inline constexpr std::string_view kTable = "table/";     // a TableMark for each table that the job touched
inline constexpr std::string_view kSession = "session";  // SessionCopies
inline constexpr std::string_view kStatus = "status";    // a JobStatus for the monitor
inline constexpr std::string_view kRequest = "request/";  // each JobRequest from the monitor
}  // namespace log_key

// What an .ACCEPT or a .RUN has read, or a setting.
struct NamedValue {
  std::string name;
  std::string value;
};

struct JobFacts {
  enum class Ended : uint8_t { kNo, kPaused, kFinished };

  // When its first run began. `micros` is 0 if no job is stored, and release 0.1.0 kept no zone.
  int64_t micros = 0;
  uint64_t serial = 0;
  std::optional<int> zone_minutes;

  // What its SQL takes for the present; else the above.
  std::optional<int64_t> sql_micros;
  std::optional<int> sql_zone_minutes;

  std::string unit_of_work;
  uint64_t restarts = 0;
  Ended ended = Ended::kNo;
  bool has_marks = false;        // release 0.1.0 kept no TableMarks
  bool continues = false;        // it took over a FastLoad that an earlier job had paused
  bool follows_failure = false;  // and another of that load's scripts had failed

  // The digests of the JobPlan that it last made.
  std::string script;
  std::string names;
  std::string contents;
  std::string outline;
  std::string accepted;
  std::string text;
  std::optional<std::string> sources;

  std::vector<NamedValue> settings;  // SettingsForInput

  std::string rewritten;  // fingerprints of finished tasks' files, as the job's own later steps left them

  UsedFiles used_files;

  std::string fetched;   // the day on which a command made its files from a source that cannot be watched
  std::string remaking;  // the day on which it began a command that it has not yet recorded
};

struct TaskResult {
  TaskCounts counts;
  std::vector<record::Position> consumed;  // the end of each import, so that a rerun can tell new input
};

enum class StepKind : uint8_t { kSupport, kTask, kInsert, kEndLoading };

struct StepRecord {
  struct Displayed {
    std::string path;
    uint64_t size = 0;
  };

  // From its StepKey.
  StepKind kind = StepKind::kSupport;
  std::string digest;
  std::string first_words;
  std::string subject;
  std::string database;

  std::vector<NamedValue> accepted;  // by the job so far

  // Of a statement or a command.
  int64_t code = 0;
  std::vector<Displayed> displayed;  // the files that .DISPLAY has written so far

  // Of a task.
  std::string fingerprint;                // of its files
  std::vector<std::string> name_digests;  // of their paths
  std::string rows_digest;                // of the rows that it took from queries
  std::optional<TaskResult> result;
  bool took_input = false;

  // Of a task that is unfinished.
  int64_t run = 0;  // JobFacts::micros
  uint64_t steps_before = 0;
  std::string meaning;
};

// A table to clean up if the job starts over or is abandoned.
struct OwnedTable {
  TableName name;
  bool is_error_table = false;
  bool is_log = false;  // of a script's later FastLoad
};

// The copies of a job's volatile and global temporary tables.
struct SessionCopies {
  struct Copy {
    TableName original;
    TableName copy;
    uint64_t rows = 0;
    std::string definition;  // empty for a global temporary table
  };

  struct Code {
    uint64_t statement = 0;  // from 1
    int64_t code = 0;
  };

  uint64_t statements = 0;  // on volatile tables, whose work the copies hold
  std::string history;      // a digest of them
  std::vector<Code> codes;  // of those that were refused
  std::vector<Copy> tables;
};

void ListMembers(Members& member, JobFacts& facts);
void ListMembers(Members& member, TaskResult& result);
void ListMembers(Members& member, NamedValue& value);
void ListMembers(Members& member, StepRecord::Displayed& file);
void ListMembers(Members& member, StepRecord& record);
void ListMembers(Members& member, OwnedTable& table);
void ListMembers(Members& member, SessionCopies::Copy& table);
void ListMembers(Members& member, SessionCopies::Code& code);
void ListMembers(Members& member, SessionCopies& copies);

}  // namespace longshore::job

namespace longshore {
void ListMembers(Members& member, TableName& table);
void ListMembers(Members& member, ErrorTableCounts& table);
void ListMembers(Members& member, TableCounts& table);
void ListMembers(Members& member, StatementCounts& statement);
void ListMembers(Members& member, ImportCounts& counts);
void ListMembers(Members& member, record::Position& position);
}  // namespace longshore
