// PARTITION BY, as the condition that a row must meet to have a partition.
#include "sql/grammar.h"

namespace longshore::sql {
namespace {

// Empty for one that every row meets.
using RowCondition = std::optional<Expression>;

// The partitions for rows that match nothing.
struct CatchAll {
  bool no_match = false;
  bool unknown = false;
};

class PartitionReader {
 public:
  explicit PartitionReader(Cursor& cursor) : cursor_(cursor), place_(cursor.Here()) {}

  RowCondition ReadLevels() {
    if (!cursor_.At("(") || !AtLevelList()) return ReadLevel();
    std::vector<Expression> levels;
    cursor_.Expect("(");
    do {
      if (RowCondition level = ReadLevel()) levels.push_back(std::move(*level));
    } while (cursor_.Accept(","));
    cursor_.Expect(")");
    return Combine(ExpressionKind::kAnd, std::move(levels));
  }

 private:
  // Not so in (a + b) MOD 10.
  [[nodiscard]] bool AtLevelList() const {
    return !cursor_.AfterGroup(cursor_.Peek()).IsOneOf("+ - * / MOD **");
  }

  template <typename... Children>
  Expression Node(ExpressionKind kind, Children... children) {
    return MakeNode(cursor_, kind, place_, std::move(children)...);
  }

  [[nodiscard]] Expression Number(int value) const {
    return {.kind = ExpressionKind::kNumber, .text = std::to_string(value), .place = place_};
  }

  Expression NullTest(const Expression& value, bool negated) {
    Expression test = Node(ExpressionKind::kIsNull, value);
    test.negated = negated;
    return test;
  }

  RowCondition Combine(ExpressionKind kind, std::vector<Expression> parts) {
    if (parts.empty()) return std::nullopt;
    if (parts.size() == 1) return std::move(parts.front());
    Expression whole = Node(kind);
    for (Expression& part : parts) Adopt(cursor_, whole, std::move(part));
    return whole;
  }

  RowCondition ReadLevel() {
    RowCondition condition;
    if (cursor_.Accept("RANGE_N (")) {
      condition = ReadRanges();
    } else if (cursor_.Accept("CASE_N (")) {
      condition = ReadCases();
    } else if (cursor_.Accept("COLUMN")) {
      SkipColumnGroups();
    } else {
      constexpr int kPartitionsMax = 65535;
      const Expression number = ReadValue(cursor_);
      condition = Node(ExpressionKind::kAnd, NullTest(number, true),
                       Node(ExpressionKind::kBetween, number, Number(1), Number(kPartitionsMax)));
    }
    if (cursor_.Accept("ADD")) cursor_.Integer("a number of partitions");
    return condition;
  }

  void SkipColumnGroups() {
    if (!cursor_.Accept("NO AUTO COMPRESS")) cursor_.Accept("AUTO COMPRESS");
    cursor_.Accept("ALL BUT");
    if (cursor_.At("(")) cursor_.SkipGroup();
  }

  // After a comma.
  bool AcceptCatchAll(std::string_view no_match, CatchAll& catch_all) {
    if (cursor_.Accept(no_match)) {
      catch_all.no_match = true;
      if (!cursor_.Accept("OR UNKNOWN")) return true;
    } else if (!cursor_.Accept("UNKNOWN")) {
      return false;
    }
    catch_all.unknown = true;
    return true;
  }

  // Empty for *.
  std::optional<Expression> ReadBound() {
    if (cursor_.Accept("*")) return std::nullopt;
    return ReadValue(cursor_);
  }

  // A start with no end runs up to the next start, so such a run is one range.
  RowCondition ReadRange(const Expression& subject) {
    std::vector<Expression> tests;
    if (auto low = ReadBound())
      tests.push_back(Node(ExpressionKind::kGreaterOrEqual, subject, std::move(*low)));
    while (!cursor_.Accept("AND")) {
      if (cursor_.Accept("EACH")) ReadValue(cursor_);
      if (!cursor_.Accept(",")) cursor_.Fail("AND and the end of the last range");
      ReadValue(cursor_);
    }
    if (auto high = ReadBound())
      tests.push_back(Node(ExpressionKind::kLessOrEqual, subject, std::move(*high)));
    if (cursor_.Accept("EACH")) ReadValue(cursor_);
    return Combine(ExpressionKind::kAnd, std::move(tests));
  }

  RowCondition ReadRanges() {
    const Expression subject = ReadValue(cursor_);
    cursor_.Expect("BETWEEN");
    std::vector<Expression> ranges;
    CatchAll catch_all;
    do {
      if (AcceptCatchAll("NO RANGE", catch_all)) continue;
      RowCondition range = ReadRange(subject);
      if (!range) catch_all = {.no_match = true, .unknown = true};  // * AND * takes NULL too
      if (range) ranges.push_back(std::move(*range));
    } while (cursor_.Accept(","));
    cursor_.Expect(")");
    if (catch_all.no_match) return catch_all.unknown ? RowCondition() : NullTest(subject, true);
    RowCondition in_range = Combine(ExpressionKind::kOr, std::move(ranges));
    if (!in_range) throw ErrorAt(place_, "RANGE_N needs a range");
    return Node(catch_all.unknown ? ExpressionKind::kOr : ExpressionKind::kAnd,
                NullTest(subject, !catch_all.unknown), std::move(*in_range));
  }

  // The first condition that is not false decides.
  RowCondition ReadCases() {
    std::vector<Expression> cases;
    CatchAll catch_all;
    do {
      if (cases.empty() || !AcceptCatchAll("NO CASE", catch_all)) cases.push_back(ReadExpression(cursor_));
    } while (cursor_.Accept(","));
    cursor_.Expect(")");
    if (catch_all.no_match && catch_all.unknown) return std::nullopt;
    Expression choice = Node(ExpressionKind::kCase);
    for (const Expression& condition : cases) {
      Expression is_false =
          Node(ExpressionKind::kCase, Node(ExpressionKind::kNot, condition), Number(1), Number(0));
      Adopt(cursor_, choice, condition);
      Adopt(cursor_, choice, Number(1));
      Adopt(cursor_, choice, Node(ExpressionKind::kEqual, std::move(is_false), Number(0)));
      Adopt(cursor_, choice, Number(catch_all.unknown ? 1 : 0));
    }
    Adopt(cursor_, choice, Number(catch_all.no_match ? 1 : 0));
    return Node(ExpressionKind::kEqual, std::move(choice), Number(1));
  }

  Cursor& cursor_;
  Place place_;
};

}  // namespace

Partitioning ReadPartitioning(Cursor& cursor) {
  const size_t begin = cursor.Peek().begin;
  RowCondition condition = PartitionReader(cursor).ReadLevels();
  return {.sql = cursor.Canonical(begin), .condition = std::move(condition)};
}

}  // namespace longshore::sql
