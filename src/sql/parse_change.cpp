// INSERT, UPDATE, DELETE, MERGE and EXECUTE.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "sql/grammar.h"
#include "sql/walk.h"

namespace longshore::sql {
namespace {

Expression ReadValueOrDefault(Cursor& cursor) {
  const Place place = cursor.Here();
  if (cursor.At("DEFAULT (")) cursor.Unsupported("the function DEFAULT");
  return cursor.Accept("DEFAULT") ? Expression{.kind = ExpressionKind::kDefault, .place = place}
                                  : ReadExpression(cursor);
}

// (1, , 3) or (a = 1, b = 2).
std::vector<Assignment> ReadValueList(Cursor& cursor, ExpressionKind empty_slot) {
  std::vector<Assignment> slots;
  cursor.Expect("(");
  const bool named = cursor.AtName() && cursor.Second().Is("=");
  do {
    Assignment& slot = slots.emplace_back();
    if (named) {
      slot.column = cursor.AnyName("a name");
      cursor.Expect("=");
    }
    const bool empty = !named && cursor.Peek().IsOneOf(", )");
    slot.value = empty ? Expression{.kind = empty_slot, .place = cursor.Here()} : ReadValueOrDefault(cursor);
  } while (cursor.Accept(","));
  if (!cursor.Accept(")")) cursor.Fail("',' or ')'");
  return slots;
}

void ReadInsertValues(Cursor& cursor, Insert& insert) {
  const Place place = cursor.Here();
  if (cursor.At("( )")) cursor.Refuse("this list has no values");
  for (Assignment& slot : ReadValueList(cursor, ExpressionKind::kNull)) {
    if (!slot.column.empty()) insert.columns.push_back(std::move(slot.column));
    insert.values.push_back(std::move(slot.value));
  }
  if (!insert.columns.empty() && insert.columns.size() != insert.values.size()) {
    throw Error(ReturnCode::kUserError,
                fmt::format("the INSERT names {} columns but has {} values", insert.columns.size(),
                            insert.values.size()),
                insert.values.size() < insert.columns.size() ? 3812 : 3813, place.Spot());
  }
  if (cursor.At(", (")) cursor.Unsupported("an INSERT with several rows of VALUES");
}

bool AtInsertQuery(const Cursor& cursor) {
  const Token& token = cursor.Peek();
  if (StartsQuery(cursor, token)) return true;
  return token.Is("(") && StartsQuery(cursor, cursor.Second());
}

bool NamesTarget(const FromItem& item, const TableName& table, const std::string& alias) {
  if (item.kind != FromItem::Kind::kTable) return false;
  if (table.database.empty() && alias.empty() && SameName(item.alias, table.name)) return true;
  const bool same_database =
      table.database.empty() || item.table.database.empty() || SameName(item.table.database, table.database);
  return same_database && SameName(item.table.name, table.name) && SameName(item.alias, alias);
}

// Teradata's FROM lists the target too.
template <typename Change>
void TakeTargetFromList(Change& change) {
  for (const FromItem& item : change.from) {
    if (item.kind == FromItem::Kind::kJoin) {
      throw ErrorAt(item.place,
                    "JOIN is not allowed here; list the tables with commas and join them in WHERE");
    }
  }
  const auto target = std::find_if(change.from.begin(), change.from.end(), [&](const FromItem& item) {
    return NamesTarget(item, change.table, change.alias);
  });
  if (target == change.from.end()) return;
  if (change.table.database.empty()) change.table = target->table;
  change.alias = target->alias;
  change.from.erase(target);
}

// Where FROM has the target, or a namesake, a slip would change every row or the wrong table. `written` is
// the target as the statement names it.
template <typename Change>
void RequireClearTarget(const Change& change, const TableName& written, const Place& place) {
  constexpr int kAliasMisused = 3993;
  const auto is_namesake = [&](const FromItem& item) { return SameName(item.table.name, written.name); };
  const bool has_namesake = std::ranges::any_of(change.from, is_namesake);
  if (!change.alias.empty() || (!has_namesake && change.table == written)) return;
  bool is_used = false;
  TreeWalker walker;
  walker.on_expression = [&](const Expression& name) {
    if (!SameName(name.table.name, written.name)) return;
    is_used = true;
    if (change.table != written && !name.table.database.empty() &&
        !SameName(name.table.database, change.table.database)) {
      throw ErrorAt(place, fmt::format("{} may be {} or {}; give the target its database", written.name,
                                       change.table.ToString(), name.table.ToString()));
    }
  };
  Expression where = change.where.value_or(Expression());
  walker.Walk(where);
  for (const FromItem& item : change.from) {
    if (is_used || item.alias.empty() || !NamesTarget(item, change.table, item.alias)) continue;
    throw Error(ReturnCode::kUserError,
                fmt::format("FROM calls {} by the alias {}, so the target must be that alias", written.name,
                            item.alias),
                kAliasMisused, place.Spot());
  }
}

std::optional<Expression> ReadWhereOrAll(Cursor& cursor) {
  if (cursor.At("WHERE CURRENT OF")) cursor.Unsupported("WHERE CURRENT OF");
  if (cursor.Accept("WHERE")) return ReadExpression(cursor);
  cursor.Accept("ALL");
  return std::nullopt;
}

// A column that is written, with or without its table.
std::string ReadWrittenColumn(Cursor& cursor, const TableName& target, const std::string& alias) {
  std::string column = cursor.AnyName("a column name");
  TableName owner;
  while (cursor.Accept(".")) {
    owner = {owner.name, column};
    column = cursor.AnyName("a column name");
  }
  const bool is_elsewhere =
      !owner.database.empty() && !target.database.empty() && !SameName(owner.database, target.database);
  if (is_elsewhere ||
      (!owner.name.empty() && !SameName(owner.name, target.name) && !SameName(owner.name, alias)))
    cursor.Refuse(
        fmt::format("only the target's columns can be set, and {} is not the target", owner.ToString()));
  return column;
}

std::vector<Assignment> ReadAssignments(Cursor& cursor, const TableName& target, const std::string& alias) {
  std::vector<Assignment> assignments;
  cursor.Expect("SET");
  do {
    std::string column = ReadWrittenColumn(cursor, target, alias);
    cursor.Expect("=");
    assignments.push_back({std::move(column), ReadValueOrDefault(cursor)});
  } while (cursor.Accept(","));
  return assignments;
}

FromItem ReadMergeSource(Cursor& cursor) {
  const Place place = cursor.Here();
  if (!cursor.Accept("VALUES")) return ReadFromItem(cursor);
  Query row{.place = place};
  cursor.Expect("(");
  do {
    row.select.items.push_back({.value = ReadExpression(cursor)});
  } while (cursor.Accept(","));
  cursor.Expect(")");
  FromItem source{.kind = FromItem::Kind::kQuery,
                  .query = std::make_shared<Query>(std::move(row)),
                  .alias = ReadAlias(cursor),
                  .place = place};
  if (source.alias.empty()) cursor.Fail("a name for the values");
  source.column_aliases = cursor.NameList("a column name");
  return source;
}

Insert ReadMergeInsert(Cursor& cursor, const TableName& table, const std::string& alias) {
  Insert insert{.table = table};
  if (!cursor.AcceptOneOf("INSERT INS")) cursor.Fail("INSERT");
  if (cursor.At("(") && cursor.AfterGroup(cursor.Peek()).IsOneOf("VALUES (")) {
    cursor.Take();
    do {
      insert.columns.push_back(ReadWrittenColumn(cursor, table, alias));
    } while (cursor.Accept(","));
    cursor.Expect(")");
  }
  cursor.Accept("VALUES");
  ReadInsertValues(cursor, insert);
  return insert;
}

}  // namespace

Insert ReadInsert(Cursor& cursor) {
  cursor.Accept("INTO");
  Insert insert{.table = cursor.QualifiedName("a table name")};
  insert.all_fields = cursor.Accept(". *");
  if (insert.all_fields || cursor.Accept("DEFAULT VALUES")) return insert;
  if (cursor.At("(") && !AtInsertQuery(cursor) &&
      cursor.AfterGroup(cursor.Peek()).IsOneOf("VALUES SELECT SEL WITH (")) {
    insert.columns = cursor.NameList("a column name");
  }
  if (AtInsertQuery(cursor)) {
    insert.query = ReadSharedQuery(cursor);
  } else {
    if (!cursor.Accept("VALUES") && !cursor.At("(")) cursor.Fail("VALUES or SELECT");
    ReadInsertValues(cursor, insert);
  }
  if (cursor.At("LOGGING")) cursor.Unsupported("LOGGING ERRORS");
  return insert;
}

Update ReadUpdate(Cursor& cursor) {
  const Place place = cursor.Here();
  const TableName written = cursor.QualifiedName("a table name");
  Update update{.table = written};
  update.alias = ReadAlias(cursor);
  if (cursor.Accept("FROM")) update.from = ReadFromList(cursor);
  TakeTargetFromList(update);
  update.assignments = ReadAssignments(cursor, update.table, update.alias);
  if (cursor.At("FROM")) cursor.Refuse("in Teradata's UPDATE, FROM comes before SET");
  update.where = ReadWhereOrAll(cursor);
  RequireClearTarget(update, written, place);
  if (cursor.Accept("ELSE")) {
    if (!cursor.AcceptOneOf("INSERT INS")) cursor.Fail("INSERT");
    update.else_insert = ReadInsert(cursor);
  }
  return update;
}

Delete ReadDelete(Cursor& cursor) {
  const bool had_from = cursor.Accept("FROM");
  const Place place = cursor.Here();
  const TableName written = cursor.QualifiedName("a table name");
  Delete deletion{.table = written};
  deletion.alias = ReadAlias(cursor);
  if (cursor.Accept(",")) {
    deletion.from = ReadFromList(cursor);
  } else if (!had_from && cursor.Accept("FROM")) {
    deletion.from = ReadFromList(cursor);
    TakeTargetFromList(deletion);
  }
  deletion.where = ReadWhereOrAll(cursor);
  RequireClearTarget(deletion, written, place);
  return deletion;
}

Merge ReadMerge(Cursor& cursor) {
  cursor.Accept("INTO");
  Merge merge{.table = cursor.QualifiedName("a table name")};
  if (!cursor.At("USING")) merge.alias = ReadAlias(cursor);
  cursor.Expect("USING");
  merge.source = ReadMergeSource(cursor);
  cursor.Expect("ON");
  merge.on = ReadExpression(cursor);
  do {
    cursor.Expect("WHEN");
    const bool matches = !cursor.Accept("NOT");
    if (matches ? merge.deletes || !merge.assignments.empty() : merge.insert.has_value())
      cursor.Refuse("a MERGE has at most one WHEN MATCHED and one WHEN NOT MATCHED");
    cursor.Expect("MATCHED");
    cursor.Expect("THEN");
    if (!matches) {
      merge.insert = ReadMergeInsert(cursor, merge.table, merge.alias);
    } else if (cursor.ExpectOneOf("UPDATE UPD DELETE DEL").IsOneOf("DELETE DEL")) {
      merge.deletes = true;
    } else {
      merge.assignments = ReadAssignments(cursor, merge.table, merge.alias);
    }
  } while (cursor.At("WHEN"));
  if (cursor.At("LOGGING")) cursor.Unsupported("LOGGING ERRORS");
  return merge;
}

Execute ReadExecute(Cursor& cursor) {
  Execute execute{.macro = cursor.QualifiedName("a macro name")};
  if (!cursor.Accept("( )") && cursor.At("("))
    execute.arguments = ReadValueList(cursor, ExpressionKind::kDefault);
  return execute;
}

}  // namespace longshore::sql
