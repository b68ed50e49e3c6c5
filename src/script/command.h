#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "script/splitter.h"
#include "script/steps.h"
#include "sql/cursor.h"

namespace longshore::script {

// A unit being parsed, after substitution. A mistake in its own syntax is thrown; one that lies in how it
// fits the rest of the script is a complaint, after which reading can go on. Nothing is remembered of a unit
// before Finish, so that one that throws leaves no trace.
class Command {
 public:
  // The cursor starts after the keyword of a command, and at the first word of SQL.
  Command(Unit unit, Utility utility);

  [[nodiscard]] sql::Cursor& cursor() { return cursor_; }
  [[nodiscard]] const Head& head() const { return head_; }
  [[nodiscard]] Utility utility() const { return utility_; }
  [[nodiscard]] const sql::Place& place() const { return place_; }
  [[nodiscard]] const std::vector<Error>& complaints() const { return complaints_; }

  // Throws unless the unit ends here.
  void Finish(std::string_view what_else = "");
  // All up to the unit's end, as it is, with blanks for its comments.
  std::string TakeRest();

  void Complain(const std::string& message) { Complain(place_, message); }
  void Complain(const sql::Place& place, const std::string& message);

  [[nodiscard]] std::string Canonical() const { return cursor_.Canonical(head_.begin); }
  [[nodiscard]] Step MakeStep(decltype(Step::action) action) const {
    return {std::move(action), Canonical(), place_};
  }

 private:
  Head head_;
  Utility utility_;
  bool closed_;
  std::vector<Span> comments_;
  sql::Cursor cursor_;
  sql::Place place_;
  std::vector<Error> complaints_;
};

// In either kind of quotes.
bool AtText(const sql::Cursor& cursor);
std::string ReadText(sql::Cursor& cursor, std::string_view what);

// In quotes or bare.
std::string ReadFileName(sql::Cursor& cursor, std::string_view what = "a file name");

// Whether the names are the same, or may be once the job runs.
bool MayBeSameName(std::string_view a, std::string_view b);
// Also true where only one of them has a database.
bool MayBeSameTable(const TableName& a, const TableName& b);

// "A, B", or "none"; a long list is cut.
std::string ListNames(const std::vector<std::string>& names);

}  // namespace longshore::script
