#pragma once

#include <map>
#include <string>
#include <vector>

#include "query/print/printer.h"
#include "query/run/engine_names.h"
#include "query/run/session.h"

namespace longshore::query {

// The first two stages of the compiler, for one statement.
struct Compiler {
  Binder binder;
  SqlPrinter printer;

  std::string Condition(const sql::Expression& condition, Scope& scope) {
    return printer.Condition(binder.Condition(condition, scope));
  }
  std::string Assigned(const sql::Expression& value, Scope& scope, const Column& column) {
    return printer.Value(binder.Assigned(value, scope, column));
  }
};

// What the code for any one statement works with.
struct Workspace {
  StoredCatalog& catalog;
  const StatementContext& context;

  // The session's volatile tables that are ON COMMIT DELETE ROWS.
  std::vector<TableName>& emptied_on_commit;

  // Set while a statement runs on the coordinator's copies of Citus tables, so that any query has a plan. It
  // holds each copy by its table, both quoted.
  std::map<std::string, std::string>* copies = nullptr;
  std::shared_ptr<FloatOperands> float_operands = std::make_shared<FloatOperands>();

  [[nodiscard]] const Dialect& dialect() const { return catalog.dialect(); }
  [[nodiscard]] std::string Quote(const TableName& name) const { return catalog.Quote(name); }
  TextResult Run(const std::string& sql) const {
    if (context.on_write && !sql.starts_with("SELECT")) context.on_write();
    return catalog.connection().Execute(sql);
  }  // NOLINT(*-nodiscard)

  [[nodiscard]] Compiler NewCompiler(SqlPrinter::Use use = SqlPrinter::Use::kStatement) const;

  // Stores a query's rows, and gives the quoted name. A rollback drops the table too.
  [[nodiscard]] std::string MakeTemporary(const std::string& name, const std::string& query) const;

  // The quoted name under which to read a table or view: its own, or that of its copy.
  [[nodiscard]] std::string Readable(const TableName& name) const;

  // The relation that holds the rows of `name`: for a GLOBAL TEMPORARY table, this session's instance.
  [[nodiscard]] Relation RowsOf(const TableName& name) const;

  // Fails with 3853 unless it is a table.
  [[nodiscard]] TableInfo RequireTable(const TableName& name) const;
};

// "table", "view", "macro" or "join index".
std::string KindOf(const Relation& relation);
void RequireKind(const Relation& relation, const std::string& kind);

// Also finds a name that was shortened for PostgreSQL.
std::optional<size_t> FindStoredColumn(const Table& table, const std::string& name);

// Fails with 5628.
size_t RequireColumn(const Table& table, const std::string& name);

}  // namespace longshore::query
