#include "script/splitter.h"

#include <fmt/core.h>

#include <algorithm>

namespace longshore::script {
namespace {

constexpr size_t kNotFound = std::string_view::npos;
constexpr std::string_view kOpenComment =
    "this comment is never closed; each /* inside it needs its own */ too";

bool HasLineBreak(std::string_view text) { return text.find('\n') != kNotFound; }

bool TakesFileName(const Head& head, const sql::Token& keyword) {
  return keyword.IsOneOf(
             "INFILE FILE EFILE INMOD AXSMOD RUN DDNAME DISPLAY_ERRORS OUTFILE OUTMOD MLSCRIPT") &&
         head.Is("IMPORT DEFINE RUN ACCEPT DISPLAY ROUTE AXSMOD SET EXPORT");
}

bool DefinesMacro(std::string_view text) {
  const sql::Token verb = LexScript(text, 0);
  return verb.Is("CM") || (verb.IsOneOf("CREATE REPLACE") && LexScript(text, verb.end()).Is("MACRO"));
}

// The unit is cut at the end of the flaw's line, so that the next lines are read as they were meant.
size_t EndAtFlaw(std::string_view text, Unit& unit, size_t offset, std::string_view message) {
  if (!unit.flaw) unit.flaw = {offset, message};
  return LineEnd(text, offset);
}

size_t FindCommentEnd(std::string_view text, size_t begin, Unit& unit) {
  unit.head = {.kind = Head::Kind::kComment};
  size_t end = sql::SkipComment(text, begin, sql::Comments::kNested);
  unit.may_go_on = end == kNotFound;
  if (unit.may_go_on) end = EndAtFlaw(text, unit, begin, kOpenComment);
  unit.comments.push_back({begin, end});
  return end;
}

// FastLoad's OS takes the rest of its line.
size_t FindShellCommandEnd(std::string_view text, Unit& unit) {
  const size_t line_end = LineEnd(text, unit.head.end);
  const size_t semicolon = text.substr(0, line_end).rfind(';');
  const bool closes = semicolon != kNotFound && semicolon >= unit.head.end &&
                      LexScript(text.substr(0, line_end), semicolon + 1).kind == sql::TokenKind::kEnd;
  const size_t end = closes ? semicolon + 1 : line_end;
  unit.quotes.push_back({unit.head.end, end});
  return end;
}

}  // namespace

const Span* SpanAround(const std::vector<Span>& spans, size_t offset) {
  const auto span =
      std::partition_point(spans.begin(), spans.end(), [&](const Span& s) { return s.end <= offset; });
  return span != spans.end() && span->begin <= offset ? &*span : nullptr;
}

Script NormalizeScript(Script script) {
  std::string& text = script.text;
  if (text.size() > kScriptBytesMax) {
    throw UserError(fmt::format("{}: a script has at most {} MiB", script.file, kScriptBytesMax >> 20));
  }
  if (text.find('\0') != kNotFound) {
    throw UserError(fmt::format("{}: this is not text; if it is UTF-16, say so with -i UTF-16", script.file));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.ends_with('\x1A')) text.pop_back();  // the end-of-file mark of DOS
  size_t size = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[size++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(size);
  return script;
}

void Splitter::MoveTo(size_t offset) {
  const std::string_view passed = text_.substr(offset_, offset - offset_);
  line_ += static_cast<int>(std::count(passed.begin(), passed.end(), '\n'));
  offset_ = offset;
}

std::optional<Unit> Splitter::Next() {
  size_t first = sql::SkipSpace(text_, offset_);
  while (first < text_.size() && text_[first] == ';') first = sql::SkipSpace(text_, first + 1);
  size_t begin = first;  // with its indentation
  while (begin > offset_ && (text_[begin - 1] == ' ' || text_[begin - 1] == '\t')) --begin;
  MoveTo(begin > 0 && text_[begin - 1] != '\n' ? first : begin);
  if (first == text_.size()) return std::nullopt;

  const std::string_view text = text_.substr(offset_);
  first -= offset_;
  Unit unit;
  size_t end = 0;
  if (text.substr(first).starts_with("/*") || text.substr(first).starts_with("--")) {
    end = FindCommentEnd(text, first, unit);
  } else {
    unit.head = ReadHead(text, first, utility_);
    if (unit.head.Is("OS")) {
      end = FindShellCommandEnd(text, unit);
    } else {
      end = unit.head.Is("LOGON LOGDATA") ? FindLogonEnd(text, unit) : FindEnd(text, unit);
    }
  }
  unit.source = {.file = file_, .text = std::string(text.substr(0, end)), .first_line = line_};
  unit.head.begin = std::min(unit.head.begin, end);
  unit.head.end = std::min(unit.head.end, end);
  MoveTo(unit.flaw && unit.flaw->message == kOpenComment ? text_.size() : offset_ + end);
  return unit;
}

bool Splitter::EndsWithItsLine(const Head& head) const {
  if (head.kind == Head::Kind::kUnknown) return head.dotted;
  if (TraitsOf(utility_).is_dotted() || head.kind != Head::Kind::kCommand)
    return head.Is("LOGON LOGDATA LOGOFF");
  return head.dotted || !head.Is("BEGIN DEFINE");
}

// `offset` starts a line.
bool Splitter::StartsNextUnit(std::string_view text, size_t offset, const Head& current) const {
  if (text[offset] != '.' && !EndsWithItsLine(current)) {
    const sql::Token word = LexScript(text, offset);
    return word.Is("LOGON") && AtLogonString(text, word.end());
  }
  const Head next = ReadHead(text, offset, utility_);
  const sql::Token word = LexScript(text, next.begin);
  if (next.dotted) {
    return next.kind != Head::Kind::kUnknown || word.IsOneOf(kTaskLanguageWords) ||
           word.IsOneOf(kFastLoadWords) || word.IsOneOf(kBteqWords);
  }
  const bool is_field = current.Is("DEFINE") && LexScript(text, next.end).Is("(");
  const bool is_option = current.Is("BEGIN") && word.Is("CHECKPOINT");
  return next.kind != Head::Kind::kUnknown && !is_field && !is_option;
}

// Then it is not a literal of several lines, but one that lacks its close.
bool Splitter::SwallowsCommand(std::string_view text, const sql::Token& quote) const {
  text = text.substr(0, quote.end());
  for (size_t at = text.find('\n', quote.begin); at != kNotFound; at = text.find('\n', at + 1)) {
    const Head head = ReadHead(text.substr(0, LineEnd(text, at + 1)), at + 1, utility_);
    if (head.kind == Head::Kind::kCommand && head.dotted) return true;
    if (head.Is("LOGON LOGOFF DEFINE") || (head.Is("BEGIN END") && LexScript(text, head.end).Is("LOADING")))
      return true;
  }
  return false;
}

size_t Splitter::FindEnd(std::string_view text, Unit& unit) const {
  std::optional<size_t> long_quote;
  bool file_name_next = false;
  const bool has_body = DefinesMacro(text);
  int depth = 0;
  for (size_t end = 0;;) {
    const sql::Token token = LexScript(text, end);
    const size_t gap = sql::SkipSpace(text, end);
    const bool new_line = end > 0 && HasLineBreak(text.substr(end, token.begin - end));
    const bool last = token.kind == sql::TokenKind::kEnd;
    if (last || (new_line && end >= unit.head.end && StartsNextUnit(text, token.begin, unit.head))) {
      unit.closed = EndsWithItsLine(unit.head) || (last && unit.head.kind == Head::Kind::kCommand);
      unit.may_go_on = last && !(unit.head.dotted && EndsWithItsLine(unit.head));
      return end;
    }
    if (gap < token.begin) unit.comments.push_back({gap, token.begin});
    end = token.end();
    depth += (token.Is("(") ? 1 : 0) - (token.Is(")") ? 1 : 0);
    if (token.Is(";") && !(has_body && depth > 0)) return end;
    if (token.Is("*/") && !unit.flaw) unit.flaw = {token.begin, "this */ closes no comment"};
    unit.may_go_on =
        token.kind == sql::TokenKind::kUnclosedComment || token.kind == sql::TokenKind::kUnclosedQuote;
    if (token.kind == sql::TokenKind::kUnclosedComment) {
      unit.comments.push_back({token.begin, LineEnd(text, token.begin)});
      return EndAtFlaw(text, unit, token.begin, kOpenComment);
    }
    if (token.IsQuoted() || token.kind == sql::TokenKind::kUnclosedQuote) {
      unit.quotes.push_back({token.begin, end});
      if (!long_quote && (unit.may_go_on || HasLineBreak(token.text))) long_quote = token.begin;
      if (unit.may_go_on || SwallowsCommand(text, token)) {
        return EndAtFlaw(text, unit, long_quote.value_or(token.begin), "this quote is never closed");
      }
    } else if (file_name_next && !token.IsOneOf("= ( FILE")) {
      end = BareFileNameEnd(text, token.begin);
    }
    file_name_next = TakesFileName(unit.head, token) || (file_name_next && token.Is("="));
  }
}

// A password may hold anything, so this is not cut into tokens.
size_t Splitter::FindLogonEnd(std::string_view text, Unit& unit) const {
  size_t end = unit.head.end;
  while (true) {
    const size_t at = end < text.size() && sql::IsSpace(text[end]) ? LexScript(text, end).begin : end;
    if (at == text.size()) {
      unit.may_go_on = !unit.head.dotted;
      return end;
    }
    // After a comma comes the password, even one that is spelt like a command.
    const bool password_next = text[end - 1] == ',' && text[at] != '.';
    if (HasLineBreak(text.substr(end, at - end)) && !password_next && StartsNextUnit(text, at, unit.head))
      return end;
    if (sql::SkipSpace(text, end) < at) unit.comments.push_back({sql::SkipSpace(text, end), at});
    end = at + 1;
    if (text[at] == '"') {
      const size_t close = sql::SkipQuoted(text, at);
      if (close != kNotFound && !HasLineBreak(text.substr(at, close - at)))
        unit.quotes.push_back({at, end = close});
    } else if (text[at] == ';') {
      const std::string_view rest = text.substr(end);
      const bool in_password = !rest.empty() && !sql::IsSpace(rest[0]) && !rest.starts_with("/*") &&
                               !rest.starts_with("--") && rest[0] != ';' &&
                               !StartsNextUnit(text, end, unit.head);
      if (!in_password) return end;
    }
  }
}

}  // namespace longshore::script
