#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/connection.h"
#include "engine/inspector.h"
#include "engine/row_census.h"
#include "value/table.h"

namespace longshore::engine {

class Session;
class StoredCatalog;

// A few of a table's rows, as digests. If none is left, the table has been emptied since.
struct RowSample {
  std::vector<std::string> columns;
  std::string types;  // a digest: a row reads otherwise once a column is retyped
  std::vector<std::string> digests;
};

// Looks at whatever has a name, without binding to it. Calls join the session's transaction, and give nothing
// where the user may not read the rows.
class TableProbe {
 public:
  enum class Kind : uint8_t {
    kAbsent,
    kTable,
    kAuxiliary,
    kView,  // or a macro
    kVolatile,
    kGlobalTemporary
  };

  TableProbe(Session& session, const TableName& name);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool has_lasting_rows() const { return kind_ == Kind::kTable || kind_ == Kind::kAuxiliary; }
  [[nodiscard]] bool has_session_rows() const {
    return kind_ == Kind::kVolatile || kind_ == Kind::kGlobalTemporary;
  }

  // As Catalog::Resolve gives it.
  [[nodiscard]] const TableName& name() const { return relation_.name; }

  // The table that has the rows: for a global temporary table, this session's instance.
  [[nodiscard]] TableName RowsName() const;

  // Empty but for a view. The tables are known only of one that Longshore made.
  [[nodiscard]] std::string DigestOfView() const;
  [[nodiscard]] std::string EngineSqlOfView() const;
  [[nodiscard]] std::vector<TableName> BasesOfView() const;

  // The rest is for a table with lasting rows.

  // Whether a write may change other rows than those that it counts.
  [[nodiscard]] bool HasSideEffects() const;

  [[nodiscard]] std::optional<uint64_t> Count() const;
  [[nodiscard]] std::optional<uint64_t> CountUpTo(uint64_t most) const;

  // Of whole rows, or of their primary index alone.
  [[nodiscard]] RowSample Sample(bool keys_only) const;

  // Of whole rows that the open transaction has written, as far as the engine can tell them cheaply.
  [[nodiscard]] RowSample SampleWritten() const;

  // Whether it is certain that no row of the sample is there.
  [[nodiscard]] bool HasLost(const RowSample& sample) const;

  // Reads the whole table.
  [[nodiscard]] RowCensus Census() const;

  // Whether it is certain that a row is there which the census did not see.
  [[nodiscard]] bool HasNewRows(const RowCensus& census) const;

 private:
  [[nodiscard]] std::vector<RowCensus::Group> GroupRows(const std::vector<std::string>& columns) const;
  [[nodiscard]] RowSample SampleWhere(bool keys_only, const std::string& rows) const;
  [[nodiscard]] std::optional<TextResult> Read(const std::string& sql) const;
  [[nodiscard]] std::string DigestSql(const std::vector<std::string>& columns) const;

  StoredCatalog* catalog_;
  Relation relation_;
  Kind kind_ = Kind::kAbsent;
};

}  // namespace longshore::engine
