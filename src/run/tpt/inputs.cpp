// From a step's producers to the inputs that tasks and writers read.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "record/charset.h"
#include "record/read/field_rewrites.h"
#include "record/source/files.h"
#include "run/file_step.h"
#include "run/tpt/step_run.h"
#include "script/cross_checks.h"
#include "sql/walk.h"

namespace longshore::run::tpt {
namespace {

using script::tpt::SchemaField;
using Form = SchemaField::Form;

// A query may leave a column without a name, or give two the same.
void GiveDistinctNames(std::vector<Column>& columns) {
  std::set<std::string> taken;
  for (size_t index = 0; index < columns.size(); ++index) {
    std::string& name = columns[index].name;
    if (name.empty() || !taken.insert(ToLower(name)).second) name = fmt::format("#{}", index + 1);
  }
}

// How many ? its statements have.
size_t MarkersOf(const Consumer& consumer) {
  size_t markers = 0;
  sql::TreeWalker walker;
  walker.on_expression = [&](const sql::Expression& node) {
    markers += node.kind == sql::ExpressionKind::kParameter && node.text.starts_with('?') ? 1 : 0;
  };
  if (consumer.labels.size() != 1 || consumer.labels.front().statements.size() != 1) return 0;
  sql::Statement statement = consumer.labels.front().statements.front().statement;
  walker.Walk(statement);
  return markers;
}

// The fields that a writer makes of these columns.
std::vector<SchemaField> FieldsOfColumns(std::vector<Column> columns, const Producer& reader,
                                         const Settings& settings, const ValueRules& rules) {
  GiveDistinctNames(columns);
  const bool is_text = reader.file.format.framing == record::Framing::kVarText || reader.schema->is_delimited;
  const record::BinaryOptions options{.date_form = rules.date_form, .charset = settings.charset};
  std::vector<SchemaField> fields;
  for (const Column& column : columns) {
    const Type text{column.type.IsBytes() ? TypeKind::kVarByte : TypeKind::kVarChar};
    fields.push_back({.name = column.name,
                      .type = is_text ? text : record::ExportedType(column.type, options),
                      .place = reader.schema->place});
  }
  return fields;
}

std::vector<SchemaField> FieldsOfReader(const Producer& reader, const Consumer& consumer,
                                        const DescribeSchema& describe, const Settings& settings,
                                        const ValueRules& rules) {
  if (!reader.schema->fields.empty()) return reader.schema->fields;
  std::vector<Column> columns = describe(*reader.schema);
  // INSERT INTO t (a, b) VALUES (?, ?) says more of the file than its table does.
  const size_t markers = reader.file.format.framing == record::Framing::kVarText ? MarkersOf(consumer) : 0;
  if (markers > 0 && reader.columns.empty() && !reader.where) columns = std::vector<Column>(markers);
  return FieldsOfColumns(std::move(columns), reader, settings, rules);
}

// As a writer spells bytes.
bool IsInHex(const Producer& reader, const SchemaField& field) {
  return reader.kind == TptOperator::kReader && reader.file.format.framing == record::Framing::kVarText &&
         field.type.IsBytes();
}

Type StoredTypeOf(const Producer& reader, const SchemaField& field, const Settings& settings) {
  if (field.form == Form::kDeferred || IsInHex(reader, field)) return {TypeKind::kVarChar};
  const bool is_ansi = field.form == Form::kAnsiDate;
  if (!is_ansi && (field.type.kind <= TypeKind::kDate || field.type.kind == TypeKind::kPeriod))
    return field.type;
  return record::ExportedType(field.type, {.date_form = DateForm::kAnsi, .charset = settings.charset});
}

record::InputSpec SpecOfFile(const Producer& reader, const record::InputSource& source,
                             const std::vector<SchemaField>& fields, const Settings& settings,
                             ValueRules rules) {
  record::Layout layout{.indicators = reader.file.indicators, .place = reader.schema->place};
  for (const SchemaField& field : fields)
    layout.fields.push_back(
        {.name = field.name, .type = StoredTypeOf(reader, field, settings), .place = field.place});
  rules.date_form = DateForm::kInteger;  // the schema says which dates are text
  record::InputSpec spec =
      record::MakeInputSpec(source, reader.file.format, layout, Utility::kTpt, settings, rules);
  spec.exact_length = reader.file.format.framing == record::Framing::kVarText;
  if (const std::optional<bool> backslashes = reader.file.backslashes_quotes)
    spec.backslashes = *backslashes ? record::Backslashes::kInQuotes : record::Backslashes::kData;
  return spec;
}

void RequireCentury(const std::string& format, const Settings& settings) {
  const std::string upper = ToUpper(format);
  const bool lacks_century = upper.find("YY") != std::string::npos && upper.find("YYYY") == std::string::npos;
  if (lacks_century && !settings.century_break && !settings.teradata_conversions)
    throw UserError(
        "FORMATIN has a year of two digits; the setting century_break must say which century that means");
}

record::Selection SelectionOf(const Producer& producer, const record::InputSpec& spec,
                              const std::vector<SchemaField>& fields, const Settings& settings,
                              const ValueRules& rules) {
  record::Selection selection{.where = producer.where, .most_unsplittable = producer.file.error_limit};
  for (const script::tpt::SelectedColumn& column : producer.columns)
    selection.outputs.push_back({column.name, column.value, column.type});
  for (size_t index = 0; index < spec.fields.size(); ++index) {
    const Type& type = spec.fields[index].type;
    const SchemaField& field = index < fields.size() ? fields[index] : SchemaField();
    try {
      if (field.form == Form::kVarDate) {
        if (type.IsCharacter()) RequireCentury(field.format_in, settings);
        selection.rewrites[index] = record::RewriteDate(type, field.format_in, field.format_out, rules);
      } else if (field.form == Form::kDeferred) {
        selection.rewrites[index] = record::RewriteFileName(field.type.IsBytes(), settings.charset, settings);
      } else if (IsInHex(producer, field)) {
        selection.rewrites[index] = record::RewriteHex();
      } else if (producer.file.empty_is_text) {
        selection.rewrites[index] = record::RewriteNull(type);
      } else if (producer.as_report && !type.HoldsText()) {
        selection.rewrites[index] = record::RewriteAsReport(type, rules);
      }
    } catch (Error& error) {
      error.Locate(field.place.Spot());
      throw;
    }
  }
  return selection;
}

std::vector<Column> NamedBySchema(const Producer& exporter, std::vector<Column> columns) {
  const size_t count = exporter.schema ? exporter.schema->fields.size() : 0;
  if (count > 0 && count != columns.size()) {
    throw Error(ReturnCode::kSevere,
                fmt::format("the SELECT of {} gives {} columns, but its schema has {}", exporter.name,
                            columns.size(), count),
                0, exporter.schema->place.Spot());
  }
  for (size_t index = 0; index < count; ++index) columns[index].name = exporter.schema->fields[index].name;
  GiveDistinctNames(columns);
  return columns;
}

// As written, but for a list.
std::vector<std::string> NamesOfFiles(const Producer& reader, const Settings& settings) {
  const std::string& path = reader.file.source.file;
  if (!reader.file.is_list) return {path};
  const std::string mapped = record::MapPath(path, settings);
  if (!RegularFileSize(mapped)) throw SevereError(fmt::format("cannot read the list of files {}", mapped));
  const std::string list = record::TextToUtf8(ReadFile(mapped), "");
  std::vector<std::string> names;
  for (size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
    end = std::min(list.find('\n', begin), list.size());
    if (const std::string_view name = Trim(std::string_view(list).substr(begin, end - begin)); !name.empty())
      names.emplace_back(name);
  }
  if (names.empty()) throw SevereError(fmt::format("the list {} names no file", mapped));
  return names;
}

}  // namespace

std::vector<Column> Input::Columns() const {
  std::vector<Column> columns;
  for (const record::Field& field : std::span(spec.fields).subspan(first_column))
    columns.push_back({.name = field.name, .type = field.type});
  return columns;
}

std::vector<std::string> FilesOf(const Producer& reader, const Settings& settings) {
  if (reader.file.source.file.empty()) return {};
  std::vector<std::string> files = {record::MapPath(reader.file.source.file, settings)};
  if (!reader.file.is_list || RegularFileSize(files.front()).value_or(0) == 0) return files;
  for (const std::string& name : NamesOfFiles(reader, settings))
    files.push_back(record::MapPath(name, settings));
  return files;
}

Input PreviewInput(const Producer& reader, const Consumer& consumer, const DescribeSchema& describe,
                   const Settings& settings, const ValueRules& rules) {
  const std::vector<SchemaField> fields = FieldsOfReader(reader, consumer, describe, settings, rules);
  const record::InputSpec spec = SpecOfFile(reader, reader.file.source, fields, settings, rules);
  return {&reader, record::WithSelection(spec, SelectionOf(reader, spec, fields, settings, rules), rules),
          reader.columns.empty() ? 0 : spec.fields.size()};
}

std::vector<TableName> RunQueries(JobRun& run, const Producer& exporter,
                                  const std::function<void(const std::vector<Column>&)>& on_columns,
                                  const std::function<void(const Batch&, size_t)>& on_rows) {
  OperatorSession session = run.Open(exporter.database);
  std::vector<Column> named;
  if (exporter.schema && exporter.schema->query) named = session.Describe(*exporter.schema);
  event::Bus& events = run.site().events;
  events.Emit(event::PhaseBegan{event::Phase::kAcquisition});
  const uint64_t limit = exporter.out_limit.value_or(UINT64_MAX);
  uint64_t rows = 0;
  const auto begin = [&](std::vector<Column> columns) {
    for (size_t index = 0; named.size() == columns.size() && index < columns.size(); ++index)
      columns[index].name = named[index].name;
    on_columns(NamedBySchema(exporter, std::move(columns)));
  };
  for (const sql::Statement& query : exporter.queries) {
    session.Select(query, begin, [&](const Batch& batch) {
      const size_t count = std::min<uint64_t>(batch.rows(), limit - rows);
      on_rows(batch, count);
      events.Emit(event::Progress{.records = rows += count});
      return rows < limit;
    });
  }
  events.Emit(event::PhaseEnded{event::Phase::kAcquisition});
  run.console.RowsExported(exporter.name, rows);
  return session.is_home() ? TablesReadBy(session.get(), exporter.queries) : std::vector<TableName>();
}

const std::vector<Input>& StepInputs::Get() {
  if (inputs_) return *inputs_;
  inputs_.emplace();
  for (const Producer& producer : step_.producers) {
    if (producer.kind == TptOperator::kReader) {
      AddFiles(producer);
    } else {
      AddRows(producer);
    }
  }
  return *inputs_;
}

std::string StepInputs::DigestOfRows() {
  std::string digests;
  for (const Input& input : Get()) digests += input.rows ? input.rows->digest() + ' ' : "";
  return digests;
}

void StepInputs::AddFiles(const Producer& reader) {
  job::JobSite& site = run_.site();
  const Consumer& consumer = step_.consumers.front();
  const auto describe = [&](const script::tpt::Schema& schema) {
    return run_.Open(schema.database.value_or(consumer.database)).Describe(schema);
  };
  const std::vector<SchemaField> fields =
      FieldsOfReader(reader, consumer, describe, site.settings, site.rules);
  record::InputSource source = reader.file.source;
  for (const std::string& name : NamesOfFiles(reader, site.settings)) {
    source.file = name;
    Input input{&reader, SpecOfFile(reader, source, fields, site.settings, site.rules)};
    if (step_.consumers.size() > 1 && (source.access_module || !record::Fingerprint(input.spec.source.file)))
      throw sql::ErrorAt(reader.place,
                         "several APPLY clauses each read the input, so it cannot be a pipe or a module");
    Add(std::move(input), fields);
    if (!source.skips_in_every_file) source.first_record = 1;
  }
}

void StepInputs::AddRows(const Producer& exporter) {
  std::vector<std::shared_ptr<record::RowFile>> results;
  const std::vector<TableName> sources = RunQueries(
      run_, exporter,
      [&](const std::vector<Column>& columns) {
        results.push_back(std::make_shared<record::RowFile>("the rows of " + exporter.name, columns));
      },
      [&](const Batch& rows, size_t count) { results.back()->Add(rows, count); });
  for (const std::shared_ptr<record::RowFile>& rows : results) {
    Add({&exporter, rows->AsInput(Utility::kTpt), 0, rows, sources},
        exporter.schema ? exporter.schema->fields : std::vector<SchemaField>());
  }
}

void StepInputs::Add(Input input, const std::vector<SchemaField>& fields) {
  job::JobSite& site = run_.site();
  const Producer& producer = *input.producer;
  record::Selection selection = SelectionOf(producer, input.spec, fields, site.settings, site.rules);
  // UNION ALL matches columns by position, and the first SELECT names them.
  if (!inputs_->empty()) {
    const std::vector<Column> first = inputs_->front().Columns();
    const auto is_namesake = [](const Column& a, const record::Field& b) { return SameName(a.name, b.name); };
    if (selection.outputs.empty() && !std::ranges::equal(first, input.spec.fields, is_namesake)) {
      for (const record::Field& field : input.spec.fields)
        selection.outputs.push_back({.value = {.kind = sql::ExpressionKind::kName, .text = field.name}});
    }
    if (!selection.outputs.empty() && selection.outputs.size() != first.size()) {
      throw sql::ErrorAt(producer.place, fmt::format("{} gives {} columns, but the step's first rows have {}",
                                                     producer.name, selection.outputs.size(), first.size()));
    }
    for (size_t index = 0; index < selection.outputs.size(); ++index)
      selection.outputs[index].name = first[index].name;
  }
  input.first_column = selection.outputs.empty() ? 0 : input.spec.fields.size();
  input.spec = record::WithSelection(std::move(input.spec), selection, site.rules);
  input.spec.events = &site.events;
  input.spec.import_number = static_cast<int>(inputs_->size()) + 1;
  inputs_->push_back(std::move(input));
}

}  // namespace longshore::run::tpt
