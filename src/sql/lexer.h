#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Tokens, for SQL and for the utilities' commands.
namespace longshore::sql {

enum class TokenKind : uint8_t {
  kEnd,
  kWord,
  kQuotedName,  // "a b"
  kNumber,
  kString,  // 'a b'
  kHex,     // '41'XC, '41'XB
  kSymbol,
  kUnclosedQuote,
  kUnclosedComment,
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  size_t begin = 0;
  std::string_view text;  // as written

  [[nodiscard]] size_t end() const { return begin + text.size(); }
  // Whether it is this keyword, in any case, or this symbol.
  [[nodiscard]] bool Is(std::string_view word) const;
  // Whether it is one of `words`, which single blanks separate.
  [[nodiscard]] bool IsOneOf(std::string_view words) const;
  [[nodiscard]] bool IsQuoted() const {
    return kind >= TokenKind::kQuotedName && kind != TokenKind::kNumber && kind <= TokenKind::kHex;
  }
};

// The utilities count nested comments; the database does not.
enum class Comments : uint8_t { kFlat, kNested };

// The first token at or after `offset`. It never fails: what is no token comes back as a symbol.
Token Lex(std::string_view text, size_t offset, Comments comments);

// Past the white space at `offset`.
size_t SkipSpace(std::string_view text, size_t offset);

// Past the comment that starts at `offset`; `offset` if none does; npos if it is never closed.
size_t SkipComment(std::string_view text, size_t offset, Comments comments);

// Past the quoted text that starts at `offset`, or npos if it is never closed.
size_t SkipQuoted(std::string_view text, size_t offset);

// What lies between the quotes, with doubled quotes undone.
std::string Unquote(std::string_view quoted);

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool IsNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || IsDigit(c) || c == '_' || c == '$' || c == '#';
}

// Words that never stand for a column or an alias unless they are quoted.
bool IsReserved(const Token& token);

}  // namespace longshore::sql
