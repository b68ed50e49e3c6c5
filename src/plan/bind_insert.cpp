#include "plan/bind_insert.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sql/parser.h"

namespace longshore::plan {
namespace {

using WrittenValues = std::vector<std::optional<sql::Expression>>;  // by column of the table

bool FillsItself(const Column& column) {
  return column.generated || column.engine_default || !column.default_sql.empty();
}

WrittenValues ValuesByFieldName(const sql::Place& place, const Target& target,
                                const record::InputSpec& input) {
  WrittenValues values(target.table.columns.size());
  for (const Target::VisibleColumn& visible : target.columns) {
    if (const auto field = input.Find(visible.name); field && !input.fields[field->index].filler) {
      values[visible.column] = {
          .kind = sql::ExpressionKind::kParameter, .text = visible.name, .place = place};
    } else if (!FillsItself(target.table.columns[visible.column])) {
      throw sql::ErrorAt(
          place, fmt::format("INSERT {}.* needs a field for each column, but the layout has no field {}",
                             target.table.name.name, visible.name));
    }
  }
  return values;
}

ColumnList ColumnsWritten(const sql::Insert& insert, const sql::Place& place, const Target& target) {
  ColumnList columns;
  for (const std::string& name : insert.columns) columns.push_back(RequireColumn(target, name, place));
  if (!insert.columns.empty() || insert.values.empty()) return columns;
  for (const Target::VisibleColumn& visible : target.columns) columns.push_back(visible.column);
  if (columns.size() != insert.values.size()) {
    std::erase_if(columns, [&](size_t column) { return target.table.columns[column].generated; });
  }
  return columns;
}

WrittenValues ValuesAsListed(const sql::Insert& insert, const sql::Place& place, const Target& target) {
  const ColumnList columns = ColumnsWritten(insert, place, target);
  if (columns.size() != insert.values.size()) {
    const bool too_few = insert.values.size() < columns.size();
    throw Error(ReturnCode::kUserError,
                fmt::format("the INSERT has {} values for {} columns of {}", insert.values.size(),
                            columns.size(), insert.table.ToString()),
                too_few ? 3812 : 3813, place.Spot());
  }
  WrittenValues values(target.table.columns.size());
  for (size_t index = 0; index < columns.size(); ++index) {
    if (values[columns[index]]) {
      throw sql::ErrorAt(place, fmt::format("the INSERT names the column {} twice", insert.columns[index]));
    }
    if (insert.values[index].kind != sql::ExpressionKind::kDefault)
      values[columns[index]] = insert.values[index];
  }
  return values;
}

}  // namespace

eval::Scope DmlScope(const Target& target, const record::InputSpec& input) {
  eval::Scope scope = target.RowScope();
  scope.parameter = [&input](std::string_view name) {
    std::optional<eval::Input> field = input.Find(name);
    // In SQL, a field takes the session's case rule.
    if (field) field->type.case_specific = false;
    return field;
  };
  return scope;
}

size_t RequireColumn(const Target& target, const std::string& name, const sql::Place& place) {
  if (const std::optional<size_t> column = target.FindColumn(name)) return *column;
  std::string known;
  for (const Target::VisibleColumn& visible : target.columns)
    known += (known.empty() ? "" : ", ") + visible.name;
  throw Error(ReturnCode::kUserError,
              fmt::format("no column named {} in {}; it has {}", name, target.table.name.ToString(), known),
              5628, place.Spot());
}

eval::Expression BindColumnValue(const sql::Expression& value, const Column& column, const eval::Scope& scope,
                                 const ValueRules& rules) {
  if (value.kind == sql::ExpressionKind::kDefault) {
    if (column.engine_default) {
      throw sql::ErrorAt(value.place, fmt::format("only an INSERT can use the default of {}", column.name));
    }
    sql::Expression written = sql::ParseExpression(column.default_sql.empty() ? "NULL" : column.default_sql);
    written.place = value.place;
    return BindColumnValue(written, column, {}, rules);
  }
  try {
    eval::Expression bound = eval::Expression::Bind(value, scope, rules).AssignedTo(column.type, rules);
    if (column.uppercase) bound = bound.UpperCased();
    if (bound.Reads(eval::Source::kRecord).empty() && bound.Reads(eval::Source::kRow).empty()) {
      Arena arena;
      Value constant = Value::Null();
      if (const Fault fault = bound.Evaluate({}, arena, constant)) {
        throw UserError(fmt::format("the value for {} {}", column.name, fault.reason));
      }
    }
    return bound;
  } catch (Error& error) {
    error.Locate(value.place.Spot());
    throw;
  }
}

InsertedRow BindInsert(const sql::Insert& insert, const sql::Place& place, const Target& target,
                       const record::InputSpec& input, const ValueRules& rules) {
  if (insert.query) throw sql::ErrorAt(place, "a load cannot use INSERT ... SELECT; run it outside the task");
  const WrittenValues values =
      insert.all_fields ? ValuesByFieldName(place, target, input) : ValuesAsListed(insert, place, target);
  const eval::Scope scope{.parameter = DmlScope(target, input).parameter};
  const sql::Expression omitted{.kind = sql::ExpressionKind::kDefault, .place = place};
  InsertedRow row;
  for (size_t index = 0; index < values.size(); ++index) {
    const Column& column = target.table.columns[index];
    const std::optional<sql::Expression>& value = values[index];
    // A load without a script keeps the identities that it is given, as COPY does.
    const bool by_engine =
        (column.identity == Identity::kAlways && !rules.plain) || (column.engine_default && !value);
    const bool defaulted = by_engine || column.identity != Identity::kNone;
    if (defaulted) row.defaulted.push_back(index);
    if (by_engine || column.generated) {
      row.operands.emplace_back(eval::Expression::Constant(Value::Null(), column.type), column.name, false);
      continue;
    }
    const bool not_null =
        column.not_null && !defaulted && !target.table.TriggerMaySet(WriteKind::kInsert, index);
    if (not_null && !value && column.default_sql.empty()) {
      throw Error(
          ReturnCode::kUserError,
          fmt::format("the INSERT gives no value for {}, which is NOT NULL and has no default", column.name),
          3811, place.Spot());
    }
    row.operands.emplace_back(BindColumnValue(value.value_or(omitted), column, scope, rules), column.name,
                              not_null);
  }
  return row;
}

}  // namespace longshore::plan
