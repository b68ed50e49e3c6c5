"""Connections: a DuckDB file that is in use, bad targets, passwords, and other roles and locales."""

import os
from contextlib import closing

import pytest


@pytest.mark.engines("duckdb")
def test_a_file_in_use_is_waited_for(work):
    work.sql("CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (7);")
    with closing(work.database.connect()) as holder:
        holder.query("SELECT 1")
        waiter = work.start("longshore sql --csv -e 'SELECT a FROM t'")
        waiter.wait_for("which another process has open")
    assert waiter.wait().expect(0).stdout == "a\n7\n"


@pytest.mark.engines("duckdb")
def test_a_file_of_another_kind_is_left_alone(work):
    work.write("notes.csv", "a,b\n1,2\n")
    result = work.run("longshore sql --target notes.csv -e 'CREATE TABLE t (a INTEGER)'", code=12)
    assert "cannot open notes.csv as a DuckDB file" in result.stderr
    assert (work.folder / "notes.csv").read_text() == "a,b\n1,2\n"


@pytest.mark.engines("duckdb")
def test_a_database_may_be_named_like_its_file(work):
    script = """CT shop.t (a INTEGER GENERATED ALWAYS AS IDENTITY, b INTEGER); INS shop.t (b) VALUES (5);
                CREATE VIEW shop.v AS SELECT * FROM shop.t; SELECT * FROM shop.v;"""
    assert work.run("longshore sql --csv --target shop.duckdb", stdin=script).stdout == "a,b\n1,5\n"


@pytest.mark.engines("plain")
def test_no_message_shows_a_password(work):
    address = work.target.split("@")[1]
    targets = [
        f"postgresql://nobody:se7cret@{address}",
        f"postgresql://nobody:x@se7cret@{address}",
        f"postgresql://nobody:se7cret/x@{address}",
        f"postgresql://nobody:se7cret%zz@{address}",
        f"postgresql://nobody@{address}?password=se7cret&nonsense=1",
        f"postgre://nobody:se7cret@{address}",
        f"nobody:se7cret@{address}",
    ]
    for target in targets:
        result = work.run("longshore sql -e 'SELECT 1'", env={"LONGSHORE_TARGET": target}, code=None)
        assert result.code in (8, 12), result
        assert "se7cret" not in result.stdout + result.stderr
    assert not [name for name in os.listdir(work.folder) if "se7cret" in name]


@pytest.mark.engines("plain")
def test_keys_are_case_blind_in_the_c_locale(work):
    server, name = work.target.rsplit("/", 1)
    work.query(f"CREATE DATABASE {name}_c TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'")
    try:
        script = "CT t (k VARCHAR(5)) UNIQUE PRIMARY INDEX (k); INS t ('жé'); INS t ('ЖÉ ');"
        result = work.run(
            "longshore sql", stdin=script, env={"LONGSHORE_TARGET": f"{server}/{name}_c"}, code=12
        )
        assert "error 2801" in result.stderr
    finally:
        work.query(f"DROP DATABASE {name}_c WITH (FORCE)")


@pytest.mark.parametrize("zone", ["<-12>12", "<+14>-14"])
def test_a_view_reads_the_clock_as_a_statement_does(work, zone):
    """At any hour, one of the zones has another date than UTC."""
    readings = """CURRENT_DATE AS d, CAST(CURRENT_TIMESTAMP AS DATE) AS c, CAST(TIME / 10000 AS INTEGER) AS h,
        EXTRACT(HOUR FROM CAST(CURRENT_TIMESTAMP - INTERVAL '1' DAY AS TIMESTAMP)) AS e,
        (SELECT COUNT(*) FROM stamps WHERE CURRENT_TIMESTAMP BETWEEN s AND s + INTERVAL '1' HOUR) AS n"""
    work.sql(f"CREATE TABLE stamps (s TIMESTAMP); CREATE VIEW clock AS SELECT {readings};")
    script = f"""INSERT INTO stamps VALUES (CURRENT_TIMESTAMP);
        SELECT {readings}; SELECT * FROM clock; SELECT {readings};"""
    before, in_view, after = work.run("longshore sql --csv", script, env={"TZ": zone}).stdout.split()[-5::2]
    assert in_view in (before, after) and in_view.endswith(",1")
    assert work.query("SELECT count(*) FROM clock WHERE d = CURRENT_DATE") == [("1",)]
