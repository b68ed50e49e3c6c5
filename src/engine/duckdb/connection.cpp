#include "engine/duckdb/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/clock.h"
#include "engine/duckdb/file.h"
#include "engine/duckdb/selection.h"
#include "engine/duckdb/vectors.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/quote.h"
#include "value/codes.h"

namespace longshore::engine {
namespace {

struct DuckDbSymptom {
  std::string_view kind;
  std::string_view phrase;
  int number;
  bool refuses_row = false;
};

// The first that matches wins.
constexpr auto kDuckDbSymptoms = std::to_array<DuckDbSymptom>({
    {"Constraint", "NOT NULL constraint", code::kSqlNullInNotNull, true},
    {"Constraint", "foreign key", code::kForeignKey, true},
    {"Constraint", "uplicate", failure::kDuplicateKey, true},
    {"Constraint", "", code::kCheckViolated, true},
    {"", "Date out of range", code::kBadDate, true},
    {"Conversion", "Failed to cast decimal", code::kOverflow, true},
    {"Conversion", "to DECIMAL(38,", code::kOverflow, true},
    {"Conversion", "out of range", code::kOverflow, true},
    {"Conversion", "Could not cast value", code::kOverflow, true},
    {"Conversion", "Overflow", code::kOverflow, true},
    {"Conversion", "", code::kBadCharacter, true},
    {"Sequence", "reached", failure::kIdentityExhausted},
    {"Out of Range", "", code::kSqlOverflow},
    {"Invalid Input", "Division by zero", code::kDivisionByZero},
    {"Invalid Input", "More than one row returned", failure::kSubqueryRows},
    {"Catalog", "already exists", failure::kExists},
    {"Catalog", "Schema with name", failure::kNoSuchDatabase},
    {"Catalog", "Function with name", failure::kSyntax},
    {"Catalog", "does not exist", failure::kNoSuchObject},
    {"Binder", "GROUP BY", failure::kNotAggregate},
    {"Binder", "", failure::kSyntax},
    {"Parser", "", failure::kSyntax},
    {"Dependency", "", failure::kReferenced},
    {"INTERRUPT", "", failure::kInterrupted},
    {"", "No space left", failure::kNoRoom},
    {"", "File too large", failure::kNoRoom},
});

// Errs on the safe side.
bool MayChangeCatalog(std::string_view sql) {
  constexpr auto kHarmless =
      std::to_array<std::string_view>({"SELECT ", "INSERT ", "UPDATE ", "DELETE ", "BEGIN", "COMMIT"});
  return sql.find(';') != std::string_view::npos ||
         std::ranges::none_of(kHarmless, [&](std::string_view start) { return sql.starts_with(start); });
}

struct ChunkDeleter {
  void operator()(duckdb_data_chunk chunk) const { duckdb_destroy_data_chunk(&chunk); }
};

struct PreparedDeleter {
  void operator()(duckdb_prepared_statement statement) const { duckdb_destroy_prepare(&statement); }
};

}  // namespace

void ThrowDuckDbError(const char* message) {
  std::string text = message == nullptr ? "DuckDB failed" : message;
  ThrowIfRaised(text);
  // The rest quotes SQL that the user did not write.
  text = text.substr(0, text.find('\n'));
  if (text.starts_with("TransactionContext") && text.find("onflict") != std::string::npos) {
    throw Conflict(text);
  }
  if (text.starts_with("Out of Memory")) throw SevereError(text + "; raise the `memory_limit` setting");
  for (const DuckDbSymptom& symptom : kDuckDbSymptoms) {
    if (!text.starts_with(symptom.kind) || text.find(symptom.phrase) == std::string::npos) continue;
    if (!symptom.refuses_row) throw SevereError(text, symptom.number);
    const bool names_column = symptom.number == code::kSqlNullInNotNull;
    throw RowRefused(text, symptom.number, names_column ? text.substr(text.rfind('.') + 1) : "");
  }
  throw SevereError(text);
}

void DuckDbResult::ForEachChunk(const std::function<void(duckdb_data_chunk)>& take) {
  using Chunk = std::unique_ptr<std::remove_pointer_t<duckdb_data_chunk>, ChunkDeleter>;
  while (const Chunk chunk{duckdb_fetch_chunk(result_)}) take(chunk.get());
  if (const char* error = duckdb_result_error(&result_)) ThrowDuckDbError(error);
}

DuckDbConnection::DuckDbConnection(std::shared_ptr<DuckDbFile> file) : file_(std::move(file)) {
  LS_CHECK(duckdb_connect(file_->database(), &connection_) == DuckDBSuccess);
}

DuckDbConnection::~DuckDbConnection() {
  duckdb_disconnect(&connection_);
  try {
    if (holds_file_) file_->LetGo();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what was committed is safe in DuckDB's log
  }
}

duckdb_connection DuckDbConnection::handle() {
  if (!holds_file_) {
    interrupted_ = false;
    file_->Hold([this] { return interrupted_.load(); });
    holds_file_ = true;
    Query(fmt::format("USE {}.main", kDuckDbAlias));
    Query(fmt::format("SET VARIABLE \"{}\" = {}", kZoneVariable, LocalZoneMinutes(NowMicros())));
  }
  return connection_;
}

void DuckDbConnection::Release() {
  if (!holds_file_) return;
  Query("USE memory.main");
  holds_file_ = false;
  file_->LetGo();
}

void DuckDbConnection::Interrupt() {
  interrupted_ = true;
  duckdb_interrupt(connection_);
}

void DuckDbConnection::Once(const std::string& name, const std::function<void(duckdb_connection)>& setup) {
  file_->Once(name, [&] { setup(connection_); });
}

// DuckDB 2.0 has a fault on each side of this setting. Without it, a large result comes out of order in spite
// of its ORDER BY. With it, the rows of a large INSERT that follows an empty one are counted but cannot be
// read.
void DuckDbConnection::SetRowOrder(RowOrder order) {
  duckdb_connection connection = handle();
  if (order == row_order_) return;
  const std::string sql = fmt::format("SET SESSION preserve_insertion_order = {}", order == RowOrder::kKept);
  DuckDbResult result;
  if (duckdb_query(connection, sql.c_str(), result.get()) == DuckDBError)
    ThrowDuckDbError(duckdb_result_error(result.get()));
  row_order_ = order;
}

DuckDbResult DuckDbConnection::Query(const std::string& sql, const std::vector<Cell>& parameters) {
  SetRowOrder(sql.starts_with("SELECT") ? RowOrder::kKept : RowOrder::kAny);
  if (!parameters.empty()) return RunPrepared(sql, parameters, false);
  DuckDbResult result;
  const duckdb_state state = duckdb_query(handle(), sql.c_str(), result.get());
  if (MayChangeCatalog(sql)) file_->NoteCatalogChange();
  if (state == DuckDBError) ThrowDuckDbError(duckdb_result_error(result.get()));
  return result;
}

uint64_t DuckDbConnection::Write(const std::string& sql) {
  return duckdb_value_uint64(Query(sql).get(), 0, 0);
}

DuckDbResult DuckDbConnection::Stream(const std::string& sql, RowOrder order) {
  SetRowOrder(order);
  return RunPrepared(sql, {}, true);
}

DuckDbResult DuckDbConnection::RunPrepared(const std::string& sql, const std::vector<Cell>& parameters,
                                           bool streamed) {
  duckdb_prepared_statement statement = nullptr;
  const duckdb_state prepared = duckdb_prepare(handle(), sql.c_str(), &statement);
  const std::unique_ptr<std::remove_pointer_t<duckdb_prepared_statement>, PreparedDeleter> owner(statement);
  if (prepared == DuckDBError) ThrowDuckDbError(duckdb_prepare_error(statement));
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Cell& cell = parameters[index];
    const duckdb_state bound =
        cell ? duckdb_bind_varchar_length(statement, index + 1, cell->data(), cell->size())
             : duckdb_bind_null(statement, index + 1);
    if (bound == DuckDBError) throw SevereError("DuckDB refused a value: it may not be valid UTF-8");
  }
  DuckDbResult result;
  const duckdb_state state = streamed ? duckdb_execute_prepared_streaming(statement, result.get())
                                      : duckdb_execute_prepared(statement, result.get());
  if (MayChangeCatalog(sql)) file_->NoteCatalogChange();
  if (state == DuckDBError) ThrowDuckDbError(duckdb_result_error(result.get()));
  return result;
}

void DuckDbConnection::Select(const TypedQuery& query, const BatchSink& sink) {
  DuckDbSelection selection;
  for (const TypedQuery::Item& value : query.values) selection.Add(value.sql, value.type);
  DuckDbResult result = Stream(fmt::format("SELECT {} {}", selection.sql, query.clauses));
  ReadBatches(result, selection.types, sink);
}

std::jthread DuckDbConnection::StartWriteback() {
  handle();
  return file_->StartWriteback();
}

void DuckDbConnection::AllowCompaction() { Query("RESET GLOBAL max_vacuum_tasks"); }

TextResult DuckDbConnection::ExecuteText(const std::string& sql, const std::vector<Cell>& parameters) {
  DuckDbResult result = Query(sql, parameters);
  TextResult text;
  text.changed = duckdb_rows_changed(result.get());
  if (duckdb_result_statement_type(*result.get()) == DUCKDB_STATEMENT_TYPE_DELETE) AllowCompaction();
  if (duckdb_result_return_type(*result.get()) != DUCKDB_RESULT_TYPE_QUERY_RESULT) return text;
  text.rows.resize(duckdb_row_count(result.get()));
  const idx_t columns = duckdb_column_count(result.get());
  for (idx_t row = 0; row < text.rows.size(); ++row) {
    for (idx_t column = 0; column < columns; ++column) {
      const duckdb_string value = duckdb_value_string(result.get(), column, row);
      text.rows[row].push_back(value.data == nullptr ? Cell() : std::string(value.data, value.size));
      duckdb_free(value.data);
    }
  }
  return text;
}

}  // namespace longshore::engine
