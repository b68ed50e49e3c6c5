#pragma once

#include <cstdint>
#include <string>

#include "engine/row_store.h"
#include "value/batch.h"
#include "value/table.h"

namespace longshore::engine {

// FastLoad's staging. A shadow has the stored columns of its target and then a BIGINT, each row's ordinal
// in the input. It has no index, and is filled through RowStore::Append, from any number of sessions.
// Calls join the session's transaction.
class ShadowLoad {
 public:
  virtual ~ShadowLoad() = default;

  // Where the target's database is closed to the user, it is made in `spare_database`.
  // `note` is as for Catalog::CreateAuxiliary. The same arguments give the same name.
  virtual Table Create(const Table& target, const std::string& spare_database, const std::string& note) = 0;

  // Whether a table has no rows, without counting them.
  virtual bool IsEmpty(const Table& table) = 0;

  // Waits for any session that still writes to the shadow, then deletes the rows above `ordinal`.
  virtual void DeleteAfter(const Table& shadow, uint64_t ordinal) = 0;

  // `suspects` has two BIGINTs: an ordinal and a group. Streams their rows, sorted by group and then by
  // ordinal, each as its address, the shadow's columns and the group. The sink must not use the session.
  virtual void FetchSuspects(const Table& shadow, BatchSource& suspects, const BatchSink& sink) = 0;

  // Moves the shadow's rows into the empty target and ends the shadow. Where nobody could tell the
  // difference, the shadow takes the target's place. Only within a transaction.
  virtual void Publish(const Table& target, const Table& shadow) = 0;
};

}  // namespace longshore::engine
