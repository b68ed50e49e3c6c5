#include "tasks/load/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/catalog.h"
#include "engine/table_probe.h"
#include "tasks/load/columns.h"
#include "tasks/load/detect/json_lines.h"
#include "tasks/load/detect/readings.h"
#include "tasks/load/nested_values.h"

namespace longshore::tasks {
namespace {

class FileLoadPlanner {
 public:
  FileLoadPlanner(const FileLoadRequest& request, engine::Session& session, const ValueRules& rules)
      : request_(request), session_(session), rules_(rules) {}

  FileLoadPlan Plan(const std::vector<DataFile>& files, const Settings& settings, bool whole) {
    FindTable();
    RequireOthersSpared(outline_.table);
    for (const DataFile& file : files) {
      FileShape shape =
          FindShape(file, request_, outline_.creates_table ? nullptr : &outline_.table, settings);
      if (shape.fields.empty()) {
        plan_.notes.push_back(file.name + " is empty.");
      } else {
        files_.push_back({std::move(shape)});
      }
    }
    MatchColumns();
    if (outline_.first_new_column < outline_.table.columns.size()) {
      SurveyForNewColumns(files_, outline_.table, outline_.first_new_column, request_, rules_, plan_.notes);
    } else {
      for (SurveyedFile& file : files_) SurveyForOldTable(file, outline_.table, request_, rules_, whole);
    }
    if (request_.mode == LoadMode::kReplace &&
        std::ranges::none_of(files_, &Survey::has_records, &SurveyedFile::survey)) {
      throw SevereError(
          fmt::format("the input has no records, so {} was not replaced", outline_.table.name.ToString()));
    }
    DescribeTask();
    return std::move(plan_);
  }

 private:
  void RequireOthersSpared(const Table& table) const {
    if (request_.mode != LoadMode::kReplace || request_.cascades || table.emptied_with.empty()) return;
    throw OtherTableError(table, table.emptied_with.front().ToString());
  }

  void FindTable() {
    const TableName name = session_.catalog().AlongSearchPath(request_.table);
    std::optional<Table> table = session_.catalog().Describe(name);
    if (!table && engine::TableProbe(session_, name).kind() == engine::TableProbe::Kind::kView)
      throw UserError(fmt::format("{} is a view; load the table that it shows", name.ToString()));
    outline_.creates_table = !table;
    outline_.table = table ? std::move(*table) : Table{.name = session_.catalog().Resolve(name)};
    if (outline_.creates_table && request_.mode == LoadMode::kDelete) {
      throw SevereError(fmt::format("there is no table {} to delete from", outline_.table.name.ToString()),
                        3807);
    }
    if (outline_.creates_table && !request_.may_create) {
      throw SevereError(fmt::format("there is no table {}, and --no-create forbids making it",
                                    outline_.table.name.ToString()),
                        3807);
    }
    outline_.first_new_column = outline_.table.columns.size();
  }

  // While the fields have the files' own names.
  void OutlineFiles() {
    constexpr std::array kFormats = {"csv", "jsonl", "parquet"};
    for (const SurveyedFile& file : files_) {
      const FileShape& shape = file.shape;
      outline_.files.push_back({shape.file.name, kFormats.at(static_cast<size_t>(shape.kind)),
                                shape.kind == FileKind::kDelimited ? shape.format.delimiter : ""});
      for (const FileField& field : shape.fields) {
        if (!field.is_padding) outline_.files.back().fields.push_back({field.name});
      }
    }
  }

  void MatchColumns() {
    Table& table = outline_.table;
    OutlineFiles();
    NameFields(files_, request_, session_);
    if (outline_.creates_table || request_.adds_columns) AddColumnsOfFields(table, files_);
    if (table.columns.empty())
      throw SevereError(fmt::format("the input has no columns to make {} from", table.name.ToString()));
    outline_.key = ChooseLoadKey(table, request_, outline_.creates_table);
    for (const size_t column : outline_.key) table.columns[column].not_null |= outline_.creates_table;
    for (SurveyedFile& file : files_) MatchFields(file, table, outline_.key, request_.mode);
  }

  void DescribeTask() {
    constexpr int kCheckpointMinutes = 15;
    const TableName& name = outline_.table.name;
    const auto beside = [&](const char* prefix) {
      TableName own{name.database, prefix + name.name};
      const engine::TableProbe::Kind kind = engine::TableProbe(session_, own).kind();
      if (kind != engine::TableProbe::Kind::kAbsent && kind != engine::TableProbe::Kind::kAuxiliary)
        own.name.insert(0, "longshore_");
      return own;
    };
    script::ImportTask& task = plan_.task;
    task.targets.push_back({name, beside("wt_"), beside("et_"), beside("uv_")});
    task.options.checkpoint = {request_.checkpoint_records,
                               request_.checkpoint_records == 0 ? kCheckpointMinutes : 0};
    for (SurveyedFile& file : files_) {
      std::vector<LoadOutline::Field>& outlined = outline_.files[task.imports.size()].fields;
      for (size_t field = 0; field < outlined.size(); ++field)
        outlined[field].column = file.shape.fields[field].name;
      task.imports.push_back({.applies = DescribeApplies(file)});
      plan_.inputs.push_back(TypedInput(file.shape, StoredReadings(file, outline_.table), rules_));
      if (file.shape.kind != FileKind::kDelimited) {
        plan_.inputs.back() = WithNestedValues(plan_.inputs.back(), file.columns, outline_.table,
                                               session_.abilities().is_embedded);
      }
      plan_.inputs.back().import_number = static_cast<int>(plan_.inputs.size());
      plan_.notes.insert(plan_.notes.end(), file.shape.notes.begin(), file.shape.notes.end());
    }
  }

  // The fields for which a line that lacks them differs from one that has null.
  [[nodiscard]] std::vector<size_t> FieldsMissedByLines(const SurveyedFile& file) const {
    std::vector<size_t> fields;
    for (size_t field = 0; field < file.columns.size() && !request_.missing_is_null; ++field) {
      const std::optional<size_t> column = file.columns[field];
      if (!column || !file.shape.fields[field].is_optional) continue;
      const bool is_key = std::ranges::count(outline_.key, *column) > 0;
      const bool finds_row = request_.mode == LoadMode::kUpsert || request_.mode == LoadMode::kDelete;
      if (finds_row ? !is_key : GetsValueByItself(outline_.table.columns[*column])) fields.push_back(field);
    }
    return fields;
  }

  [[nodiscard]] bool MayInsert(const ColumnList& named) const {
    return request_.mode != LoadMode::kUpsert ||
           std::ranges::none_of(outline_.table.StoredColumns(), [&](size_t column) {
             return std::ranges::count(named, column) == 0 && NeedsValue(outline_.table, column);
           });
  }

  // One, or one for each set of keys that the JSON lines have.
  std::vector<script::Apply> DescribeApplies(SurveyedFile& file) {
    std::vector<script::Label>& labels = plan_.task.labels;
    ColumnList named;
    for (const std::optional<size_t> column : file.columns) {
      if (column) named.push_back(*column);
    }
    const std::vector<size_t> fields = FieldsMissedByLines(file);
    if (fields.empty()) {
      labels.push_back(LabelFor(outline_, named, request_, MayInsert(named)));
      return {{.label = labels.size() - 1}};
    }
    FindKeySets(file.shape, fields);
    std::vector<script::Apply> applies;
    for (const auto& [present, number] : file.shape.key_sets.numbers) {
      ColumnList columns = named;
      for (size_t index = 0; index < fields.size(); ++index) {
        if (!present[index]) std::erase(columns, file.columns[fields[index]].value_or(0));
      }
      applies.push_back({.label = labels.size(), .where = HasKeySet(number)});
      labels.push_back(LabelFor(outline_, columns, request_, MayInsert(columns)));
    }
    return applies;
  }

  const FileLoadRequest& request_;
  engine::Session& session_;
  const ValueRules& rules_;
  std::vector<SurveyedFile> files_;
  FileLoadPlan plan_;
  LoadOutline& outline_ = plan_.outline;
};

}  // namespace

FileLoadPlan PlanFileLoad(const FileLoadRequest& request, const std::vector<DataFile>& files,
                          engine::Session& session, const Settings& settings, const ValueRules& rules,
                          bool whole) {
  return FileLoadPlanner(request, session, rules).Plan(files, settings, whole);
}

}  // namespace longshore::tasks
