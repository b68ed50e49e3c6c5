#include "sql/parser.h"

#include "sql/grammar.h"

namespace longshore::sql {
namespace {

template <typename Read>
auto ParseAllOf(std::string_view text, const std::string& file, const Read& read) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Cursor cursor(
      std::make_shared<Source>(Source{.file = file.empty() ? "SQL" : file, .text = std::string(text)}));
  auto result = read(cursor);
  if (cursor.Peek().kind != TokenKind::kEnd) cursor.Fail("nothing more");
  return result;
}

Statement ReadClosedStatement(Cursor& cursor) {
  if (cursor.At(".")) cursor.Refuse("this is a command of a utility or of BTEQ, not SQL");
  Statement statement = ReadStatement(cursor);
  if (cursor.Peek().kind != TokenKind::kEnd) cursor.Expect(";");
  return statement;
}

}  // namespace

Expression ParseExpression(std::string_view text, const std::string& file) {
  return ParseAllOf(text, file, [](Cursor& cursor) { return ReadExpression(cursor); });
}

Type ParseType(std::string_view text) {
  return ParseAllOf(text, "", [](Cursor& cursor) {
    Expression cast{.type = ReadType(cursor)};
    while (AcceptTypeAttribute(cursor, cast)) {
    }
    return cast.type;
  });
}

TableName ParseTableName(std::string_view text) {
  return ParseAllOf(text, "", [](Cursor& cursor) {
    TableName name{.name = cursor.AnyName("a table name")};
    if (cursor.Accept(".")) name.database = std::exchange(name.name, cursor.AnyName("a table name"));
    return name;
  });
}

Statement ParseStatement(std::string_view text, const std::string& file) {
  return ParseAllOf(text, file, ReadClosedStatement);
}

std::vector<Statement> ParseStatements(std::string_view text, const std::string& file) {
  return ParseAllOf(text, file, [](Cursor& cursor) {
    std::vector<Statement> statements;
    while (cursor.Peek().kind != TokenKind::kEnd) {
      if (!cursor.Accept(";")) statements.push_back(ReadClosedStatement(cursor));
    }
    return statements;
  });
}

}  // namespace longshore::sql
