#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/tpt_transcript.h"
#include "script/steps.h"
#include "script/tpt/tokens.h"

// A Parallel Transporter job, with its variables, templates and attributes settled. All that is left open is
// what only the database knows: the columns of tables and queries.
namespace longshore::script::tpt {

// How an operator logs on. Never print or store `logon`.
struct Database {
  Logon logon;
  std::string working_database;
  std::string query_band;
  bool ansi_dates = false;
  bool encrypts = false;
};

struct SchemaField {
  enum class Form : uint8_t { kPlain, kAnsiDate, kVarDate, kDeferred };
  std::string name;
  Type type;
  Form form = Form::kPlain;
  std::string format_in;  // of a VARDATE, as is the next
  std::string format_out;
  sql::Place place;
};

// It has its fields written out, or takes the columns of a query.
struct Schema {
  std::vector<SchemaField> fields;
  std::optional<sql::Statement> query;
  std::optional<TableName> table;    // where the query is all of a table
  std::optional<Database> database;  // where to ask, if not where the step's consumer works
  bool is_delimited = false;
  sql::Place place;
};

Schema SchemaOfTable(const TableName& table, const sql::Place& place);

// What a DataConnector reads or writes.
struct File {
  record::InputSource source;
  record::RecordFormat format;
  bool indicators = false;
  std::optional<bool> backslashes_quotes;  // if EscapeQuoteDelimiter is set

  bool is_list = false;  // the reader's, as are the next three
  bool empty_is_text = false;
  std::string error_file;
  std::optional<uint64_t> error_limit;

  bool appends = false;  // the writer's, as is the next
  int parts = 1;
};

struct SelectedColumn {
  std::string name;
  sql::Expression value;     // over bare field names
  std::optional<Type> type;  // of a derived column, if a schema has its name
};

// One SELECT of an APPLY statement.
struct Producer {
  std::string name;
  TptOperator kind = TptOperator::kReader;
  std::optional<Schema> schema;  // a reader always has one
  File file;

  Database database;  // of Export and Selector, as are the next four
  std::vector<sql::Statement> queries;
  std::optional<uint64_t> out_limit;
  std::optional<int> decimal_digits;
  bool as_report = false;

  std::vector<SelectedColumn> columns;  // empty for *
  std::optional<sql::Expression> where;

  // All that decides its rows, in two parts: the second may be repaired while a load is unfinished.
  std::string meaning;
  std::string repairable;
  sql::Place place;
};

// One APPLY clause.
struct Consumer {
  std::string name;
  TptOperator kind = TptOperator::kLoad;
  std::optional<Schema> schema;
  File file;
  Database database;

  // Of the operators that load. An INSERT with `all_fields` is $INSERT, and a parameter named ?3 is the third
  // field.
  std::vector<Label> labels;
  std::vector<Apply> applies;
  std::vector<Target> targets;  // none for Stream
  TaskOptions options;
  TPumpTask stream;  // only what concerns its error table and its pace
  bool keeps_error_tables = false;
  bool is_delete_task = false;
  std::string log_database;

  std::vector<std::vector<sql::Statement>> requests;  // DDL's; each is one transaction
  std::vector<int> error_list;

  std::string command;  // OS Command's, as is the next
  bool ignores_failure = false;

  std::string meaning;  // as a producer's; the second has the statements
  std::string statements;
  sql::Place place;

  [[nodiscard]] bool uses_database() const {
    return kind != TptOperator::kWriter && kind != TptOperator::kCommand;
  }
};

struct JobStep {
  std::string name;
  std::vector<Consumer> consumers;
  std::vector<Producer> producers;
};

struct Job {
  std::string name;     // of DEFINE JOB
  std::string charset;  // empty if the script names none
  std::string digest;   // of its text, whatever the values of its variables
  std::vector<JobStep> steps;
  std::vector<Error> warnings;
};

// Throws a UserError, with its place, for the first mistake. `text` is UTF-8.
Job ReadJob(const std::string& file, std::string text, Variables variables, const ReadInclude& include);

// The script that tdload runs for these variables, to which it adds its defaults.
std::string ScriptOfTdload(Variables& variables, std::vector<Error>& warnings);

}  // namespace longshore::script::tpt
