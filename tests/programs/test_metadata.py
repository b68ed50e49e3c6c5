"""A table's rules survive what other tools do to it, and tables of format 1 migrate."""

import gzip
import uuid
from contextlib import closing
from pathlib import Path

import pytest

from harness.servers import postgres_bin

FORMAT_1 = Path(__file__).parent / "format_1"
TABLE = """CREATE SET TABLE t (id VARCHAR(5) NOT NULL, v VARCHAR(3) DEFAULT 'a''é', n INTEGER CHECK (n > 0))
           UNIQUE PRIMARY INDEX (id);
           INSERT INTO t VALUES ('a', '1', 1);"""


def require_rules(work, table="t", env=None):
    """Each statement breaks one rule of TABLE."""
    for values, number in [("'A ', '2', 2", 2801), ("'b', '2', 0", 5317)]:
        refusal = work.run("longshore sql", stdin=f"INSERT INTO {table} VALUES ({values});", env=env, code=12)
        assert f"error {number}" in refusal.stderr
    shown = work.run("longshore sql", stdin=f"SHOW TABLE {table};", env=env).stdout
    assert "CREATE SET TABLE" in shown and "v VARCHAR(3) DEFAULT 'a''é'" in shown


def native_comment(work, name):
    if work.engine != "duckdb":
        return work.query(f"SELECT obj_description('{name}'::regclass, 'pg_class')")[0][0]
    return work.query(
        f"SELECT comment FROM duckdb_tables() WHERE table_name = '{name}'"
        f" UNION ALL SELECT comment FROM duckdb_views() WHERE view_name = '{name}'"
    )[0][0]


@pytest.mark.parametrize("altered", [False, True])
def test_rules_survive_comments_and_a_rename(work, altered):
    work.sql(TABLE)
    assert native_comment(work, "t") is None
    comment = '{"longshore":1,"kind":"auxiliary"} is what it looks like'
    work.query(f"COMMENT ON TABLE t IS '{comment}'")
    for column in ("id", "v", "n"):
        work.query(f"COMMENT ON COLUMN t.{column} IS 'about {column}'")
    if altered:
        work.sql("CREATE UNIQUE INDEX (n) ON t;")
        work.run("longshore sql", stdin="INSERT INTO t VALUES ('c', '2', 1);", code=12)
    require_rules(work)
    assert native_comment(work, "t") == comment
    work.sql("COMMENT ON TABLE t IS 'it''s mine';")
    assert native_comment(work, "t") == "it's mine"
    work.query("ALTER TABLE t RENAME TO u")
    require_rules(work, "u")
    work.query("INSERT INTO u (id) VALUES ('z')")
    assert work.rows("u") == ["a|1|1", "z|a'é|NULL"]


def test_a_comment_may_look_like_metadata(work):
    work.query("""CREATE TABLE t (id integer); COMMENT ON TABLE t IS '{"longshore":"is our loader"}'""")
    work.run("longshore load - --into t", "id\n1\n")
    assert work.rows("t") == ["1"]


def test_column_renamed_by_the_engine_takes_no_value_without_its_rules(work):
    table = "CREATE TABLE t (k INTEGER, {} INTEGER, {} DATE FORMAT 'yyyy-dd-mm');"
    work.sql(table.format("n", "d"))
    work.query("ALTER TABLE t RENAME n TO plain")
    work.sql("INSERT INTO t VALUES (1, 1, '2024-01-02');")
    work.query("ALTER TABLE t RENAME d TO due")
    insert = "INSERT INTO t VALUES (2, 2, '2024-01-02');"
    assert "--adopt" in work.run("longshore sql", stdin=insert, code=12).stderr
    work.run("longshore sql --adopt", stdin=table.format("plain", "due"))
    work.sql(insert)
    assert work.rows("t") == ["1|1|2024-02-01", "2|2|2024-02-01"]


def test_namesake_gets_no_rules(work):
    work.sql(TABLE)
    work.query("DROP TABLE t")
    work.query("CREATE TABLE t (id varchar, v varchar, n integer)")
    work.sql("INSERT INTO t VALUES ('a', 'long', 0); INSERT INTO t VALUES ('a', 'long', 0);")
    assert work.rows("t") == ["a|long|0"] * 2


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("change", ["ALTER a SET DEFAULT 7", "DROP COLUMN a", "ALTER k TYPE BIGINT"])
def test_adopted_rules_survive_a_change_to_one_column(work, change):
    work.query("CREATE TABLE t (a integer, k integer); INSERT INTO t VALUES (1, 1)")
    work.run("longshore sql --adopt", stdin="CREATE TABLE t (a INTEGER, k INTEGER) UNIQUE PRIMARY INDEX (k);")
    work.query(f"ALTER TABLE t {change}")
    assert "2801" in work.run("longshore sql", stdin="INSERT INTO t (k) VALUES (1);", code=12).stderr


@pytest.mark.engines("duckdb")
def test_adoption_keeps_defaults_and_constraints(work):
    work.query(
        "CREATE SEQUENCE s START 5; CREATE TABLE t (k integer PRIMARY KEY DEFAULT nextval('s'));"
        "CREATE TABLE child (k integer REFERENCES t); CREATE INDEX i ON child (k)"
    )
    work.run(
        "longshore sql --adopt", stdin="CT t (k INTEGER) UNIQUE PRIMARY INDEX (k); CT child (k INTEGER);"
    )
    work.query("INSERT INTO t DEFAULT VALUES")
    work.sql("INSERT INTO t (k) VALUES (DEFAULT); INSERT INTO child VALUES (6);")
    assert work.rows("t") == ["5", "6"]
    work.run("longshore sql", stdin="INSERT INTO child VALUES (6);", code=12)


def test_views_and_macros_survive_comments(work):
    work.sql(TABLE + "CREATE VIEW w AS SELECT id, n FROM t; CREATE MACRO m AS (SELECT id FROM w;);")
    work.query("COMMENT ON VIEW w IS 'a view'")
    work.query("COMMENT ON VIEW m IS 'a macro'")
    work.sql("ALTER TABLE t ADD extra INTEGER; INSERT INTO w VALUES ('b', 2); RENAME MACRO m TO m2;")
    assert sorted(work.run("longshore sql --csv -e 'EXEC m2'").stdout.split()) == ["a", "b", "id"]
    work.sql("REPLACE VIEW w AS SELECT n FROM t;")
    assert [native_comment(work, name) for name in ("w", "m2")] == ["a view", "a macro"]


@pytest.mark.engines("duckdb", "plain")
def test_rules_survive_dump_and_restore(work):
    work.sql(TABLE + "CREATE INDEX (n) ON t; CREATE VIEW w AS SELECT id FROM t;")
    if work.engine == "duckdb":
        work.query(f"EXPORT DATABASE '{work.folder}/dump'")
        work.database.clear()
        work.query(f"IMPORT DATABASE '{work.folder}/dump'")
    else:
        work.run(f'{postgres_bin()}/pg_dump --no-comments --clean "$LONGSHORE_TARGET" > dump.sql')
        work.run(f'{postgres_bin()}/psql -Xq -v ON_ERROR_STOP=1 "$LONGSHORE_TARGET" < dump.sql')
    require_rules(work)
    assert "INDEX (n)" in work.sql("SHOW TABLE t;").stdout
    assert "CREATE VIEW" in work.sql("SHOW VIEW w;").stdout


@pytest.mark.engines("postgres")
def test_identity_column_survives_another_search_path(work):
    work.sql(
        "CREATE DATABASE s; CT s.t (id INTEGER GENERATED ALWAYS AS IDENTITY, x INTEGER) PRIMARY INDEX (x);"
    )
    work.run("longshore sql -e 'INS s.t (888, 2)'", env={"PGOPTIONS": "-c search_path=s"})
    assert work.rows("s.t") == ["1|2"]


@pytest.mark.engines("plain")
def test_a_locked_table_holds_up_no_other(work):
    """Finding a table's children reads the metadata of other tables."""
    work.sql(
        TABLE
        + "CT p (k INTEGER NOT NULL PRIMARY KEY); CT c (k INTEGER REFERENCES p);"
        + "CREATE VIEW w AS SEL k FROM c;"
    )
    with closing(work.database.connect()) as other:
        other.query("BEGIN; LOCK TABLE c, w")
        work.run(
            "longshore sql", stdin="DELETE FROM t; CT u (k INTEGER);", env={"PGOPTIONS": "-c lock_timeout=9s"}
        )
    assert work.rows("t") == []


@pytest.fixture
def released(work):
    """The database that format_1/make.sh left."""
    if work.engine == "duckdb":
        Path(work.target).write_bytes(gzip.decompress((FORMAT_1 / "duckdb.gz").read_bytes()))
    else:
        work.query((FORMAT_1 / "postgres.sql").read_text())
    assert native_comment(work, "t").startswith('{"longshore":1,')
    return work


@pytest.mark.engines("duckdb", "plain")
def test_format_1_migrates_when_it_is_loaded(released):
    work = released
    work.run("longshore sql -e 'SELECT * FROM t' && longshore rejects t")
    assert native_comment(work, "t").startswith('{"longshore":1,')
    work.write("in.csv", "id,v,n\nA,2,2\nb,2,2\n")
    work.run("longshore load in.csv --into t", code=4)
    assert native_comment(work, "t") == "the user's own"
    work.query("COMMENT ON TABLE t IS 'another'")
    require_rules(work)
    assert work.rows("t") == ["a|1|1", "b|2|2"]


@pytest.mark.engines("duckdb", "plain")
def test_format_1_migrates_on_request(released):
    work = released
    show = "SHOW TABLE t; SHOW TABLE child; SHOW VIEW w; SHOW MACRO m; COMMENT ON VIEW w;"
    before = work.sql(show).stdout
    assert work.run("longshore sql --migrate").stdout.count("Migrated") == 4
    assert work.run("longshore sql --migrate").stdout == ""
    assert work.sql(show).stdout == before
    assert [native_comment(work, name) for name in ("child", "w", "m")] == [None, "a view", None]
    work.sql("EXEC m ('a');")
    work.run("longshore sql", stdin="EXEC m ('nope');", code=12)
    work.run("longshore sql", stdin="DELETE FROM t;", code=12)
    assert work.rows("child") == ["1|a", "2|a"]
    assert work.rows("w") == ["a|1"]


@pytest.mark.engines("plain")
def test_format_1_works_where_it_cannot_migrate(released):
    work = released
    role = f"writer_{uuid.uuid4().hex}"
    work.query(f"CREATE ROLE {role}; GRANT ALL ON t, child TO {role}; GRANT USAGE ON SCHEMA public TO {role}")
    try:
        as_writer = {"PGOPTIONS": f"-c role={role}"}
        work.run("longshore sql", stdin="INSERT INTO t VALUES ('b', '2', 2);", env=as_writer)
        require_rules(work, env=as_writer)
        assert "only its owner" in work.run("longshore sql --migrate", env=as_writer, code=4).stderr
    finally:
        work.query(f"DROP OWNED BY {role}; DROP ROLE {role}")
    work.run("longshore sql -e 'SHOW TABLE t'", env={"PGOPTIONS": "-c default_transaction_read_only=on"})
    with closing(work.database.connect()) as reader:
        reader.query("BEGIN; SELECT * FROM t")
        work.sql("INSERT INTO t VALUES ('c', '3', 3);")
    assert native_comment(work, "t").startswith('{"longshore":1,')
    assert len(work.rows("t")) == 3
