#include "engine/shadow_load.h"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <thread>

#include "engine/catalog.h"
#include "engine/postgres/bulk.h"
#include "engine/postgres/citus/shards.h"
#include "engine/postgres/inspector.h"
#include "engine/postgres/transfer.h"
#include "engine/quote.h"

namespace longshore::engine {
namespace {

// Whether the target ($1) is the user's own plain table with nothing attached that a swap would lose, and
// the shadow ($2) is still its twin but for the last column.
constexpr const char* kSwappableQuery = R"(
WITH shape AS (
  SELECT c.oid,
    ROW(relkind, relpersistence, relnamespace, relowner, relam, reltablespace, reloptions, relacl::text,
        (SELECT reloptions FROM pg_class WHERE oid = c.reltoastrelid), relrowsecurity, relforcerowsecurity, relispartition, reloftype)::text AS storage,
    ARRAY(SELECT ROW(attname, atttypid, atttypmod, attcollation, attnotnull, attacl::text,
                     ARRAY(SELECT o FROM unnest(attoptions) o WHERE starts_with(o, 'n_distinct')),
                     attstattarget, attstorage, attcompression, pg_get_expr(adbin, adrelid),
                     col_description(attrelid, attnum))::text
          FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
          WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
            AND (c.oid = $1::regclass OR attnum < relnatts) ORDER BY attnum) AS columns,
    ARRAY(SELECT conname || CASE WHEN starts_with(conname, 'longshore_metadata') THEN pg_get_expr(conbin, 0)
                                 ELSE pg_get_constraintdef(oid) END FROM pg_constraint
          WHERE conrelid = c.oid AND contype IN ('c', 'f', 'n', 'x', 't') ORDER BY 1) AS checks
  FROM pg_class c WHERE c.oid IN ($1::regclass, $2::regclass))
SELECT (SELECT count(DISTINCT (storage, columns, checks)) = 1 FROM shape)
  AND pg_get_userbyid(relowner) = current_user
  AND EXISTS (SELECT FROM pg_constraint WHERE conrelid = t.oid AND starts_with(conname, 'longshore_metadata'))
  AND NOT EXISTS (SELECT FROM pg_inherits WHERE t.oid IN (inhrelid, inhparent))
  AND current_setting('wal_level') <> 'logical' AND current_setting('default_tablespace') = ''
  AND NOT EXISTS (SELECT FROM pg_event_trigger WHERE evtenabled <> 'D' AND evtname <> 'citus_cascade_to_partition')
  AND NOT EXISTS (SELECT FROM pg_publication WHERE puballtables)
  AND NOT EXISTS (SELECT FROM pg_publication_namespace WHERE pnnspid = relnamespace)
  AND NOT EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = t.oid)
  AND NOT EXISTS (SELECT FROM pg_seclabel WHERE objoid = t.oid)
  AND true = ALL (
    SELECT amname = 'btree' AND indisvalid AND NOT indisclustered AND x.reltablespace = 0 AND x.reloptions IS NULL
      AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = x.oid AND attstattarget >= 0)
      AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid) = ('pg_class'::regclass, x.oid) AND deptype IN ('e', 'x'))
    FROM pg_index JOIN pg_class x ON x.oid = indexrelid JOIN pg_am m ON m.oid = x.relam WHERE indrelid = t.oid)
  AND true = ALL (
    SELECT contype IN ('c', 'n', 'p', 'u') AND coalesce(obj_description(oid, 'pg_constraint') ~ '^Table \d+ continues table \d+$', true)
    FROM pg_constraint WHERE conrelid = t.oid)
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = t.oid AND deptype = 'e')
  AND NOT EXISTS (
    SELECT FROM pg_depend d
    WHERE (refclassid = 'pg_class'::regclass AND refobjid = t.oid
           OR refclassid = 'pg_type'::regclass
              AND refobjid IN (reltype, (SELECT typarray FROM pg_type WHERE oid = reltype)))
      AND deptype <> 'i' AND classid <> 'pg_attrdef'::regclass
      AND NOT (classid = 'pg_constraint'::regclass
               AND objid IN (SELECT oid FROM pg_constraint WHERE conrelid = t.oid))
      AND NOT (classid = 'pg_class'::regclass
               AND objid IN (SELECT indexrelid FROM pg_index WHERE indrelid = t.oid))
      AND NOT (classid = 'pg_trigger'::regclass
               AND objid IN (SELECT oid FROM pg_trigger
                             WHERE tgrelid = t.oid AND tgfoid = to_regproc('pg_catalog.citus_truncate_trigger'))))
FROM pg_class t WHERE oid = $1::regclass)";

// The statements that give a new table of this name the indexes and the comments of the present one.
constexpr const char* kRebuildQuery = R"(
SELECT statement FROM pg_index i LEFT JOIN pg_constraint k ON conindid = indexrelid AND conrelid = indrelid,
  LATERAL (VALUES
    (1, CASE WHEN k.oid IS NULL THEN pg_get_indexdef(indexrelid) ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s',
          indrelid::regclass, conname, pg_get_constraintdef(k.oid)) END),
    (2, format('COMMENT ON INDEX %s IS ', indexrelid::regclass)
          || quote_literal(obj_description(indexrelid, 'pg_class'))),
    (3, CASE WHEN indisreplident THEN format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I', indrelid::regclass,
          (SELECT relname FROM pg_class WHERE oid = indexrelid)) END)) AS s(step, statement)
WHERE indrelid = $1::regclass AND statement IS NOT NULL ORDER BY step)";

// The statement by which the shadow ($2) inherits the identity ($3) of the target ($1): see
// Inspector::IdentityOf.
constexpr const char* kSuccessionQuery = R"(
SELECT format('COMMENT ON CONSTRAINT %I ON %s IS %L', conname, $2::regclass,
              format('Table %s continues table %s', $2::regclass::oid, split_part($3, ' ', 2)))
FROM pg_constraint WHERE conrelid = $1::regclass AND starts_with(conname, 'longshore_metadata'))";

// Such a snapshot may have been taken between two of the shadow's commits.
constexpr const char* kOlderSnapshotQuery = R"(
SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
  AND usesysid IS NOT NULL AND age(backend_xmin) > age(pg_current_xact_id()::xid))";

class PostgresShadowLoad final : public ShadowLoad {
 public:
  PostgresShadowLoad(PostgresConnection& connection, Session& session)
      : ShadowLoad(connection, session), postgres_(connection), transfer_(connection) {}

  void FetchSuspects(const Table& shadow, BatchSource& suspects, const BatchSink& sink) override {
    const WireField bigint{WireForm::kInt8};
    PostgresSelection selection;
    AddRowAddress(postgres_, shadow, selection);
    selection.AddColumns(shadow, shadow.StoredColumns());
    selection.Add("w.c1", bigint);
    const auto fetch = [&](const std::string& list, const ArrayRows* rows) {
      transfer_.Query({fmt::format("SELECT {} FROM {} t JOIN {} ON t.{} = w.c0 ORDER BY w.c1, w.c0",
                                   selection.sql, Name(shadow), list, QuoteName(shadow.columns.back().name)),
                       rows, JoinPlan::kHash},
                      selection.fields, sink);
    };
    ArrayRows arrays({bigint, bigint});
    if (suspects.EstimatedRows() <= Shrunk(kSuspectsInArrays)) {
      // Unlike ArrayRows::Sql, this form allows a parallel scan. No suspect comes alone.
      arrays.SendAll(suspects, [&] { fetch("unnest($1::bigint[], $2::bigint[]) w(c0, c1)", &arrays); }, true);
      return;
    }
    const std::string list = QuoteTable(
        postgres_.dialect(), {shadow.name.database, NewName(postgres_.dialect(), "s" + shadow.name.name)});
    postgres_.Execute(fmt::format("CREATE UNLOGGED TABLE {} (c0 bigint, c1 bigint)", list));
    transfer_.Copy(list, std::array{bigint, bigint}, suspects);
    postgres_.Execute("ANALYZE " + list);
    fetch(list + " w", nullptr);
    postgres_.Execute("DROP TABLE " + list);
  }

 private:
  static constexpr size_t kSuspectsInArrays = 300'000;  // few enough for one statement

  bool MayCreateIn(const std::string& database) override {
    return database != kVolatileSchema &&
           postgres_.Execute("SELECT has_schema_privilege($1, 'CREATE')", {database}).Boolean(0, 0);
  }

  // Autovacuum would only get in the way of the load and of the swap.
  void CreateTable(const Table& target, const Table& shadow) override {
    const std::string columns =
        MaySwap(target)
            ? fmt::format("LIKE {} INCLUDING ALL EXCLUDING INDEXES EXCLUDING STATISTICS, {} bigint",
                          Name(target), QuoteName(shadow.columns.back().name))
            : ColumnDefinitions(shadow);
    const bool is_published = MakePostgresInspector(postgres_)->PublishesNewTablesOf(shadow.name.database);
    postgres_.Execute(fmt::format("CREATE {}TABLE {} ({}) WITH (autovacuum_enabled = off)",
                                  is_published ? "UNLOGGED " : "", Name(shadow), columns));
    postgres_.Execute(fmt::format("ALTER TABLE {} REPLICA IDENTITY FULL", Name(shadow)));
    if (shadow.distribution_column) {
      DistributeBeside(postgres_, Name(shadow), shadow.columns[*shadow.distribution_column].name, target);
    }
  }

  static bool MaySwap(const Table& target) { return AllowsTwin(target) && target.has_metadata; }

  [[nodiscard]] bool is_cluster() const { return postgres_.dialect().kind == EngineKind::kCitus; }

  bool Swap(const Table& target, const Table& shadow) override {
    if (!MaySwap(target) || (is_cluster() && !MayTakeName(postgres_, shadow, target))) return false;
    postgres_.Execute(fmt::format("ALTER TABLE {} RESET (autovacuum_enabled)", Name(shadow)));
    if (!postgres_.Execute(kSwappableQuery, {Name(target), Name(shadow)}).Boolean(0, 0)) return false;
    // Rather than make new readers queue behind a long one, the rows are copied. A cluster has that lock
    // already.
    if (!OlderSnapshotsEnd() || !(is_cluster() || postgres_.TryLockTable(Name(target), "ACCESS EXCLUSIVE")))
      return false;
    const TextResult identity = postgres_.Execute(
        "SELECT CASE relreplident WHEN 'f' THEN 'FULL' WHEN 'n' THEN 'NOTHING' ELSE 'DEFAULT' END FROM "
        "pg_class "
        "WHERE oid = $1::regclass",
        {Name(target)});
    postgres_.Execute(fmt::format("ALTER TABLE {} REPLICA IDENTITY {}", Name(shadow), identity.Text(0, 0)));

    const TextResult rebuild = postgres_.Execute(kRebuildQuery, {Name(target)});
    const std::string comment =
        postgres_.Execute("SELECT obj_description($1::regclass, 'pg_class')", {Name(target)}).Text(0, 0);
    postgres_.Execute(postgres_
                          .Execute(kSuccessionQuery,
                                   {Name(target), Name(shadow), session().catalog().IdentityOf(target.name)})
                          .Text(0, 0));
    // One at a time, since Citus hands the whole text to its workers.
    postgres_.Execute(
        fmt::format("ALTER TABLE {} DROP COLUMN {}", Name(shadow), QuoteName(shadow.columns.back().name)));
    postgres_.Execute("DROP TABLE " + Name(target));
    postgres_.Execute(fmt::format("ALTER TABLE {} RENAME TO {}", Name(shadow), QuoteName(target.name.name)));
    postgres_.Execute(fmt::format("COMMENT ON TABLE {} IS {}", Name(target), QuoteText(comment)));
    // The default would sort a few million keys on disk.
    postgres_.Execute(
        "SELECT set_config(name, '256MB', true) FROM pg_settings WHERE name = 'maintenance_work_mem' AND "
        "source = 'default'");
    for (size_t row = 0; row < rebuild.rows.size(); ++row) postgres_.Execute(rebuild.Text(row, 0));
    return true;
  }

  // Building an index has counted them, to the seven digits of a real.
  bool IsKnownToHave(const Table& target, uint64_t rows) override {
    return postgres_
        .Execute("SELECT reltuples = $2::real FROM pg_class WHERE oid = $1::regclass",
                 {Name(target), std::to_string(rows)})
        .Boolean(0, 0);
  }

  // After a swap, an older snapshot would see part of the load. Short queries are waited for.
  bool OlderSnapshotsEnd() {
    constexpr int kTries = 10;
    for (int tries = 0; tries < kTries; ++tries) {
      if (!HasOlderSnapshots()) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
  }

  // A client of a cluster may connect to any node.
  bool HasOlderSnapshots() {
    postgres_.Execute("SELECT pg_stat_clear_snapshot(), pg_current_xact_id()");
    if (postgres_.Execute(kOlderSnapshotQuery).Integer(0, 0) > 0) return true;
    return is_cluster() &&
           !postgres_
                .Execute("SELECT FROM run_command_on_workers($1) WHERE NOT success OR result <> '0'",
                         {kOlderSnapshotQuery})
                .rows.empty();
  }

  PostgresConnection& postgres_;
  PostgresTransfer transfer_;
};

}  // namespace

std::unique_ptr<ShadowLoad> MakePostgresShadowLoad(PostgresConnection& connection, Session& session) {
  return std::make_unique<PostgresShadowLoad>(connection, session);
}

}  // namespace longshore::engine
