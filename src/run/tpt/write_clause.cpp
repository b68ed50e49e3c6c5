// The DataConnector as a consumer, and a reader's error file.

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/file.h"
#include "base/spill_file.h"
#include "record/charset.h"
#include "record/source/files.h"
#include "rejects/record_faults.h"
#include "run/file_step.h"
#include "run/tpt/step_run.h"
#include "tasks/export/read_input.h"

namespace longshore::run::tpt {
namespace {

using Form = script::tpt::SchemaField::Form;

// The binary formats follow a schema that is written out, byte for byte.
std::vector<Type> FieldTypesOf(const JobStep& step, const Consumer& writer, const Settings& settings) {
  const Producer& first = step.producers.front();
  const auto& schema = writer.schema || !first.columns.empty() ? writer.schema : first.schema;
  std::vector<Type> types;
  for (size_t index = 0; schema && index < schema->fields.size(); ++index) {
    const script::tpt::SchemaField& field = schema->fields[index];
    const record::BinaryOptions as_text{.date_form = DateForm::kAnsi, .charset = settings.charset};
    types.push_back(field.form == Form::kAnsiDate ? record::ExportedType(field.type, as_text) : field.type);
  }
  return types;
}

tasks::RecordFileSpec SpecOfWriter(const JobStep& step, const Consumer& writer, const job::JobSite& site) {
  const Producer& first = step.producers.front();
  const script::tpt::File& file = writer.file;
  tasks::RecordFileSpec spec{.path = record::MapPath(file.source.file, site.settings),
                             .appends = file.appends,
                             .parts = file.parts,
                             .format = file.format,
                             .indicators = file.indicators,
                             .backslashes_quotes = file.backslashes_quotes.value_or(false),
                             .charset = site.settings.charset,
                             .rules = site.rules,
                             .fields = FieldTypesOf(step, writer, site.settings),
                             .decimal_digits = first.decimal_digits};
  spec.rules.date_form = first.database.ansi_dates ? DateForm::kAnsi : DateForm::kInteger;
  return spec;
}

// Then its rows need not wait in a file of their own.
bool PassesRowsAsTheyAre(const Producer& producer) {
  const auto is_date = [](const auto& field) { return field.form == Form::kVarDate; };
  return producer.kind != TptOperator::kReader && producer.columns.empty() && !producer.where &&
         !producer.as_report && !(producer.schema && std::ranges::any_of(producer.schema->fields, is_date));
}

FileOutcome StreamQueries(JobRun& run, const JobStep& step, tasks::RecordFile& file) {
  FileOutcome outcome;
  size_t width = 0;
  for (const Producer& exporter : step.producers) {
    const auto begin = [&](const std::vector<Column>& columns) {
      if (width != 0 && width != columns.size())
        throw SevereError(fmt::format("{} gives {} columns, but the step's first rows have {}", exporter.name,
                                      columns.size(), width));
      width = columns.size();
      file.Begin(columns);
    };
    std::ranges::move(
        RunQueries(run, exporter, begin, [&](const Batch& rows, size_t count) { file.Add(rows, 0, count); }),
        std::back_inserter(outcome.sources));
  }
  return outcome;
}

// The records of one input that could not be split.
struct BadRecords {
  SpillFile file;
  uint64_t bytes = 0;

  void Visit(const RecordVisitor& visit) const {
    std::string block;
    for (uint64_t at = 0; at < bytes; at += block.size()) {
      block.resize(std::min<uint64_t>(bytes - at, uint64_t{1} << 20));
      file.Read(at, std::as_writable_bytes(std::span(block)));
      visit(block);
    }
  }
};

ImportCounts CopyInput(const Input& input, JobControl& control, tasks::RecordFile& file, BadRecords& kept) {
  ImportCounts counts;
  file.Begin(input.Columns());
  tasks::ReadWholeInput(
      input.spec, control, [&](const record::RecordBatch& records, const record::Chunk& chunk) {
        for (const record::BadRecord& bad : records.bad) {
          if (!input.spec.format.no_stop)
            throw rejects::UnsplittableError(rejects::RejectFor(bad, input.spec, chunk));
          kept.bytes = kept.file.Write(std::as_bytes(std::span(bad.bytes))) + bad.bytes.size();
          ++counts.rejected;
        }
        file.Add(records.fields, input.first_column);
      });
  return counts;
}

// Whoever reads name-* would take an earlier day's part for today's. It is not this job's to delete.
void MindStaleParts(const tasks::RecordFileSpec& file, event::Bus& events) {
  constexpr int kMostParts = 16;
  for (int part = file.parts == 1 ? 1 : file.parts + 1; part <= kMostParts; ++part) {
    const std::string path = file.PathOfPart(part);
    if (RegularFileSize(path).value_or(0) == 0) continue;
    if (file.parts > 1) {
      throw SevereError(fmt::format("{} would pass for a part of this file, which has only {}; remove it",
                                    path, file.parts));
    }
    // The step may be one that joins the parts.
    return events.Say(fmt::format("{} is no part of {}, which this step writes whole.", path, file.path),
                      event::Severity::kNotice);
  }
}

bool MayBeMoved(const script::tpt::Job& script, const Consumer& writer) {
  return std::ranges::any_of(script.steps, [&](const JobStep& step) {
    return std::ranges::any_of(step.consumers, [&](const Consumer& consumer) {
      return consumer.kind == TptOperator::kCommand && MayMoveFile(consumer.command, writer.file.source.file);
    });
  });
}

void WriteErrorFile(Pass& pass, const std::string& path, const Producer& reader, uint64_t records,
                    const std::function<void(const RecordVisitor&)>& each_record) {
  const bool is_later = !pass.written.insert(path).second;
  // A file of an earlier day must not pass for today's.
  if (records == 0) {
    if (!is_later && RegularFileSize(path).value_or(0) > 0 &&
        (pass.run.runner.job() == nullptr || pass.run.runner.job()->ledger().at_end()))
      WriteFile(path, "");
    return;
  }
  const FileStep step{.key = {.text = fmt::format("the error file {} of {}", path, reader.meaning)},
                      .ordinal = pass.ordinal++,
                      .file = {.path = path,
                               .appends = is_later,
                               .format = reader.file.format,
                               .charset = pass.run.site().settings.charset},
                      .is_rewritten = true,
                      .may_be_moved = true};
  WriteFileOnce(pass.run.site(), pass.run.runner.job(), step, [&](tasks::RecordFile& file) {
    each_record([&](std::string_view bytes) { file.AddBytes(bytes); });
    return FileOutcome{};
  });
}

}  // namespace

void WriteErrorFiles(Pass& pass, const JobStep& step, const std::vector<const Producer*>& readers,
                     const TaskCounts& counts,
                     const std::function<void(size_t, const RecordVisitor&)>& records_of) {
  for (const Producer& reader : step.producers) {
    if (reader.file.error_file.empty()) continue;
    uint64_t records = 0;
    for (size_t input = 0; input < readers.size(); ++input)
      records += readers[input] == &reader ? counts.imports.at(input).rejected : 0;
    const std::string path = record::MapPath(reader.file.error_file, pass.run.site().settings);
    WriteErrorFile(pass, path, reader, records, [&](const RecordVisitor& visit) {
      const std::string line_end = *record::Charset(pass.run.site().settings.charset).FromUtf8("\n");
      bool is_unended = false;
      for (size_t input = 0; input < readers.size(); ++input) {
        if (readers[input] != &reader) continue;
        // A file's last record may have no end, and must not run into the next file's.
        if (is_unended) visit(line_end);
        is_unended = false;
        records_of(input, [&](std::string_view bytes) {
          visit(bytes);
          is_unended = tasks::HasLines(reader.file.format) && !bytes.ends_with(line_end);
        });
      }
    });
    if (records == 0) continue;
    pass.status = ReturnCode::kWarning;
    pass.run.console.RecordsSetAside(reader.name, records, path);
  }
}

void RunWriteClause(Pass& pass, const JobStep& step, const Consumer& writer, StepInputs& inputs) {
  JobRun& run = pass.run;
  FileStep file_step{.key = {.text = CanonicalOf(step, writer)},
                     .ordinal = pass.ordinal++,
                     .file = SpecOfWriter(step, writer, run.site()),
                     .may_be_moved = MayBeMoved(run.script, writer)};
  file_step.is_rewritten = pass.written.contains(file_step.file.path);
  if (!writer.file.appends) pass.written.insert(file_step.file.path);
  if (run.runner.job() != nullptr && run.runner.job()->ledger().at_end())
    pass.support.BeforeLastingWork(*run.runner.job());

  std::map<size_t, BadRecords> bad;
  const auto copy_inputs = [&](tasks::RecordFile& file) {
    FileOutcome outcome{.rows_digest = inputs.DigestOfRows()};
    for (const Input& input : inputs.Get()) {
      outcome.counts.imports.push_back(
          CopyInput(input, run.site().control, file, bad[outcome.counts.imports.size()]));
      outcome.sources.insert(outcome.sources.end(), input.sources.begin(), input.sources.end());
    }
    return outcome;
  };
  // Rows that came since the file was written would be purged without being in it. And no mark watches the
  // tables of another database.
  const auto is_remote = [&](const Producer& producer) {
    return !producer.queries.empty() && !IsSameLogon(producer.database, *run.home, run.site().settings);
  };
  const bool compares = ChangeToSourcesOf(run, step) == SourceChange::kAhead ||
                        (run.runner.job() != nullptr && std::ranges::any_of(step.producers, is_remote));
  const bool streams =
      !compares && step.consumers.size() == 1 && std::ranges::all_of(step.producers, PassesRowsAsTheyAre);
  const FileOutcome outcome =
      WriteFileOnce(run.site(), run.runner.job(), file_step, [&](tasks::RecordFile& file) {
        MindStaleParts(file_step.file, run.site().events);
        FileOutcome filled = streams ? StreamQueries(run, step, file) : copy_inputs(file);
        filled.counts.tables = file.Counts();
        return filled;
      });
  if (outcome.earlier_run && compares && outcome.rows_digest != inputs.DigestOfRows()) {
    throw run.runner.job()->CannotResume(
        fmt::format("the rows that step {} selects are not those that it exported", step.name));
  }
  if (outcome.earlier_run && !compares) RequireNoNewRows(*run.runner.job(), HomeSourcesOf(run, step));
  run.site().events.Emit(
      event::TaskEnded{event::TaskKind::kExport, pass.tasks, outcome.counts, outcome.earlier_run});
  const auto has_error_file = [](const Producer& reader) { return !reader.file.error_file.empty(); };
  if (&writer != &step.consumers.front() || std::ranges::none_of(step.producers, has_error_file)) return;

  std::vector<const Producer*> readers;
  for (const Input& input : inputs.Get()) readers.push_back(input.producer);
  WriteErrorFiles(pass, step, readers, outcome.counts, [&](size_t index, const RecordVisitor& visit) {
    if (!outcome.earlier_run) return bad[index].Visit(visit);
    tasks::ReadWholeInput(inputs.Get()[index].spec, run.site().control,
                          [&](const record::RecordBatch& records, const record::Chunk&) {
                            for (const record::BadRecord& record : records.bad) visit(record.bytes);
                          });
  });
}

}  // namespace longshore::run::tpt
