#pragma once

#include <set>
#include <string>

namespace longshore::sql {
struct Statement;  // sql/statement.h
}

namespace longshore::job {

// The volatile tables that a script has at one of its steps.
class VolatileTables {
 public:
  // Takes the script's next statement, and tells whether it makes, writes or drops one of them.
  bool Follow(const sql::Statement& statement);

 private:
  std::set<std::string> names_;
};

}  // namespace longshore::job
