#include "script/command.h"

#include <fmt/core.h>

#include "base/text.h"

namespace longshore::script {

Command::Command(Unit unit, Utility utility)
    : head_(std::move(unit.head)),
      utility_(utility),
      closed_(unit.closed),
      comments_(std::move(unit.comments)),
      cursor_(std::make_shared<sql::Source>(std::move(unit.source)), sql::Comments::kNested),
      place_(cursor_.Here()) {
  if (head_.dotted) cursor_.Take();
  if (head_.kind == Head::Kind::kCommand) cursor_.Take();
}

void Command::Finish(std::string_view what_else) {
  if (!cursor_.AtStatementEnd())
    cursor_.Fail(what_else.empty() ? "';'" : fmt::format("{} or ';'", what_else));
  if (!closed_) {
    throw sql::ErrorAt({place_.source, place_.source->text.size()},
                       fmt::format("this {} lacks its closing ';'",
                                   head_.kind == Head::Kind::kSql ? "statement" : "command"));
  }
  // A variable's value may have brought one in.
  if (cursor_.Second().kind != sql::TokenKind::kEnd && !cursor_.Second().Is(";"))
    cursor_.Refuse("a variable cannot hold the ';' that ends a command");
}

std::string Command::TakeRest() {
  std::string text = cursor_.source().text;
  for (const Span& comment : comments_)
    text.replace(comment.begin, comment.end - comment.begin, comment.end - comment.begin, ' ');
  if (text.ends_with(';')) text.pop_back();
  if (cursor_.Peek().begin < text.size()) cursor_.TakeRaw(text.size());
  return std::string(Trim(std::string_view(text).substr(head_.end)));
}

void Command::Complain(const sql::Place& place, const std::string& message) {
  // Each costs a pass over its unit, to find its line.
  constexpr size_t kComplaintsMax = 20;
  if (complaints_.size() < kComplaintsMax) complaints_.push_back(sql::ErrorAt(place, message));
}

bool AtText(const sql::Cursor& cursor) { return cursor.Peek().IsQuoted(); }

std::string ReadText(sql::Cursor& cursor, std::string_view what) {
  if (cursor.Peek().kind == sql::TokenKind::kHex || !AtText(cursor)) return cursor.String(what);
  return sql::Unquote(cursor.Take().text);
}

std::string ReadFileName(sql::Cursor& cursor, std::string_view what) {
  if (cursor.AtStatementEnd() || cursor.Peek().text == "''" || cursor.Peek().text == "\"\"")
    cursor.Fail(what);
  if (AtText(cursor)) return ReadText(cursor, what);
  return std::string(cursor.TakeRaw(BareFileNameEnd(cursor.source().text, cursor.Peek().begin)));
}

bool MayBeSameName(std::string_view a, std::string_view b) {
  return SameName(a, b) || IsStandIn(a) || IsStandIn(b);
}

bool MayBeSameTable(const TableName& a, const TableName& b) {
  return MayBeSameName(a.name, b.name) &&
         (a.database.empty() || b.database.empty() || MayBeSameName(a.database, b.database));
}

std::string ListNames(const std::vector<std::string>& names) {
  constexpr size_t kListedMax = 12;
  std::string list;
  for (size_t index = 0; index < names.size(); ++index) {
    if (index == kListedMax) return fmt::format("{} and {} more", list, names.size() - index);
    list += (index == 0 ? "" : ", ") + names[index];
  }
  return names.empty() ? "none" : list;
}

}  // namespace longshore::script
