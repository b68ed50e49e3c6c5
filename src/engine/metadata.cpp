#include "engine/metadata.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <random>
#include <span>

#include "base/error.h"

namespace longshore::engine {
namespace {

using MetadataJson = nlohmann::ordered_json;

constexpr int kMetadataVersion = 2;

constexpr auto kObjectKindNames = std::to_array<std::string_view>({"table", "auxiliary", "view", "macro"});
constexpr auto kIdentityNames = std::to_array<std::string_view>({"", "by default", "always"});
constexpr auto kUnitNames =
    std::to_array<std::string_view>({"year", "month", "day", "hour", "minute", "second"});
constexpr auto kTypeKindNames = std::to_array<std::string_view>(
    {"null",      "boolean",     "byteint",  "smallint", "integer", "bigint", "decimal", "number",
     "float",     "char",        "varchar",  "byte",     "varbyte", "date",   "time",    "timetz",
     "timestamp", "timestamptz", "interval", "period",   "uuid",    "json",   "enum",    "opaque"});
static_assert(kTypeKindNames.size() == static_cast<size_t>(TypeKind::kOpaque) + 1);

// The two archives share these descriptions, so that reading cannot drift from writing.
void Members(auto& archive, TableName& name) {
  archive.Member("database", name.database);
  archive.Member("name", name.name);
}

void Members(auto& archive, Metadata::ColumnFacts& facts) {
  Column& column = facts.column;
  Type& type = column.type;
  archive.Member("name", column.name);
  archive.Choice("type", type.kind, kTypeKindNames);
  archive.Member("length", type.length);
  archive.Member("precision", type.precision);
  archive.Member("scale", type.scale);
  if (type.kind == TypeKind::kInterval) {
    archive.Choice("first_unit", type.first_unit, kUnitNames);
    archive.Choice("last_unit", type.last_unit, kUnitNames);
  }
  if (type.kind == TypeKind::kPeriod) archive.Choice("element", type.element, kTypeKindNames);
  archive.Member("case_specific", type.case_specific);
  archive.Member("blanks_count", type.blanks_count);
  archive.Member("graphic", type.graphic);
  archive.Member("rounds_half_away", type.rounds_half_away);
  archive.Member("unsigned", type.is_unsigned);
  archive.Member("format", type.format);
  archive.Member("labels", type.labels);
  archive.Member("uppercase", column.uppercase);
  // An empty title is not the same as none.
  bool has_title = column.title.has_value();
  std::string title = column.title.value_or("");
  archive.Member("has_title", has_title);
  archive.Member("title", title);
  if (has_title) column.title = title;
  archive.Member("default", column.default_sql);
  archive.Choice("identity", column.identity, kIdentityNames);
  archive.Member("identity_options", facts.identity_options);
  archive.Member("sequence", facts.sequence);
  archive.Member("engine_type", column.engine_type);
  archive.Member("engine_default", facts.engine_default);
}

void Members(auto& archive, Metadata::Index& index) {
  archive.Member("name", index.name);
  archive.Member("columns", index.columns);
  archive.Member("unique", index.unique);
}

void Members(auto& archive, Metadata::Check& check) {
  archive.Member("name", check.name);
  archive.Member("condition", check.condition);
  archive.Member("columns", check.columns);
}

void Members(auto& archive, Metadata::ForeignKey& key) {
  archive.Member("name", key.name);
  archive.Member("columns", key.columns);
  archive.Member("parent", key.parent);
  archive.Member("parent_columns", key.parent_columns);
  archive.Member("enforced", key.enforced);
}

void Members(auto& archive, Metadata& metadata) {
  archive.Choice("kind", metadata.kind, kObjectKindNames);
  archive.Member("id", metadata.id);
  archive.Member("comment", metadata.comment);
  archive.Member("set", metadata.is_set);
  archive.Member("global_temporary", metadata.global_temporary);
  archive.Member("deletes_on_commit", metadata.deletes_on_commit);
  archive.Member("primary_index", metadata.primary_index);
  archive.Member("indexes", metadata.indexes);
  archive.Member("checks", metadata.checks);
  archive.Member("partitioning", metadata.partitioning);
  archive.Member("foreign_keys", metadata.foreign_keys);
  archive.Member("note", metadata.note);
  archive.Member("definition", metadata.definition);
  archive.Member("expansion", metadata.expansion);
  archive.Member("uses", metadata.uses);
  archive.Member("columns", metadata.columns);
}

template <typename T>
concept JsonScalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

// Leaves out what is zero, false or empty.
struct MetadataWriter {
  MetadataJson object = MetadataJson::object();

  static MetadataJson Encode(JsonScalar auto& value) { return value; }

  template <typename T>
  static MetadataJson Encode(std::vector<T>& items) {
    MetadataJson list = MetadataJson::array();
    for (T& item : items) list.push_back(Encode(item));
    return list;
  }

  static MetadataJson Encode(auto& record) {
    MetadataWriter writer;
    Members(writer, record);
    return std::move(writer.object);
  }

  void Member(const char* name, auto& value) {
    MetadataJson json = Encode(value);
    // NOLINTNEXTLINE(readability-container-size-empty): empty() is false for every JSON string
    if (!json.empty() && json != "" && json != 0 && json != false) object[name] = std::move(json);
  }

  void Choice(const char* name, auto value, std::span<const std::string_view> names) {
    std::string chosen(names[static_cast<size_t>(value)]);
    Member(name, chosen);
  }
};

struct MetadataReader {
  const MetadataJson* object;

  static void Decode(const MetadataJson& json, JsonScalar auto& value) { json.get_to(value); }

  template <typename T>
  static void Decode(const MetadataJson& json, std::vector<T>& items) {
    for (const MetadataJson& item : json) Decode(item, items.emplace_back());
  }

  static void Decode(const MetadataJson& json, auto& record) {
    MetadataReader reader{&json};
    Members(reader, record);
  }

  template <typename T>
  void Member(const char* name, T& value) const {
    value = T();
    if (object->contains(name)) Decode(object->at(name), value);
  }

  template <typename Enum>
  void Choice(const char* name, Enum& value, std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, object->value(name, ""));
    if (found == names.end()) throw std::invalid_argument(fmt::format("unknown \"{}\"", name));
    value = static_cast<Enum>(found - names.begin());
  }
};

}  // namespace

const Metadata::ColumnFacts* Metadata::FindColumn(std::string_view name) const {
  const auto found =
      std::ranges::find_if(columns, [&](const auto& facts) { return facts.column.name == name; });
  return found == columns.end() ? nullptr : &*found;
}

std::string NewTableId() {
  return fmt::format("{:08x}{:08x}", std::random_device()(), std::random_device()());
}

std::string EncodeMetadata(const Metadata& metadata) {
  Metadata copy = metadata;
  copy.comment.clear();
  MetadataWriter writer;
  writer.object["longshore"] = kMetadataVersion;
  Members(writer, copy);
  std::string text;
  for (const char c : writer.object.dump(-1, ' ', true, MetadataJson::error_handler_t::replace)) {
    text += c == '\'' ? std::string_view("\\u0027") : std::string_view(&c, 1);
  }
  return text;
}

std::optional<Metadata> DecodeMetadata(std::string_view text, const TableName& owner) {
  if (!text.starts_with(kMetadataStart)) return std::nullopt;
  int version = 0;
  try {
    const MetadataJson json = MetadataJson::parse(text);
    json.at("longshore").get_to(version);
    if (version <= kMetadataVersion) {
      Metadata metadata;
      MetadataReader::Decode(json, metadata);
      return metadata;
    }
  } catch (const std::exception& error) {
    throw SevereError(
        fmt::format("the metadata of {} is damaged ({}); remove it from the table's comment or definition, "
                    "and restore it with `longshore sql --adopt`",
                    owner.ToString(), error.what()));
  }
  throw SevereError(
      fmt::format("{} has metadata of format {}, from a newer Longshore; this one reads up to "
                  "format {}",
                  owner.ToString(), version, kMetadataVersion));
}

}  // namespace longshore::engine
