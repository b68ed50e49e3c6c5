#include "plan/macro_call.h"

#include <fmt/core.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/parser.h"

namespace longshore::plan {
namespace {

// Points a macro's statement at the fields of one layout.
class MacroArguments {
 public:
  MacroArguments(const sql::CreateMacro& macro, std::vector<std::string> fields, std::string database,
                 sql::Place place)
      : macro_(macro), fields_(std::move(fields)), database_(std::move(database)), place_(std::move(place)) {}

  void Fill(sql::Insert& insert) const {
    Qualify(insert.table);
    for (sql::Expression& value : insert.values) Fill(value);
  }

  void Fill(sql::Update& update) const {
    Qualify(update.table);
    for (sql::Assignment& assignment : update.assignments) Fill(assignment.value);
    if (update.where) Fill(*update.where);
  }

  void Fill(sql::Delete& deletion) const {
    Qualify(deletion.table);
    if (deletion.where) Fill(*deletion.where);
  }

 private:
  void Qualify(TableName& table) const {
    if (table.database.empty()) table.database = database_;
  }

  void Fill(sql::Expression& expression) const {
    expression.place = place_;
    for (sql::Expression& child : expression.children) Fill(child);
    if (expression.kind != sql::ExpressionKind::kParameter) return;
    for (size_t index = 0; index < fields_.size(); ++index) {
      const sql::ColumnDefinition& parameter = macro_.parameters[index];
      if (!SameName(parameter.name, expression.text)) continue;
      expression.text = fields_[index];
      expression = {.kind = sql::ExpressionKind::kCast,
                    .assigns = true,
                    .not_null = parameter.not_null,
                    .uppercase = parameter.uppercase,
                    .case_rule = parameter.case_rule,
                    .children = {expression},
                    .type = parameter.type,
                    .place = place_};
      return;
    }
  }

  const sql::CreateMacro& macro_;
  std::vector<std::string> fields_;
  std::string database_;
  sql::Place place_;
};

script::MacroKind KindOfMacro(const sql::CreateMacro& macro) {
  if (macro.body.size() != 1) return script::MacroKind::kNone;
  const auto& body = macro.body.front().body;
  if (const auto* update = std::get_if<sql::Update>(&body)) {
    return update->else_insert ? script::MacroKind::kUpsert : script::MacroKind::kUpdate;
  }
  if (std::holds_alternative<sql::Insert>(body)) return script::MacroKind::kInsert;
  return std::holds_alternative<sql::Delete>(body) ? script::MacroKind::kDelete : script::MacroKind::kNone;
}

}  // namespace

std::vector<sql::Statement> ExpandMacro(const script::Dml& dml, const script::Label& label,
                                        const record::InputSpec& input, const Schema& schema) {
  const TableName& name = std::get<sql::Execute>(dml.statement.body).macro;
  const sql::Place& place = dml.statement.place;
  const std::optional<std::string> definition = schema.macro(name);
  if (!definition) {
    throw Error(ReturnCode::kSevere, fmt::format("Macro '{}' does not exist.", name.ToString()), 3824,
                place.Spot());
  }
  const auto macro = std::get<sql::CreateMacro>(sql::ParseStatement(*definition).body);
  if (KindOfMacro(macro) != dml.macro_kind) {
    throw sql::ErrorAt(place, fmt::format("macro {} must hold one statement, of the kind that EXECUTE names",
                                          name.ToString()));
  }
  std::vector<std::string> fields = label.use;
  for (const record::Field& field : input.fields) {
    if (label.use.empty() && !field.filler) fields.push_back(field.name);
  }
  if (fields.size() != macro.parameters.size()) {
    throw sql::ErrorAt(place,
                       fmt::format("macro {} has {} parameters, but the label sends {} fields; list them "
                                   "with USE",
                                   name.ToString(), macro.parameters.size(), fields.size()));
  }
  const MacroArguments arguments(macro, std::move(fields), schema.resolve(name).database, place);
  sql::Statement statement = macro.body.front();
  statement.place = place;
  std::optional<sql::Insert> else_insert;
  if (auto* insert = std::get_if<sql::Insert>(&statement.body)) arguments.Fill(*insert);
  if (auto* deletion = std::get_if<sql::Delete>(&statement.body)) arguments.Fill(*deletion);
  if (auto* update = std::get_if<sql::Update>(&statement.body)) {
    arguments.Fill(*update);
    else_insert = std::exchange(update->else_insert, std::nullopt);
  }
  if (!else_insert) return {std::move(statement)};
  arguments.Fill(*else_insert);
  return {std::move(statement), {.body = std::move(*else_insert), .place = place}};
}

}  // namespace longshore::plan
