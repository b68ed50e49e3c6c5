#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/table.h"

namespace longshore::engine {

using NameList = std::vector<std::string>;

// What an engine's catalog cannot hold. It is stored as JSON in the object's definition (engine/carrier.h),
// or in the comment of an auxiliary table; docs/tables.md gives the format. Columns go by name.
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
  std::string id;       // on DuckDB, which has no lasting number for a table
  std::string comment;  // the user's, in format 1, where the metadata took its place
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
  std::string expansion;        // a view's definition with each * and doubtful name written out, if any
  std::vector<TableName> uses;  // what a view reads

  [[nodiscard]] const std::string& Meaning() const { return expansion.empty() ? definition : expansion; }
  [[nodiscard]] const ColumnFacts* FindColumn(std::string_view name) const;
};

inline constexpr std::string_view kMetadataStart = R"({"longshore":)";

// Text that only the metadata of such objects holds, for Inspector::FindMarked.
inline constexpr std::string_view kAuxiliaryMark = R"("kind":"auxiliary")";
inline constexpr std::string_view kViewMark = R"("kind":"view")";
inline constexpr std::string_view kForeignKeyMark = R"("foreign_keys":[)";
inline constexpr std::string_view kFormatOneMark = R"({"longshore":1,)";

// A random Metadata::id.
std::string NewTableId();

// In ASCII and with no apostrophe, so that every engine prints it back as it is.
std::string EncodeMetadata(const Metadata& metadata);

// Empty for text that is not Longshore's. Throws if it is damaged or of a newer format.
std::optional<Metadata> DecodeMetadata(std::string_view text, const TableName& owner);

}  // namespace longshore::engine
