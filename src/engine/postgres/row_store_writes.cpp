// How PostgresRowStore appends, updates and deletes.

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/shrunk.h"
#include "engine/errors.h"
#include "engine/postgres/repertoire.h"
#include "engine/postgres/row_store.h"
#include "engine/quote.h"
#include "value/codes.h"

namespace longshore::engine {
namespace {

// Citus allows the digest's functions only in a subquery, which each node then runs on its own copy.
std::string RowsByDigest(const Table& table, const std::string& name, const std::string& given) {
  const std::string shard =
      table.distribution_column ? "x." + QuoteName(table.columns[*table.distribution_column].name) : "0";
  return fmt::format(
      "(SELECT x.ctid AS place, x.tableoid AS part, {} AS shard, w.* FROM {} x JOIN {} ON {} = w.c0) w "
      "WHERE t.ctid = w.place AND t.tableoid = w.part AND {} = w.shard",
      shard, name, given, RowDigest(table, "x"), table.distribution_column ? 't' + shard.substr(1) : shard);
}

void RequireWritten(const Table& table, WriteKind kind, uint64_t written, uint64_t given) {
  if (written == given || table.TriggerMaySkip(kind)) return;
  if (table.has_row_security) {
    throw RowRefused(
        fmt::format("a row security policy of {} forbids changing the row", table.name.ToString()),
        code::kCheckViolated, "");
  }
  throw SevereError(
      fmt::format("only {} of {} rows of {} could be changed", written, given, table.name.ToString()));
}

// What a job notes in its own tables, such as a rejected value, must go in whatever the database's encoding.
class EscapedRows final : public BatchSource {
 public:
  EscapedRows(const Table& table, const ColumnList& columns, BatchSource& rows) : rows_(rows) {
    for (const size_t column : columns) repertoires_.push_back(table.columns[column].type.repertoire);
  }

  std::unique_ptr<BatchStream> OpenStream() override { return std::make_unique<Stream>(*this); }
  [[nodiscard]] size_t EstimatedRows() const override { return rows_.EstimatedRows(); }

 private:
  class Stream final : public BatchStream {
   public:
    explicit Stream(EscapedRows& source)
        : repertoires_(source.repertoires_), inner_(source.rows_.OpenStream()), batch_(repertoires_.size()) {}

    const Batch* Next() override {
      const Batch* given = inner_->Next();
      if (given == nullptr) return nullptr;
      batch_.Clear();
      batch_.set_rows(given->rows());
      for (size_t column = 0; column < batch_.columns(); ++column) {
        std::ranges::transform(given->column(column), batch_.column(column).begin(), [&](Value value) {
          if (value.is_null() || repertoires_[column] == nullptr) return value;
          return Value::Text(EscapedOutside(*repertoires_[column], value.text(), batch_.arena()));
        });
      }
      return &batch_;
    }

   private:
    const std::vector<const Repertoire*>& repertoires_;
    std::unique_ptr<BatchStream> inner_;
    Batch batch_;
  };

  BatchSource& rows_;
  std::vector<const Repertoire*> repertoires_;
};

}  // namespace

void PostgresRowStore::Write(const Table& table, const std::function<void()>& work) {
  const bool runs_users_sql =
      table.has_triggers || std::ranges::any_of(table.columns, &Column::engine_default);
  return runs_users_sql ? connection_.AsServerIsSet(work) : work();
}

void PostgresRowStore::Append(const Table& table, const ColumnList& columns, BatchSource& rows) {
  Write(table, [&] { AppendRows(table, columns, rows); });
}

void PostgresRowStore::AppendRows(const Table& table, const ColumnList& columns, BatchSource& rows) {
  std::optional<EscapedRows> escaped;
  const auto is_limited = [](const Column& column) { return column.type.repertoire != nullptr; };
  if (table.role != TableRole::kUsers && std::ranges::any_of(table.columns, is_limited))
    escaped.emplace(table, columns, rows);
  BatchSource& source = escaped ? *escaped : rows;
  std::vector<WireField> fields;
  ColumnList identities;
  for (const size_t column : columns) {
    if (table.columns[column].identity != Identity::kNone) identities.push_back(fields.size());
    fields.push_back(WireField::ForCopy(table.columns[column]));
  }
  if (with_hidden_sequences_.contains(Name(table)))
    return InsertWithIdentities(table, columns, identities, source);
  // COPY passes rules by, refuses row security, and takes a round trip more.
  if (std::ranges::all_of(fields, &WireField::native) && !table.TriggerMaySkip(WriteKind::kInsert) &&
      !table.has_row_security && rows.EstimatedRows() != 1) {
    transfer_.Copy(fmt::format("{} ({})", Name(table), QuoteColumns(table, columns)), fields, source);
    return;
  }
  // A row's parent may be any other of its statement.
  const bool at_once = std::ranges::count(table.parents, table.name, &Reference::other) > 0;
  ArrayRows arrays(WireFieldsOf(table, columns));
  arrays.SendAll(source, [&] { Insert(table, columns, arrays, {}); }, at_once);
}

void PostgresRowStore::Insert(const Table& table, const ColumnList& columns, const ArrayRows& rows,
                              const ColumnList& omitted) {
  std::string names;
  std::string values;
  for (size_t position = 0; position < columns.size(); ++position) {
    if (std::ranges::count(omitted, position) > 0) continue;
    AddToList(names, QuoteName(table.columns[columns[position]].name));
    AddToList(values, Given(table.columns[columns[position]], position));
  }
  const std::string sql =
      fmt::format("INSERT INTO {} {} OVERRIDING SYSTEM VALUE SELECT {} FROM {}", Name(table),
                  names.empty() ? "" : '(' + names + ')', values, rows.Sql());
  RequireWritten(table, WriteKind::kInsert, transfer_.Execute({sql, &rows}), rows.rows());
}

// Each run of rows whose identities are NULL alike is a statement.
void PostgresRowStore::InsertWithIdentities(const Table& table, const ColumnList& columns,
                                            const ColumnList& identities, BatchSource& rows) {
  ArrayRows arrays(WireFieldsOf(table, columns));
  ColumnList omitted;
  ColumnList nulls;
  const auto stream = rows.OpenStream();
  while (const Batch* batch = stream->Next()) {
    for (size_t row = 0; row < batch->rows(); ++row) {
      nulls = identities;
      std::erase_if(nulls, [&](size_t position) { return !batch->at(row, position).is_null(); });
      if (arrays.rows() > 0 && (nulls != omitted || arrays.full())) {
        Insert(table, columns, arrays, omitted);
        arrays.Clear();
      }
      omitted = nulls;
      arrays.Add(*batch, row);
    }
  }
  if (arrays.rows() > 0) Insert(table, columns, arrays, omitted);
}

void PostgresRowStore::Update(const Table& table, const UpdateRequest& request, BatchSource& rows) {
  if (!request.columns.empty()) Write(table, [&] { Change(table, request, rows); });
}

// DELETE and COPY take half as long as an UPDATE that finds no room on its page.
bool PostgresRowStore::PrefersReplacing(const Table& table, uint64_t changes, bool shares_table) {
  // Nothing may tell a new row from an updated one, and the table must not be set up for updates in place.
  constexpr const char* kIndifferent = R"(
SELECT relkind = 'r' AND relam = (SELECT oid FROM pg_am WHERE amname = 'heap') AND NOT (relhassubclass OR relhastriggers OR relhasrules OR relrowsecurity OR relispartition)
  AND current_setting('wal_level') <> 'logical'
  AND has_table_privilege(oid, 'INSERT') AND has_table_privilege(oid, 'UPDATE') AND has_table_privilege(oid, 'DELETE')
  AND NOT EXISTS (SELECT FROM unnest(reloptions) o WHERE NOT starts_with(o, 'autovacuum'))
  AND (SELECT count(*) <= 1 FROM pg_index WHERE indrelid = c.oid)
FROM pg_class c WHERE oid = $1::regclass)";
  constexpr uint64_t kChangesWorthAsking = 1000;
  // SELECT FOR UPDATE would miss a row that is replaced, so it must wait.
  return !shares_table && changes >= kChangesWorthAsking &&
         connection_.dialect().kind == EngineKind::kPostgres &&
         connection_.Execute(kIndifferent, {Name(table)}).Boolean(0, 0) &&
         connection_.TryLockTable(Name(table), "EXCLUSIVE");
}

void PostgresRowStore::Delete(const Table& table, BatchSource& addresses) {
  Write(table, [&] { Change(table, {}, addresses); });
}

std::string PostgresRowStore::UpdatedValue(const Table& table, const UpdateRequest& request, size_t first,
                                           size_t column) {
  std::string old_value = "t." + QuoteName(table.columns[column].name);
  const size_t position = std::ranges::find(request.columns, column) - request.columns.begin();
  if (position == request.columns.size()) return old_value;
  const size_t flag = std::ranges::find(request.optional, column) - request.optional.begin();
  if (flag == request.optional.size()) return Given(table.columns[column], first + position);
  // Both branches have the column's type, or the stored value would be converted.
  return fmt::format("CASE WHEN w.c{} = 1 THEN CAST({} AS {}) ELSE {} END",
                     first + request.columns.size() + flag, Given(table.columns[column], first + position),
                     UnmodifiedType(table.columns[column]), old_value);
}

std::string PostgresRowStore::ChangeSql(const Table& table, const UpdateRequest& request, size_t first,
                                        const std::string& source) {
  std::string deletion = fmt::format("DELETE FROM {} t USING {}", Name(table), source);
  if (request.columns.empty()) return deletion;
  std::string list;
  // Citus moves no row to another shard.
  if (request.trades_keys || std::ranges::count(request.columns, table.distribution_column) > 0) {
    for (const size_t column : table.StoredColumns())
      AddToList(list, fmt::format("{} AS c{}", UpdatedValue(table, request, first, column), column));
    // The count ends the DELETE before the first row is inserted.
    return fmt::format(
        "WITH moved AS ({} RETURNING {}) INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE SELECT * FROM moved{}",
        deletion, list, Name(table), QuoteColumns(table, table.StoredColumns()),
        request.trades_keys ? " WHERE (SELECT count(*) FROM moved) > 0" : "");
  }
  for (const size_t column : request.columns)
    AddToList(list,
              QuoteName(table.columns[column].name) + " = " + UpdatedValue(table, request, first, column));
  return fmt::format("UPDATE {} t SET {} FROM {}", Name(table), list, source);
}

// Citus allows a cast that depends on settings, such as from text to an enum, only in an UPDATE's subqueries.
std::string PostgresRowStore::WithEarlyCasts(const Table& table,
                                             std::span<const std::optional<size_t>> columns,
                                             const std::string& given) {
  if (connection_.dialect().kind != EngineKind::kCitus) return given;
  std::string list;
  for (size_t position = 0; const std::optional<size_t> column : columns) {
    AddToList(list, column ? fmt::format("{} AS c{}", Given(table.columns[*column], position), position)
                           : fmt::format("w.c{}", position));
    ++position;
  }
  if (list.find("CAST(") == std::string::npos) return given;
  // The series keeps the planner from flattening the subquery. With OFFSET 0, Citus would not push it down.
  return fmt::format("(SELECT {}, generate_series(1, 1) FROM {}) w", list, given);
}

void PostgresRowStore::Change(const Table& table, const UpdateRequest& request, BatchSource& rows) {
  const bool replicated = IsReplicated(connection_, table);
  std::vector<WireField> fields = {{WireForm::kTid}, {WireForm::kTableOid}};
  if (replicated) fields = {{WireForm::kDigest}};
  ColumnList positions(fields.size());
  std::vector<std::optional<size_t>> columns(fields.size());  // that the parameters are for
  const auto add_parameter = [&](std::optional<size_t> column) {
    columns.push_back(column);
    fields.push_back(column ? WireField::For(table.columns[*column]) : WireField{WireForm::kInt2});
    positions.push_back(positions.back() + 1);
  };
  const size_t shard_position = fields.size();
  std::string same_shard;
  if (table.distribution_column) {
    const Column& column = table.columns[*table.distribution_column];
    add_parameter(table.distribution_column);
    same_shard = fmt::format(" AND t.{} = {}", QuoteName(column.name), Given(column, shard_position));
  }
  const size_t first = fields.size();
  for (const size_t column : request.columns) add_parameter(column);
  for (size_t flag = 0; flag < request.optional.size(); ++flag) add_parameter(std::nullopt);
  ArrayRows arrays(std::move(fields), std::move(positions));
  // The server copies and unpacks each array several times, which is cheap while they fit its cache.
  constexpr size_t kCachedArrayBytes = size_t{512} << 10;
  if (!table.distribution_column) arrays.set_bytes_max(Shrunk(kCachedArrayBytes));
  const auto send = [&] {
    const std::string staged = replicated ? "" : sharded_.Stage(table, arrays, shard_position);
    const std::string given = WithEarlyCasts(table, columns, staged.empty() ? arrays.Sql() : staged);
    const std::string source = replicated ? RowsByDigest(table, Name(table), given)
                                          : given + " WHERE t.ctid = w.c0 AND t.tableoid = w.c1";
    const uint64_t changed = transfer_.Execute({ChangeSql(table, request, first, source + same_shard),
                                                staged.empty() ? &arrays : nullptr,
                                                replicated ? JoinPlan::kHash : JoinPlan::kProbe});
    RequireWritten(table, request.columns.empty() ? WriteKind::kDelete : WriteKind::kUpdate, changed,
                   arrays.rows());
  };
  // An updated row could take on the digest that a later statement looks for.
  arrays.SendAll(rows, send, replicated || request.trades_keys);
}

}  // namespace longshore::engine
