#include "sql/cursor.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/hex.h"
#include "base/text.h"
#include "sql/ast.h"
#include "value/utf8.h"

namespace longshore::sql {
namespace {

constexpr size_t kNameCharactersMax = 128;
constexpr size_t kQuotedInMessageMax = 40;

bool SpansLines(const Token& token) { return token.IsQuoted() && token.text.find('\n') != std::string::npos; }

// "A B C" as "A, B or C".
std::string Alternatives(std::string_view words) {
  std::string text;
  const size_t last = words.rfind(' ');
  for (size_t at = 0; at < words.size(); ++at) {
    if (words[at] != ' ') {
      text += words[at];
    } else {
      text += at == last ? " or " : ", ";
    }
  }
  return text;
}

// Characters are Latin-1, as in a session with the default character set.
std::optional<std::string> DecodeHexLiteral(const Token& token) {
  std::optional<std::string> bytes = BytesOfHex(Unquote(token.text));
  if (!bytes || token.text.find_first_of("bB", token.text.rfind('\'')) != std::string::npos) return bytes;
  std::string value;
  for (const char letter : *bytes) {
    auto byte = static_cast<uint8_t>(letter);
    if (byte >= 0x80) {
      value += static_cast<char>(0xC0 | (byte >> 6));
      byte = 0x80 | (byte & 0x3F);
    }
    value += static_cast<char>(byte);
  }
  return value;
}

std::string TooDeep() { return fmt::format("nesting deeper than {} levels; simplify this", kNestingMax); }

}  // namespace

Cursor::Cursor(std::shared_ptr<const Source> source, Comments comments)
    : source_(std::move(source)), comments_(comments) {
  MoveTo(0);
}

void Cursor::MoveTo(size_t offset) {
  taken_end_ = offset;
  token_ = Lex(source_->text, offset, comments_);
}

Token Cursor::After(const Token& token) const { return Lex(source_->text, token.end(), comments_); }

Token Cursor::AfterGroup(const Token& open) const {
  int depth = 0;
  for (Token token = open;; token = After(token)) {
    if (token.kind == TokenKind::kEnd || token.Is(";")) return token;
    if (token.Is("(")) ++depth;
    if (token.Is(")") && --depth == 0) return After(token);
    if (depth > kNestingMax) throw ErrorAt({source_, token.begin}, TooDeep());
  }
}

Token Cursor::Take() {
  FailIfMalformed();
  const Token token = token_;
  if (token.Is(";")) long_quote_.reset();
  if (!long_quote_ && SpansLines(token)) long_quote_ = token;
  MoveTo(token.end());
  return token;
}

std::optional<Token> Cursor::LastOfPhrase(std::string_view phrase) const {
  for (Token token = token_;; token = After(token)) {
    const size_t blank = phrase.find(' ');
    if (!token.Is(phrase.substr(0, blank))) return std::nullopt;
    if (blank == std::string_view::npos) return token;
    phrase.remove_prefix(blank + 1);
  }
}

bool Cursor::At(std::string_view phrase) const { return LastOfPhrase(phrase).has_value(); }

bool Cursor::Accept(std::string_view phrase) {
  const std::optional<Token> last = LastOfPhrase(phrase);
  while (last && token_.begin <= last->begin) Take();
  return last.has_value();
}

bool Cursor::AcceptOneOf(std::string_view words) {
  if (!token_.IsOneOf(words)) return false;
  Take();
  return true;
}

void Cursor::Expect(std::string_view phrase) {
  while (!Accept(phrase)) {
    // Point at the first word that is wrong.
    const size_t blank = phrase.find(' ');
    if (!Accept(phrase.substr(0, blank))) {
      Fail(IsNameCharacter(phrase.front()) ? std::string(phrase) : fmt::format("'{}'", phrase));
    }
    phrase.remove_prefix(blank + 1);
  }
}

Token Cursor::ExpectOneOf(std::string_view words) {
  if (!token_.IsOneOf(words)) Fail(Alternatives(words));
  return Take();
}

void Cursor::SkipGroup() {
  Expect("(");
  for (size_t depth = 1; depth > 0;) {
    if (AtStatementEnd()) Fail("')'");
    const Token token = Take();
    if (token.Is("(")) ++depth;
    if (token.Is(")")) --depth;
  }
}

void Cursor::SkipStatement() {
  while (!AtStatementEnd()) {
    // Or a missing semicolon would make the next statement vanish with this one.
    const std::string_view gap =
        std::string_view(source_->text).substr(taken_end_, token_.begin - taken_end_);
    const bool starts_line = gap.find('\n') != std::string_view::npos;
    if (starts_line && !At("DROP DEFAULT") &&
        token_.IsOneOf(
            "ALTER CREATE CT DATABASE DEL DELETE DROP EXEC INS INSERT RENAME REPLACE UPD UPDATE")) {
      Fail("';'");
    }
    Take();
  }
}

bool Cursor::AtName() const {
  return token_.kind == TokenKind::kQuotedName || (token_.kind == TokenKind::kWord && !IsReserved(token_));
}

std::string Cursor::Name(std::string_view what) {
  if (!AtName()) Fail(what);
  return AnyName(what);
}

std::string Cursor::AnyName(std::string_view what) {
  if ((token_.kind != TokenKind::kWord && token_.kind != TokenKind::kQuotedName) || SpansLines(token_))
    Fail(what);
  std::string name = token_.kind == TokenKind::kWord ? std::string(token_.text) : Unquote(token_.text);
  if (name.empty() || name.find('\0') != std::string::npos) Fail(what);
  if (CountCharacters(name) > kNameCharactersMax) {
    Refuse(fmt::format("a name has at most {} characters", kNameCharactersMax));
  }
  Take();
  return name;
}

std::vector<std::string> Cursor::NameList(std::string_view what) {
  std::vector<std::string> names;
  Expect("(");
  do {
    names.push_back(AnyName(what));
  } while (Accept(","));
  if (!Accept(")")) Fail("',' or ')'");
  return names;
}

TableName Cursor::QualifiedName(std::string_view what) {
  TableName name{.name = Name(what)};
  if (!token_.Is(".") || Second().Is("*")) return name;
  Take();
  return {.database = std::move(name.name), .name = AnyName(what)};
}

bool Cursor::AtString() const { return token_.kind == TokenKind::kString || token_.kind == TokenKind::kHex; }

std::string Cursor::String(std::string_view what) {
  if (!AtString()) Fail(what);
  std::string value;
  for (const TokenKind kind = token_.kind; token_.kind == kind; Take()) {
    const std::optional<std::string> part =
        kind == TokenKind::kHex ? DecodeHexLiteral(token_) : Unquote(token_.text);
    if (!part) Refuse("a hexadecimal literal holds pairs of the digits 0-9 and A-F");
    value += *part;
  }
  return value;
}

int64_t Cursor::Integer(std::string_view what, int64_t least, int64_t most) {
  const Place place = Here();
  const bool negative = least < 0 && Accept("-");
  if (token_.kind != TokenKind::kNumber || !std::all_of(token_.text.begin(), token_.text.end(), IsDigit))
    Fail(what);
  const std::string digits = (negative ? "-" : "") + std::string(token_.text);
  int64_t number = 0;
  const bool fits = std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc();
  if (!fits || number < least || number > most) {
    throw ErrorAt(place, fits && number < least && most >= INT32_MAX
                             ? fmt::format("expected {} of at least {}", what, least)
                             : fmt::format("expected {} from {} to {}", what, least, most));
  }
  Take();
  return number;
}

int Cursor::SmallInteger(std::string_view what, int least, int most) {
  return static_cast<int>(Integer(what, least, most));
}

std::string_view Cursor::TakeRaw(size_t end) {
  const size_t begin = token_.begin;
  stretches_.push_back({.begin = begin, .end = end});
  MoveTo(end);
  return std::string_view(source_->text).substr(begin, end - begin);
}

void Cursor::FailIfMalformed() const {
  if (token_.kind == TokenKind::kUnclosedComment) Refuse("this comment is never closed");
  if (token_.kind == TokenKind::kUnclosedQuote) {
    throw ErrorAt({source_, long_quote_.value_or(token_).begin}, "this quote is never closed");
  }
  if (token_.Is("*/")) Refuse("this */ closes no comment");
}

void Cursor::Fail(std::string_view what) const {
  FailIfMalformed();
  const bool after_long_quote = long_quote_ && long_quote_->end() == taken_end_ && !AtStatementEnd();
  if (after_long_quote || SpansLines(token_)) {
    throw ErrorAt({source_, long_quote_.value_or(token_).begin}, "this quote is not closed on its line");
  }
  if (token_.kind == TokenKind::kEnd) {
    throw ErrorAt({source_, taken_end_}, fmt::format("expected {}, but the statement ends here", what));
  }
  const std::string shown = source_->Shown(token_.begin, token_.end());
  const std::string_view found = FirstCharacters(shown, kQuotedInMessageMax);
  if (token_.kind != TokenKind::kSymbol) Refuse(fmt::format("expected {}, but found {}", what, found));
  const bool curly = token_.IsOneOf("‘ ’ “ ”");
  Refuse(fmt::format("expected {}, but found '{}'{}", what, found, curly ? "; use a straight quote" : ""));
}

void Cursor::Refuse(const std::string& message) const { throw ErrorAt(Here(), message); }

void Cursor::Unsupported(std::string_view construct) const {
  Refuse(fmt::format("{} is not supported", construct));
}

std::string Cursor::Spelling(const Token& token) const {
  const std::string shown = source_->Shown(token.begin, token.end());
  return token.kind == TokenKind::kWord ? ToUpper(shown) : shown;
}

std::string Cursor::Canonical(size_t begin) const {
  std::string text;
  bool joined = true;
  Token last;
  auto stretch = stretches_.begin();
  for (Token token = Lex(source_->text, begin, comments_); token.begin < taken_end_; token = After(token)) {
    while (stretch != stretches_.end() && stretch->end <= token.begin) ++stretch;
    if (stretch != stretches_.end() && stretch->begin <= token.begin) {
      token = {TokenKind::kString, token.begin,
               std::string_view(source_->text).substr(token.begin, stretch->end - token.begin)};
      if (stretch->omitted) continue;
    }
    // Tokens inside one hidden part would show how many there are.
    const auto hidden =
        std::partition_point(source_->hidden.begin(), source_->hidden.end(),
                             [&](const Source::Hidden& part) { return part.end < token.end(); });
    if (hidden != source_->hidden.end() && hidden->begin < token.begin) continue;
    // A point must not become part of a number that stood apart from it.
    const bool parts_number =
        last.end() < token.begin && ((last.Is(".") && token.kind == TokenKind::kNumber) ||
                                     (last.kind == TokenKind::kNumber && token.Is(".")));
    if (parts_number || (!joined && !token.IsOneOf(", ) . ;"))) text += ' ';
    text += Spelling(token);
    last = token;
    joined = token.IsOneOf("( . :");
  }
  return text;
}

void Cursor::Omit(size_t begin) {
  while (!stretches_.empty() && stretches_.back().begin >= begin) stretches_.pop_back();
  if (begin < taken_end_) stretches_.push_back({.begin = begin, .end = taken_end_, .omitted = true});
}

Cursor::Level::Level(Cursor& cursor) : cursor_(cursor) {
  if (cursor.depth_ > kNestingMax) cursor.Refuse(TooDeep());
  ++cursor.depth_;
}

void Cursor::NoteHeight(int height) {
  if (height > kNestingMax) Refuse(TooDeep());
  tallest_ = std::max(tallest_, height);
}

}  // namespace longshore::sql
