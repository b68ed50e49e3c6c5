#include "run/bteq/transactions.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/errors.h"
#include "engine/failure.h"
#include "query/run/session.h"
#include "sql/lexer.h"
#include "sql/parser.h"

namespace longshore::run::bteq {
namespace {

using Control = sql::TransactionControl::Kind;

constexpr int kDefinitionNotAlone = 3576;
constexpr int kOnlyCommitMayFollow = 3722;
constexpr int kOnlyEndMayFollow = 3932;
constexpr int kWrongMode = 2582;

bool IsControl(const sql::Statement& statement, Control kind) {
  const auto* control = std::get_if<sql::TransactionControl>(&statement.body);
  return control != nullptr && control->kind == kind;
}

bool OnlyReads(const sql::Statement& statement) {
  const sql::Token verb{sql::TokenKind::kWord, 0, statement.verb};
  return verb.IsOneOf("SELECT SHOW HELP EXPLAIN ECHO") && statement.locks.empty();
}

}  // namespace

bool IsDefinition(const sql::Statement& statement) {
  if (const auto* comment = std::get_if<sql::Comment>(&statement.body)) return comment->text.has_value();
  const sql::Token verb{sql::TokenKind::kWord, 0, statement.verb};
  return verb.IsOneOf("CREATE REPLACE ALTER DROP RENAME DATABASE COLLECT GRANT REVOKE") ||
         std::holds_alternative<sql::DeleteDatabase>(statement.body);
}

bool Transactions::Controls(const sql::Statement& statement) {
  return std::holds_alternative<sql::TransactionControl>(statement.body) &&
         !IsControl(statement, Control::kRollback);
}

// The SQL session needs to know, for its volatile tables. It leaves a transaction that it did not begin to
// us.
void Transactions::Tell(Control kind) {
  query::SqlSession(session_).Execute({.body = sql::TransactionControl{.kind = kind}}, {});
}

void Transactions::Open() {
  if (is_open_) return;
  session_.Begin();
  is_open_ = true;
  Tell(Control::kBegin);
}

void Transactions::Commit() {
  if (is_open_) {
    Tell(Control::kCommit);
    session_.Commit();
  }
  is_open_ = has_definition_ = false;
  done_.clear();
}

void Transactions::Rollback() {
  if (std::exchange(is_open_, false)) {
    session_.Rollback();
    Tell(Control::kRollback);
  }
  depth_ = 0;
  has_definition_ = false;
  done_.clear();
}

void Transactions::Fail() {
  if (!ansi_) Rollback();
}

// Throws for a statement that may not stand where it does.
void Transactions::Admit(std::span<const sql::Statement> statements, size_t& blame) {
  const bool is_lone = std::ranges::count_if(statements, std::not_fn(Controls)) == 1;
  for (blame = 0; blame < statements.size(); ++blame) {
    const sql::Statement& statement = statements[blame];
    const bool commits = IsControl(statement, Control::kCommit);
    if (Controls(statement) && commits != ansi_) {
      throw SevereError(ansi_ ? "BT and ET are not allowed in an ANSI session; use COMMIT"
                              : "COMMIT WORK is not allowed in a Teradata session; use BT and ET, or put "
                                ".SET SESSION TRANSACTION ANSI before .LOGON",
                        kWrongMode);
    }
    if (commits && blame + 1 < statements.size())
      throw SevereError("COMMIT must be the last statement of its request", kWrongMode);
    if (IsDefinition(statement) && !is_lone)
      throw SevereError(
          "data definition not valid unless solitary (a semicolon ends a request only if nothing follows it "
          "on its line, not even a comment)",
          kDefinitionNotAlone);
    if (has_definition_ && !commits && !IsControl(statement, Control::kEnd) &&
        !IsControl(statement, Control::kRollback)) {
      throw SevereError(fmt::format("only {} or null statement is legal after a DDL Statement",
                                    ansi_ ? "a COMMIT WORK" : "an ET"),
                        ansi_ ? kOnlyCommitMayFollow : kOnlyEndMayFollow);
    }
    if (IsControl(statement, Control::kBegin)) ++depth_;
    if (IsControl(statement, Control::kEnd) && depth_-- == 0)
      throw SevereError("this ET has no BT", engine::failure::kSurplusEnd);
  }
  blame = 0;
}

void Transactions::Run(std::span<const sql::Statement> statements, const Work& work, size_t& blame) {
  const bool defines = std::ranges::any_of(statements, IsDefinition);
  if (ansi_) {
    Admit(statements, blame);
    const bool commits = IsControl(statements.back(), Control::kCommit);
    const auto is_idle = [](const sql::Statement& statement) {
      return OnlyReads(statement) || Controls(statement);
    };
    if (!is_open_ && std::ranges::all_of(statements, is_idle)) {
      work(false);
      return;
    }
    RunUndoably(work, statements);
    has_definition_ = has_definition_ || defines;
    if (!commits) return;
  }
  try {
    if (!ansi_) {
      Admit(statements, blame);
      if (depth_ > 0 || statements.size() > 1) Open();
      work(false);
      has_definition_ = depth_ > 0 && (has_definition_ || defines);
    }
    if (depth_ == 0) Commit();
  } catch (...) {
    Rollback();
    throw;
  }
}

void Transactions::RunChanges(const Work& work) {
  if (ansi_) return RunUndoably(work, {});
  try {
    Open();
    work(false);
    if (depth_ == 0) Commit();
  } catch (...) {
    Rollback();
    throw;
  }
}

void Transactions::RunUndoably(const Work& work, std::span<const sql::Statement> statements) {
  has_written_ = false;
  const bool was_open = is_open_;
  Open();
  const auto undo = [&](int error) {
    using namespace engine::failure;  // NOLINT(google-build-using-namespace)
    if (!was_open || error == kUserAbort) return Rollback();
    // First, or the SQL session would take its next statement for a whole transaction.
    Tell(Control::kRollback);
    Tell(Control::kBegin);
    if (!session_.abilities().has_savepoints && !HasChangedNothing(statements, error)) Replay();
  };
  try {
    uint64_t rows = 0;
    session_.Attempt([&] { rows = work(false); });
    if (!session_.abilities().has_savepoints) done_.emplace_back(work, rows);
  } catch (const engine::ConnectionLost&) {
    throw;
  } catch (const Error& error) {
    undo(error.number());
    throw;
  } catch (...) {
    undo(0);
    throw;
  }
}

// Whether the engine's transaction has outlived a failure that came before any write.
bool Transactions::HasChangedNothing(std::span<const sql::Statement> statements, int error) {
  const auto tells_of_writes = [&](const sql::Statement& statement) {
    const sql::Token verb{sql::TokenKind::kWord, 0, statement.verb};
    if (verb.Is("DROP")) return error == engine::failure::kNoSuchObject;
    return OnlyReads(statement) || (verb.IsOneOf("INSERT UPDATE DELETE MERGE") && !IsDefinition(statement));
  };
  if (has_written_ || statements.empty() || !std::ranges::all_of(statements, tells_of_writes)) return false;
  try {
    query::SqlSession(session_).Execute(sql::ParseStatement("SELECT 1"), {});
    return true;
  } catch (const Error&) {
    return false;
  }
}

void Transactions::Replay() {
  auto done = std::move(done_);
  const bool had_definition = has_definition_;
  Rollback();
  Open();
  try {
    for (const auto& [work, rows] : done) {
      if (work(true) != rows)
        throw SevereError(
            "it changed or found other rows, as identity columns, RANDOM and SAMPLE make it do");
    }
  } catch (const Error& error) {
    Rollback();
    throw SevereError(fmt::format(
        "a request failed, and to undo it the transaction's earlier requests were run again; one of "
        "them had another outcome, so the whole transaction is undone: {}",
        error.what()));
  }
  done_ = std::move(done);
  has_definition_ = had_definition;
}

}  // namespace longshore::run::bteq
