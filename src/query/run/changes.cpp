#include "query/run/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/failure.h"
#include "engine/quote.h"
#include "query/run/rules.h"
#include "query/run/target.h"
#include "sql/parser.h"
#include "value/codes.h"

namespace longshore::query {
namespace {

using ColumnValues = std::map<size_t, std::string>;  // SQL for a table's columns, by position

// What the four statements share.
class RowWriter {
 public:
  RowWriter(const Workspace& workspace, const TableName& name)
      : workspace_(workspace),
        target_(workspace, name),
        table_(target_.table()),
        quoted_(workspace.Quote(table_.name)),
        compiler_(workspace.NewCompiler()),
        sight_(target_.Through(compiler_, compiler_.binder.StoredRange(table_, "t"))),
        view_checks_(target_.Through(compiler_, compiler_.binder.NumberedRange(table_, "s")).checks) {
    // Citus copies one side of a join of a local and a distributed table, and a copy's rows have no address.
    if (IsSpread()) {
      workspace_.Run(fmt::format("SET LOCAL citus.local_table_join_policy = 'prefer-{}'",
                                 table_.distribution_column ? "local" : "distributed"));
    }
  }

  uint64_t Insert(const sql::Insert& insert) {
    std::string source;
    const BoundQuery* query = insert.query ? &SourceOf(insert) : nullptr;
    ColumnValues values =
        query != nullptr ? SelectedValues(insert, *query, source) : ListedValues(insert, {});
    const RuleChecker rules(workspace_, target_.info(), table_.StoredColumns());
    const bool is_staged =
        rules.HasRules() || !view_checks_.empty() || (query != nullptr && GainsByStage(*query));
    AddDefaults(values, is_staged);
    if (!is_staged) return InsertFrom(values, source);

    if (rules.NeedsLock()) Lock();
    // Only then is the row the same each time that it is read.
    const bool is_constant =
        !insert.query && std::ranges::none_of(table_.columns, &Column::engine_default) &&
        std::ranges::all_of(insert.values, [&](const auto& it) { return compiler_.binder.IsConstant(it); });
    const std::string rows = fmt::format("SELECT {}{}", StagedItems(values), source);
    const std::string stage =
        is_constant ? fmt::format("(SELECT 1 AS n, * FROM ({}) AS r)", rows) : Stage(rows);
    if (insert.query && table_.is_set && !workspace_.context.ansi) rules.DropDuplicateRows(stage);
    const uint64_t count = InsertChecked(rules, stage, insert.query != nullptr);
    rules.CheckParents(stage);
    if (!is_constant) DropWritten(stage, count);
    return count;
  }

  uint64_t Update(const sql::Update& update) {
    if (ReadsCopies()) Lock();
    Scope scope = ScopeOf(update.alias, update.from);
    const std::string where = Where(update.where, scope);
    const ColumnValues values = AssignedValues(update.assignments, scope);
    const RuleChecker rules(workspace_, target_.info(), PositionsOf(values));
    if (scope.from.empty() && !rules.HasRules() && !rules.HasChildren() && view_checks_.empty() &&
        !MovesShard(values) && !ReadsCopies()) {
      return workspace_.Run(fmt::format("UPDATE {} AS t SET {}{}", quoted_, Assignments(values), where))
          .changed;
    }

    Lock();
    const std::string stage = StageTouchedRows(values, From(scope), where);
    const uint64_t count =
        scope.from.empty() ? UpdateChecked(rules, stage, values) : UpdateOnce(rules, stage, values);
    rules.CheckParents(stage);
    rules.CheckChildren();
    DropWritten(stage, count);
    return count;
  }

  uint64_t Delete(const sql::Delete& deletion) {
    if (ReadsCopies()) Lock();
    Scope scope = ScopeOf(deletion.alias, deletion.from);
    const std::string where = Where(deletion.where, scope);
    const RuleChecker rules(workspace_, target_.info(), table_.StoredColumns());
    if (rules.HasChildren()) Lock();
    uint64_t count = 0;
    if (ReadsCopies()) {
      const std::string stage = StageTouchedRows({}, From(scope), where);
      count = DeleteStaged(stage);
      workspace_.Run("DROP TABLE " + stage);
    } else {
      const std::string others = scope.from.empty() ? "" : " USING " + JoinSql(From(scope));
      count = workspace_.Run(fmt::format("DELETE FROM {} AS t{}{}", quoted_, others, where)).changed;
    }
    if (count > 0) rules.CheckChildren();
    return count;
  }

  // Matches are decided, and all new values computed, before anything is written. The source is read once.
  StatementResult Merge(const sql::Merge& merge) {
    Lock();
    Scope joined{.ranges = {sight_.range}};
    if (!merge.alias.empty()) joined.ranges.front().name = {"", merge.alias};
    const std::string source = StageSource(merge.source, joined);
    const ColumnValues values = AssignedValues(merge.assignments, joined);
    const std::string matches =
        StageTouchedRows(values, {source + " AS m"}, Where(merge.on, joined), "m.n AS source, ");
    std::string fresh;
    if (merge.insert) {
      ColumnValues row =
          ListedValues(*merge.insert, {.ranges = {joined.ranges.begin() + 1, joined.ranges.end()}});
      AddDefaults(row, true);
      fresh = Stage(
          fmt::format("SELECT {} FROM {} AS m WHERE NOT EXISTS (SELECT 1 FROM {} AS s WHERE s.source = m.n)",
                      StagedItems(row), source, matches),
          "longshore fresh");
    }

    const RuleChecker of_row(workspace_, target_.info(), table_.StoredColumns());
    const RuleChecker of_update(workspace_, target_.info(), PositionsOf(values));
    StatementResult result{.kind = StatementKind::kMerge};
    if (merge.deletes) result.rows = DeleteStaged(matches);
    if (!values.empty()) result.rows = UpdateOnce(of_update, matches, values);
    if (merge.insert) {
      result.inserted = InsertChecked(of_row, fresh, true);
      of_row.CheckParents(fresh);
      workspace_.Run("DROP TABLE " + fresh);
    }
    of_update.CheckParents(matches);
    if (result.rows > 0) (merge.deletes ? of_row : of_update).CheckChildren();
    workspace_.Run("DROP TABLE " + matches);
    workspace_.Run("DROP TABLE " + source);
    result.rows += result.inserted;
    return result;
  }

 private:
  static ColumnList PositionsOf(const ColumnValues& values) {
    ColumnList positions;
    for (const auto& [position, sql] : values) positions.push_back(position);
    return positions;
  }

  [[nodiscard]] bool MovesShard(const ColumnValues& values) const {
    return table_.distribution_column && values.contains(*table_.distribution_column);
  }

  // PostgreSQL's workers help to fill a new table, but not with an INSERT. Groups are usually few to copy.
  [[nodiscard]] bool GainsByStage(const BoundQuery& query) const {
    return workspace_.dialect().kind == EngineKind::kPostgres && query.select != nullptr &&
           query.select->is_grouped && !table_.has_triggers &&
           std::ranges::none_of(table_.columns, &Column::engine_default) &&
           workspace_.Run("SELECT has_database_privilege(current_database(), 'TEMP')").Boolean(0, 0);
  }

  NameList From(const Scope& scope) { return compiler_.printer.From(scope.from); }

  // Copies the rows of a MERGE's source to a table that is known as m, and adds its columns to `scope`.
  std::string StageSource(const sql::FromItem& item, Scope& scope) {
    Scope source;
    compiler_.binder.AddFrom(item, source);
    Table shape;
    NameList values;
    for (const Range& range : source.ranges) {
      for (const NamedTerm& column : range.columns) {
        shape.columns.push_back({column.name, column.value->type});
        // A bare NULL has no type that a table could store.
        const bool is_null = column.value->type.kind == TypeKind::kNull;
        values.push_back(is_null ? "CAST(NULL AS integer)" : compiler_.printer.Value(column.value));
      }
    }
    const Range staged = compiler_.binder.NumberedRange(shape, "m");
    for (size_t position = 0; Range & range : source.ranges) {
      for (NamedTerm& column : range.columns) column.value = staged.columns[position++].value;
      scope.ranges.push_back(range);
    }
    return Stage(fmt::format("SELECT {} FROM {}", NumberedItems(values), From(source).front()),
                 "longshore source");
  }

  ColumnValues AssignedValues(const std::vector<sql::Assignment>& assignments, Scope& scope) {
    ColumnValues values;
    for (const sql::Assignment& assignment : assignments) {
      const size_t position = sight_.Position(assignment.column);
      SetValue(values, position, ValueFor(position, assignment.value, scope));
    }
    return values;
  }

  // These two leave foreign keys to their callers, since the rest of a statement may yet satisfy them.
  uint64_t InsertChecked(const RuleChecker& rules, const std::string& stage, bool has_several) {
    CheckConditions(rules, stage);
    if (has_several) rules.CheckKeysWithin(stage);
    rules.CheckKeysAgainstTable(stage);
    return InsertStaged(stage);
  }

  uint64_t UpdateChecked(const RuleChecker& rules, const std::string& stage, const ColumnValues& values) {
    CheckConditions(rules, stage);
    // PostgreSQL checks a unique index row by row, and would refuse SET k = k + 1. Citus moves no row.
    const bool may_rewrite = !workspace_.dialect().is_duckdb() && !table_.has_triggers &&
                             target_.info().engine.table.children.empty();
    return may_rewrite && (MovesShard(values) || rules.HasUniqueIndex())
               ? Rewrite(rules, stage)
               : UpdateStaged(rules, stage, PositionsOf(values));
  }

  // PostgreSQL counts a row once, however many staged rows name it. That spares the search, where nothing
  // else could fail first.
  uint64_t UpdateOnce(const RuleChecker& rules, const std::string& stage, const ColumnValues& values) {
    const bool count_tells = workspace_.dialect().kind == EngineKind::kPostgres && table_.has_metadata &&
                             !rules.HasRules() && !table_.has_triggers && view_checks_.empty();
    if (!count_tells) RequireOneSource(stage);
    const uint64_t count = UpdateChecked(rules, stage, values);
    if (count_tells && workspace_.Run("SELECT count(*) FROM " + stage).Text(0, 0) != std::to_string(count))
      RequireOneSource(stage);
    return count;
  }

  void Lock() const { workspace_.catalog.session().LockTables({&table_.name, 1}); }

  // The target must then be locked before anything is printed, which may copy it.
  [[nodiscard]] bool ReadsCopies() const { return workspace_.copies != nullptr; }

  [[nodiscard]] bool IsSpread() const { return workspace_.dialect().kind == EngineKind::kCitus; }

  Scope ScopeOf(const std::string& alias, const std::vector<sql::FromItem>& from) {
    Scope scope{.ranges = {sight_.range}, .joins_implicitly = true};
    if (!alias.empty()) scope.ranges.front().name = {"", alias};
    for (const sql::FromItem& item : from) compiler_.binder.AddFrom(item, scope);
    return scope;
  }

  std::string Where(const std::optional<sql::Expression>& where, Scope& scope) {
    NameList conditions = sight_.filters;
    if (where) conditions.push_back(compiler_.Condition(*where, scope));
    return conditions.empty() ? "" : " WHERE " + JoinSql(conditions, " AND ");
  }

  std::string DefaultOf(size_t position) {
    const Column& column = table_.columns[position];
    Scope none;
    if (!column.default_sql.empty())
      return compiler_.Assigned(sql::ParseExpression(column.default_sql), none, column);
    const std::string& engine_default = target_.info().engine.defaults[position];
    if (!engine_default.empty()) return '(' + engine_default + ')';
    if (column.identity == Identity::kNone) return "NULL";
    return fmt::format("nextval(pg_get_serial_sequence({}, {}))", QuoteText(quoted_), QuoteText(column.name));
  }

  std::string ValueFor(size_t position, const sql::Expression& value, Scope& scope) {
    if (value.kind == sql::ExpressionKind::kDefault) return DefaultOf(position);
    return compiler_.Assigned(value, scope, table_.columns[position]);
  }

  void SetValue(ColumnValues& values, size_t position, const std::string& sql) const {
    const Column& column = table_.columns[position];
    if (column.generated) throw UserError(fmt::format("{} is generated, and cannot be written", column.name));
    if (!values.emplace(position, Typed(position, sql)).second)
      throw UserError(column.name + " is given two values");
  }

  [[nodiscard]] std::string Typed(size_t position, const std::string& sql) const {
    return fmt::format("CAST({} AS {})", sql, table_.columns[position].engine_type);
  }

  // The table's columns that an INSERT with `count` values fills.
  [[nodiscard]] ColumnList Filled(const sql::Insert& insert, size_t count) const {
    ColumnList columns;
    for (const std::string& name : insert.columns) columns.push_back(sight_.Position(name));
    for (size_t index = 0; insert.columns.empty() && index < sight_.positions.size(); ++index) {
      if (!table_.columns[sight_.Position(index)].generated) columns.push_back(sight_.Position(index));
    }
    if (count == columns.size()) return columns;
    throw SevereError(fmt::format("{} values are given for {} columns of {}", count, columns.size(),
                                  sight_.range.name.ToString()),
                      count < columns.size() ? failure::kTooFewValues : failure::kTooManyValues);
  }

  ColumnValues ListedValues(const sql::Insert& insert, Scope scope) {
    if (insert.all_fields) throw UserError("INSERT table.* belongs in a load, where there are fields");
    ColumnValues values;
    if (insert.values.empty()) return values;
    const ColumnList columns = Filled(insert, insert.values.size());
    for (size_t index = 0; index < columns.size(); ++index) {
      SetValue(values, columns[index], ValueFor(columns[index], insert.values[index], scope));
    }
    return values;
  }

  // A result that would lose digits on its way to its column is converted inside the query.
  const BoundQuery& SourceOf(const sql::Insert& insert) {
    const BoundQuery& query = compiler_.binder.Query(*insert.query);
    if (query.select == nullptr || query.select->is_grouped ||
        insert.query->select.items.size() != query.columns.size())
      return query;
    std::optional<sql::Query> converting;
    for (size_t index = 0; const size_t position : Filled(insert, query.columns.size())) {
      const Type& type = table_.columns[position].type;
      const Term& result = *query.select->items[index++];
      if (result.aliased_in != nullptr || !compiler_.binder.LosesDigits(result, type)) continue;
      if (!converting) converting = *insert.query;
      sql::Expression& item = converting->select.items[index - 1].value;
      if (item.kind != sql::ExpressionKind::kStar)
        item = {.kind = sql::ExpressionKind::kCast,
                .assigns = true,
                .children = {item},
                .type = type,
                .place = item.place};
    }
    return converting ? compiler_.binder.Query(*converting) : query;
  }

  ColumnValues SelectedValues(const sql::Insert& insert, const BoundQuery& query, std::string& source) {
    const std::vector<const Term*> results = compiler_.binder.ResultsOf(query, "r");
    const ColumnList columns = Filled(insert, query.columns.size());
    ColumnValues values;
    for (size_t index = 0; index < columns.size(); ++index) {
      SetValue(
          values, columns[index],
          compiler_.printer.Value(compiler_.binder.Assigned(results[index], table_.columns[columns[index]])));
    }
    source = fmt::format(" FROM ({}) AS r", compiler_.printer.Query(query));
    return values;
  }

  // The engine fills in its own defaults, unless the rules must see them first.
  void AddDefaults(ColumnValues& values, bool is_staged) {
    for (const size_t position : table_.StoredColumns()) {
      const Column& column = table_.columns[position];
      if (column.identity == Identity::kAlways) values.erase(position);
      if (values.contains(position)) {
        if (column.identity == Identity::kNone) continue;
        values[position] =
            fmt::format("coalesce({}, {})", values[position], Typed(position, DefaultOf(position)));
      } else if (column.not_null && !column.engine_default && column.default_sql.empty() &&
                 !table_.has_triggers) {
        throw SevereError(
            fmt::format("{}.{} is NOT NULL, and is given no value", table_.name.ToString(), column.name),
            failure::kValueMissing);
      } else if (is_staged || !column.default_sql.empty()) {
        SetValue(values, position, DefaultOf(position));
      }
    }
  }

  uint64_t InsertFrom(ColumnValues values, const std::string& source) {
    if (values.empty())
      SetValue(values, table_.StoredColumns().front(), DefaultOf(table_.StoredColumns().front()));
    const ColumnList columns = PositionsOf(values);
    NameList items;
    for (const auto& [position, sql] : values) items.push_back(sql);
    const bool overrides =
        !workspace_.dialect().is_duckdb() && std::ranges::any_of(columns, [&](size_t position) {
          return table_.columns[position].identity == Identity::kAlways;
        });
    return workspace_
        .Run(fmt::format("INSERT INTO {} ({}) {}SELECT {}{}", quoted_, QuoteColumns(table_, columns),
                         overrides ? "OVERRIDING SYSTEM VALUE " : "", JoinSql(items), source))
        .changed;
  }

  [[nodiscard]] static ColumnValues FromStage(const ColumnList& columns) {
    ColumnValues values;
    for (const size_t position : columns) values[position] = fmt::format("s.c{}", position);
    return values;
  }

  uint64_t InsertStaged(const std::string& stage) {
    return InsertFrom(FromStage(table_.StoredColumns()), " FROM " + stage + " AS s");
  }

  [[nodiscard]] std::string StagedItems(const ColumnValues& values) const {
    NameList items;
    for (size_t position = 0; position < table_.columns.size(); ++position) {
      const auto value = values.find(position);
      items.push_back(fmt::format("{} AS c{}",
                                  value == values.end() ? Typed(position, "NULL") : value->second, position));
    }
    return JoinSql(items);
  }

  [[nodiscard]] std::string Stage(const std::string& rows,
                                  const std::string& name = "longshore stage") const {
    return workspace_.MakeTemporary(name,
                                    fmt::format("SELECT row_number() OVER () AS n, * FROM ({}) AS r", rows));
  }

  // DuckDB 2.0 can lose a statement's rows without an error. Elsewhere a policy or a trigger may skip some.
  void DropWritten(const std::string& stage, uint64_t written) const {
    if (workspace_.dialect().is_duckdb())
      LS_CHECK(workspace_.Run("SELECT count(n + 1) FROM " + stage).Text(0, 0) == std::to_string(written));
    workspace_.Run("DROP TABLE " + stage);
  }

  // What tells one stored row from every other, while writers are locked out.
  [[nodiscard]] NameList Address() const {
    if (workspace_.dialect().is_duckdb()) {
      if (table_.FindColumn("rowid"))
        throw UserError("on DuckDB, this statement needs a table with no column called rowid");
      return {"t.rowid"};
    }
    if (!IsSpread())
      return target_.info().engine.partitioned ? NameList{"t.ctid", "t.tableoid"} : NameList{"t.ctid"};
    NameList parts = {"t.ctid"};
    for (const size_t position : table_.StoredColumns()) {
      const Column& column = table_.columns[position];
      const std::string value = "t." + QuoteName(column.name);
      // NULLs are equal in arrays.
      const std::string comparable =
          column.type.kind == TypeKind::kJson || column.type.kind == TypeKind::kOpaque
              ? "CAST(" + value + " AS text)"
              : value;
      parts.push_back(position == table_.distribution_column ? value : "ARRAY[" + comparable + ']');
    }
    return parts;
  }

  [[nodiscard]] std::string AtStagedAddress() const {
    NameList parts = Address();
    for (size_t index = 0; index < parts.size(); ++index) parts[index] += fmt::format(" = s.a{}", index);
    // Citus writes by no ctid. The values serve, since a statement treats identical rows alike.
    if (IsSpread()) parts.erase(parts.begin());
    return JoinSql(parts, " AND ");
  }

  // Each row with its address, as a0, a1, ..., and its new values. `more` starts the select list.
  [[nodiscard]] std::string StageTouchedRows(ColumnValues values, NameList from, const std::string& where,
                                             const std::string& more = "") const {
    for (size_t position = 0; position < table_.columns.size(); ++position) {
      values.emplace(position, "t." + QuoteName(table_.columns[position].name));
    }
    NameList address = Address();
    for (size_t index = 0; index < address.size(); ++index) address[index] += fmt::format(" AS a{}", index);
    from.insert(from.begin(), workspace_.Readable(table_.name) + " AS t");
    return Stage(fmt::format("SELECT {}{}, {} FROM {}{}", more, JoinSql(address), StagedItems(values),
                             JoinSql(from), where));
  }

  void RequireOneSource(const std::string& stage) const {
    NameList names = Address();
    for (size_t index = 0; index < names.size(); ++index) names[index] = fmt::format("a{}", index);
    const std::string sql =
        fmt::format("SELECT 1 FROM {} GROUP BY {} HAVING count(*) > 1 LIMIT 1", stage, JoinSql(names));
    if (workspace_.Run(sql).rows.empty()) return;
    throw SevereError(
        fmt::format("a row of {} would be updated by several source rows", table_.name.ToString()),
        failure::kSeveralSources);
  }

  uint64_t DeleteStaged(const std::string& stage) {
    return workspace_
        .Run(fmt::format("DELETE FROM {} AS t USING {} AS s WHERE {}", quoted_, stage, AtStagedAddress()))
        .changed;
  }

  void CheckConditions(const RuleChecker& rules, const std::string& stage) const {
    rules.CheckConditions(stage);
    for (const std::string& condition : view_checks_) {
      rules.Require(stage, condition, failure::kOutsideView, "would leave a view that is WITH CHECK OPTION");
    }
  }

  uint64_t Rewrite(const RuleChecker& rules, const std::string& stage) {
    DeleteStaged(stage);
    rules.CheckKeysWithin(stage);
    rules.CheckKeysAgainstTable(stage);
    return InsertStaged(stage);
  }

  uint64_t UpdateStaged(const RuleChecker& rules, const std::string& stage, const ColumnList& changed) {
    rules.CheckKeysWithin(stage);
    // PostgreSQL's index would refuse the write first, and not say which kind of key it is.
    const bool is_indexed = !workspace_.dialect().is_duckdb() && rules.HasUniqueIndex();
    if (is_indexed) rules.CheckKeysAgainstTable(stage, fmt::format("NOT ({})", AtStagedAddress()));
    const uint64_t count = workspace_
                               .Run(fmt::format("UPDATE {} AS t SET {} FROM {} AS s WHERE {}", quoted_,
                                                Assignments(FromStage(changed)), stage, AtStagedAddress()))
                               .changed;
    if (!is_indexed) rules.CheckWrittenKeys(stage);
    return count;
  }

  [[nodiscard]] std::string Assignments(const ColumnValues& values) const {
    NameList parts;
    for (const auto& [position, sql] : values)
      parts.push_back(QuoteName(table_.columns[position].name) + " = " + sql);
    return JoinSql(parts);
  }

  const Workspace& workspace_;
  WriteTarget target_;
  const Table& table_;
  std::string quoted_;
  Compiler compiler_;
  WriteTarget::Sight sight_;
  NameList view_checks_;
};

}  // namespace

uint64_t InsertRows(const Workspace& workspace, const sql::Insert& insert) {
  return RowWriter(workspace, insert.table).Insert(insert);
}

StatementResult UpdateRows(const Workspace& workspace, const sql::Update& update) {
  const uint64_t count = RowWriter(workspace, update.table).Update(update);
  if (count > 0 || !update.else_insert) return {.rows = count, .kind = StatementKind::kUpdate};
  return {.rows = InsertRows(workspace, *update.else_insert), .kind = StatementKind::kInsert};
}

StatementResult MergeRows(const Workspace& workspace, const sql::Merge& merge) {
  return RowWriter(workspace, merge.table).Merge(merge);
}

uint64_t DeleteRows(const Workspace& workspace, const sql::Delete& deletion) {
  return RowWriter(workspace, deletion.table).Delete(deletion);
}

}  // namespace longshore::query
