#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sql/ast.h"

namespace longshore::sql {

// Loosest first. Operators of one level group from the left.
enum class Precedence : uint8_t {
  kOr,
  kAnd,
  kNot,
  kComparison,
  kConcat,
  kCast,
  kSum,
  kProduct,
  kPower,
  kSign,
  kOperand
};

constexpr Precedence Tighter(Precedence level) {
  return static_cast<Precedence>(static_cast<int>(level) + 1);
}

struct InfixOperator {
  ExpressionKind kind;
  Precedence precedence;
  std::string_view spellings;  // the first is canonical

  [[nodiscard]] constexpr std::string_view canonical() const {
    return spellings.substr(0, spellings.find(' '));
  }
};

inline constexpr auto kInfixOperators = std::to_array<InfixOperator>({
    {ExpressionKind::kOr, Precedence::kOr, "OR"},
    {ExpressionKind::kAnd, Precedence::kAnd, "AND"},
    {ExpressionKind::kEqual, Precedence::kComparison, "= EQ"},
    {ExpressionKind::kNotEqual, Precedence::kComparison, "<> NE ^= ~= !="},
    {ExpressionKind::kLess, Precedence::kComparison, "< LT"},
    {ExpressionKind::kLessOrEqual, Precedence::kComparison, "<= LE"},
    {ExpressionKind::kGreater, Precedence::kComparison, "> GT"},
    {ExpressionKind::kGreaterOrEqual, Precedence::kComparison, ">= GE"},
    {ExpressionKind::kConcat, Precedence::kConcat, "|| !!"},
    {ExpressionKind::kAdd, Precedence::kSum, "+"},
    {ExpressionKind::kSubtract, Precedence::kSum, "-"},
    {ExpressionKind::kMultiply, Precedence::kProduct, "*"},
    {ExpressionKind::kDivide, Precedence::kProduct, "/"},
    {ExpressionKind::kModulo, Precedence::kProduct, "MOD"},
    {ExpressionKind::kPower, Precedence::kPower, "**"},
});

constexpr const InfixOperator* InfixOperatorOf(ExpressionKind kind) {
  for (const InfixOperator& infix : kInfixOperators) {
    if (infix.kind == kind) return &infix;
  }
  return nullptr;
}

}  // namespace longshore::sql
