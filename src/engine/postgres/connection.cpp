#include "engine/postgres/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/clock.h"
#include "base/text.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/postgres/errors.h"
#include "engine/postgres/logon.h"
#include "engine/postgres/pooler.h"
#include "engine/postgres/transfer.h"
#include "engine/quote.h"
#include "value/codes.h"

namespace longshore::engine {
namespace {

constexpr int kOldestServer = 150000;

// These end a dead client's session, and so its locks, soon. Some platforms lack some of them.
constexpr auto kOptionalSettings = std::to_array({
    "SET client_connection_check_interval = 250",
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3",
});

// As pg_dump does. lock_timeout stays, since it protects those who would queue behind the job.
constexpr const char* kNoTimeouts = R"(
SELECT set_config(name, '0', false) FROM unnest(ARRAY['statement_timeout', 'transaction_timeout',
  'idle_in_transaction_session_timeout', 'idle_session_timeout']) name WHERE current_setting(name, true) <> '0')";

// The search path is extended to the extensions whose types have an equality, so that keys are compared by
// it.
constexpr const char* kPostgresSetup = R"(
SET client_min_messages = warning; SET standard_conforming_strings = on; SET TimeZone = 'UTC';
SET DateStyle = 'ISO, YMD'; SET IntervalStyle = postgres; SET extra_float_digits = 3; SET bytea_output = hex;
SET jit = off; SET default_transaction_isolation = 'read committed';
SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus'),
  (SELECT n FROM unnest(ARRAY['C.utf8', 'C.UTF-8', 'pg_c_utf8', 'en_US.utf8', 'en_US', 'und-x-icu'])
     WITH ORDINALITY AS c(n, rank) WHERE to_regcollation(quote_ident(n)) IS NOT NULL ORDER BY rank LIMIT 1),
  EXISTS (SELECT FROM pg_settings WHERE name IN ('TimeZone', 'DateStyle')
    AND reset_val !~ '^((Etc/)?(UTC|GMT)|ISO, (MDY|YMD))$'),
  (SELECT set_config('search_path', current_setting('search_path') || ', ' || string_agg(DISTINCT extnamespace::regnamespace::text, ', '), false)
    FROM pg_extension WHERE extnamespace::regnamespace::name <> ALL (current_schemas(true)) AND current_schema() IS NOT NULL
      AND EXISTS (SELECT FROM pg_operator WHERE oprname = '=' AND oprnamespace = extnamespace) HAVING count(*) > 0))";

struct SqlStateMeaning {
  std::string_view prefix;
  int number;
  bool refuses_row = false;
};

// The first that matches wins.
constexpr auto kSqlStateMeanings = std::to_array<SqlStateMeaning>({
    {"23505", failure::kDuplicateKey, true},
    {"23503", code::kForeignKey, true},
    {"23001", code::kForeignKey, true},
    {"23502", code::kSqlNullInNotNull, true},
    {"23", code::kCheckViolated, true},
    {"22003", code::kOverflow, true},
    {"22004", code::kSqlNullInNotNull, true},
    {"22008", code::kBadDate, true},
    {"2200H", failure::kIdentityExhausted},
    {"22011", code::kBadSubstring, true},
    {"22012", code::kDivisionByZero, true},
    {"22P05", code::kUntranslatable, true},
    {"22", code::kBadCharacter, true},
    {"P0", code::kCheckViolated, true},
    {"27", code::kCheckViolated, true},
    {"44", code::kCheckViolated, true},
    {"21000", failure::kSubqueryRows},
    {"2BP01", failure::kReferenced},
    {"3F000", failure::kNoSuchDatabase},
    {"42P01", failure::kNoSuchObject},
    {"42P06", failure::kDatabaseExists},
    {"42P07", failure::kExists},
    {"42501", failure::kNoPrivilege},
    {"42703", failure::kNoSuchColumn},
    {"42704", failure::kNoSuchDatabase},
    {"42803", failure::kNotAggregate},
    {"42809", failure::kWrongKind},
    {"42", failure::kSyntax},
    {"53100", failure::kNoRoom},
    {"55P03", failure::kTableBusy},
    {"57014", failure::kInterrupted},
});

std::string ErrorField(const PGresult* result, int field) {
  const char* text = PQresultErrorField(result, field);
  return text == nullptr ? "" : text;
}

// Citus reports a worker that went away as an internal error.
bool LostCitusWorker(const std::string& state, const std::string& message) {
  constexpr std::array kPhrases = {"failure on connection marked as essential",
                                   "server closed the connection unexpectedly", "connection not open",
                                   "no connection to the server"};
  return state == "XX000" && std::ranges::any_of(kPhrases, [&](const char* phrase) {
           return message.find(phrase) != std::string::npos;
         });
}

// Where Citus misplaces a subquery's rows, it only warns, and goes on as if there were none.
void NoteLostRows(void* has_lost_rows, const PGresult* notice) {
  if (ErrorField(notice, PG_DIAG_SQLSTATE) == "CIINF") *static_cast<bool*>(has_lost_rows) = true;
}

[[noreturn]] void ThrowPostgresError(const PGresult* result) {
  const std::string state = ErrorField(result, PG_DIAG_SQLSTATE);
  std::string message = ErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  ThrowIfRaised(message);
  const std::string detail = ErrorField(result, PG_DIAG_MESSAGE_DETAIL);
  if (!detail.empty()) message += ": " + detail.substr(0, detail.find('\n'));
  if (state.starts_with("57P") || (state.starts_with("08") && state != "08P01") ||
      LostCitusWorker(state, message)) {
    throw ConnectionLost(message);
  }
  if (state == "40001" || state == "40P01") throw Conflict(message);
  // Citus loses a table's ctid where it finds that a condition is never true.
  const bool lost_ctid = state == "XX000" && (message.starts_with("invalid attnum -1") ||
                                              message.starts_with("could not find attribute -1"));
  if (state == "0A000" || state == "25001" || lost_ctid) throw Unplannable(message);
  const std::string column = ErrorField(result, PG_DIAG_COLUMN_NAME);
  const bool index_entry_too_long = state == "54000" && message.find("index row") != std::string::npos;
  if (index_entry_too_long) throw RowRefused(message, code::kCheckViolated, column);
  // A row security policy shares its state with a missing grant.
  if (ErrorField(result, PG_DIAG_SOURCE_FUNCTION) == "ExecWithCheckOptions")
    throw RowRefused(message, code::kCheckViolated, column);
  // Some types of extensions, and tsvector, call bad text a syntax error.
  const std::string file = ErrorField(result, PG_DIAG_SOURCE_FILE);
  constexpr std::array kTypeReaders = {"tsvector", "tsquery", "jsonpath", "hstore", "ltree", "ltxtquery"};
  if (state == "42601" &&
      std::ranges::any_of(kTypeReaders, [&](const char* name) { return file.starts_with(name); }))
    throw RowRefused(message, code::kBadCharacter, column);
  // A trigger may raise any state it likes.
  const bool was_raised = ErrorField(result, PG_DIAG_SOURCE_FUNCTION) == "exec_stmt_raise";
  for (const SqlStateMeaning& meaning : kSqlStateMeanings) {
    if (!state.starts_with(meaning.prefix) || (was_raised && !meaning.refuses_row)) continue;
    if (meaning.refuses_row) throw RowRefused(message, meaning.number, column);
    throw SevereError(message, meaning.number);
  }
  if (was_raised) throw RowRefused(message, code::kCheckViolated, column);
  throw SevereError(message);
}

}  // namespace

PostgresConnection::PostgresConnection(const ConnectOptions& options)
    : options_(options),
      connection_(LogOnToPostgres(options), PQfinish),
      cancel_(PQgetCancel(connection_.get()), PQfreeCancel) {
  PQsetNoticeReceiver(handle(), NoteLostRows, &has_lost_rows_);
  if (PQserverVersion(handle()) < kOldestServer) {
    throw SevereError(fmt::format("{} runs PostgreSQL {}; Longshore needs 15 or later", description(),
                                  PQparameterStatus(handle(), "server_version")));
  }
  RefuseTransactionPooler(handle(), options);
  if (options.lifts_timeouts) Query(kNoTimeouts);
  for (const char* setting : kOptionalSettings) PQclear(PQexec(handle(), setting));
  const TextResult facts = PostgresConnection::ExecuteText(
      fmt::format("SET {} = {}; {}", kZoneVariable, LocalZoneMinutes(NowMicros()), kPostgresSetup), {});
  dialect_ = {facts.Boolean(0, 0) ? EngineKind::kCitus : EngineKind::kPostgres, facts.Text(0, 1)};
  server_is_set_otherwise_ = facts.Boolean(0, 2);
  if (dialect_.kind == EngineKind::kCitus) Query("SET citus.enable_repartition_joins = on");
}

PostgresConnection::~PostgresConnection() = default;

std::string PostgresConnection::description() const { return DescribePostgresUri(options_.target); }

PostgresResult PostgresConnection::Query(const std::string& sql, const std::vector<Cell>& parameters) {
  if (parameters.empty()) return Check(PQexec(handle(), sql.c_str()));
  std::vector<const char*> values;
  values.reserve(parameters.size());
  for (const Cell& cell : parameters) values.push_back(cell ? cell->c_str() : nullptr);
  return Check(PQexecParams(handle(), sql.c_str(), static_cast<int>(values.size()), nullptr, values.data(),
                            nullptr, nullptr, 0));
}

void PostgresConnection::Select(const TypedQuery& query, const BatchSink& sink) {
  PostgresSelection selection;
  for (const TypedQuery::Item& value : query.values)
    selection.Add(value.sql,
                  WireField::For({.type = value.type, .engine_type = EngineType(dialect_, value.type)}));
  PostgresTransfer(*this).Query({.sql = fmt::format("SELECT {} {}", selection.sql, query.clauses)},
                                selection.fields, sink);
}

PostgresResult PostgresConnection::Check(PGresult* result) {
  PostgresResult owned(result);
  const bool has_lost_rows = std::exchange(has_lost_rows_, false);
  if (result == nullptr) Fail();
  const ExecStatusType status = PQresultStatus(result);
  const bool has_failed = status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE;
  if (!has_failed && !has_lost_rows) return owned;
  while (const PostgresResult further{PQgetResult(handle())}) {
    const ExecStatusType further_status = PQresultStatus(further.get());
    if (further_status == PGRES_COPY_IN || further_status == PGRES_COPY_OUT) break;
  }
  if (!has_failed) throw Unplannable("Citus lost the rows of a subquery");
  if (PQstatus(handle()) == CONNECTION_BAD || ErrorField(result, PG_DIAG_SQLSTATE).empty()) Fail();
  ThrowPostgresError(result);
}

void PostgresConnection::Fail() {
  const std::string_view reason = Trim(PQerrorMessage(handle()));
  const std::string message(reason.substr(0, reason.find('\n')));
  // After a failed write, libpq only notices that the connection is gone when it reads.
  PQconsumeInput(handle());
  if (PQstatus(handle()) != CONNECTION_BAD) throw SevereError(message);
  throw ConnectionLost(fmt::format("lost the connection to {}: {}", description(), message));
}

bool PostgresConnection::TryLockTable(const std::string& quoted_table, const char* mode) {
  const std::string patience = Execute("SHOW lock_timeout").Text(0, 0);
  try {
    Query(
        fmt::format("SAVEPOINT try_lock; SET LOCAL lock_timeout = '200ms'; LOCK TABLE {} IN {} MODE; "
                    "SET LOCAL lock_timeout = {}; RELEASE try_lock",
                    quoted_table, mode, QuoteText(patience)));
    return true;
  } catch (const Error& error) {
    if (error.number() != failure::kTableBusy) throw;
  }
  Query("ROLLBACK TO try_lock; RELEASE try_lock");
  return false;
}

void PostgresConnection::Between(const std::string& set, const std::string& reset,
                                 const std::function<void()>& work) {
  Query(set);
  try {
    work();
  } catch (...) {
    // In a failed transaction this fails too, and the rollback restores the settings.
    PQclear(PQexec(handle(), reset.c_str()));
    throw;
  }
  Query(reset);
}

void PostgresConnection::AsServerIsSet(const std::function<void()>& work) {
  if (!server_is_set_otherwise_) return work();
  Between("RESET TimeZone; RESET DateStyle", "SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'", work);
}

void PostgresConnection::Interrupt() {
  std::array<char, 256> ignored{};
  PQcancel(cancel_.get(), ignored.data(), static_cast<int>(ignored.size()));
}

TextResult PostgresConnection::ExecuteText(const std::string& sql, const std::vector<Cell>& parameters) {
  const PostgresResult result = Query(sql, parameters);
  TextResult text;
  text.changed = std::strtoull(PQcmdTuples(result.get()), nullptr, 10);
  for (int row = 0; row < PQntuples(result.get()); ++row) {
    std::vector<Cell>& cells = text.rows.emplace_back();
    for (int column = 0; column < PQnfields(result.get()); ++column) {
      const bool is_null = PQgetisnull(result.get(), row, column) != 0;
      cells.push_back(is_null ? Cell() : PQgetvalue(result.get(), row, column));
    }
  }
  return text;
}

}  // namespace longshore::engine
