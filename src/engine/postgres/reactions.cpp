#include "engine/postgres/reactions.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "engine/postgres/trigger_source.h"

namespace longshore::engine {
namespace {

// Those of partitions and heirs act on the whole table too. tgtype has the bits below.
constexpr const char* kTriggersQuery = R"(
WITH RECURSIVE tree(oid) AS (SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits, tree WHERE inhparent = oid)
SELECT DISTINCT t.tgtype, l.lanname, p.prosrc, p.proconfig IS NOT NULL, split_part(encode(t.tgargs, 'escape'), '\000', 1),
  to_json(ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = t.tgrelid AND attnum = ANY (t.tgattr)))::text,
  CASE WHEN t.tginitdeferred THEN (SELECT format('%s.%I', connamespace::regnamespace, conname)
                                   FROM pg_constraint WHERE oid = t.tgconstraint) END
FROM pg_trigger t JOIN tree ON t.tgrelid = tree.oid JOIN pg_proc p ON p.oid = t.tgfoid
  JOIN pg_language l ON l.oid = p.prolang
WHERE NOT t.tgisinternal AND t.tgtype & 28 <> 0 AND t.tgenabled IN
  ('A', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END::"char"))";

constexpr int kForEachRow = 1;
constexpr int kBefore = 2;
constexpr int kOnInsert = 4;
constexpr int kOnDelete = 8;
constexpr int kOnUpdate = 16;

// Whether a function of these names may read or write a table, and whether one cares for the order of calls.
constexpr const char* kCallsQuery = R"(
SELECT bool_or(provolatile <> 'i' AND NOT (pronamespace = 'pg_catalog'::regnamespace AND
    (provolatile = 's' AND proname NOT LIKE '%to_xml%' OR proname IN
      ('clock_timestamp', 'timeofday', 'random', 'gen_random_uuid', 'uuidv4', 'uuidv7', 'nextval')))),
  bool_or(proname = 'nextval')
FROM pg_proc WHERE proname IN (SELECT json_array_elements_text($1)::name))";

// Each table's name, and whether a write to it goes no further and depends on no other table.
constexpr const char* kWrittenQuery = R"(
SELECT n.nspname, c.relname, c.relkind = 'r' AND NOT (relhassubclass OR relhasrules OR relhastriggers OR relrowsecurity)
FROM json_array_elements_text($1) w(name) LEFT JOIN pg_class c ON c.oid = (
    SELECT k.oid FROM pg_class k, parse_ident(name) part
    WHERE relname = part[cardinality(part)]::name AND CASE cardinality(part) WHEN 1 THEN pg_table_is_visible(k.oid)
      ELSE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = part[cardinality(part) - 1]::name) END)
  LEFT JOIN pg_namespace n ON n.oid = c.relnamespace)";

// One row for each column of a foreign key, from the child's side and then from the parent's. to_jsonb reads
// the members that only PostgreSQL 18 has.
constexpr const char* kReferencesQuery = R"(
SELECT s.is_child, k.conname, p.place, own.attname, n.nspname, c.relname, other.attname,
  k.confdeltype NOT IN ('a', 'r'), k.confupdtype NOT IN ('a', 'r'),
  k.confmatchtype = 'f' OR to_jsonb(k) @> '{"conperiod": true}' OR c.relrowsecurity OR other.attgenerated <> ''
    OR (c.relhassubclass AND c.relkind <> 'p') OR current_setting('session_replication_role') = 'replica'
    OR EXISTS (SELECT FROM pg_trigger WHERE tgconstraint = k.oid AND tgenabled <> 'O')
    OR NOT (has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'))
    OR own.attcollation <> other.attcollation OR NOT (own.atttypid = other.atttypid
      OR ARRAY[own.atttypid, other.atttypid] <@ '{int2,int4,int8}'::regtype[]::oid[]
      OR ARRAY[own.atttypid, other.atttypid] <@ '{text,varchar}'::regtype[]::oid[]),
  CASE WHEN k.condeferred THEN format('%s.%I', k.connamespace::regnamespace, k.conname) END, c.oid
FROM pg_constraint k,
  LATERAL (VALUES (true, k.conrelid, k.conkey, k.confrelid, k.confkey),
                  (false, k.confrelid, k.confkey, k.conrelid, k.conkey)) s(is_child, rel, key, rel2, key2),
  unnest(s.key, s.key2) WITH ORDINALITY p(num, num2, place), pg_attribute own, pg_attribute other,
  pg_class c, pg_namespace n
WHERE k.contype = 'f' AND $1 IN (k.conrelid, k.confrelid) AND s.rel = $1 AND c.oid = s.rel2
  AND NOT to_jsonb(k) @> '{"conenforced": false}'
  AND (k.conparentid = 0 OR NOT c.relispartition) AND n.oid = c.relnamespace
  AND (own.attrelid, own.attnum) = (s.rel, p.num) AND (other.attrelid, other.attnum) = (s.rel2, p.num2)
ORDER BY 1, k.oid, p.place)";

// Foreign keys that only a partition or an heir has: whether it is their parent, or else which table is.
constexpr const char* kReferencesOfPartsQuery = R"(
WITH RECURSIVE tree(oid) AS (SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits, tree WHERE inhparent = oid)
SELECT DISTINCT k.conrelid IN (TABLE tree), k.confrelid IN (TABLE tree), nspname, relname
FROM pg_constraint k JOIN pg_class c ON c.oid = k.confrelid JOIN pg_namespace n ON n.oid = relnamespace
WHERE k.contype = 'f' AND k.conparentid = 0
  AND (k.conrelid <> $1 AND k.conrelid IN (TABLE tree) OR k.confrelid <> $1 AND k.confrelid IN (TABLE tree))
ORDER BY 1, 2, 3, 4)";

// The tables that a cascade into this one can reach, and whether each has triggers of its own.
constexpr const char* kCascadeQuery = R"(
WITH RECURSIVE reached(oid) AS (SELECT $1::oid UNION SELECT conrelid FROM pg_constraint, reached
  WHERE confrelid = reached.oid AND NOT (confdeltype IN ('a', 'r') AND confupdtype IN ('a', 'r')))
SELECT nspname, relname, relhasrules OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal)
FROM reached JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace ORDER BY 1, 2)";

std::string JsonList(const std::set<std::string>& names) { return nlohmann::json(names).dump(); }

// Those that only a partition or an heir has are left out.
ColumnList KnownColumns(const Table& table, const std::set<std::string>& names) {
  ColumnList columns;
  for (const std::string& name : names) {
    if (const std::optional<size_t> column = table.FindColumn(name)) columns.push_back(*column);
  }
  return columns;
}

TriggerSource SourceOfTrigger(const std::string& language, const std::string& text,
                              const std::string& argument) {
  if (language == "plpgsql") return ReadTriggerSource(text);
  if (text == "moddatetime" || text.starts_with("tsvector_update_trigger")) return {.sets = {argument}};
  return {.is_plain = text == "suppress_redundant_updates_trigger", .replaces_row = true, .may_skip = true};
}

Pace PaceOfSource(Connection& connection, const TriggerSource& source, bool has_own_settings,
                  Reaction& reaction) {
  // Its own search path may lead to other tables.
  const auto is_bare = [](const std::string& name) { return name.find("\".\"") == std::string::npos; };
  if (!source.is_plain || (has_own_settings && std::ranges::any_of(source.writes, is_bare)))
    return Pace::kOneAtATime;
  const TextResult calls = connection.Execute(kCallsQuery, {JsonList(source.calls)});
  if (calls.Boolean(0, 0)) return Pace::kOneAtATime;
  if (source.writes.empty()) return calls.Boolean(0, 1) ? Pace::kInOrder : Pace::kEachChange;
  const TextResult written = connection.Execute(kWrittenQuery, {JsonList(source.writes)});
  for (size_t row = 0; row < written.rows.size(); ++row) {
    if (!written.Boolean(row, 2)) return Pace::kOneAtATime;
    reaction.writes.push_back({written.Text(row, 0), written.Text(row, 1)});
  }
  return Pace::kInOrder;
}

bool MayChange(const std::string& source, const Table& table) {
  const std::string text = ToLower(source);
  return text.find(ToLower(table.name.name), std::min(text.find("delete"), text.find("update"))) !=
         std::string::npos;
}

void AddCascade(Connection& connection, const std::string& child, bool on_delete, bool on_update,
                Table& table) {
  Reference& reference = table.children.back();
  Reaction reaction{.pace = Pace::kInOrder, .on_delete = on_delete};
  if (on_update) reaction.on_update = reference.columns;
  const TextResult reached = connection.Execute(kCascadeQuery, {child});
  for (size_t row = 0; row < reached.rows.size(); ++row) {
    reaction.writes.push_back({reached.Text(row, 0), reached.Text(row, 1)});
    if (reached.Boolean(row, 2)) reaction.pace = Pace::kOneAtATime;
  }
  if (on_delete && reference.other != table.name) table.emptied_with.push_back(reference.other);
  reference.is_opaque = table.has_triggers = true;
  table.reactions.push_back(std::move(reaction));
}

}  // namespace

size_t PositionInTable(const Table& table, const std::string& column) {
  const std::optional<size_t> position = table.FindColumn(column);
  if (!position)
    throw SevereError(table.name.ToString() + " was altered while its definition was being read");
  return *position;
}

void ReadTriggers(Connection& connection, const std::string& oid, Table& table) {
  const TextResult rows = connection.Execute(kTriggersQuery, {oid});
  std::set<bool> ordered_phases;
  for (size_t row = 0; row < rows.rows.size(); ++row) {
    const auto has = [&](int bit) { return (rows.Integer(row, 0) & bit) != 0; };
    const TriggerSource source = SourceOfTrigger(rows.Text(row, 1), rows.Text(row, 2), rows.Text(row, 4));
    Reaction reaction{
        .on_insert = has(kOnInsert), .on_delete = has(kOnDelete), .deferred_as = rows.Text(row, 6)};
    if (has(kOnUpdate)) {
      const ColumnList watched = KnownColumns(table, nlohmann::json::parse(rows.Text(row, 5)));
      const bool is_generated =
          std::ranges::any_of(watched, [&](size_t at) { return table.columns[at].generated; });
      reaction.on_update = watched.empty() || is_generated ? table.AllColumns() : watched;
    }
    if (has(kForEachRow)) reaction.pace = PaceOfSource(connection, source, rows.Boolean(row, 3), reaction);
    if (has(kForEachRow) && has(kBefore)) {
      // One that makes room in its own table leaves the keys to the engine too.
      const bool sets_any = source.replaces_row || (source.returns_old && has(kOnUpdate)) ||
                            (reaction.pace == Pace::kOneAtATime && MayChange(rows.Text(row, 2), table));
      reaction.sets = sets_any ? table.AllColumns() : KnownColumns(table, source.sets);
      // NEW is NULL upon a DELETE, and OLD upon an INSERT.
      reaction.may_skip = source.may_skip || has(kOnDelete) || source.returns_old;
    }
    // A statement runs the BEFORE triggers of all its rows first, and then the AFTER triggers.
    if (reaction.pace == Pace::kInOrder) ordered_phases.insert(has(kBefore));
    if (reaction.pace == Pace::kInOrder && ordered_phases.size() > 1) reaction.pace = Pace::kOneAtATime;
    table.reactions.push_back(std::move(reaction));
    table.has_triggers = true;
  }
}

void ReadReferencesOfParts(Connection& connection, const std::string& oid, Table& table) {
  const TextResult rows = connection.Execute(kReferencesOfPartsQuery, {oid});
  for (size_t row = 0; row < rows.rows.size(); ++row) {
    const bool is_parent = rows.Boolean(row, 1);
    // A parent that the task writes too goes stale as one that a trigger writes does.
    table.reactions.push_back({.pace = is_parent ? Pace::kOneAtATime : Pace::kInOrder,
                               .on_insert = rows.Boolean(row, 0),
                               .on_delete = is_parent,
                               .on_update = table.AllColumns(),
                               .writes = {{rows.Text(row, 2), rows.Text(row, 3)}}});
  }
}

void ReadReferences(Connection& connection, const std::string& oid, Table& table) {
  const TextResult rows = connection.Execute(kReferencesQuery, {oid});
  for (size_t row = 0; row < rows.rows.size(); ++row) {
    const bool is_child = rows.Boolean(row, 0);
    std::vector<Reference>& references = is_child ? table.parents : table.children;
    if (rows.Integer(row, 2) == 1) {
      references.push_back({.name = rows.Text(row, 1),
                            .other = {rows.Text(row, 4), rows.Text(row, 5)},
                            .may_be_left = true,
                            .deferred_as = rows.Text(row, 10)});
    }
    references.back().columns.push_back(PositionInTable(table, rows.Text(row, 3)));
    references.back().other_columns.push_back(rows.Text(row, 6));
    references.back().is_opaque |= rows.Boolean(row, 9);
    const bool is_whole = row + 1 == rows.rows.size() || rows.Integer(row + 1, 2) == 1;
    if (is_whole && !is_child && (rows.Boolean(row, 7) || rows.Boolean(row, 8)))
      AddCascade(connection, rows.Text(row, 11), rows.Boolean(row, 7), rows.Boolean(row, 8), table);
  }
}

}  // namespace longshore::engine
