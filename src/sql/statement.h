#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/ast.h"

// Statements as plain data. Names keep the script's spelling, without their quotes. Phrases that change no
// result (FALLBACK, COMPRESS, CHARACTER SET, LOCKING in a view, ...) are parsed and dropped.
namespace longshore::sql {

// ---- Queries

enum class JoinKind : uint8_t { kInner, kLeft, kRight, kFull, kCross };

struct SelectItem {
  Expression value;
  std::string alias;  // from AS or (NAMED n)
};

// PIVOT (results FOR keys IN (cases)), or UNPIVOT (keys FOR label IN (cases)).
struct Rotation {
  struct Case {
    std::vector<Expression> values;  // of the keys; for UNPIVOT, names of columns
    std::string name;
  };

  std::vector<SelectItem> results;  // none for UNPIVOT
  std::vector<std::string> keys;
  std::vector<Case> cases;
  std::string label;
  bool includes_nulls = false;
};

struct FromItem {
  enum class Kind : uint8_t { kTable, kQuery, kJoin, kRotation, kSplit };
  Kind kind = Kind::kTable;
  TableName table;                     // kTable: a table, a view or a WITH name
  std::shared_ptr<const Query> query;  // kQuery
  std::string alias;
  std::vector<std::string> column_aliases;
  JoinKind join = JoinKind::kInner;
  std::vector<FromItem> sides;   // kJoin: left and right. kRotation: what is rotated
  std::optional<Expression> on;  // kJoin, unless kCross
  Rotation rotation;
  // kSplit: STRTOK_SPLIT_TO_TABLE or REGEXP_SPLIT_TO_TABLE, and the three columns after RETURNS.
  std::optional<Expression> call;
  std::vector<std::pair<std::string, Type>> returns;
  Place place;
};

struct Top {
  int64_t count = 0;
  bool percent = false;
  bool with_ties = false;
};

struct Sample {
  struct Stratum {
    std::optional<Expression> when;  // none for ELSE, or for all rows
    std::vector<std::string> sizes;  // as written: numbers of rows, or shares of them with a point
  };

  std::vector<Stratum> strata;
  bool replaces = false;
};

struct Select {
  bool distinct = false;
  std::optional<Top> top;
  std::vector<SelectItem> items;
  std::vector<FromItem> from;
  std::optional<Expression> where;
  std::vector<Expression> group_by;  // a bare number is a position in `items`
  // Positions in `group_by`. ROLLUP and CUBE arrive written out; a plain GROUP BY has none.
  std::vector<std::vector<size_t>> grouping_sets;
  std::optional<Expression> having;
  std::optional<Expression> qualify;
  std::optional<Sample> sample;
};

struct NamedQuery {
  std::string name;
  std::vector<std::string> columns;
  bool recursive = false;
  std::shared_ptr<const Query> query;
};

// WITH SUM(x) BY y, in a report.
struct Summary {
  std::vector<SelectItem> items;
  std::vector<OrderItem> by;
};

struct Query {
  enum class Kind : uint8_t { kSelect, kUnion, kIntersect, kExcept };
  Kind kind = Kind::kSelect;
  std::vector<NamedQuery> with;
  Select select;                // kSelect
  std::vector<Query> operands;  // the others: two or more, combined from the left
  bool all = false;             // UNION ALL, ...
  std::vector<OrderItem> order_by;
  std::vector<Summary> summaries;  // the last has the widest groups
  Place place;
};

// ---- Changes to rows

// t (a = 1, b = 2) arrives as columns and values; an empty slot, as kNull. With no values, no query and no
// `all_fields`, it is DEFAULT VALUES.
struct Insert {
  TableName table;
  std::vector<std::string> columns;  // empty for all, in table order
  std::vector<Expression> values;
  std::shared_ptr<const Query> query;
  bool all_fields = false;  // INSERT t.*: each column takes the field of its name
};

struct Assignment {
  std::string column;
  Expression value;
};

// `table` is the real target even where the script names it by an alias from FROM.
struct Update {
  TableName table;
  std::string alias;
  std::vector<FromItem> from;  // the other tables: never the target itself
  std::vector<Assignment> assignments;
  std::optional<Expression> where;
  std::optional<Insert> else_insert;
};

struct Delete {
  TableName table;
  std::string alias;
  std::vector<FromItem> from;  // as in Update
  std::optional<Expression> where;
};

// USING VALUES (...) arrives as a query. It has an update, a deletion or an insert, or one of the first two
// and an insert.
struct Merge {
  TableName table;
  std::string alias;
  FromItem source;
  Expression on;
  std::vector<Assignment> assignments;  // WHEN MATCHED THEN UPDATE
  bool deletes = false;                 // WHEN MATCHED THEN DELETE
  std::optional<Insert> insert;         // WHEN NOT MATCHED
};

// ---- Tables

struct IdentityOptions {
  std::optional<int64_t> start;
  std::optional<int64_t> increment;
  std::optional<int64_t> minimum;
  std::optional<int64_t> maximum;
  bool cycle = false;
};

struct ColumnDefinition {
  std::string name;
  Type type;  // with its format and case rule; kNull if left out, as CREATE TABLE AS and ALTER allow
  CaseRule case_rule = CaseRule::kUnstated;
  bool not_null = false;
  bool nullable = false;  // a written NULL, which matters to ALTER
  bool uppercase = false;
  std::optional<std::string> title;
  std::optional<Expression> default_value;  // WITH DEFAULT arrives as the type's own default
  Identity identity = Identity::kNone;
  IdentityOptions identity_options;
  Place place;
};

// Those written on a column arrive in the table's list too.
struct Constraint {
  enum class Kind : uint8_t { kPrimaryKey, kUnique, kCheck, kForeignKey };
  Kind kind = Kind::kCheck;
  std::string name;
  std::vector<std::string> columns;
  std::optional<Expression> condition;  // kCheck
  TableName parent;                     // kForeignKey, as are the next two
  std::vector<std::string> parent_columns;
  bool enforced = true;  // false for WITH NO CHECK OPTION
  Place place;
};

struct Index {
  std::string name;
  bool unique = false;
  std::vector<std::string> columns;
  Place place;
};

struct Partitioning {
  std::string sql;  // what follows PARTITION BY, in canonical spelling
  // True for a row that has a partition and false, never unknown, for others. Empty if every row has one.
  std::optional<Expression> condition;
};

enum class TableLife : uint8_t { kPermanent, kVolatile, kGlobalTemporary };

struct CreateTable {
  TableName table;
  std::optional<bool> is_set;  // SET or MULTISET, if written
  TableLife life = TableLife::kPermanent;
  bool preserve_rows = false;  // ON COMMIT PRESERVE ROWS
  std::vector<ColumnDefinition> columns;
  std::vector<Constraint> constraints;
  std::optional<Index> primary_index;  // as written: the default is not filled in
  bool no_primary_index = false;
  std::vector<Index> indexes;  // secondary
  std::optional<Partitioning> partitioning;
  std::optional<TableName> as_table;  // AS t WITH [NO] DATA
  std::shared_ptr<const Query> as_query;
  bool with_data = false;
};

struct Alteration {
  enum class Kind : uint8_t {
    kAddColumn,       // column; alters it if it exists
    kDropColumn,      // name
    kRenameColumn,    // name, new_name
    kAddConstraint,   // constraint
    kDropConstraint,  // name; or, with no name, the one that matches `constraint`
  };
  Kind kind = Kind::kAddColumn;
  ColumnDefinition column;
  Constraint constraint;
  std::string name;
  std::string new_name;
  Place place;
};

struct AlterTable {
  TableName table;
  std::vector<Alteration> alterations;  // empty if it only sets storage options
};

struct CreateIndex {
  TableName table;
  std::vector<Index> indexes;
};

struct DropIndex {
  TableName table;
  Index index;  // its name or its columns
};

// CREATE ERROR TABLE [name] FOR table.
struct CreateErrorTable {
  TableName name;  // ET_<table> if not written
  TableName table;
};

// ---- Other objects

enum class ObjectKind : uint8_t {
  kTable,
  kView,
  kMacro,
  kDatabase,    // or a user; its name is in TableName::name
  kColumn,      // only in Comment
  kJoinIndex,   // or a hash index
  kErrorTable,  // only in Drop: DROP ERROR TABLE FOR name
  kInstance,    // only in Drop: the session's rows of a GLOBAL TEMPORARY table
};

struct Drop {
  ObjectKind kind = ObjectKind::kTable;
  TableName name;
};

struct Rename {
  ObjectKind kind = ObjectKind::kTable;
  TableName from;
  TableName to;
};

struct CreateView {
  TableName name;
  bool replace = false;
  std::vector<std::string> columns;
  std::shared_ptr<const Query> query;
  bool check_option = false;
};

struct Statement;

struct CreateMacro {
  TableName name;
  bool replace = false;
  std::vector<ColumnDefinition> parameters;
  std::vector<Statement> body;
};

struct Execute {
  TableName macro;
  std::vector<Assignment> arguments;  // `column` is empty for one by position; an empty slot is kDefault
};

// CREATE JOIN INDEX or CREATE HASH INDEX, which builds nothing.
struct CreateJoinIndex {
  TableName name;
  std::string sql;  // the whole statement
};

// Also CREATE USER. Space and other options are dropped.
struct CreateDatabase {
  std::string name;
  bool is_user = false;
};

// DELETE DATABASE: drops everything in it.
struct DeleteDatabase {
  std::string name;
};

// DATABASE name.
struct SetDatabase {
  std::string name;
};

struct Grant {
  bool revoke = false;
  std::vector<std::string> privileges;  // in upper case: "SELECT", "ALL", "CREATE TABLE"
  TableName object;                     // with no database it names a table or a whole database
  std::vector<std::string> grantees;    // "PUBLIC" in upper case
  bool grant_option = false;            // WITH GRANT OPTION, or REVOKE GRANT OPTION FOR
};

struct Comment {
  ObjectKind kind = ObjectKind::kTable;
  TableName object;
  std::string column;
  std::optional<std::string> text;  // without one, the statement reads the comment
};

// ---- The session

struct CollectStatistics {
  TableName table;
};

struct SetQueryBand {
  std::string band;  // empty for NONE
  bool update = false;
  bool for_transaction = false;
};

// SET SESSION DATEFORM = ANSIDATE or INTEGERDATE.
struct SetDateForm {
  bool ansi = false;
};

struct TransactionControl {
  enum class Kind : uint8_t { kBegin, kEnd, kCommit, kRollback };  // ABORT is kRollback
  Kind kind = Kind::kBegin;
  std::string message;              // ABORT 'message'
  std::vector<FromItem> from;       // ABORT ... FROM
  std::optional<Expression> where;  // ABORT ... WHERE
};

struct ReleaseMload {
  std::vector<TableName> tables;
  bool in_apply = false;
};

// SHOW TABLE, VIEW or MACRO.
struct Show {
  ObjectKind kind = ObjectKind::kTable;
  TableName name;
};

struct Help {
  // kObject is HELP TABLE, VIEW, MACRO or DATABASE.
  enum class Topic : uint8_t { kObject, kColumn, kIndex, kStatistics, kSession, kVolatileTable };

  ObjectKind kind = ObjectKind::kTable;
  TableName name;
  Topic topic = Topic::kObject;
  std::string column;  // empty for all
};

struct Explain {
  std::shared_ptr<const Statement> statement;
};

// A statement about storage or accounting, with no meaning here: MODIFY DATABASE, GIVE, CHECKPOINT, DROP
// STATISTICS, SET SESSION COLLATION ASCII, a LOCKING with no statement.
struct NoEffect {
  std::string sql;  // the whole statement
};

// LOCKING ... FOR level.
struct Lock {
  enum class Level : uint8_t { kAccess, kRead, kWrite, kExclusive };
  enum class Scope : uint8_t { kRow, kTable, kDatabase };
  Scope scope = Scope::kTable;
  TableName name;  // empty for kRow
  Level level = Level::kAccess;
  bool nowait = false;
};

struct Statement {
  std::variant<Query, Insert, Update, Delete, Merge, CreateTable, AlterTable, CreateIndex, DropIndex,
               CreateErrorTable, Drop, Rename, CreateView, CreateMacro, Execute, CreateJoinIndex,
               CreateDatabase, DeleteDatabase, SetDatabase, Grant, Comment, CollectStatistics, SetQueryBand,
               SetDateForm, TransactionControl, ReleaseMload, Show, Help, Explain, NoEffect>
      body;
  std::vector<Lock> locks;
  std::string verb;  // its first keyword in full and in upper case, for logs: "DROP", "INSERT"
  Place place;
};

}  // namespace longshore::sql
