#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/table.h"

namespace longshore::engine {

using NameList = std::vector<std::string>;

// What an engine's catalog cannot hold. It is stored as JSON in the object's comment, so it dies with the
// object; docs/sql.md gives the format. Columns go by name, and nothing names the object itself.
struct Metadata {
  enum class Kind : uint8_t { kTable, kAuxiliary, kView, kMacro };

  struct ColumnFacts {
    Column column;               // its name, type, engine_type, uppercase, default_sql and identity
    std::string engine_default;  // as the engine's catalog spelled it when this was written
    std::string sequence;        // of an identity column, in the table's database
    std::string identity_options;
  };

  struct Index {
    std::string name;
    NameList columns;
    bool unique = false;
  };

  struct Check {
    std::string name;
    std::string condition;  // Teradata SQL
    NameList columns;       // that it reads
  };

  struct ForeignKey {
    std::string name;
    NameList columns;
    TableName parent;
    NameList parent_columns;
    bool enforced = true;
  };

  Kind kind = Kind::kTable;
  std::string comment;  // the user's
  std::vector<ColumnFacts> columns;

  bool is_set = false;
  bool global_temporary = false;
  bool deletes_on_commit = false;
  Index primary_index;  // no columns for NoPI
  std::vector<Index> indexes;
  std::vector<Check> checks;
  Check partitioning;  // named by the text after PARTITION BY; no condition if every row has a partition
  std::vector<ForeignKey> foreign_keys;

  std::string note;             // of an auxiliary table
  std::string definition;       // of a view or a macro
  std::vector<TableName> uses;  // what a view reads

  [[nodiscard]] const ColumnFacts* FindColumn(std::string_view name) const;
};

// Text that only the comments of such objects hold, for Inspector::FindByComment.
inline constexpr std::string_view kAuxiliaryMark = R"("kind":"auxiliary")";
inline constexpr std::string_view kViewMark = R"("kind":"view")";
inline constexpr std::string_view kForeignKeyMark = R"("foreign_keys":[)";

std::string EncodeMetadata(const Metadata& metadata);

// Empty for a comment that is not Longshore's. Throws if it is damaged or of a newer format.
std::optional<Metadata> DecodeMetadata(std::string_view comment, const TableName& owner);

}  // namespace longshore::engine
