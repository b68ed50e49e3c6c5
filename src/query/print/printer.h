#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "eval/sql/printer.h"
#include "query/bind/tree.h"

namespace longshore::query {

using eval::Fragment;
using eval::JoinSql;

// "a AS c0, b AS c1"
std::string NumberedItems(const std::vector<std::string>& values);

// The columns that a statement computes FLOATs from. PostgreSQL does not say where one overflowed, and a
// check before each operation would cost more than the operation.
using FloatOperands = std::set<std::string>;

// The second stage of the compiler: from the typed tree to SQL that gives Teradata's results on one engine. A
// term that several others use through an alias is printed once. Throws a UserError for the few operations
// that only the evaluator has.
class SqlPrinter {
 public:
  enum class Use : uint8_t {
    kStatement,
    kView,
    kConstraint,  // or a default: it can hold no subquery
  };

  SqlPrinter(const Dialect& dialect, const ValueRules& rules, Use use = Use::kStatement,
             std::shared_ptr<FloatOperands> float_operands = std::make_shared<FloatOperands>());

  // If set, it gives the SQL for reading a table, in place of the table's own name.
  std::function<std::string(const TableName&)> stand_in;

  // Its columns are c0, c1 and so on; more may follow, for Order. Its rows are in no order.
  std::string Query(const BoundQuery& query);

  // What follows ORDER BY, where the query is known as r; or empty.
  [[nodiscard]] std::string Order(const BoundQuery& query) const;

  std::string Value(const Term* term) { return Print(*term).sql; }
  std::string Condition(const Term* term);  // that filters rows
  std::vector<std::string> From(const std::vector<Source>& sources);

 private:
  // Derived tables, each of which adds columns to the one before. They all have one alias.
  struct Layers {
    struct Held {
      Fragment value;
      size_t layer;
    };

    std::string alias;
    std::vector<std::vector<std::string>> items;  // of each layer
    std::map<std::string, std::string> columns;   // by the SQL that they hold
    std::map<const Term*, Held> held;
    size_t layer_read = 0;  // the highest that the term being printed reads

    // Gives the column. Equal SQL shares one, unless it draws random numbers.
    std::string Add(size_t layer, const std::string& sql);
  };

  // A SELECT with groups, windows or reused aliases has layers. The first reads FROM and makes the groups,
  // and the others hold windows and aliases. So each of those is a plain column to what uses it.
  struct OpenSelect {
    enum class Place : uint8_t {
      kRows,     // the SQL being printed reads FROM
      kGroups,   // it reads the first layer
      kResults,  // it reads any layer
    };

    const BoundSelect* select;
    Layers layers;
    Place place = Place::kRows;
  };

  // terms.cpp
  Fragment Print(const Term& term);
  Fragment Spell(const Term& term);
  std::vector<Fragment> Operands(const Term& term);
  Fragment Conversion(const Term& term, const term::Conversion& conversion);
  Fragment Subquery(const Term& term, bool negated, bool filters);
  Fragment Aggregate(const Term& term, Layers& layers);
  std::string Over(const term::Aggregate& aggregate, Layers& layers);

  // date_chains.cpp
  std::optional<Fragment> AsDateChain(const Term& term);

  // layers.cpp
  std::optional<Fragment> FromLayers(const Term& term, OpenSelect& open);
  Fragment InFirstLayer(const Term& term, OpenSelect& open);
  Fragment InUpperLayer(const Term& term, Layers& layers);
  Fragment WithOwnLayers(const Term& term);
  std::string GroupBy(OpenSelect& open);
  [[nodiscard]] std::string Stacked(const Layers& layers, std::string clauses) const;

  // queries.cpp
  std::string JoinCondition(const Source& join);
  std::string FromItem(const Source& source);
  std::string Select(const BoundQuery& query);
  std::string Sampled(const BoundSelect& select, size_t width, const std::string& rows);
  std::string SetOperation(const BoundQuery& query);
  std::string Steps(const CommonTable& table);

  eval::Printer printer_;
  Use use_;
  std::vector<OpenSelect*> open_;  // the innermost last

  // Of an alias that is used where its SELECT has no layers to offer, and is built on many others.
  Layers* own_layers_ = nullptr;
  // The first date of the chain being printed, and its name.
  const Term* chain_start_ = nullptr;
  Fragment chain_start_sql_;
  std::shared_ptr<FloatOperands> float_operands_;
};

// sources.cpp. Each gives a query whose columns are c0, c1 and so on.
std::string PrintListedRows(const eval::Printer& printer, const ListedRows& listed);
std::string PrintDays();
std::string PrintPieces(const eval::Printer& printer, const std::string& texts, bool keeps_empty);

// The rows that `sample` draws from `rows`, with their number as the further column `sample`.
std::string PrintSample(const eval::Printer& printer, const sql::Sample& sample, const std::string& rows,
                        const std::string& stratum);

// membership.cpp
// `operands` against the rows of `query`, whose columns are `columns` where it is known as r.
struct Membership {
  std::vector<Fragment> operands;
  std::vector<Fragment> columns;
  std::string query;
  bool is_correlated = false;
};

// `filters` says that the test stands alone among the conditions of a WHERE, where it can become a join.
std::string PrintInQuery(const eval::Printer& printer, const Membership& test, bool negated, bool filters);
std::string PrintQuantified(const eval::Printer& printer, const Membership& test,
                            const std::string& comparison);

// The columns of a query that is known as r.
std::vector<Fragment> ColumnsOfResult(const std::vector<OutputColumn>& columns);

std::string SessionNumberSql(const Dialect& dialect);

}  // namespace longshore::query
