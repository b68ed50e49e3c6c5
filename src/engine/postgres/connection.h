#pragma once

#include <libpq-fe.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "engine/connection.h"

namespace longshore::engine {

struct PostgresResultDeleter {
  void operator()(PGresult* result) const { PQclear(result); }
};
using PostgresResult = std::unique_ptr<PGresult, PostgresResultDeleter>;

// A libpq connection in UTC and UTF-8, with jit off and no notices.
class PostgresConnection final : public Connection {
 public:
  explicit PostgresConnection(const ConnectOptions& options);
  PostgresConnection(const PostgresConnection&) = delete;
  PostgresConnection& operator=(const PostgresConnection&) = delete;
  ~PostgresConnection() override;

  [[nodiscard]] const Dialect& dialect() const override { return dialect_; }
  [[nodiscard]] PGconn* handle() const { return connection_.get(); }

  // For opening another connection like this one.
  [[nodiscard]] const ConnectOptions& options() const { return options_; }

  // The URI without its password.
  [[nodiscard]] std::string description() const;

  // Text in and out. A COPY statement returns with the connection in the COPY state.
  PostgresResult Query(const std::string& sql, const std::vector<Cell>& parameters = {});

  void Select(const TypedQuery& query, const BatchSink& sink) override;

  // Owns what a libpq call returned. Throws if it is null or a failure, after reading any further results.
  PostgresResult Check(PGresult* result);

  // Whether the running statement's rows are not to be trusted. Check then throws.
  [[nodiscard]] bool has_lost_rows() const { return has_lost_rows_; }

  // Throws for a libpq call that failed without a result, such as PQputCopyData.
  [[noreturn]] void Fail();

  // In a transaction: takes the lock if nobody stands in its way for more than a moment.
  bool TryLockTable(const std::string& quoted_table, const char* mode);

  // Runs `work` between statements that change settings and that restore them.
  void Between(const std::string& set, const std::string& reset, const std::function<void()>& work);

  // Runs `work` with the time zone and the date style that the server gives other sessions of this user.
  void AsServerIsSet(const std::function<void()>& work);

  // Safe from any thread.
  void Interrupt();

 private:
  TextResult ExecuteText(const std::string& sql, const std::vector<Cell>& parameters) override;

  ConnectOptions options_;
  Dialect dialect_;
  bool server_is_set_otherwise_ = false;
  bool has_lost_rows_ = false;
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
  std::unique_ptr<PGcancel, void (*)(PGcancel*)> cancel_;
};

}  // namespace longshore::engine
