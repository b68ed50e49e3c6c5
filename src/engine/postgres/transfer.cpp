#include "engine/postgres/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "engine/quote.h"

namespace longshore::engine {
namespace {

constexpr size_t kCopyMessageBytes = size_t{64} << 10;
constexpr size_t kRowsAddedAtOnce = 16;  // even of the longest records, that many fit in a statement
constexpr size_t kResultBatchBytes = size_t{4} << 20;
constexpr size_t kLoneElementOffset = 24;  // an array's header and the element's length

// PostgreSQL plans a prepared statement afresh five times, and then makes the plan that it keeps.
constexpr uint64_t kRunsThatPlan = 6;

// Citus passes only SET LOCAL on to its workers.
std::string PlannerSettings(JoinPlan plan, bool for_workers, bool held) {
  const char* value = held ? "off" : "DEFAULT";
  const char* set = for_workers ? "SET LOCAL" : "SET";
  if (plan == JoinPlan::kHash) {
    // Without statistics the planner expects a huge result, and would not scan in parallel.
    return fmt::format(
        "{0} enable_nestloop TO {1}; {0} enable_mergejoin TO {1}; {0} parallel_tuple_cost TO {2}", set, value,
        held ? "0" : "DEFAULT");
  }
  if (plan == JoinPlan::kBitmap) {
    return fmt::format(
        "{0} enable_seqscan TO {1}; {0} enable_indexscan TO {1}; {0} effective_io_concurrency TO {2}; {0} "
        "work_mem TO {3}",
        set, value, held ? "32" : "DEFAULT", held ? "'64MB'" : "DEFAULT");
  }
  return fmt::format(
      "{0} enable_seqscan TO {1}; {0} enable_hashjoin TO {1}; {0} enable_mergejoin TO {1}; "
      "{0} enable_memoize TO {1}",
      set, value);
}

}  // namespace

ArrayRows::ArrayRows(std::vector<WireField> fields, ColumnList columns)
    : fields_(std::move(fields)), columns_(std::move(columns)), arrays_(fields_.size()) {
  if (columns_.empty()) {
    columns_.resize(fields_.size());
    std::iota(columns_.begin(), columns_.end(), 0);
  }
  Clear();
}

void ArrayRows::Add(const Batch& batch, size_t first, size_t count) {
  bytes_ = 0;
  for (size_t index = 0; index < fields_.size(); ++index) {
    arrays_[index].AddElements(fields_[index], batch.column(columns_[index]).subspan(first, count));
    bytes_ += arrays_[index].bytes().size();
  }
  rows_ += count;
}

void ArrayRows::Clear() {
  for (size_t index = 0; index < fields_.size(); ++index) arrays_[index].BeginArray(fields_[index]);
  rows_ = 0;
  bytes_ = 0;
}

void ArrayRows::SendAll(BatchSource& source, const std::function<void()>& send, bool at_once) {
  const auto stream = source.OpenStream();
  while (const Batch* batch = stream->Next()) {
    for (size_t row = 0; row < batch->rows(); row += kRowsAddedAtOnce) {
      Add(*batch, row, std::min(kRowsAddedAtOnce, batch->rows() - row));
      if (at_once || !full()) continue;
      send();
      Clear();
    }
  }
  if (rows_ > 0) send();
  Clear();
}

bool ArrayRows::full() const { return bytes_ >= bytes_max_; }

std::string ArrayRows::Sql() const {
  std::string list;
  for (size_t index = 0; index < fields_.size(); ++index) {
    const char* type = fields_[index].sql_type();
    list += index == 0 ? "" : ", ";
    list += rows_ == 1 ? fmt::format("${}::{} AS c{}", index + 1, type, index)
                       : fmt::format("unnest(${}::{}[]) AS c{}", index + 1, type, index);
  }
  return fmt::format("(SELECT {}) w", list);
}

std::vector<std::string_view> ArrayRows::Parameters() const {
  std::vector<std::string_view> parameters;
  for (const WireBuffer& array : arrays_) {
    const std::string_view bytes = array.bytes();
    if (rows_ != 1) {
      parameters.push_back(bytes);
    } else {
      const bool null = bytes[kLoneElementOffset - 4] == '\377';
      parameters.push_back(null ? std::string_view() : bytes.substr(kLoneElementOffset));
    }
  }
  return parameters;
}

std::vector<WireField> WireFieldsOf(const Table& table, const ColumnList& columns) {
  std::vector<WireField> fields;
  for (const size_t index : columns) fields.push_back(WireField::For(table.columns[index]));
  return fields;
}

void PostgresSelection::AddColumns(const Table& table, const ColumnList& columns) {
  for (const size_t index : columns) {
    Add("t." + QuoteName(table.columns[index].name), WireField::For(table.columns[index]));
  }
}

void PostgresSelection::Add(const std::string& expression, const WireField& field) {
  sql += fmt::format("{}CAST({} AS {})", sql.empty() ? "" : ", ", expression, field.sql_type());
  fields.push_back(field);
}

uint64_t PostgresTransfer::Copy(const std::string& target, std::span<const WireField> fields,
                                BatchSource& source) {
  const auto stream = source.OpenStream();
  const Batch* batch = stream->Next();
  if (batch == nullptr) return 0;
  connection_.Query(fmt::format("COPY {} FROM STDIN (FORMAT binary)", target));
  uint64_t sent = 0;
  try {
    WireBuffer buffer;
    buffer.BeginCopy();
    for (; batch != nullptr; batch = stream->Next()) {
      for (size_t row = 0; row < batch->rows();) {
        row = buffer.AddCopyRows(fields, *batch, row, kCopyMessageBytes);
        if (buffer.bytes().size() >= kCopyMessageBytes) SendCopyData(buffer);
      }
      sent += batch->rows();
    }
    buffer.EndCopy();
    SendCopyData(buffer);
  } catch (...) {
    PQputCopyEnd(connection_.handle(), "the load was given up");
    DiscardResults();
    throw;
  }
  if (PQputCopyEnd(connection_.handle(), nullptr) != 1) connection_.Fail();
  LS_CHECK(FinishCommand() == sent);
  return sent;
}

uint64_t PostgresTransfer::Execute(const TransferStatement& statement) {
  uint64_t changed = 0;
  Run(statement, [&] { changed = FinishCommand(); });
  return changed;
}

void PostgresTransfer::Query(const TransferStatement& statement, std::span<const WireField> fields,
                             const BatchSink& sink) {
  Run(statement, [&] { ReceiveRows(fields, sink); });
}

void PostgresTransfer::Steer(JoinPlan plan, const std::function<void()>& work) {
  const bool for_workers = connection_.dialect().kind == EngineKind::kCitus &&
                           PQtransactionStatus(connection_.handle()) == PQTRANS_INTRANS;
  connection_.Between(PlannerSettings(plan, for_workers, true), PlannerSettings(plan, for_workers, false),
                      work);
}

void PostgresTransfer::Run(const TransferStatement& statement, const std::function<void()>& receive) {
  const bool lone_row = statement.recurs && statement.rows != nullptr && statement.rows->rows() == 1;
  Prepared* prepared = lone_row ? &Prepare(statement.sql) : nullptr;
  const auto run = [&] {
    Send(statement, prepared);
    receive();
  };
  if (statement.plan == JoinPlan::kAny || (lone_row && prepared->runs++ >= kRunsThatPlan)) {
    run();
  } else {
    Steer(statement.plan, run);
  }
}

void PostgresTransfer::Send(const TransferStatement& statement, const Prepared* prepared) {
  std::vector<const char*> values;
  std::vector<int> lengths;
  if (statement.rows != nullptr) {
    for (const std::string_view parameter : statement.rows->Parameters()) {
      values.push_back(parameter.data());
      lengths.push_back(static_cast<int>(parameter.size()));
    }
  }
  const std::vector<int> binary(values.size(), 1);
  const int count = static_cast<int>(values.size());
  const int sent = prepared != nullptr
                       ? PQsendQueryPrepared(connection_.handle(), prepared->name.c_str(), count,
                                             values.data(), lengths.data(), binary.data(), 1)
                       : PQsendQueryParams(connection_.handle(), statement.sql.c_str(), count, nullptr,
                                           values.data(), lengths.data(), binary.data(), 1);
  if (sent != 1) connection_.Fail();
}

PostgresTransfer::Prepared& PostgresTransfer::Prepare(const std::string& sql) {
  static std::atomic<uint64_t> statements_named = 0;
  const auto found = prepared_.find(sql);
  if (found != prepared_.end()) return found->second;
  std::string name = fmt::format("longshore_{}", ++statements_named);
  connection_.Check(PQprepare(connection_.handle(), name.c_str(), sql.c_str(), 0, nullptr));
  return prepared_[sql] = {std::move(name)};
}

void PostgresTransfer::SendCopyData(WireBuffer& buffer) {
  const std::string_view bytes = buffer.bytes();
  if (PQputCopyData(connection_.handle(), bytes.data(), static_cast<int>(bytes.size())) != 1)
    connection_.Fail();
  buffer.Clear();
}

uint64_t PostgresTransfer::FinishCommand() {
  const PostgresResult result = connection_.Check(PQgetResult(connection_.handle()));
  // Outside a transaction, the commit can still fail after the command has succeeded.
  while (PGresult* further = PQgetResult(connection_.handle())) connection_.Check(further);
  return std::strtoull(PQcmdTuples(result.get()), nullptr, 10);
}

void PostgresTransfer::ReceiveRows(std::span<const WireField> fields, const BatchSink& sink) {
  PQsetSingleRowMode(connection_.handle());
  Batch batch(fields.size());
  size_t bytes = 0;
  const auto hand_over = [&] {
    if (batch.rows() > 0) sink(batch);
    batch.Clear();
    bytes = 0;
  };
  try {
    while (PGresult* next = PQgetResult(connection_.handle())) {
      const bool is_row = PQresultStatus(next) == PGRES_SINGLE_TUPLE && !connection_.has_lost_rows();
      const PostgresResult result = is_row ? PostgresResult(next) : connection_.Check(next);
      if (!is_row) continue;
      for (int index = 0; std::cmp_less(index, fields.size()); ++index) {
        const WireField& field = fields[index];
        const std::string_view cell(PQgetvalue(next, 0, index), PQgetlength(next, 0, index));
        Value value = PQgetisnull(next, 0, index) != 0 ? Value::Null() : field.Decode(cell);
        if (field.is_text() && !value.is_null()) value = batch.arena().CopyText(value.text());
        batch.at(batch.rows(), index) = value;
        bytes += cell.size();
      }
      batch.set_rows(batch.rows() + 1);
      if (batch.full() || bytes >= kResultBatchBytes) hand_over();
    }
  } catch (...) {
    if (PQtransactionStatus(connection_.handle()) == PQTRANS_ACTIVE) connection_.Interrupt();
    DiscardResults();
    throw;
  }
  hand_over();
}

void PostgresTransfer::DiscardResults() {
  while (PQstatus(connection_.handle()) == CONNECTION_OK &&
         PostgresResult(PQgetResult(connection_.handle()))) {
  }
}

}  // namespace longshore::engine
