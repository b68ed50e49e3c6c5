#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/connection.h"
#include "engine/metadata.h"
#include "value/table.h"

namespace longshore::engine {

inline constexpr std::string_view kShadowPrefix = "longshore_shadow$";

// A table or a view, as the engine's catalog lists it.
struct Relation {
  TableName name;
  bool is_view = false;
  std::string comment;
  std::string handle;   // what its Inspector needs to find out more: an oid, or DuckDB's CREATE statement
  std::string carried;  // the metadata in its definition
  bool is_unlogged = false;

  // So it is for an auxiliary table, and in format 1.
  [[nodiscard]] bool has_metadata_in_comment() const {
    // A shadow has the definition of its target.
    return comment.starts_with(kMetadataStart) && comment.ends_with('}') &&
           comment.find_first_of("123456789") == kMetadataStart.size() &&
           (carried.empty() ||
            (comment.find(kAuxiliaryMark) != std::string::npos && name.name.starts_with(kShadowPrefix)));
  }

  [[nodiscard]] const std::string& metadata() const { return has_metadata_in_comment() ? comment : carried; }
};

inline std::optional<Metadata> MetadataOf(const Relation& relation) {
  return DecodeMetadata(relation.metadata(), relation.name);
}

inline std::string UserComment(const Relation& relation) {
  return relation.has_metadata_in_comment() ? MetadataOf(relation)->comment : relation.comment;
}

struct EngineIndex {
  std::string name;
  NameList columns;  // for an index on expressions, those that it reads
  bool unique = false;
  bool primary = false;
  bool plain = true;  // on bare columns, and on all rows
  bool nulls_equal = false;
  std::string deferred_as;  // as in Reference; a primary key is never left to wait
};

// A relation as the engine alone sees it.
struct Structure {
  Table table;                    // without keys or checks
  NameList defaults;              // SQL for each column, or empty
  std::vector<Type> exact_types;  // for each column, one that holds all its values; see Catalog::Describe
  ColumnList carriers;            // whose defaults carry the metadata too
  std::vector<EngineIndex> indexes;
  NameList check_names;
  bool partitioned = false;  // rows lie in several tables
};

// Reads one engine's catalog.
class Inspector {
 public:
  virtual ~Inspector() = default;

  virtual std::string DefaultSchema() = 0;
  virtual NameList SearchPath() = 0;

  // The catalog's spelling. Names are case-blind, but an exact match wins.
  virtual std::optional<std::string> FindSchema(const std::string& name) = 0;

  // `name.database` is spelled as the catalog does.
  virtual std::optional<Relation> Find(const TableName& name) = 0;
  virtual std::vector<Relation> List(const std::string& schema) = 0;

  // Those whose metadata holds one of the marks of engine/metadata.h.
  virtual std::vector<Relation> FindMarked(std::string_view mark) = 0;

  // See Catalog::IdentityOf.
  virtual std::string IdentityOf(const Relation& relation) = 0;

  virtual Structure ReadColumns(const Relation& relation) = 0;

  // Adds indexes, constraints, triggers and distribution.
  virtual void ReadRules(const Relation& relation, Structure& structure) = 0;

  // Null if the database takes all of Unicode.
  virtual const Repertoire* repertoire() { return nullptr; }

  // Whether logical replication would carry the rows of a table that is made there.
  virtual bool PublishesNewTablesOf(const std::string& /*schema*/) { return false; }

  virtual Cell ColumnComment(const Relation& relation, const std::string& column) = 0;
};

}  // namespace longshore::engine
