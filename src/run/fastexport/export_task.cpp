// The step of ScriptPass that is a FastExport task.

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "query/run/session.h"
#include "record/source/files.h"
#include "record/write/byte_sink.h"
#include "rejects/record_faults.h"
#include "run/fastexport/load_script.h"
#include "run/file_step.h"
#include "run/script_pass.h"
#include "run/source_changes.h"
#include "tasks/definitions.h"
#include "tasks/export/read_input.h"
#include "value/format/render.h"

namespace longshore::run {
namespace {

struct OutLimitReached {};

// Runs a task's request, once or for each record, into its file if it has one.
class ExportRequest {
 public:
  ExportRequest(job::JobSite& site, engine::Session& session, const script::ExportTask& task,
                tasks::RecordFile* file, bool digests)
      : site_(site), session_(session), task_(task), file_(file), digests_(digests) {}

  void Run() {
    try {
      task_.import ? RunForEachRecord(*task_.import) : RunOnce({});
    } catch (const OutLimitReached&) {
      return;
    }
  }

  // Those of each SELECT that ran.
  [[nodiscard]] const std::vector<std::vector<Column>>& shapes() const { return shapes_; }

  // Of the rows in any order, if that was asked for.
  [[nodiscard]] std::string digest() const { return digests_ ? fmt::format("{} {:x}", rows_, sum_) : ""; }

 private:
  void AddToDigest(const Batch& rows, size_t count, const std::vector<Column>& columns) {
    for (size_t row = 0; row < count; ++row) {
      uint64_t hash = 1;
      for (size_t column = 0; column < columns.size(); ++column) {
        const Value value = rows.at(row, column);
        const std::string text = value.is_null() ? "" : '=' + RenderValue(value, columns[column].type);
        hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
      }
      sum_ += hash;
    }
  }

  void RunOnce(std::vector<query::Parameter> parameters) {
    const uint64_t limit = task_.out_limit.value_or(UINT64_MAX);
    query::StatementContext context{.rules = site_.rules, .parameters = std::move(parameters)};
    for (size_t index = 0; index < task_.queries.size(); ++index) {
      context.on_rows = [&](const Batch& rows) {
        site_.control.ThrowIfStopping();
        const size_t count = std::min<uint64_t>(rows.rows(), limit - rows_);
        if (digests_) AddToDigest(rows, count, shapes_.at(index));
        if (file_ != nullptr) file_->Add(rows, 0, count);
        rows_ += count;
        site_.events.Emit(event::Progress{.records = rows_});
        if (rows_ == limit) throw OutLimitReached{};
      };
      context.on_columns = [&](const std::vector<Column>& columns) {
        if (shapes_.size() == index) shapes_.push_back(columns);
        if (file_ != nullptr) file_->Begin(columns, static_cast<int>(index) + 1);
      };
      query::SqlSession(session_).Execute(task_.queries[index], context);
    }
  }

  void RunForEachRecord(const script::Import& import) {
    const record::Layout layout =
        record::ExpandTables(import.layout, import.format.framing,
                             [&](const TableName& name) { return tasks::DescribeOrThrow(session_, name); });
    record::InputSpec input = record::MakeInputSpec(import.source, import.format, layout,
                                                    Utility::kFastExport, site_.settings, site_.rules);
    input.events = &site_.events;
    tasks::ReadWholeInput(
        input, site_.control, [&](const record::RecordBatch& records, const record::Chunk& chunk) {
          // There is no error table that could keep it.
          if (!records.bad.empty())
            throw rejects::UnsplittableError(rejects::RejectFor(records.bad.front(), input, chunk));
          for (size_t row = 0; row < records.fields.rows(); ++row) {
            site_.control.ThrowIfStopping();
            std::vector<query::Parameter> parameters;
            for (size_t column = 0; column < input.fields.size(); ++column) {
              const record::Field& field = input.fields[column];
              if (!field.filler)
                parameters.push_back({field.name, field.type, records.fields.at(row, column)});
            }
            RunOnce(std::move(parameters));
          }
        });
  }

  job::JobSite& site_;
  engine::Session& session_;
  const script::ExportTask& task_;
  tasks::RecordFile* file_;
  bool digests_;
  uint64_t rows_ = 0;
  uint64_t sum_ = 0;
  std::vector<std::vector<Column>> shapes_;
};

tasks::RecordFileSpec SpecOfExport(const script::ExportTask& task, const job::JobSite& site) {
  return {.path = task.file == "*" ? "-" : record::MapPath(task.file, site.settings),
          .format = {.framing = task.framing},
          .indicators = task.indicators,
          .charset = site.settings.charset,
          .rules = site.rules,
          .outmod = task.outmod.empty() ? "" : record::MapPath(task.outmod, site.settings),
          .decimal_digits = task.decimal_digits};
}

// The columns of a layout that fits every record.
std::vector<Column> CommonShape(const std::vector<std::vector<Column>>& shapes,
                                const tasks::RecordFileSpec& file) {
  if (shapes.empty())
    throw SevereError("MLSCRIPT needs the columns of a SELECT, but the import gave no record");
  const auto field = [&](const Column& column) {
    return record::ExportedType(file.Narrowed(column.type), file.binary_options());
  };
  for (const std::vector<Column>& shape : shapes) {
    if (!std::ranges::equal(shape, shapes.front(), {}, field, field))
      throw UserError("MLSCRIPT needs the same columns, of the same types, from every SELECT");
  }
  return shapes.front();
}

// What the statements after the task do to the tables that it reads.
SourceChange ChangeToSources(job::Job& job, const script::ExportTask& task, const std::string& canonical,
                             const std::vector<script::Step>& steps) {
  SourceChanges changes(job.session(), /*counts_inserts=*/false);
  for (const sql::Statement& query : task.queries) changes.AddQuery(query);
  // The preview may lack a value that the task has by now.
  const auto own = std::ranges::find(steps, canonical, &script::Step::canonical);
  for (const script::Step& step : std::span(own == steps.end() ? steps.begin() : own, steps.end())) {
    if (const auto* sql = std::get_if<script::Sql>(&step.action))
      changes.AddLater(step.canonical, sql->statement);
  }
  return changes.Progress(job.ledger());
}

}  // namespace

void ScriptPass::Do(const script::ExportTask& task) {
  CheckEncryption(*step_);
  const tasks::RecordFileSpec spec = SpecOfExport(task, site_);
  const auto may_move_files = [&](const script::Step& step) {
    const auto* system = std::get_if<script::System>(&step.action);
    return system != nullptr && MayMoveFile(system->command, spec.path);
  };
  const FileStep step{.key = {.text = step_->canonical, .context = support_.context()},
                      .ordinal = ordinal_,
                      .file = spec,
                      .may_be_moved = std::ranges::any_of(run_.source->preview.steps, may_move_files)};
  const event::TaskStarted start{
      .kind = event::TaskKind::kExport,
      .number = ++tasks_,
      .options = {{"Mode", task.indicators ? "INDICATOR" : "RECORD"},
                  {"Outlimit",
                   task.out_limit ? fmt::format("{} record(s).", *task.out_limit) : "No limit in effect."}}};
  if (job().ledger().at_end()) support_.BeforeLastingWork(job());
  const SourceChange purge = ChangeToSources(job(), task, step_->canonical, run_.source->preview.steps);
  const FileOutcome outcome = WriteFileOnce(site_, &job(), step, [&](tasks::RecordFile& file) {
    site_.events.Emit(start);
    std::optional<record::OutputFile> load_script;
    if (!task.load_script.empty()) load_script.emplace(record::MapPath(task.load_script, site_.settings));
    site_.events.Emit(event::PhaseBegan{event::Phase::kApplication});
    ExportRequest request(site_, session(), task, &file, /*digests=*/purge != SourceChange::kNone);
    request.Run();
    site_.events.Emit(event::PhaseEnded{event::Phase::kApplication});
    if (load_script) {
      load_script->Write(MakeLoadScript(task, step.file,
                                        {CommonShape(request.shapes(), step.file), file.rows(), host_,
                                         site_.rules.user, query::SqlSession(session()).default_database(),
                                         site_.clock.Format("%F %T"), site_.clock.Format("%H%M%S")}));
      load_script->Finish();
    }
    return FileOutcome{{.tables = file.Counts(), .imports = {{.considered = file.rows()}}},
                       TablesReadBy(session(), task.queries),
                       request.digest()};
  });
  // Rows that came since the file was written would be purged without being in it.
  if (outcome.earlier_run && purge == SourceChange::kAhead) {
    ExportRequest request(site_, session(), task, nullptr, /*digests=*/true);
    request.Run();
    if (request.digest() != outcome.rows_digest)
      throw job().CannotResume(
          fmt::format("the rows that it selects are not those that it exported to {}", step.file.path));
  } else if (outcome.earlier_run) {
    RequireNoNewRows(job(), TablesReadBy(session(), task.queries));
  }
  run_.host.variables().return_code = 0;
  if (repeated()) return;
  if (outcome.earlier_run) site_.events.Emit(start);
  site_.events.Emit(event::TaskEnded{start.kind, start.number, outcome.counts, outcome.earlier_run});
}

}  // namespace longshore::run
