#pragma once

#include "base/crash_point.h"
#include "engine/session.h"

namespace longshore::engine {

// Rolls back unless it was committed.
class Transaction {
 public:
  explicit Transaction(Session& session) : session_(session) { session_.Begin(); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (!committed_) session_.Rollback();
  }

  void Commit() {
    CrashPoint("before commit");
    session_.Commit();
    committed_ = true;
    CrashPoint("after commit");
  }

 private:
  Session& session_;
  bool committed_ = false;
};

}  // namespace longshore::engine
