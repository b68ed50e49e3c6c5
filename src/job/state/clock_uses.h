#pragma once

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
struct Insert;      // sql/statement.h, as is the next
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

  // For a command that writes what the script goes on to read, as `date` may.
  void AssumeDate() { own_ = ClockUse::kDate; }

  // Looks through the views, macros and defaults that the database has now.
  [[nodiscard]] ClockUse Most(engine::Session& session) const;

 private:
  struct Insertion {
    TableName table;
    std::vector<std::string> given;  // the columns that it surely has values for
    bool gives_all = false;
  };

  void AddInsert(const sql::Insert& insert, const TableName& table);
  void AddNode(const sql::Expression& node);
  [[nodiscard]] ClockUse MostBehind(engine::Session& session, std::vector<TableName>& seen) const;
  [[nodiscard]] ClockUse OfDefaults(engine::Session& session) const;

  ClockUse own_ = ClockUse::kNone;
  std::vector<TableName> names_;
  std::vector<Insertion> inserts_;
};

}  // namespace longshore::job
