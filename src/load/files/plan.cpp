#include "load/files/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/catalog.h"
#include "load/files/columns.h"

namespace longshore::load {
namespace {

class FileLoadPlanner {
 public:
  FileLoadPlanner(const FileLoadRequest& request, engine::Session& session, const ValueRules& rules)
      : request_(request), session_(session), rules_(rules) {}

  FileLoadPlan Plan(const std::vector<DataFile>& files, const Settings& settings, bool whole) {
    FindTable();
    for (const DataFile& file : files) {
      FileShape shape = FindShape(file, request_, plan_.creates_table ? nullptr : &plan_.table, settings);
      if (shape.fields.empty()) {
        plan_.notes.push_back(file.name + " is empty.");
      } else {
        files_.push_back({std::move(shape)});
      }
    }
    MatchColumns();
    if (plan_.creates_table) {
      ChooseTypes();
    } else {
      for (SurveyedFile& file : files_) SurveyForOldTable(file, whole);
    }
    if (request_.mode == LoadMode::kReplace &&
        std::ranges::none_of(files_, &Survey::has_records, &SurveyedFile::survey)) {
      throw SevereError(
          fmt::format("the input has no records, so {} was not replaced", plan_.table.name.ToString()));
    }
    DescribeTask();
    return std::move(plan_);
  }

 private:
  void FindTable() {
    std::optional<Table> table = session_.catalog().Describe(request_.table);
    plan_.creates_table = !table;
    plan_.table = table ? std::move(*table) : Table{.name = session_.catalog().Resolve(request_.table)};
    if (plan_.creates_table && request_.mode == LoadMode::kDelete) {
      throw SevereError(fmt::format("there is no table {} to delete from", plan_.table.name.ToString()),
                        3807);
    }
  }

  void MatchColumns() {
    Table& table = plan_.table;
    NameFields(files_, request_, session_);
    if (plan_.creates_table) table.columns = ColumnsOfFields(files_);
    if (table.columns.empty())
      throw SevereError(fmt::format("the input has no columns to make {} from", table.name.ToString()));
    plan_.key = ChooseLoadKey(table, request_, plan_.creates_table);
    for (const size_t column : plan_.key) table.columns[column].not_null |= plan_.creates_table;
    for (SurveyedFile& file : files_) MatchFields(file, table, plan_.key, request_.mode);
  }

  // Keeps the spellings.
  void TakeColumnTypes(SurveyedFile& file) const {
    file.readings.resize(file.columns.size());
    for (size_t field = 0; field < file.columns.size(); ++field) {
      if (const std::optional<size_t> column = file.columns[field])
        file.readings[field].type = plan_.table.columns[*column].type;
    }
  }

  void SurveyForOldTable(SurveyedFile& file, bool whole) const {
    TakeColumnTypes(file);
    std::vector<Interest> interests;
    for (const FieldReading& reading : file.readings) {
      interests.push_back(reading.type.IsNumeric()    ? Interest::kNumbers
                          : reading.type.IsDateTime() ? Interest::kDates
                                                      : Interest::kNone);
    }
    for (;; whole = true) {
      file.survey = SurveyFile(file.shape, interests, whole);
      const std::optional<std::string> question = ChooseSpellings(file, request_.spelling, rules_, false);
      if (!question) return;
      if (whole) throw UserError(*question);
    }
  }

  // Every value is looked at, so that none can fail to fit.
  void ChooseTypes() {
    std::vector<Column>& columns = plan_.table.columns;
    for (const size_t column : FindColumns(plan_.table, request_.text, "--text"))
      columns[column].type = NewTextType();
    for (SurveyedFile& file : files_) {
      std::vector<Interest> interests;
      for (size_t field = 0; field < file.columns.size(); ++field) {
        const std::optional<size_t> column = file.columns[field];
        const bool is_open = column && !columns[*column].type.IsCharacter() && !file.shape.fields[field].type;
        interests.push_back(is_open ? Interest::kAnyType : Interest::kNone);
      }
      file.survey = SurveyFile(file.shape, interests, std::ranges::count(interests, Interest::kAnyType) > 0);
    }
    for (size_t column = 0; column < columns.size(); ++column) {
      if (!columns[column].type.IsCharacter())
        columns[column].type = ChooseType(files_, column, request_.spelling, plan_.notes);
    }
    for (SurveyedFile& file : files_) {
      TakeColumnTypes(file);
      if (const auto question = ChooseSpellings(file, request_.spelling, rules_, true))
        throw UserError(*question);
    }
    for (size_t column = 0; column < columns.size(); ++column) {
      if (IsUnsized(columns[column].type)) columns[column].type = SizeNumber(files_, column);
    }
    for (SurveyedFile& file : files_) TakeColumnTypes(file);
  }

  void DescribeTask() {
    constexpr int kCheckpointMinutes = 15;
    const TableName& name = plan_.table.name;
    const auto beside = [&](const char* prefix) { return TableName{name.database, prefix + name.name}; };
    script::ImportTask& task = plan_.task;
    task.targets.push_back({name, beside("wt_"), beside("et_"), beside("uv_")});
    task.options.checkpoint = {request_.checkpoint_records,
                               request_.checkpoint_records == 0 ? kCheckpointMinutes : 0};
    for (const SurveyedFile& file : files_) {
      ColumnList columns;
      for (const std::optional<size_t> column : file.columns) {
        if (column) columns.push_back(*column);
      }
      task.imports.push_back({.applies = {{.label = task.labels.size()}}});
      task.labels.push_back(LabelFor(plan_.table, columns, plan_.key, request_.mode));
      plan_.inputs.push_back(TypedInput(file.shape, file.readings, rules_));
      plan_.inputs.back().import_number = static_cast<int>(plan_.inputs.size());
      plan_.notes.insert(plan_.notes.end(), file.shape.notes.begin(), file.shape.notes.end());
    }
  }

  const FileLoadRequest& request_;
  engine::Session& session_;
  const ValueRules& rules_;
  std::vector<SurveyedFile> files_;
  FileLoadPlan plan_;
};

}  // namespace

FileLoadPlan PlanFileLoad(const FileLoadRequest& request, const std::vector<DataFile>& files,
                          engine::Session& session, const Settings& settings, const ValueRules& rules,
                          bool whole) {
  return FileLoadPlanner(request, session, rules).Plan(files, settings, whole);
}

}  // namespace longshore::load
