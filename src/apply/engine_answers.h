#pragma once

#include <map>
#include <vector>

#include "apply/database.h"
#include "apply/key_map.h"
#include "value/arena.h"

namespace longshore::apply {

// What only the engine can say about one table's new rows: their defaults, and whether its own checks pass
// them. A question without an answer gets a guess; the pass that asked must then be run again.
class EngineAnswers {
 public:
  explicit EngineAnswers(const plan::TablePlan& plan);

  Value NextDefault(size_t column);
  Fault Verdict(const Value* row);

  // Puts the open questions, says whether there were any, and starts the defaults from the first again.
  bool Ask(Database& database);

 private:
  struct Defaults {
    std::vector<Value> values;
    size_t taken = 0;
  };

  bool AskDefaults(Database& database);
  bool AskVerdicts(Database& database);

  const plan::TablePlan& plan_;
  std::map<size_t, Defaults> defaults_;
  KeyMap rows_;
  std::vector<Fault> verdicts_;
  Arena arena_;
};

}  // namespace longshore::apply
