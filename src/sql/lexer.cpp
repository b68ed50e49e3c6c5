#include "sql/lexer.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace longshore::sql {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Word processors and web pages leave these in pasted scripts.
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kPunctuationPrefix = "\xE2\x80";  // U+2000 to U+203F: curly quotes, dashes

size_t SkipWordCharacters(std::string_view text, size_t at) {
  for (; at < text.size(); ++at) {
    if (IsNameCharacter(text[at])) continue;
    const std::string_view rest = text.substr(at);
    const bool ascii = static_cast<unsigned char>(text[at]) < 0x80;
    if (ascii || rest.starts_with(kNoBreakSpace) || rest.starts_with(kPunctuationPrefix)) break;
  }
  return at;
}

size_t SkipDigitRun(std::string_view text, size_t at) {
  while (at < text.size() && IsDigit(text[at])) ++at;
  return at;
}

size_t SkipNumeral(std::string_view text, size_t at) {
  at = SkipDigitRun(text, at);
  if (text.substr(at).starts_with('.')) at = SkipDigitRun(text, at + 1);
  if (at == text.size() || (text[at] != 'e' && text[at] != 'E')) return at;
  size_t digits = at + 1;
  if (digits < text.size() && (text[digits] == '+' || text[digits] == '-')) ++digits;
  const size_t end = SkipDigitRun(text, digits);
  return end > digits ? end : at;
}

size_t SymbolLength(std::string_view rest) {
  if (rest.starts_with("*/*")) return 1;
  if (rest.starts_with(kPunctuationPrefix)) return 3;
  constexpr std::array<std::string_view, 10> kPairs = {
      "<>", "<=", ">=", "^=", "~=", "!=", "||", "!!", "**", "*/"};
  return std::find(kPairs.begin(), kPairs.end(), rest.substr(0, 2)) != kPairs.end() ? 2 : 1;
}

Token LexQuoted(std::string_view text, size_t at) {
  const size_t end = SkipQuoted(text, at);
  if (end == kNowhere) return {TokenKind::kUnclosedQuote, at, text.substr(at)};
  if (text[at] == '"') return {TokenKind::kQuotedName, at, text.substr(at, end - at)};
  const Token suffix{TokenKind::kWord, end, text.substr(end, SkipWordCharacters(text, end) - end)};
  if (!suffix.text.empty() && suffix.IsOneOf("X XB XBF XBV XC XCF XCV")) {
    return {TokenKind::kHex, at, text.substr(at, suffix.end() - at)};
  }
  return {TokenKind::kString, at, text.substr(at, end - at)};
}

}  // namespace

bool Token::Is(std::string_view word) const {
  return text.size() == word.size() && (kind == TokenKind::kWord || kind == TokenKind::kSymbol) &&
         SameName(text, word);
}

bool Token::IsOneOf(std::string_view words) const {
  for (size_t from = 0; from < words.size();) {
    const size_t to = std::min(words.find(' ', from), words.size());
    if (Is(words.substr(from, to - from))) return true;
    from = to + 1;
  }
  return false;
}

size_t SkipSpace(std::string_view text, size_t offset) {
  while (offset < text.size()) {
    if (IsSpace(text[offset])) {
      ++offset;
    } else if (text.substr(offset).starts_with(kNoBreakSpace)) {
      offset += kNoBreakSpace.size();
    } else {
      break;
    }
  }
  return offset;
}

size_t SkipComment(std::string_view text, size_t offset, Comments comments) {
  const std::string_view rest = text.substr(offset);
  if (rest.starts_with("--")) return std::min(text.find('\n', offset), text.size());
  if (!rest.starts_with("/*")) return offset;
  size_t depth = 1;
  for (size_t at = offset + 2; at + 1 < text.size(); ++at) {
    if (text[at] == '*' && text[at + 1] == '/') {
      ++at;
      if (--depth == 0) return at + 1;
    } else if (comments == Comments::kNested && text[at] == '/' && text[at + 1] == '*') {
      // A path such as in/*.csv opens nothing.
      const bool in_path = IsNameCharacter(text[at - 1]) && at + 2 < text.size() && !IsSpace(text[at + 2]);
      if (in_path) continue;
      ++at;
      ++depth;
    }
  }
  return kNowhere;
}

size_t SkipQuoted(std::string_view text, size_t offset) {
  const char quote = text[offset];
  for (size_t at = text.find(quote, offset + 1); at != kNowhere; at = text.find(quote, at + 2)) {
    if (at + 1 == text.size() || text[at + 1] != quote) return at + 1;
  }
  return kNowhere;
}

std::string Unquote(std::string_view quoted) {
  const char quote = quoted.front();
  const size_t close = quoted.rfind(quote);
  std::string value;
  for (size_t at = 1; at < close; ++at) {
    value += quoted[at];
    if (quoted[at] == quote) ++at;
  }
  return value;
}

Token Lex(std::string_view text, size_t offset, Comments comments) {
  size_t at = SkipSpace(text, offset);
  for (size_t past = SkipComment(text, at, comments); past != at; past = SkipComment(text, at, comments)) {
    if (past == kNowhere) return {TokenKind::kUnclosedComment, at, text.substr(at)};
    at = SkipSpace(text, past);
  }
  if (at == text.size()) return {TokenKind::kEnd, at, {}};

  const char first = text[at];
  if (first == '\'' || first == '"') return LexQuoted(text, at);
  if (IsDigit(first) || (first == '.' && at + 1 < text.size() && IsDigit(text[at + 1]))) {
    return {TokenKind::kNumber, at, text.substr(at, SkipNumeral(text, at) - at)};
  }
  const size_t word_end = SkipWordCharacters(text, at);
  if (word_end > at) return {TokenKind::kWord, at, text.substr(at, word_end - at)};
  return {TokenKind::kSymbol, at, text.substr(at, SymbolLength(text.substr(at)))};
}

bool IsReserved(const Token& token) {
  // Far fewer than Teradata reserves: only those that the grammar needs.
  static constexpr auto kWords = std::to_array<std::string_view>(
      {"ALL",     "AND",      "ANY",       "AS",    "ASC",    "BETWEEN", "BY",     "CASE",   "CROSS",
       "DEFAULT", "DESC",     "DISTINCT",  "ELSE",  "END",    "EQ",      "ESCAPE", "EXCEPT", "EXISTS",
       "EXPAND",  "FOR",      "FROM",      "FULL",  "GE",     "GROUP",   "GT",     "HAVING", "IN",
       "INNER",   "INSERT",   "INTERSECT", "INTO",  "IS",     "JOIN",    "LE",     "LEFT",   "LIKE",
       "LT",      "MINUS",    "MOD",       "NE",    "NOT",    "NULL",    "ON",     "OR",     "ORDER",
       "OUTER",   "OVERLAPS", "QUALIFY",   "RIGHT", "SAMPLE", "SEL",     "SELECT", "SET",    "SOME",
       "TABLE",   "THEN",     "TOP",       "UNION", "UPDATE", "VALUES",  "WHEN",   "WHERE",  "WITH"});
  static_assert(std::is_sorted(kWords.begin(), kWords.end()));
  return token.kind == TokenKind::kWord &&
         std::binary_search(kWords.begin(), kWords.end(), ToUpper(token.text));
}

}  // namespace longshore::sql
