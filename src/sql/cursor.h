#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/lexer.h"
#include "sql/place.h"
#include "value/table.h"

namespace longshore::sql {

// Walks the tokens of a Source. A `phrase` is keywords and symbols with single blanks between them, such as
// "NOT NULL"; `what` completes the message "expected ...".
class Cursor {
 public:
  explicit Cursor(std::shared_ptr<const Source> source, Comments comments = Comments::kFlat);

  [[nodiscard]] const Token& Peek() const { return token_; }
  [[nodiscard]] Token After(const Token& token) const;
  [[nodiscard]] Token Second() const { return After(token_); }
  // What follows the bracket that closes `open`.
  [[nodiscard]] Token AfterGroup(const Token& open) const;
  [[nodiscard]] Place Here() const { return {source_, token_.begin}; }
  [[nodiscard]] const Source& source() const { return *source_; }
  [[nodiscard]] bool AtStatementEnd() const { return token_.kind == TokenKind::kEnd || token_.Is(";"); }

  Token Take();
  [[nodiscard]] bool At(std::string_view phrase) const;
  bool Accept(std::string_view phrase);
  bool AcceptOneOf(std::string_view words);
  void Expect(std::string_view phrase);
  Token ExpectOneOf(std::string_view words);
  void SkipGroup();      // from ( to its )
  void SkipStatement();  // up to its ;

  // A word that is not reserved, or a quoted name.
  [[nodiscard]] bool AtName() const;
  std::string Name(std::string_view what);
  std::string AnyName(std::string_view what);                // reserved or not
  std::vector<std::string> NameList(std::string_view what);  // (a, b)
  TableName QualifiedName(std::string_view what);
  std::string String(std::string_view what);  // adjacent literals are joined; hex is decoded
  [[nodiscard]] bool AtString() const;
  int64_t Integer(std::string_view what, int64_t least = 0, int64_t most = INT64_MAX);
  int SmallInteger(std::string_view what, int least = 0, int most = INT32_MAX);

  // The text from the next token up to `end`, as it is: for what is no token, such as a bare file name.
  std::string_view TakeRaw(size_t end);

  [[noreturn]] void Fail(std::string_view what) const;
  [[noreturn]] void Refuse(const std::string& message) const;
  [[noreturn]] void Unsupported(std::string_view construct) const;

  // The tokens taken from `begin` on, in one spelling, without hidden or omitted parts.
  [[nodiscard]] std::string Canonical(size_t begin = 0) const;
  // Leaves the tokens taken from `begin` on out of Canonical.
  void Omit(size_t begin);

  // Counts one level of recursion towards kNestingMax while it lives.
  class Level {
   public:
    explicit Level(Cursor& cursor);
    ~Level() { --cursor_.depth_; }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;

   private:
    Cursor& cursor_;
  };

  // Chains grow a tree without recursion, so heights count too. Notes a tree's height, or refuses it.
  void NoteHeight(int height);
  // The greatest height noted while `read` runs.
  template <typename Read>
  int Measure(const Read& read) {
    const int outer = tallest_;
    tallest_ = 0;
    read();
    const int inner = tallest_;
    tallest_ = outer > inner ? outer : inner;
    return inner;
  }

 private:
  struct Stretch {
    size_t begin = 0;
    size_t end = 0;
    bool omitted = false;  // else raw
  };

  void MoveTo(size_t offset);
  [[nodiscard]] std::optional<Token> LastOfPhrase(std::string_view phrase) const;
  [[nodiscard]] std::string Spelling(const Token& token) const;
  void FailIfMalformed() const;

  std::shared_ptr<const Source> source_;
  Comments comments_;
  Token token_;
  size_t taken_end_ = 0;
  std::optional<Token> long_quote_;  // the first of the statement that spans lines: it may lack its close
  std::vector<Stretch> stretches_;
  int depth_ = 0;
  int tallest_ = 0;
};

}  // namespace longshore::sql
