#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "value/table.h"

namespace longshore::engine {
class Session;
}

namespace longshore::sql {
struct Expression;  // sql/ast.h
struct Assignment;  // sql/statement.h, as are the next two
struct Insert;
struct Statement;
}  // namespace longshore::sql

namespace longshore::script {
struct Apply;  // script/steps.h, as is the next
struct Label;
}  // namespace longshore::script

namespace longshore::job {

// A moment only stamps a row. A date may be its key, by which a later step looks for it.
enum class ClockUse : uint8_t { kNone, kMoment, kDate };

// What one step of a script reads of the clock. To declare a default, a view or a macro is no use of it.
class ClockUses {
 public:
  // `database` is where bare names lead; empty for the session's default.
  void Add(const sql::Statement& statement, const std::string& database);
  void Add(std::span<const script::Label> labels, const std::string& database);
  void Add(std::span<const script::Apply> applies);
  void Add(const sql::Expression& expression);

  // For a command, whose work cannot be seen.
  void Assume(ClockUse use) { own_ = std::max(own_, use); }

  // Looks through the views, macros and defaults that the database has now.
  [[nodiscard]] ClockUse Most(engine::Session& session) const;

 private:
  struct Insertion {
    TableName table;
    std::vector<std::string> given;  // the columns that it surely has values for
    bool gives_all = false;
  };

  // A column that is given CURRENT_TIMESTAMP.
  struct Stamp {
    TableName table;
    std::string column;  // or else, if it goes by its place:
    size_t columns_after = 0;
  };

  void AddAssignments(std::span<const sql::Assignment> assignments, const TableName& table);
  void AddInsert(const sql::Insert& insert, const TableName& table);
  void AddNode(const sql::Expression& node);
  [[nodiscard]] ClockUse MostBehind(engine::Session& session, std::vector<TableName>& seen) const;
  [[nodiscard]] bool StampsDateColumn(engine::Session& session) const;
  [[nodiscard]] ClockUse OfDefaults(engine::Session& session) const;

  ClockUse own_ = ClockUse::kNone;
  std::vector<TableName> names_;
  std::vector<Insertion> inserts_;
  std::vector<Stamp> stamps_;
};

}  // namespace longshore::job
