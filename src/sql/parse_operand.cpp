// Literals, names, brackets and CASE.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "sql/grammar.h"

namespace longshore::sql {
namespace {

constexpr ptrdiff_t kLiteralDigitsMax = 38;

Expression ReadNumberLiteral(Cursor& cursor) {
  const Token token = cursor.Peek();
  const std::string_view digits =
      token.text.substr(std::min(token.text.find_first_not_of('0'), token.text.size()));
  if (token.text.find_first_of("eE") == std::string_view::npos &&
      std::count_if(digits.begin(), digits.end(), IsDigit) > kLiteralDigitsMax) {
    cursor.Refuse(fmt::format("a number has at most {} digits", kLiteralDigitsMax));
  }
  Expression number{.kind = ExpressionKind::kNumber, .text = std::string(token.text), .place = cursor.Here()};
  cursor.Take();
  return number;
}

Expression ReadStringLiteral(Cursor& cursor) {
  const std::string_view text = cursor.Peek().text;
  const bool bytes = text.find_first_of("bB", text.rfind('\'')) != std::string_view::npos;
  Expression literal{.kind = bytes ? ExpressionKind::kBytes : ExpressionKind::kString,
                     .place = cursor.Here()};
  literal.text = cursor.String("a string");
  return literal;
}

int CountDigitsAt(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(std::min(at, text.size()));
  return static_cast<int>(std::find_if_not(rest.begin(), rest.end(), IsDigit) - rest.begin());
}

bool AtTypedLiteral(const Cursor& cursor) {
  if (!cursor.Peek().IsOneOf("DATE TIME TIMESTAMP INTERVAL")) return false;
  Token next = cursor.Second();
  if (cursor.At("INTERVAL") && next.IsOneOf("+ -")) next = cursor.After(next);
  return next.kind == TokenKind::kString;
}

Expression ReadTypedLiteral(Cursor& cursor) {
  Expression literal{.kind = ExpressionKind::kTypedLiteral, .place = cursor.Here()};
  const Token keyword = cursor.Take();
  const bool negative = cursor.Accept("-");
  cursor.Accept("+");
  std::string& text = literal.text = Trim(cursor.String("a string"));
  Type& type = literal.type;
  if (keyword.Is("INTERVAL")) {
    if (negative) text = text.starts_with('-') ? text.substr(1) : '-' + text;
    ReadIntervalUnits(cursor, type);
    type.precision = std::clamp(CountDigitsAt(text, text.find_first_not_of("+-")), 2, 4);
  } else if (keyword.Is("DATE")) {
    type.kind = TypeKind::kDate;
  } else if (text.find_first_of("+-", text.find(':')) != std::string::npos) {
    type.kind = keyword.Is("TIME") ? TypeKind::kTimeTz : TypeKind::kTimestampTz;
  } else {
    type.kind = keyword.Is("TIME") ? TypeKind::kTime : TypeKind::kTimestamp;
  }
  const size_t point = text.find('.');
  type.scale = point == std::string::npos ? 0 : std::min(CountDigitsAt(text, point + 1), 6);
  return literal;
}

bool AtJsonMethod(const Cursor& cursor) {
  return cursor.At(".") && cursor.Second().IsOneOf("JSONEXTRACT JSONEXTRACTVALUE JSONEXTRACTLARGEVALUE") &&
         cursor.After(cursor.Second()).Is("(");
}

// Only the binder can tell how much of `name` is a path too.
Expression WithJsonPath(Cursor& cursor, Expression name) {
  Expression path{.kind = ExpressionKind::kString, .text = "$", .place = cursor.Here()};
  while (!AtJsonMethod(cursor) && cursor.Peek().IsOneOf(". [")) {
    if (cursor.Take().Is(".")) {
      path.text += '.' + cursor.AnyName("the name of a member");
    } else {
      path.text += fmt::format("[{}]", cursor.Integer("a position in an array"));
      cursor.Expect("]");
    }
  }
  if (path.text == "$") return name;
  const Place place = name.place;
  Expression call = MakeNode(cursor, ExpressionKind::kFunction, place, std::move(name), std::move(path));
  call.text = "JSONEXTRACTVALUE";
  call.postfix = true;
  return call;
}

Expression ReadColumnReference(Cursor& cursor) {
  Expression name{.kind = ExpressionKind::kName, .place = cursor.Here()};
  name.text = cursor.AnyName("a name");
  while (name.table.database.empty() && !AtJsonMethod(cursor) && cursor.Accept(".")) {
    name.table = {.database = std::move(name.table.name), .name = std::move(name.text)};
    name.text = cursor.AnyName("a column name");
  }
  if (cursor.At("(") && !name.table.name.empty() && !StartsCastPhrase(cursor, cursor.Peek())) {
    throw ErrorAt(name.place,
                  fmt::format("the function or method {}.{} is not supported", name.table.name, name.text));
  }
  return WithJsonPath(cursor, std::move(name));
}

Expression ReadCaseExpression(Cursor& cursor, Dialect dialect) {
  Expression node{.kind = ExpressionKind::kCase, .place = cursor.Here()};
  cursor.Expect("CASE");
  if (!cursor.At("WHEN")) {
    node.kind = ExpressionKind::kSimpleCase;
    Adopt(cursor, node, ReadExpression(cursor, dialect));
  }
  do {
    cursor.Expect("WHEN");
    Adopt(cursor, node, ReadExpression(cursor, dialect));
    cursor.Expect("THEN");
    Adopt(cursor, node, ReadExpression(cursor, dialect));
  } while (cursor.At("WHEN"));
  Adopt(cursor, node,
        cursor.Accept("ELSE") ? ReadExpression(cursor, dialect) : Expression{.place = cursor.Here()});
  cursor.Expect("END");
  return node;
}

// (a, b) [NOT] IN (SELECT ...) or (a, b) OVERLAPS (c, d), after its first item.
Expression ReadRowTest(Cursor& cursor, Expression first) {
  Expression test = MakeNode(cursor, ExpressionKind::kInQuery, cursor.Here(), std::move(first));
  while (cursor.Accept(",")) Adopt(cursor, test, ReadExpression(cursor));
  cursor.Expect(")");
  if (test.children.size() == 2 && cursor.Accept("OVERLAPS (")) {
    test.kind = ExpressionKind::kFunction;
    test.text = "OVERLAPS";
    for (const std::string_view next : {",", ")"}) {
      Adopt(cursor, test, ReadExpression(cursor));
      cursor.Expect(next);
    }
    return test;
  }
  const bool is_unlike_all = cursor.Accept("<> ALL");
  test.negated = is_unlike_all || cursor.Accept("NOT");
  const bool is_membership =
      is_unlike_all || cursor.Accept("IN") || cursor.Accept("= ANY") || cursor.Accept("= SOME");
  if (!is_membership || !StartsQuery(cursor, cursor.Second())) {
    throw ErrorAt(test.place,
                  "a list of values in brackets is supported only before IN (SELECT ...) or OVERLAPS");
  }
  ReadSubquery(cursor, test);
  return test;
}

Expression ReadBracketed(Cursor& cursor, Dialect dialect) {
  if (StartsQuery(cursor, cursor.Second())) {
    Expression subquery{.kind = ExpressionKind::kSubquery, .place = cursor.Here()};
    ReadSubquery(cursor, subquery);
    return subquery;
  }
  cursor.Expect("(");
  Expression inner = ReadExpression(cursor, dialect);
  if (cursor.At(",")) return ReadRowTest(cursor, std::move(inner));
  if (inner.kind == ExpressionKind::kFunction && inner.text.starts_with("JSON_") &&
      cursor.Accept("RETURNS")) {
    if (ReadType(cursor).kind != TypeKind::kJson) cursor.Refuse("only JSON can follow RETURNS here");
    if (cursor.Accept("CHARACTER SET")) cursor.ExpectOneOf("LATIN UNICODE");
  }
  cursor.Expect(")");
  return inner;
}

bool AtCall(const Cursor& cursor) {
  const Token& name = cursor.Peek();
  const Token open = cursor.Second();
  if (!open.Is("(") || (IsReserved(name) && !name.IsOneOf("LEFT RIGHT MOD END"))) return false;
  return !StartsCastPhrase(cursor, open) ||
         (MayTakeBareDate(name) && cursor.After(open).IsOneOf("DATE TIME") &&
          !cursor.After(cursor.After(open)).Is(","));
}

Expression ReadWordOperand(Cursor& cursor, Dialect dialect) {
  const Place place = cursor.Here();
  if (cursor.Accept("NULL")) return {.place = place};
  if (cursor.At("PERIOD") && cursor.Second().kind == TokenKind::kString) return ReadPeriodLiteral(cursor);
  if (cursor.Accept("NEW JSON (")) {
    Expression json = MakeNode(cursor, ExpressionKind::kCast, place, ReadExpression(cursor, dialect));
    json.type.kind = TypeKind::kJson;
    if (cursor.Accept(",")) cursor.ExpectOneOf("LATIN UNICODE");
    cursor.Expect(")");
    return json;
  }
  if (cursor.Accept("TD_SYSFNLIB .")) return ReadCall(cursor, dialect);
  if (AtTypedLiteral(cursor)) return ReadTypedLiteral(cursor);
  if (cursor.At(dialect == Dialect::kSql ? "CASE" : "CASE WHEN")) return ReadCaseExpression(cursor, dialect);
  if (dialect == Dialect::kSql) {
    if (std::optional<Expression> function = ReadBareFunction(cursor)) return std::move(*function);
    if (cursor.Accept("EXISTS")) {
      Expression test{.kind = ExpressionKind::kExists, .place = place};
      ReadSubquery(cursor, test);
      return test;
    }
  }
  // _LATIN'a', _UNICODE'a' and N'a' are plain strings: all text is Unicode here.
  if (cursor.Peek().IsOneOf("_LATIN _UNICODE N") && cursor.Second().kind == TokenKind::kString) {
    cursor.Take();
    return ReadStringLiteral(cursor);
  }
  if (AtCall(cursor)) return ReadCall(cursor, dialect);
  const bool reserved = dialect == Dialect::kSql
                            ? IsReserved(cursor.Peek())
                            : cursor.Peek().IsOneOf("AND BETWEEN EQ GE GT IN IS LE LIKE LT MOD NE NOT OR");
  if (reserved) cursor.Fail("a value");
  return ReadColumnReference(cursor);
}

}  // namespace

void ReadSubquery(Cursor& cursor, Expression& node) {
  cursor.Expect("(");
  const int height = cursor.Measure([&] { node.query = ReadSharedQuery(cursor); }) + 1;
  cursor.NoteHeight(height);
  node.height = std::max(node.height, static_cast<uint16_t>(height));
  cursor.Expect(")");
}

bool AcceptJsonMethod(Cursor& cursor, Expression& left) {
  if (!AtJsonMethod(cursor)) return false;
  cursor.Take();
  const Place place = cursor.Here();
  const bool gives_json = cursor.Take().Is("JSONEXTRACT");
  cursor.Expect("(");
  left = MakeNode(cursor, ExpressionKind::kFunction, place, std::move(left), ReadExpression(cursor));
  left.text = gives_json ? "JSONEXTRACT" : "JSONEXTRACTVALUE";
  cursor.Expect(")");
  return true;
}

Expression ReadOperand(Cursor& cursor, Dialect dialect) {
  const TokenKind kind = cursor.Peek().kind;
  if (kind == TokenKind::kNumber) return ReadNumberLiteral(cursor);
  if (kind == TokenKind::kWord) return ReadWordOperand(cursor, dialect);
  if (kind == TokenKind::kQuotedName) return ReadColumnReference(cursor);
  if (cursor.AtString()) return ReadStringLiteral(cursor);
  if (cursor.At("(")) return ReadBracketed(cursor, dialect);
  const Place place = cursor.Here();
  if (!cursor.Accept(":")) cursor.Fail("a value");
  // Scripts name fields without a colon in their own expressions, but one does no harm.
  return {.kind = dialect == Dialect::kSql ? ExpressionKind::kParameter : ExpressionKind::kName,
          .text = cursor.AnyName("a field name"),
          .place = place};
}

}  // namespace longshore::sql
