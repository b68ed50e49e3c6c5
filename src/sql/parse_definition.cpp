// CREATE, REPLACE and DROP.
#include <fmt/core.h>

#include "base/text.h"
#include "sql/grammar.h"
#include "sql/walk.h"

namespace longshore::sql {
namespace {

CreateView ReadViewDefinition(Cursor& cursor, bool replace) {
  CreateView view{.name = cursor.QualifiedName("a view name"), .replace = replace};
  if (cursor.At("(")) view.columns = cursor.NameList("a column name");
  cursor.Expect("AS");
  const bool bracketed = cursor.At("(") && cursor.Second().IsOneOf("LOCKING LOCK") && cursor.Accept("(");
  ReadLocks(cursor);
  view.query = ReadSharedQuery(cursor);
  if (bracketed) cursor.Expect(")");
  view.check_option = cursor.Accept("WITH CHECK OPTION");
  return view;
}

// It stands for a view that selects all of a recursive WITH.
CreateView ReadRecursiveView(Cursor& cursor, bool replace) {
  const Place place = cursor.Here();
  CreateView view = ReadViewDefinition(cursor, replace);
  const TableName own{.name = view.name.name};
  TreeWalker walker;
  walker.on_table = [&](TableName& table) {
    if (SameName(table.name, own.name) && SameName(table.database, view.name.database)) table = own;
  };
  Query rounds = *view.query;
  walker.Walk(rounds);
  view.query = std::make_shared<Query>(
      Query{.with = {{own.name, view.columns, true, std::make_shared<Query>(std::move(rounds))}},
            .select = {.items = {{.value = {.kind = ExpressionKind::kStar, .place = place}}},
                       .from = {{.table = own, .place = place}}},
            .place = place});
  return view;
}

CreateMacro ReadMacroDefinition(Cursor& cursor, bool replace) {
  const Cursor::Level level(cursor);
  CreateMacro macro{.name = cursor.QualifiedName("a macro name"), .replace = replace};
  if (!cursor.Accept("( )") && cursor.Accept("(")) {
    do {
      std::vector<Constraint> constraints;
      const ColumnDefinition& parameter = macro.parameters.emplace_back(ReadColumn(cursor, constraints));
      if (parameter.type.kind == TypeKind::kNull) cursor.Fail("a data type");
      if (!constraints.empty())
        throw ErrorAt(constraints.front().place, "a macro's parameter takes no constraint");
    } while (cursor.Accept(","));
    if (!cursor.Accept(")")) cursor.Fail("',' or ')'");
  }
  cursor.Expect("AS (");
  do {
    macro.body.push_back(ReadStatement(cursor));
    if (!cursor.At(")")) cursor.Expect(";");
  } while (!cursor.Accept(")"));
  return macro;
}

CreateErrorTable ReadErrorTableDefinition(Cursor& cursor) {
  CreateErrorTable create;
  if (!cursor.At("FOR")) create.name = cursor.QualifiedName("a table name");
  cursor.Expect("FOR");
  create.table = cursor.QualifiedName("a table name");
  if (create.name.name.empty())
    create.name = {.database = create.table.database, .name = "ET_" + create.table.name};
  cursor.Accept("NO RLS");
  return create;
}

CreateDatabase ReadDatabaseDefinition(Cursor& cursor, bool is_user = false) {
  CreateDatabase create{.name = cursor.Name("a database name"), .is_user = is_user};
  if (!cursor.AtStatementEnd() && !cursor.Peek().IsOneOf("FROM AS")) cursor.Fail("FROM, AS or ';'");
  // The options may hold a user's password.
  const size_t options = cursor.Peek().begin;
  cursor.SkipStatement();
  cursor.Omit(options);
  return create;
}

[[noreturn]] void RefuseObject(const Cursor& cursor, const Token& verb, std::string_view expected) {
  if (cursor.Peek().IsOneOf("TRIGGER PROCEDURE FUNCTION ROLE PROFILE TYPE CAST METHOD FOREIGN AUTHORIZATION "
                            "ORDERING TRANSFORM MAP ZONE SCHEMA CONSTRAINT SPECIFIC SEQUENCE")) {
    cursor.Unsupported(fmt::format("{} {}", ToUpper(verb.text), ToUpper(cursor.Peek().text)));
  }
  cursor.Fail(expected);
}

DropIndex ReadIndexToDrop(Cursor& cursor) {
  DropIndex drop{.index = {.place = cursor.Here()}};
  cursor.Accept("ALL");
  if (cursor.At("(")) {
    drop.index.columns = cursor.NameList("a column name");
  } else {
    drop.index.name = cursor.Name("an index name or its columns");
  }
  cursor.Expect("ON");
  drop.table = cursor.QualifiedName("a table name");
  return drop;
}

std::optional<ObjectKind> AcceptKindToDrop(Cursor& cursor) {
  if (cursor.Accept("TABLE")) return ObjectKind::kTable;
  if (cursor.Accept("TEMPORARY TABLE")) return ObjectKind::kInstance;
  if (cursor.Accept("VIEW")) return ObjectKind::kView;
  if (cursor.Accept("MACRO")) return ObjectKind::kMacro;
  if (cursor.AcceptOneOf("DATABASE USER")) return ObjectKind::kDatabase;
  if (cursor.Accept("JOIN INDEX") || cursor.Accept("HASH INDEX")) return ObjectKind::kJoinIndex;
  if (cursor.Accept("ERROR TABLE FOR")) return ObjectKind::kErrorTable;
  return std::nullopt;
}

}  // namespace

NoEffect ReadNoEffect(Cursor& cursor, const Token& verb) {
  cursor.SkipStatement();
  return {cursor.Canonical(verb.begin)};
}

StatementBody ReadCreate(Cursor& cursor, const Token& verb) {
  const bool replace = verb.Is("REPLACE");
  if (verb.Is("CT")) return ReadCreateTable(cursor, true);
  if (verb.Is("CD")) return ReadDatabaseDefinition(cursor);
  if (verb.Is("CM")) return ReadMacroDefinition(cursor, false);
  if (verb.Is("CV") || cursor.Accept("VIEW")) return ReadViewDefinition(cursor, replace);
  if (cursor.Accept("RECURSIVE VIEW")) return ReadRecursiveView(cursor, replace);
  if (cursor.Accept("MACRO")) return ReadMacroDefinition(cursor, replace);
  if (replace) RefuseObject(cursor, verb, "VIEW or MACRO");
  if (AtCreateTable(cursor)) return ReadCreateTable(cursor, false);
  if (cursor.Peek().IsOneOf("UNIQUE INDEX")) return ReadCreateIndex(cursor);
  if (cursor.Accept("DATABASE")) return ReadDatabaseDefinition(cursor);
  if (cursor.Accept("USER")) return ReadDatabaseDefinition(cursor, true);
  if (cursor.Accept("ERROR TABLE")) return ReadErrorTableDefinition(cursor);
  if (cursor.Accept("JOIN INDEX") || cursor.Accept("HASH INDEX")) {
    return CreateJoinIndex{.name = cursor.QualifiedName("an index name"),
                           .sql = ReadNoEffect(cursor, verb).sql};
  }
  RefuseObject(cursor, verb, "TABLE, VIEW, MACRO, INDEX or DATABASE");
}

StatementBody ReadDrop(Cursor& cursor, const Token& verb) {
  if (cursor.Accept("INDEX")) return ReadIndexToDrop(cursor);
  if (cursor.Peek().IsOneOf("STATISTICS STATS STAT")) return ReadNoEffect(cursor, verb);
  const std::optional<ObjectKind> kind = AcceptKindToDrop(cursor);
  if (!kind) RefuseObject(cursor, verb, "TABLE, VIEW, MACRO, INDEX or DATABASE");
  if (cursor.At("IF EXISTS"))
    cursor.Refuse("Teradata SQL has no IF EXISTS; in a script, dropping what is absent does no harm");
  Drop drop{.kind = *kind,
            .name = *kind == ObjectKind::kDatabase ? TableName{.name = cursor.Name("a database name")}
                                                   : cursor.QualifiedName("a name")};
  cursor.Accept("ALL");
  return drop;
}

}  // namespace longshore::sql
