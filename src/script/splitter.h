#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "script/reader.h"
#include "script/vocabulary.h"
#include "sql/place.h"

namespace longshore::script {

struct Span {
  size_t begin = 0;
  size_t end = 0;
};

// `spans` are ascending and apart. Null if none holds `offset`.
const Span* SpanAround(const std::vector<Span>& spans, size_t offset);

// One command, statement or comment. Offsets count from the start of its text.
struct Unit {
  // A quote or a comment that does not pair up.
  struct Flaw {
    size_t offset = 0;
    std::string_view message;
  };

  sql::Source source;
  Head head;
  std::vector<Span> comments;
  std::vector<Span> quotes;
  std::optional<Flaw> flaw;
  bool closed = true;      // false if it lacks a semicolon that it needs
  bool may_go_on = false;  // it runs to the end of the text, where more could continue it
};

// Without a byte-order mark, and with \n for every line end. Throws a UserError for what cannot be a script.
Script NormalizeScript(Script script);

// Cuts a script into units, without judging them.
class Splitter {
 public:
  // `text` is normalized, and must outlive the splitter, which is cheap to copy.
  Splitter(std::string file, std::string_view text, Utility utility, int first_line = 1)
      : file_(std::move(file)), text_(text), utility_(utility), line_(first_line) {}

  std::optional<Unit> Next();

  [[nodiscard]] size_t offset() const { return offset_; }
  [[nodiscard]] int line() const { return line_; }

 private:
  // These take and give offsets in `text`, which starts with the unit.
  [[nodiscard]] size_t FindEnd(std::string_view text, Unit& unit) const;
  [[nodiscard]] size_t FindLogonEnd(std::string_view text, Unit& unit) const;
  [[nodiscard]] bool StartsNextUnit(std::string_view text, size_t offset, const Head& current) const;
  [[nodiscard]] bool SwallowsCommand(std::string_view text, const sql::Token& quote) const;
  [[nodiscard]] bool EndsWithItsLine(const Head& head) const;
  void MoveTo(size_t offset);

  std::string file_;
  std::string_view text_;
  Utility utility_;
  size_t offset_ = 0;
  int line_;
};

}  // namespace longshore::script
