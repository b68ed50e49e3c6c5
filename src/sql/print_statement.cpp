#include <fmt/core.h>

#include <array>

#include "sql/print.h"
#include "sql/print_parts.h"

namespace longshore::sql {
namespace {

std::string_view KeywordOf(ObjectKind kind) {
  constexpr std::array<std::string_view, 8> kWords = {
      "TABLE", "VIEW", "MACRO", "DATABASE", "COLUMN", "JOIN INDEX", "ERROR TABLE FOR", "TEMPORARY TABLE"};
  return kWords[static_cast<size_t>(kind)];
}

std::string PrintAssignment(const Assignment& assignment) {
  const std::string value = Print(assignment.value);
  return assignment.column.empty() ? value : PrintName(assignment.column) + " = " + value;
}

// A first value such as a = 1 would read as an assignment.
std::string PrintFirstValueSafely(const Expression& first, std::string list) {
  const std::string text = Print(first);
  return text.find(" = ") == std::string::npos ? list : list.replace(0, text.size(), '(' + text + ')');
}

std::string PrintIndex(const Index& index, std::string_view kind) {
  return fmt::format("{}{}{}{}", Provided(index.unique, "UNIQUE "), kind,
                     index.name.empty() ? "" : ' ' + PrintName(index.name), PrintNameList(index.columns));
}

std::string PrintSecondaryIndex(const Index& index) { return PrintIndex(index, "INDEX"); }

std::string PrintColumns(const std::vector<ColumnDefinition>& columns) {
  return PrintEach(columns, [](const ColumnDefinition& column) { return Print(column); });
}

std::string PrintIdentity(const ColumnDefinition& column) {
  if (column.identity == Identity::kNone) return "";
  const IdentityOptions& options = column.identity_options;
  const auto option = [](std::string_view name, std::optional<int64_t> value) {
    return value ? fmt::format("{} {} ", name, *value) : "";
  };
  return fmt::format(" GENERATED {} AS IDENTITY ({}{}{}{}{}CYCLE)",
                     column.identity == Identity::kAlways ? "ALWAYS" : "BY DEFAULT",
                     option("START WITH", options.start), option("INCREMENT BY", options.increment),
                     option("MINVALUE", options.minimum), option("MAXVALUE", options.maximum),
                     Provided(!options.cycle, "NO "));
}

std::string PrintDefault(const Expression& value) {
  const Expression& magnitude = value.kind == ExpressionKind::kNegate ? value.children.front() : value;
  const bool operand = magnitude.children.empty() || magnitude.kind == ExpressionKind::kFunction;
  return operand ? " DEFAULT " + Print(value) : " DEFAULT (" + Print(value) + ')';
}

std::string PrintAlteration(const Alteration& alteration) {
  switch (alteration.kind) {
    case Alteration::Kind::kAddColumn:
      return "ADD " + Print(alteration.column);
    case Alteration::Kind::kDropColumn:
      return "DROP " + PrintName(alteration.name);
    case Alteration::Kind::kRenameColumn:
      return fmt::format("RENAME {} TO {}", PrintName(alteration.name), PrintName(alteration.new_name));
    case Alteration::Kind::kAddConstraint:
      return "ADD " + Print(alteration.constraint);
    case Alteration::Kind::kDropConstraint:
      break;
  }
  return alteration.name.empty() ? "DROP " + Print(alteration.constraint)
                                 : "DROP CONSTRAINT " + PrintName(alteration.name);
}

std::string PrintLock(const Lock& lock) {
  constexpr std::array<std::string_view, 4> kLevels = {"ACCESS", "READ", "WRITE", "EXCLUSIVE"};
  const std::string object = (lock.scope == Lock::Scope::kTable ? "TABLE " : "DATABASE ") + Print(lock.name);
  return fmt::format("LOCKING {} FOR {} {}", lock.scope == Lock::Scope::kRow ? "ROW" : object,
                     kLevels[static_cast<size_t>(lock.level)], Provided(lock.nowait, "NOWAIT "));
}

std::string PrintBody(const Query& query) { return Print(query); }

std::string PrintBody(const Insert& insert) {
  const std::string head = "INSERT INTO " + Print(insert.table) + PrintNameList(insert.columns);
  if (insert.all_fields) return head + ".*";
  if (insert.query) return head + ' ' + Print(*insert.query);
  if (insert.values.empty()) return head + " DEFAULT VALUES";
  return fmt::format("{} VALUES ({})", head,
                     PrintFirstValueSafely(insert.values.front(), PrintExpressions(insert.values)));
}

std::string PrintBody(const Update& update) {
  return fmt::format("UPDATE {}{}{} SET {}{}{}", Print(update.table), PrintAlias(update.alias),
                     PrintFrom(update.from), PrintEach(update.assignments, PrintAssignment),
                     PrintClause("WHERE", update.where),
                     update.else_insert ? " ELSE " + PrintBody(*update.else_insert) : "");
}

std::string PrintBody(const Delete& deletion) {
  std::vector<FromItem> tables = {{.table = deletion.table, .alias = deletion.alias}};
  tables.insert(tables.end(), deletion.from.begin(), deletion.from.end());
  return "DELETE" + PrintFrom(tables) + PrintClause("WHERE", deletion.where);
}

std::string PrintBody(const Merge& merge) {
  const std::string source = PrintFrom({merge.source}).substr(std::string_view(" FROM ").size());
  std::string text =
      fmt::format("MERGE INTO {}{} USING {} ON {}", Print(merge.table), PrintAlias(merge.alias),
                  merge.source.sides.empty() ? source : '(' + source + ')', Print(merge.on));
  if (merge.deletes) text += " WHEN MATCHED THEN DELETE";
  if (!merge.assignments.empty())
    text += " WHEN MATCHED THEN UPDATE SET " + PrintEach(merge.assignments, PrintAssignment);
  if (!merge.insert) return text;
  const std::vector<Expression>& values = merge.insert->values;
  return fmt::format("{} WHEN NOT MATCHED THEN INSERT{} VALUES ({})", text,
                     PrintNameList(merge.insert->columns),
                     PrintFirstValueSafely(values.front(), PrintExpressions(values)));
}

std::string PrintBody(const CreateTable& table) {
  constexpr std::array<std::string_view, 3> kLives = {"", "VOLATILE ", "GLOBAL TEMPORARY "};
  std::string text = fmt::format(
      "CREATE {}{}TABLE {}", Provided(table.is_set.has_value(), table.is_set == true ? "SET " : "MULTISET "),
      kLives[static_cast<size_t>(table.life)], Print(table.table));
  std::string elements = PrintColumns(table.columns);
  for (const Constraint& constraint : table.constraints)
    elements += Provided(!elements.empty(), ", ") + Print(constraint);
  if (!elements.empty()) text += " (" + elements + ')';
  if (table.as_table || table.as_query) {
    text += fmt::format(" AS {} WITH {}DATA",
                        table.as_table ? Print(*table.as_table) : '(' + Print(*table.as_query) + ')',
                        Provided(!table.with_data, "NO "));
  }
  if (table.primary_index) text += ' ' + PrintIndex(*table.primary_index, "PRIMARY INDEX");
  text += Provided(table.no_primary_index, " NO PRIMARY INDEX");
  if (table.partitioning) text += " PARTITION BY " + table.partitioning->sql;
  for (const Index& index : table.indexes) text += ' ' + PrintSecondaryIndex(index);
  return text + Provided(table.preserve_rows, " ON COMMIT PRESERVE ROWS");
}

std::string PrintBody(const AlterTable& alter) {
  return "ALTER TABLE " + Print(alter.table) +
         (alter.alterations.empty() ? ", NO FALLBACK" : ' ' + PrintEach(alter.alterations, PrintAlteration));
}

std::string PrintBody(const CreateIndex& create) {
  return fmt::format("CREATE {} ON {}", PrintEach(create.indexes, PrintSecondaryIndex), Print(create.table));
}

std::string PrintBody(const DropIndex& drop) {
  return fmt::format("DROP {} ON {}", PrintSecondaryIndex(drop.index), Print(drop.table));
}

std::string PrintBody(const CreateErrorTable& create) {
  return fmt::format("CREATE ERROR TABLE {} FOR {}", Print(create.name), Print(create.table));
}

std::string PrintBody(const Drop& drop) {
  return fmt::format("DROP {} {}", KeywordOf(drop.kind), Print(drop.name));
}

std::string PrintBody(const Rename& rename) {
  return fmt::format("RENAME {} {} TO {}", KeywordOf(rename.kind), Print(rename.from), Print(rename.to));
}

std::string PrintBody(const CreateView& view) {
  return fmt::format("{} VIEW {}{} AS {}{}", view.replace ? "REPLACE" : "CREATE", Print(view.name),
                     PrintNameList(view.columns), Print(*view.query),
                     Provided(view.check_option, " WITH CHECK OPTION"));
}

std::string PrintBody(const CreateMacro& macro) {
  return fmt::format(
      "{} MACRO {}{} AS ({})", macro.replace ? "REPLACE" : "CREATE", Print(macro.name),
      macro.parameters.empty() ? "" : " (" + PrintColumns(macro.parameters) + ')',
      PrintEach(macro.body, [](const Statement& statement) { return Print(statement) + ';'; }, " "));
}

std::string PrintBody(const Execute& execute) {
  if (execute.arguments.empty()) return "EXECUTE " + Print(execute.macro);
  const Assignment& first = execute.arguments.front();
  const std::string list = PrintEach(execute.arguments, PrintAssignment);
  return fmt::format("EXECUTE {} ({})", Print(execute.macro),
                     first.column.empty() ? PrintFirstValueSafely(first.value, list) : list);
}

std::string PrintBody(const CreateJoinIndex& create) { return create.sql; }
std::string PrintBody(const NoEffect& statement) { return statement.sql; }
std::string PrintBody(const CreateDatabase& create) { return "CREATE DATABASE " + PrintName(create.name); }
std::string PrintBody(const DeleteDatabase& deletion) {
  return "DELETE DATABASE " + PrintName(deletion.name);
}
std::string PrintBody(const SetDatabase& set) { return "DATABASE " + PrintName(set.name); }
std::string PrintBody(const CollectStatistics& collect) {
  return "COLLECT STATISTICS ON " + Print(collect.table);
}
std::string PrintBody(const Show& show) {
  return fmt::format("SHOW {} {}", KeywordOf(show.kind), Print(show.name));
}
std::string PrintBody(const Help& help) {
  constexpr auto kTopics =
      std::to_array<std::string_view>({"", "COLUMN", "INDEX", "STATISTICS", "SESSION", "VOLATILE TABLE"});
  std::string text = fmt::format("HELP {}", help.topic == Help::Topic::kObject
                                                ? KeywordOf(help.kind)
                                                : kTopics.at(static_cast<size_t>(help.topic)));
  if (!help.name.name.empty()) text += ' ' + Print(help.name);
  return help.topic == Help::Topic::kColumn
             ? text + '.' + (help.column.empty() ? "*" : PrintName(help.column))
             : text;
}

std::string PrintBody(const Explain& explain) { return "EXPLAIN " + Print(*explain.statement); }

std::string PrintBody(const Grant& grant) {
  const std::string what = PrintEach(grant.privileges, [](const std::string& words) { return words; }) +
                           " ON " + Print(grant.object);
  const std::string who = PrintEach(grant.grantees, PrintName);
  return grant.revoke
             ? fmt::format("REVOKE {}{} FROM {}", Provided(grant.grant_option, "GRANT OPTION FOR "), what,
                           who)
             : fmt::format("GRANT {} TO {}{}", what, who, Provided(grant.grant_option, " WITH GRANT OPTION"));
}

std::string PrintBody(const Comment& comment) {
  return fmt::format("COMMENT ON {} {}{}{}", KeywordOf(comment.kind), Print(comment.object),
                     comment.column.empty() ? "" : '.' + PrintName(comment.column),
                     comment.text ? " IS " + PrintString(*comment.text) : "");
}

std::string PrintBody(const SetQueryBand& set) {
  return fmt::format("SET QUERY_BAND = {}{} FOR {}", set.band.empty() ? "NONE" : PrintString(set.band),
                     Provided(set.update, " UPDATE"), set.for_transaction ? "TRANSACTION" : "SESSION");
}

std::string PrintBody(const SetDateForm& set) {
  return fmt::format("SET SESSION DATEFORM = {}", set.ansi ? "ANSIDATE" : "INTEGERDATE");
}

std::string PrintBody(const TransactionControl& control) {
  constexpr std::array<std::string_view, 4> kWords = {"BEGIN TRANSACTION", "END TRANSACTION", "COMMIT",
                                                      "ROLLBACK"};
  return fmt::format("{}{}{}{}", kWords[static_cast<size_t>(control.kind)],
                     control.message.empty() ? "" : ' ' + PrintString(control.message),
                     PrintFrom(control.from), PrintClause("WHERE", control.where));
}

std::string PrintBody(const ReleaseMload& release) {
  return "RELEASE MLOAD " + PrintEach(release.tables, [](const TableName& table) { return Print(table); }) +
         Provided(release.in_apply, " IN APPLY");
}

}  // namespace

std::string Print(const ColumnDefinition& column) {
  const CaseRule case_rule = column.type.case_specific ? CaseRule::kSpecific : column.case_rule;
  return PrintName(column.name) + (column.type.kind == TypeKind::kNull ? "" : ' ' + TypeName(column.type)) +
         PrintAttributes(column.type, case_rule, column.uppercase) +
         (column.title ? " TITLE " + PrintString(*column.title) : "") +
         Provided(column.not_null, " NOT NULL") + Provided(column.nullable, " NULL") +
         (column.default_value ? PrintDefault(*column.default_value) : "") + PrintIdentity(column);
}

std::string Print(const Constraint& constraint) {
  const std::string head = constraint.name.empty() ? "" : "CONSTRAINT " + PrintName(constraint.name) + ' ';
  if (constraint.condition) return head + "CHECK (" + Print(*constraint.condition) + ')';
  const std::string columns = PrintNameList(constraint.columns);
  if (constraint.kind != Constraint::Kind::kForeignKey) {
    return head + (constraint.kind == Constraint::Kind::kUnique ? "UNIQUE" : "PRIMARY KEY") + columns;
  }
  return fmt::format("{}FOREIGN KEY{} REFERENCES {}{}{}", head, columns,
                     Provided(!constraint.enforced, "WITH NO CHECK OPTION "), Print(constraint.parent),
                     PrintNameList(constraint.parent_columns));
}

std::string Print(const Statement& statement) {
  return PrintEach(statement.locks, PrintLock, "") +
         std::visit([](const auto& body) { return PrintBody(body); }, statement.body);
}

}  // namespace longshore::sql
