// Calls, those with a syntax of their own, and windows.
#include <algorithm>

#include "base/text.h"
#include "sql/grammar.h"

namespace longshore::sql {
namespace {

std::string CanonicalFunctionName(const Token& name) {
  if (name.IsOneOf("CHAR CHARS CHARACTER CHARACTERS CHARACTER_LENGTH")) return "CHAR_LENGTH";
  if (name.IsOneOf("AVE AVERAGE")) return "AVG";
  if (name.Is("MINIMUM")) return "MIN";
  if (name.Is("MAXIMUM")) return "MAX";
  if (name.Is("SUBSTRING")) return "SUBSTR";
  if (name.Is("POSITION")) return "INDEX";
  if (name.Is("DATE")) return "CURRENT_DATE";
  if (name.Is("CURRENT_USER")) return "USER";
  return ToUpper(name.text);
}

void ReadCastArguments(Cursor& cursor, Dialect dialect, Expression& call) {
  call.kind = ExpressionKind::kCast;
  call.text.clear();
  Adopt(cursor, call, ReadExpression(cursor, dialect));
  cursor.Expect("AS");
  ReadCastPhrase(cursor, call);
}

void ReadTrimArguments(Cursor& cursor, Dialect dialect, Expression& call) {
  call.kind = ExpressionKind::kTrim;
  const bool has_side = cursor.Peek().IsOneOf("BOTH LEADING TRAILING") && !cursor.Second().Is(")");
  call.text = has_side ? ToUpper(cursor.Take().text) : "BOTH";
  const bool only_text = cursor.Accept("FROM");
  Adopt(cursor, call, ReadValue(cursor, dialect));
  if (only_text || !cursor.Accept("FROM")) return;
  Adopt(cursor, call, ReadValue(cursor, dialect));
  std::swap(call.children[0], call.children[1]);
}

void ReadExtractArguments(Cursor& cursor, Dialect dialect, Expression& call) {
  call.kind = ExpressionKind::kExtract;
  call.text =
      ToUpper(cursor.ExpectOneOf("YEAR MONTH DAY HOUR MINUTE SECOND TIMEZONE_HOUR TIMEZONE_MINUTE").text);
  cursor.Expect("FROM");
  Adopt(cursor, call, ReadValue(cursor, dialect));
}

void ReadPositionArguments(Cursor& cursor, Dialect dialect, Expression& call) {
  Adopt(cursor, call, ReadValue(cursor, dialect));
  cursor.Expect("IN");
  Adopt(cursor, call, ReadValue(cursor, dialect));
  std::swap(call.children[0], call.children[1]);
}

void ReadPlainArguments(Cursor& cursor, Dialect dialect, Expression& call) {
  if (cursor.At(")")) return;
  if (call.text == "COUNT" && cursor.At("*")) {
    Adopt(cursor, call, {.kind = ExpressionKind::kStar, .place = cursor.Here()});
    cursor.Take();
    return;
  }
  call.distinct = cursor.Accept("DISTINCT");
  if (!call.distinct) cursor.Accept("ALL");
  do {
    Adopt(cursor, call, ReadExpression(cursor, dialect));
  } while (cursor.Accept(",") ||
           (call.text == "SUBSTR" && cursor.Accept(call.children.size() == 1 ? "FROM" : "FOR")));
  if (cursor.Peek().IsOneOf("USING IGNORE RESPECT")) {
    cursor.Unsupported(call.text + " with " + ToUpper(cursor.Peek().text));
  }
  if (!cursor.At(")")) cursor.Fail("',' or ')'");
}

FrameBound ReadFrameBound(Cursor& cursor) {
  using Kind = FrameBound::Kind;
  if (cursor.Accept("CURRENT ROW")) return {};
  const bool unbounded = cursor.Accept("UNBOUNDED");
  const int64_t rows = unbounded ? 0 : cursor.Integer("UNBOUNDED, CURRENT ROW or a number of rows");
  const bool preceding = cursor.ExpectOneOf("PRECEDING FOLLOWING").Is("PRECEDING");
  if (unbounded) return {preceding ? Kind::kUnboundedPreceding : Kind::kUnboundedFollowing};
  return {preceding ? Kind::kPreceding : Kind::kFollowing, rows};
}

Window ReadWindow(Cursor& cursor) {
  Window window;
  cursor.Expect("(");
  if (cursor.Accept("PARTITION BY")) {
    do {
      window.partition_by.push_back(ReadExpression(cursor));
    } while (cursor.Accept(","));
  }
  window.order_by = ReadOrderBy(cursor);
  if (cursor.At("RESET WHEN")) cursor.Unsupported("RESET WHEN");
  if (cursor.At("RANGE")) cursor.Unsupported("a RANGE window");
  if (cursor.Accept("ROWS")) {
    const bool between = cursor.Accept("BETWEEN");
    Frame& frame = window.frame.emplace(Frame{.first = ReadFrameBound(cursor)});
    if (between) {
      cursor.Expect("AND");
      frame.last = ReadFrameBound(cursor);
    }
  }
  cursor.Expect(")");
  return window;
}

}  // namespace

Expression ReadCall(Cursor& cursor, Dialect dialect) {
  const Token name = cursor.Peek();
  Expression call{
      .kind = ExpressionKind::kFunction, .text = CanonicalFunctionName(name), .place = cursor.Here()};
  if (name.IsOneOf("RANGE_N CASE_N ROLLUP CUBE")) cursor.Unsupported(call.text + " in an expression");
  cursor.Take();
  cursor.Expect("(");
  if (name.Is("CAST")) {
    ReadCastArguments(cursor, dialect, call);
  } else if (name.Is("TRYCAST")) {
    Adopt(cursor, call, ReadExpression(cursor, dialect));
    cursor.Expect("AS");
    call.type = ReadType(cursor);
  } else if (name.Is("TRIM")) {
    ReadTrimArguments(cursor, dialect, call);
  } else if (name.Is("EXTRACT")) {
    ReadExtractArguments(cursor, dialect, call);
  } else if (name.Is("POSITION")) {
    ReadPositionArguments(cursor, dialect, call);
  } else {
    ReadPlainArguments(cursor, dialect, call);
  }
  cursor.Expect(")");
  if (cursor.At("WITHIN GROUP")) cursor.Unsupported("WITHIN GROUP");
  if (call.kind == ExpressionKind::kFunction && cursor.Accept("OVER")) {
    const int height =
        cursor.Measure([&] { call.window = std::make_shared<Window>(ReadWindow(cursor)); }) + 2;
    cursor.NoteHeight(height);
    call.height = std::max(call.height, static_cast<uint16_t>(height));
  }
  return call;
}

bool IsBareFunction(const Token& token) {
  return token.IsOneOf(
      "DATE TIME USER CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DATABASE SESSION");
}

std::optional<Expression> ReadBareFunction(Cursor& cursor) {
  if (!IsBareFunction(cursor.Peek()) || cursor.Second().Is(".")) return std::nullopt;
  Expression call{.kind = ExpressionKind::kFunction,
                  .text = CanonicalFunctionName(cursor.Peek()),
                  .place = cursor.Here()};
  const bool has_precision = cursor.Take().IsOneOf("CURRENT_TIME CURRENT_TIMESTAMP");
  if (has_precision && cursor.At("(") && cursor.Second().kind == TokenKind::kNumber) {
    cursor.Take();
    Expression digits{.kind = ExpressionKind::kNumber, .place = cursor.Here()};
    digits.text = std::to_string(cursor.Integer("a precision", 0, 6));
    Adopt(cursor, call, std::move(digits));
    cursor.Expect(")");
  }
  cursor.Accept("( )");
  return call;
}

bool MayTakeBareDate(const Token& name) {
  return name.IsOneOf(
      "TRIM TO_CHAR LAST_DAY TRUNC ROUND MIN MAX COUNT TYPE YEAR MONTH DAYOFMONTH TD_DAY_OF_WEEK "
      "TD_DAY_OF_MONTH "
      "TD_DAY_OF_YEAR CAST");
}

}  // namespace longshore::sql
