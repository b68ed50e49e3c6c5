#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "record/source/row_file.h"
#include "run/source_changes.h"
#include "run/support_steps.h"
#include "run/tpt/databases.h"
#include "run/tpt/tpt_job.h"
#include "tasks/export/record_file.h"

// What the parts of a Parallel Transporter job's run share.
namespace longshore::run::tpt {

using script::tpt::Consumer;
using script::tpt::JobStep;
using script::tpt::Producer;

// What outlasts a pass.
struct JobRun {
  const script::tpt::Job& script;
  const TptOptions& request;
  const job::RunOptions& options;
  job::JobRunner& runner;
  TptTranscript& console;
  std::optional<script::tpt::Database> home;  // where the restart state is, if the job has any

  [[nodiscard]] job::JobSite& site() const { return runner.site(); }
  [[nodiscard]] OperatorSession Open(const script::tpt::Database& database) const {
    return {runner, options, home, database};
  }
};

// One pass through the steps.
struct Pass {
  JobRun& run;
  SupportSteps support;
  size_t ordinal = 0;  // counts what the ledger records
  int tasks = 0;
  std::set<std::string> written;        // the files that it has replaced so far
  ReturnCode status = ReturnCode::kOk;  // of the step at hand
};

// The rows of one file, or of one producer's queries, as a consumer gets them.
struct Input {
  const Producer* producer = nullptr;
  record::InputSpec spec;
  size_t first_column = 0;                // among the fields; the consumer's columns reach to their end
  std::shared_ptr<record::RowFile> rows;  // null for a file
  std::vector<TableName> sources;         // the job's own tables that its queries read

  [[nodiscard]] std::vector<Column> Columns() const;
};

// The inputs of a step, made when they are first needed. Its queries run once for all its consumers.
class StepInputs {
 public:
  StepInputs(JobRun& run, const JobStep& step) : run_(run), step_(step) {}

  const std::vector<Input>& Get();

  // Of all the queries' rows, in any order.
  std::string DigestOfRows();

 private:
  void AddFiles(const Producer& reader);
  void AddRows(const Producer& exporter);
  void Add(Input input, const std::vector<script::tpt::SchemaField>& fields);

  JobRun& run_;
  const JobStep& step_;
  std::optional<std::vector<Input>> inputs_;
};

// inputs.cpp
std::vector<std::string> FilesOf(const Producer& reader, const Settings& settings);  // mapped

// The input of a reader, without a look at its files.
Input PreviewInput(const Producer& reader, const Consumer& consumer, const DescribeSchema& describe,
                   const Settings& settings, const ValueRules& rules);

// Streams the rows of its queries, as far as its OutLimit; `on_rows` gets how many of the batch count. Gives
// the job's own tables that they read.
std::vector<TableName> RunQueries(JobRun& run, const Producer& exporter,
                                  const std::function<void(const std::vector<Column>&)>& on_columns,
                                  const std::function<void(const Batch&, size_t)>& on_rows);

// plan.cpp
std::string CanonicalOf(const JobStep& step, const Consumer& consumer);
std::string CanonicalOf(const Consumer& ddl, const std::vector<sql::Statement>& request);
job::JobPlan PlanOf(const script::tpt::Job& script, const Settings& settings);
std::optional<script::tpt::Database> HomeOf(const script::tpt::Job& script, const Settings& settings);
std::string LogDatabaseOf(const script::tpt::Job& script);

// Whether the clause may change a table that the step's queries read.
bool LoadsSourceOf(const Consumer& consumer, const JobStep& step, const Settings& settings);

// What the job itself, from this step on, does to those tables.
SourceChange ChangeToSourcesOf(const JobRun& run, const JobStep& step);

// The tables and views that its queries name in the database that has the job's state.
std::vector<TableName> HomeSourcesOf(const JobRun& run, const JobStep& step);

// Each runs one APPLY clause, or passes it if an earlier run finished it.
void RunLoadClause(Pass& pass, const JobStep& step, const Consumer& consumer,
                   StepInputs& inputs);  // load_clause.cpp
void RunWriteClause(Pass& pass, const JobStep& step, const Consumer& writer,
                    StepInputs& inputs);             // write_clause.cpp
void RunDdlClause(Pass& pass, const Consumer& ddl);  // ddl_clause.cpp

// write_clause.cpp. Writes each reader's error file from what `records_of` gives for an input.
using RecordVisitor = std::function<void(std::string_view)>;
void WriteErrorFiles(Pass& pass, const JobStep& step, const std::vector<const Producer*>& readers,
                     const TaskCounts& counts,
                     const std::function<void(size_t, const RecordVisitor&)>& records_of);

}  // namespace longshore::run::tpt
