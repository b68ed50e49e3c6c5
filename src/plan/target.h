#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "eval/expression.h"
#include "plan/schema.h"
#include "sql/place.h"
#include "value/rules.h"
#include "value/table.h"

namespace longshore::plan {

// A table as DML sees it: directly, or through views that pick its columns and rows.
struct Target {
  struct VisibleColumn {
    std::string name;
    size_t column;  // of `table`
  };

  Table table;
  std::vector<VisibleColumn> columns;
  std::vector<eval::Expression> filters;  // an UPDATE or DELETE sees only the rows that pass these
  std::vector<eval::Expression> guards;   // WITH CHECK OPTION: a new row must pass these
  bool is_view = false;

  static Target Of(Table table);

  // Case-blind, but an exact match wins.
  [[nodiscard]] std::optional<size_t> FindColumn(std::string_view name) const;

  // Gives column names their meaning. It refers to this Target.
  [[nodiscard]] eval::Scope RowScope() const;
};

// The first column in `tree` that names another table than the one with this name and alias, or null.
const sql::Expression* FindForeignColumn(const sql::Expression& tree, const TableName& table,
                                         const std::string& alias, const Schema& schema);

// Fails with 3807 if there is no such table or view, and with a UserError if rows cannot be written
// through the view.
Target FindTarget(const TableName& name, const sql::Place& place, const Schema& schema,
                  const ValueRules& rules);

}  // namespace longshore::plan
