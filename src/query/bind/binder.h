#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "query/bind/tree.h"
#include "value/rules.h"

namespace longshore::query {

// The value of :name.
struct Parameter {
  std::string name;
  Type type;
  Value value;
};

struct NamedTerm {
  std::string name;
  const Term* value;
  std::optional<std::string> title;
};

// A table as one item of FROM shows it.
struct Range {
  TableName name;  // an alias has no database
  std::vector<NamedTerm> columns;
  bool is_implicit = false;  // not in the FROM clause

  // Case-blind, but an exact match wins.
  [[nodiscard]] std::optional<size_t> Find(std::string_view column) const;
};

// False for a table, or with an empty name a whole database, whose rows of a system view the query will not
// use.
using NameFilter = std::function<bool(const TableName&)>;

// A view that Longshore offers, and that no database holds.
struct SystemView {
  Source::Kind kind;
  std::shared_ptr<const sql::Query> definition;       // for kQuery
  Table shape;                                        // for the others
  std::function<ListedRows(const NameFilter&)> list;  // for kListed
};

// The names that one level of a statement can see.
struct Scope {
  const Scope* outer = nullptr;
  std::vector<Range> ranges;
  std::vector<Source> from;
  bool joins_implicitly = false;  // a table that only an expression names is added to `from`

  const std::vector<sql::SelectItem>* items = nullptr;  // a select list, whose aliases any clause may use
  std::map<const sql::SelectItem*, const Term*> bound_items;  // null while one is being bound
  BoundSelect* select = nullptr;
  bool binds_results = false;           // the select list, QUALIFY or ORDER BY
  const sql::Select* syntax = nullptr;  // of `select`
  mutable size_t columns_found = 0;     // by name, so far
};

// The first stage of the compiler: from the syntax tree of one statement to its typed tree. It knows nothing
// of engines. What the original would refuse is an Error with its number; what Longshore lacks is a
// UserError.
class Binder {
 public:
  struct Options {
    ValueRules rules;
    std::vector<Parameter> parameters;
    std::function<Table(const TableName&)> lookup;  // gives a table's or view's columns, or throws
    std::string database;                           // the value of DATABASE
    bool is_stored =
        false;  // in a view, a default or a constraint: the clock is read when the engine runs it
    std::function<std::optional<SystemView>(const TableName&)> find_system_view;
  };

  explicit Binder(Options options) : options_(std::move(options)) {}
  Binder(const Binder&) = delete;
  Binder& operator=(const Binder&) = delete;

  // If set, it is told of each table that a * stands for.
  std::function<void(const sql::Expression& star, const Range&)> on_star;

  // If set, it is told what to write for a bare name, so that no further column could take its place.
  std::function<void(const sql::Expression& name, const sql::Expression& meaning)> on_bare_name;

  const BoundQuery& Query(const sql::Query& query, const Scope* outer = nullptr);
  const Term* Expression(const sql::Expression& expression, Scope& scope);
  const Term* Condition(const sql::Expression& expression, Scope& scope);

  // As it is stored in `column`.
  const Term* Assigned(const sql::Expression& expression, Scope& scope, const Column& column);
  const Term* Assigned(const Term* value, const Column& column);

  // Whether it is a choice whose branches must each be converted to `wanted`: see eval/branches.h.
  [[nodiscard]] bool LosesDigits(const Term& choice, const Type& wanted) const;

  // Whether it reads no table, and is the same each time that it is computed.
  [[nodiscard]] bool IsConstant(const sql::Expression& expression) const;

  // The value for `column` of an expression that reads no table. Its text lives in `arena`.
  Value Evaluate(const sql::Expression& expression, const Column& column, Arena& arena) const;

  void AddFrom(const sql::FromItem& item, Scope& scope);

  // With each * written out.
  std::vector<NamedTerm> Items(std::span<const sql::SelectItem> items, Scope& scope);

  // The columns of a table that the engine knows as `source`: by their names, or as c0, c1 and so on.
  Range StoredRange(const Table& table, const std::string& source, const BoundSelect* select = nullptr);
  Range NumberedRange(const Table& table, const std::string& source);

  // The columns of a query that the engine knows as `source`. Constants stay constants.
  std::vector<const Term*> ResultsOf(const BoundQuery& query, const std::string& source);

 private:
  struct NamedTable {
    std::string name;
    std::string alias;
    std::vector<OutputColumn> columns;
    size_t uses = 0;
  };

  // expressions.cpp
  // `identity` tells it from other terms with the same type and operands. Without one, it equals no other.
  const Term* Make(Term term, const std::optional<std::string>& identity);
  const Term* Converted(const Term* value, const Type& type, CastKind kind);
  const Term* ByBranches(const Term& value, const Type& type, const term::Conversion& conversion);
  [[nodiscard]] eval::Expression Compute(const sql::Expression& expression, const Column* column,
                                         Type& type) const;
  const Term* Fold(const sql::Expression& expression, const Column* column);
  const Term* ConstantTerm(const eval::Expression& constant);
  const Term* Dispatch(const sql::Expression& expression, Scope& scope);
  std::vector<const Term*> Operands(const sql::Expression& expression, Scope& scope);
  const Term* Operation(const sql::Expression& expression, Scope& scope);
  const Term* Subquery(const sql::Expression& expression, Scope& scope);

  // aggregates.cpp
  const Term* Aggregate(const sql::Expression& call, Scope& scope);
  void BindWindow(const sql::Expression& call, Scope& scope, term::Aggregate& aggregate);
  const Term* MakeAggregate(const term::Aggregate& aggregate, const Type& type,
                            std::vector<const Term*> operands);

  // percentiles.cpp
  const Term* Percentile(const sql::Expression& call, term::Aggregate aggregate,
                         const std::vector<const Term*>& operands, Scope& scope);
  const Term* Quantile(term::Aggregate aggregate, const Term* count, Scope& scope);
  const Term* Formula(const std::string& text, std::vector<NamedTerm> names, const Scope& scope);

  // sources.cpp
  Range Rotated(const sql::FromItem& item, const Scope& scope, Source& source);
  Range Pieces(const sql::FromItem& item, const Scope& scope, Source& source);
  Range NamedRows(const sql::FromItem& item, const Scope& scope, Source& source);
  [[nodiscard]] NameFilter FilterOfNames(const sql::FromItem& item, const Scope& scope,
                                         const Table& shape) const;

  // samples.cpp
  void Sample(const sql::Sample& sample, Scope& scope);

  // names.cpp
  const Term* Name(const sql::Expression& name, Scope& scope);
  void JoinImplicitly(const sql::Expression& name, Scope& scope);
  const Term* Item(const sql::SelectItem& item, Scope& scope);
  std::vector<NamedTerm> StarColumns(const sql::Expression& star, Scope& scope);
  Range RangeOfColumns(const std::vector<OutputColumn>& columns, const std::string& source,
                       const BoundSelect* select);

  // queries.cpp
  Source FromItem(const sql::FromItem& item, Scope& scope);
  void With(const sql::Query& query, const Scope* outer, BoundQuery& bound);
  const BoundQuery& Recursive(const sql::NamedQuery& named, const Scope* outer);
  void Select(const sql::Query& query, const Scope* outer, BoundQuery& bound);
  Scope OpenSelect(const Scope* outer);
  void FinishSelect(const sql::Query& query, Scope& scope, BoundQuery& bound);  // all but its FROM
  void SetOperation(const sql::Query& query, const Scope* outer, BoundQuery& bound);
  std::vector<Ordering> OrderBy(const sql::Query& query, Scope& scope, std::vector<NamedTerm>& items);
  std::string NewAlias();

  Options options_;
  std::deque<Term> terms_;
  std::multimap<std::string, const Term*> known_terms_;
  std::deque<BoundQuery> queries_;
  std::deque<BoundSelect> selects_;
  std::vector<NamedTable> common_tables_;
  int aliases_ = 0;
  int depth_ = 0;       // of the expression being bound, through its aliases
  int open_cases_ = 0;  // around it: operations that may skip an operand
};

// Throws a UserError unless Longshore knows the function.
void RequireKnownFunction(const sql::Expression& call);

// A name such as t.j.member, where j is a JSON column, as the call that it stands for. Empty for anything
// else.
std::optional<sql::Expression> AsJsonMember(const sql::Expression& expression, const Scope& scope);

// Whether it holds an aggregate or a window function.
bool ReadsOtherRows(const sql::Expression& expression);

// Fails with 3504 where a clause uses a column, an aggregate or a window that it cannot see.
void CheckGrouping(const BoundSelect& select);

// An expression as the heading of a report spells it: Sum(x), (a+b).
std::string TitleOf(const sql::Expression& expression);

}  // namespace longshore::query
