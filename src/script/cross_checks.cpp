#include "script/cross_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "sql/grammar.h"

namespace longshore::script {
namespace {

const record::LayoutField* FieldNamed(const record::Layout& layout, std::string_view name) {
  const auto field = std::find_if(layout.fields.begin(), layout.fields.end(),
                                  [&](const record::LayoutField& f) { return SameName(f.name, name); });
  return field == layout.fields.end() ? nullptr : &*field;
}

template <typename Visit>
void ForEachNode(const sql::Expression& tree, const Visit& visit) {
  visit(tree);
  for (const sql::Expression& child : tree.children) ForEachNode(child, visit);
}

bool IsBareName(const sql::Expression& node) {
  return node.kind == sql::ExpressionKind::kName && node.table.name.empty();
}

void ComplainOfColon(Command& command, const sql::Expression& name) {
  command.Complain(name.place, fmt::format("a field needs a colon before it: write :{}", name.text));
}

// `has_row` is false in VALUES, where no name can be a column.
void CheckValue(Command& command, const record::Layout& layout, const sql::Expression& value, bool has_row) {
  ForEachNode(value, [&](const sql::Expression& node) {
    if (node.query)
      command.Complain(node.place, "a subquery is not allowed in a statement that runs for each record");
    if (node.kind == sql::ExpressionKind::kParameter) {
      CheckFieldName(command, layout, node.text, node.place);
      const record::LayoutField* field = FieldNamed(layout, node.text);
      if (field != nullptr && field->kind == record::FieldKind::kFiller) {
        command.Complain(node.place,
                         fmt::format("{} is a .FILLER, which DML cannot use; make it a .FIELD", node.text));
      }
    } else if (!has_row && IsBareName(node) && !IsStandIn(node.text)) {
      ComplainOfColon(command, node);
    }
  });
  CheckComparedNames(command, layout, value);
}

void CheckPlainSql(Command& command, const sql::Statement& statement) {
  const auto& body = statement.body;
  const std::string_view utility = TraitsOf(command.utility()).name;
  const auto* band = std::get_if<sql::SetQueryBand>(&body);
  const auto* insert = std::get_if<sql::Insert>(&body);
  bool uses_fields = insert != nullptr && insert->all_fields;
  for (size_t index = 0; insert != nullptr && index < insert->values.size(); ++index) {
    ForEachNode(insert->values[index], [&](const sql::Expression& node) {
      uses_fields |= node.kind == sql::ExpressionKind::kParameter;
    });
  }
  if (std::holds_alternative<sql::Query>(body) || std::holds_alternative<sql::Show>(body) ||
      std::holds_alternative<sql::Help>(body)) {
    command.Complain(fmt::format("{} cannot run {}; use longshore sql", utility, statement.verb));
  } else if (std::holds_alternative<sql::TransactionControl>(body) ||
             (band != nullptr && band->for_transaction)) {
    command.Complain(
        fmt::format("a {} script has no transactions: each statement commits by itself", utility));
  } else if (uses_fields) {
    command.Complain(TraitsOf(command.utility()).is_dotted()
                         ? "this INSERT uses fields, so it needs a .BEGIN and a .DML LABEL before it"
                         : "this INSERT needs a BEGIN LOADING before it");
  }
}

}  // namespace

const TableName* ChangedTable(const sql::Statement& statement) {
  if (const auto* insert = std::get_if<sql::Insert>(&statement.body)) return &insert->table;
  if (const auto* update = std::get_if<sql::Update>(&statement.body)) return &update->table;
  if (const auto* deletion = std::get_if<sql::Delete>(&statement.body)) return &deletion->table;
  return nullptr;
}

void AddField(Command& command, record::Layout& layout, record::LayoutField field) {
  if (layout.fields.size() == kMostColumns) {
    throw sql::ErrorAt(field.place, fmt::format("a layout has at most {} fields", kMostColumns));
  }
  const record::LayoutField* earlier =
      field.name.empty() || IsStandIn(field.name) ? nullptr : FieldNamed(layout, field.name);
  if (earlier != nullptr && earlier->kind == record::FieldKind::kFiller &&
      field.kind == record::FieldKind::kFiller) {
    field.name.clear();  // generated scripts call every filler the same
  } else if (earlier != nullptr) {
    return command.Complain(field.place, fmt::format("the field {} is defined twice", field.name));
  }
  layout.fields.push_back(std::move(field));
}

void CheckFieldName(Command& command, const record::Layout& layout, const std::string& name,
                    const sql::Place& place) {
  if (FieldNamed(layout, name) != nullptr) return;
  std::vector<std::string> names;
  for (const record::LayoutField& field : layout.fields) {
    if (field.kind == record::FieldKind::kTable || MayBeSameName(field.name, name)) return;
    if (!field.name.empty()) names.push_back(field.name);
  }
  command.Complain(
      place, fmt::format("no field named {}; {} has {}", name,
                         layout.name.empty() ? "DEFINE" : "the layout " + layout.name, ListNames(names)));
}

void CheckFieldNames(Command& command, const record::Layout& layout, const sql::Expression& expression) {
  ForEachNode(expression, [&](const sql::Expression& node) {
    if (node.kind == sql::ExpressionKind::kName) CheckFieldName(command, layout, node.text, node.place);
  });
}

void CheckLayout(Command& command, const record::Layout& layout) {
  if (layout.fields.empty())
    command.Complain(layout.place, fmt::format("the layout {} has no fields", layout.name));
  for (const record::LayoutField& field : layout.fields) {
    if (field.null_if) CheckFieldNames(command, layout, *field.null_if);
    if (field.derivation) CheckFieldNames(command, layout, *field.derivation);
  }
}

void CheckComparedNames(Command& command, const record::Layout& layout, const sql::Expression& condition) {
  ForEachNode(condition, [&](const sql::Expression& node) {
    if (node.kind != sql::ExpressionKind::kEqual) return;
    const sql::Expression& name = node.children[IsBareName(node.children[1]) ? 1 : 0];
    const auto is_it = [&](const sql::Expression& side) {
      return side.kind == sql::ExpressionKind::kName && SameName(side.text, name.text);
    };
    if (IsBareName(name) && std::ranges::all_of(node.children, is_it) &&
        FieldNamed(layout, name.text) != nullptr)
      ComplainOfColon(command, name);
  });
}

void CheckStatementFields(Command& command, const record::Layout& layout, const sql::Statement& statement) {
  if (const auto* insert = std::get_if<sql::Insert>(&statement.body)) {
    if (insert->query)
      command.Complain(statement.place,
                       "INSERT ... SELECT cannot run for each record; put it outside the task");
    for (const sql::Expression& value : insert->values) CheckValue(command, layout, value, false);
  } else if (const auto* update = std::get_if<sql::Update>(&statement.body)) {
    for (const sql::Assignment& assignment : update->assignments)
      CheckValue(command, layout, assignment.value, true);
    if (update->where) CheckValue(command, layout, *update->where, true);
  } else if (const auto* deletion = std::get_if<sql::Delete>(&statement.body);
             deletion != nullptr && deletion->where) {
    CheckValue(command, layout, *deletion->where, true);
  }
}

Step ReadPlainSql(Command& command) {
  Sql step{sql::ReadStatement(command.cursor())};
  command.Finish();
  CheckPlainSql(command, step.statement);
  return command.MakeStep(std::move(step));
}

}  // namespace longshore::script
