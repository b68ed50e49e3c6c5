#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "eval/expression.h"
#include "sql/statement.h"
#include "value/table.h"

// The typed tree. Every name in it is resolved, every part has a type, and it is the same for every engine.
// A Binder owns all of it.
namespace longshore::query {

struct Term;
struct BoundQuery;
struct BoundSelect;

struct SortKey {
  const Term* value;
  bool descending = false;
  std::optional<bool> nulls_first;
};

// What a Term can be.
namespace term {

struct Constant {
  eval::Expression value;
};

// A constant that cannot be computed, where it may never be needed.
struct Failure {
  int number;
  std::string message;
};

struct Column {
  std::string name;         // as messages give it
  std::string source;       // the engine's name for its table: Source::alias; or empty
  std::string stored_name;  // empty for a column that goes by its position
  size_t position = 0;
  const BoundSelect* select = nullptr;  // that has its table in FROM; null for a table that is written
  bool is_computed = false;  // by a derived table, whose expression an engine may copy for each use
};

// An operator or scalar function of the operands.
struct Operation {
  sql::Expression syntax;  // without its children
};

// Of the one operand, to the Term's type.
struct Conversion {
  CastKind kind = CastKind::kAssign;
  std::string column;  // that it is assigned to, if any
  bool uppercases = false;
};

// Over the groups of `select`, or with a window, over its results.
struct Aggregate {
  sql::Expression syntax;  // without its children and window
  const BoundSelect* select;
  bool has_window = false;
  std::vector<const Term*> partition_by;
  std::vector<SortKey> order_by;
  std::optional<sql::Frame> frame;
};

// One value, EXISTS, or the operands against its rows.
struct Subquery {
  sql::ExpressionKind kind;
  bool negated = false;
  std::string comparison;  // such as "> ALL"
  const BoundQuery* query;
  bool is_correlated = false;
};

struct SessionNumber {};

// SAMPLEID, which is known once the rows are drawn.
struct SampleNumber {};

}  // namespace term

// A typed expression. Equal expressions are one Term, so they can be compared by address.
struct Term {
  std::variant<term::Constant, term::Failure, term::Column, term::Operation, term::Conversion,
               term::Aggregate, term::Subquery, term::SessionNumber, term::SampleNumber>
      what;
  Type type;
  std::vector<const Term*> operands;
  int height = 1;
  size_t size = 1;  // its parts, each counted as often as it is used; at most kHugeSize

  // The SELECT that uses it by an alias, if any. This is learnt after the Term is made.
  mutable const BoundSelect* aliased_in = nullptr;

  static constexpr size_t kHugeSize = size_t{1} << 40;

  template <typename What>
  [[nodiscard]] const What* As() const {
    return std::get_if<What>(&what);
  }
};

// Rows that Longshore has made up, as text.
struct ListedRows {
  std::vector<Type> types;
  std::vector<std::vector<std::optional<std::string>>> rows;
};

// An item of FROM.
struct Source {
  enum class Kind : uint8_t {
    kTable,
    kQuery,
    kCommonTable,
    kJoin,
    kListed,  // `listed`
    kDays,    // each date from 1900 to 2100
    kPieces,  // `query` gives a key, a text and the characters that part it; this gives the key and each
              // piece, numbered
  };
  Kind kind = Kind::kTable;
  std::string alias;  // made up, so that no name of the user's is the engine's name for a table
  TableName table;    // as the catalog spells it; for kCommonTable, its alias
  const BoundQuery* query = nullptr;
  sql::JoinKind join = sql::JoinKind::kInner;
  std::vector<Source> sides;
  const Term* on = nullptr;
  const Term* first_column = nullptr;
  std::shared_ptr<const ListedRows> listed;
  bool keeps_empty_pieces = false;
};

struct BoundSelect {
  std::string alias;  // for the derived tables that it may need
  std::vector<Source> from;
  const Term* where = nullptr;
  bool is_grouped = false;
  std::vector<const Term*> keys;
  std::vector<std::vector<size_t>> grouping_sets;  // positions in `keys`; none for a plain GROUP BY
  const Term* having = nullptr;
  bool builds_on_results = false;  // it has windows, or results that use an alias
  std::vector<const Term*> items;  // the query's columns, and then what only ORDER BY needs
  const Term* qualify = nullptr;
  bool distinct = false;
  std::optional<sql::Top> top;
  std::optional<sql::Sample> sample;       // if it has strata, the last item is the number of a row's stratum
  std::vector<size_t> items_after_sample;  // those made from SAMPLEID
};

struct OutputColumn {
  std::string name;     // empty for an expression with no alias
  std::string heading;  // the name, or else the expression
  std::string title;    // its heading in a report
  std::optional<std::string> stated_title;
  Type type;
  std::string report_format;  // where a report does not use the type's own
  bool is_computed = false;   // see term::Column
};

struct Ordering {
  size_t position;  // among the items
  Type type;
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct CommonTable {
  std::string alias;
  const BoundQuery* query;
  bool is_recursive = false;
};

struct BoundQuery {
  std::vector<CommonTable> with;
  const BoundSelect* select = nullptr;      // or else:
  std::vector<const BoundQuery*> operands;  // combined from the left, in the types of `columns`
  std::vector<const BoundQuery*> steps;     // of a recursive query: the further operands, which read it
  sql::Query::Kind kind = sql::Query::Kind::kSelect;
  bool all = false;
  std::vector<OutputColumn> columns;
  std::vector<Ordering> order;
};

// The terms that it is directly made of: its operands, its window's keys, and those of its subquery.
std::vector<const Term*> PartsOf(const Term& term);

}  // namespace longshore::query
