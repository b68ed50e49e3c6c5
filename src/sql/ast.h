#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sql/place.h"
#include "value/table.h"
#include "value/type.h"

namespace longshore::sql {

// No parsed tree is deeper than this, subqueries included, so code may recurse over one freely.
inline constexpr int kNestingMax = 200;

struct Query;  // statement.h
struct Window;
struct OrderItem;

// The comments name the members in use; [a, b] lists `children`. Parentheses leave no node.
enum class ExpressionKind : uint8_t {
  kNull,
  kNumber,        // text: as written, with no sign: 12, 12.50, 7., .5, 7E0
  kString,        // text: the value. '41'XC arrives decoded
  kBytes,         // text: the bytes of '41'XB
  kTypedLiteral,  // text, type: DATE, TIME, TIMESTAMP, INTERVAL. The digits in the text decide zone and scale
  kName,          // text: a column, field or variable; table: its qualifier, if any
  kParameter,     // text: the name in :name
  kStar,          // * or table.*, in a select list or COUNT(*)
  kDefault,       // DEFAULT, as a whole value of an INSERT or a SET

  kNegate,  // [a]
  kPlus,    // [a]
  kPower,   // [a, b], as are the next five
  kMultiply,
  kDivide,
  kModulo,
  kAdd,
  kSubtract,
  kConcat,  // [a, b, ...]: two or more

  kEqual,  // [a, b], as are the next five
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kIsNull,      // [a]; negated
  kBetween,     // [a, low, high]; negated
  kIn,          // [a, item, ...]; negated
  kLike,        // [a, pattern] or [a, pattern, escape]; negated. LIKE ANY and ALL arrive as OR and AND
  kInQuery,     // [a, ...], query; negated. Several children for (a, b) IN (SELECT ...)
  kQuantified,  // [a], query; text: the operator and the quantifier, as "> ALL" or "<= ANY"
  kExists,      // query
  kNot,         // [a]
  kAnd,         // [a, b, ...]: two or more
  kOr,          // [a, b, ...]: two or more

  kSubquery,    // query: one value
  kCase,        // [when, then, ..., else]. The else is always there: kNull if not written
  kSimpleCase,  // [operand, when, then, ..., else]
  kCast,        // [a]; type (kNull if only attributes are given) with its format; postfix, case_rule,
                // uppercase, title; text: the name after NAMED, if any
  kTrim,        // [s] or [s, character]; text: BOTH, LEADING or TRAILING
  kExtract,     // [a]; text: YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, TIMEZONE_HOUR or TIMEZONE_MINUTE

  // text: the name in upper case; [arguments]; distinct; window. The parser knows no list of functions, but
  // gives synonyms one spelling:
  //   SUBSTRING(s FROM p FOR n) -> SUBSTR(s, p, n)    POSITION(t IN s) -> INDEX(s, t)
  //   CHAR, CHARS, CHARACTERS, CHARACTER_LENGTH -> CHAR_LENGTH    AVERAGE, MINIMUM, MAXIMUM -> AVG, MIN, MAX
  //   TRANSLATE(s USING a_TO_b WITH ERROR) -> TRANSLATE(s, 'a_TO_b', 'WITH ERROR')
  //   CSUM, MSUM, MAVG, MDIFF and RANK(x) -> SUM, AVG, LAG and RANK with a window
  //   j.JSONExtractValue(path) -> JSONEXTRACTVALUE(j, path); also, with `postfix`, what follows a name in
  //   j.a.b.c[0]
  // Operators with words for names are calls too: OVERLAPS and the other tests of periods; AT TIME ZONE,
  // whose zone is a string; and INTERVAL BETWEEN, with `type`, for (a - b) DAY TO SECOND. These need no
  // parentheses: CURRENT_DATE (also spelt DATE), TIME, CURRENT_TIME and CURRENT_TIMESTAMP (each with an
  // optional [precision]), USER (also CURRENT_USER), DATABASE and SESSION.
  kFunction,
};

enum class CaseRule : uint8_t { kUnstated, kSpecific, kBlind };

struct Expression {
  ExpressionKind kind = ExpressionKind::kNull;
  bool negated = false;   // IS NOT NULL, NOT BETWEEN, NOT IN, NOT LIKE
  bool distinct = false;  // COUNT(DISTINCT a)
  bool postfix = false;   // a (INTEGER), not CAST(a AS INTEGER)
  bool assigns = false;   // a cast that no text spells: of an argument to its macro's parameter
  bool not_null = false;  // that parameter is
  bool uppercase = false;
  CaseRule case_rule = CaseRule::kUnstated;
  uint16_t height = 1;  // kept by the parser, for kNestingMax
  std::string text;
  std::optional<std::string> title;  // the TITLE phrase
  std::vector<Expression> children;
  TableName table;
  Type type;
  std::shared_ptr<const Query> query;
  std::shared_ptr<const Window> window;
  std::shared_ptr<const std::vector<OrderItem>> order;  // of XMLAGG, or after WITHIN GROUP
  Place place;
};

struct OrderItem {
  Expression value;  // a bare number is a position in the select list
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct FrameBound {
  enum class Kind : uint8_t { kUnboundedPreceding, kPreceding, kCurrentRow, kFollowing, kUnboundedFollowing };
  Kind kind = Kind::kCurrentRow;
  int64_t rows = 0;
};

// ROWS BETWEEN first AND last.
struct Frame {
  FrameBound first;
  FrameBound last;
};

// OVER (...). With no frame, Teradata's aggregates see the whole partition, even under ORDER BY.
struct Window {
  std::vector<Expression> partition_by;
  std::vector<OrderItem> order_by;
  std::optional<Expression> reset_when;
  std::optional<Frame> frame;
  bool takes_groups = false;  // written as CSUM(x, y) or the like, whose partitions are those of GROUP BY
};

}  // namespace longshore::sql
