// A MultiLoad delete task: one DELETE, which commits with the record that the task is finished.

#include <fmt/core.h>

#include <array>

#include "apply/applier.h"
#include "engine/transaction.h"
#include "plan/target.h"
#include "query/run/session.h"
#include "record/read/decoder.h"
#include "record/read/reader.h"
#include "rejects/record_faults.h"
#include "tasks/run_task.h"
#include "tasks/task_inputs.h"

namespace longshore::tasks {
namespace {

// The fields of the input's one record. Their text lies in `arena`.
std::vector<query::Parameter> ReadDeleteParameters(const record::InputSpec& input, record::Reader& reader,
                                                   job::TaskContext& context, Arena& arena) {
  const std::unique_ptr<record::Decoder> decoder = record::MakeDecoder(input);
  std::vector<query::Parameter> parameters;
  record::Chunk chunk;
  record::RecordBatch records;
  uint64_t count = 0;
  for (record::ReadResult read{}; (read = reader.Read(chunk, {})) != record::ReadResult::kEnd;) {
    if (context.control().wants_checkpoint()) context.control().AfterCheckpoint();
    if (read == record::ReadResult::kNothingYet) continue;
    for (decoder->Start(chunk); decoder->Next(records);) {
      if (!records.bad.empty())
        throw rejects::UnsplittableError(rejects::RejectFor(records.bad.front(), input, chunk));
      count += records.fields.rows();
      if (count > 1) {
        throw SevereError(
            fmt::format("{} has more than one record, but a delete task takes one. Choose it with FROM "
                        "and THRU, or delete by key in an import task.",
                        input.SourceName()));
      }
      for (size_t index = 0; records.fields.rows() == 1 && index < input.fields.size(); ++index) {
        const record::Field& field = input.fields[index];
        const Value value = records.fields.at(0, index);
        const bool is_text = field.type.HoldsText() && !value.is_null();
        if (!field.filler)
          parameters.push_back({field.name, field.type, is_text ? arena.CopyText(value.text()) : value});
      }
    }
  }
  if (count == 0)
    throw SevereError(fmt::format("{} has no record, and the delete task needs one.", input.SourceName()));
  return parameters;
}

}  // namespace

job::TaskResult RunDeleteTask(job::TaskContext& context, const script::DeleteTask& task) {
  engine::Session& session = context.session();
  const script::Target& target = task.target;
  const std::array tables = {
      plan::FindTarget(target.table, target.place, apply::SchemaOf(session), context.rules()).table.name};
  const TableName named = session.catalog().Resolve(target.table);
  if (const TableName written = session.catalog().Resolve(std::get<sql::Delete>(task.statement.body).table);
      written != named) {
    throw sql::ErrorAt(task.statement.place, fmt::format("the DELETE is from {}, but the task's table is {}",
                                                         written.ToString(), named.ToString()));
  }
  context.Claim(tables);

  job::TaskResult result;
  query::StatementContext statement{.rules = context.rules()};
  Arena arena;
  std::unique_ptr<record::Reader> reader;
  if (task.import) {
    const record::InputSpec input =
        MakeInputs(context, {&*task.import, 1}, task.options, Utility::kMultiLoad).front();
    reader = record::OpenReader(input, std::nullopt);
    statement.parameters = ReadDeleteParameters(input, *reader, context, arena);
    result.consumed.push_back(reader->Checkpoint());
    result.counts.imports.push_back(
        {.skipped = input.source.first_record - 1, .considered = 1, .satisfied = 1});
  }

  context.events().Emit(event::PhaseBegan{event::Phase::kApplication});
  engine::Transaction transaction(session);
  session.LockTables(tables);
  result.counts.tables.push_back(
      {.name = target.table.ToString(),
       .full_name = tables.front().ToString(),
       .rows = {.deleted = query::SqlSession(session).Execute(task.statement, statement).rows},
       .first_errors = {target.error_table.ToString(), 0, true},
       .second_errors = {target.violation_table.ToString(), 0, true}});
  context.state().Finish(session, result);
  transaction.Commit();
  if (reader) reader->Committed(result.consumed.front());
  context.events().Emit(event::PhaseEnded{event::Phase::kApplication});
  return result;
}

}  // namespace longshore::tasks
