"""A job writes only what it names, into the table that it planned for, whoever else uses that table."""

import os
import signal
from contextlib import suppress

import pytest

from harness.workspace import wait_until

UPSERT = (
    ".DML LABEL a DO INSERT FOR MISSING UPDATE ROWS;"
    " UPDATE t SET v = :v WHERE k = :k; INSERT INTO t (k, v) VALUES (:k, :v);"
)
# Values that lose digits or their spelling on the way through a client.
DELICATE = {
    "duckdb": [
        ("TIMESTAMP_NS", "2024-01-01 00:00:00.123456789"),
        ("HUGEINT", "170141183460469231731687303715884105727"),
        ("INTERVAL", "1 month 2 days 00:00:00.000003"),
        ("REAL", "0.1"),
    ],
    "postgres": [
        ("numeric", "1234567890123456789012345678901234567890.1230"),
        ("numeric", "NaN"),
        ("timestamp", "infinity"),
        ("json", '{"b":  1, "a": 1.0}'),
    ],
}


def script(utility, labels, applies="APPLY a", name="job"):
    begin, end = ("MLOAD TABLES t", "MLOAD") if utility == "mload" else (f"LOAD ERRORTABLE {name}_et", "LOAD")
    return (
        f".LOGTABLE {name}_log;\n.LOGON host/user,secret;\n.BEGIN {begin};\n"
        f".LAYOUT l; .FIELD k * VARCHAR(9); .FIELD v * VARCHAR(9);\n{labels}\n"
        f".IMPORT INFILE in.txt FORMAT VARTEXT '|' LAYOUT l {applies};\n.END {end};\n.LOGOFF;\n"
    )


def records(keys, value):
    return "".join(f"{key}|{value}\n" for key in keys)


@pytest.mark.engines("duckdb", "plain")
@pytest.mark.parametrize("utility", ["mload", "tpump"])
@pytest.mark.parametrize("clears_some", [False, True])
def test_column_that_no_statement_sets_keeps_its_value(work, utility, clears_some):
    types, values = zip(*DELICATE[work.engine])
    names = [f"x{number}" for number in range(len(types))]
    literals = ", ".join(f"'{value}'" for value in values)
    work.query(
        f"CREATE TABLE t (k int PRIMARY KEY, v text, {', '.join(map(' '.join, zip(names, types)))});"
        f"INSERT INTO t SELECT k, 'old', {literals} FROM generate_series(1, 3000) s(k)"
    )
    shown = ", ".join(f"CAST({name} AS text)" for name in names)
    before = work.query(f"SELECT DISTINCT {shown} FROM t")
    work.write("in.txt", records(range(1, 3001), "new") + records([7] if clears_some else [], "clear"))
    labels = (
        ".DML LABEL a; UPDATE t SET v = :v WHERE k = :k;\n"
        f".DML LABEL b; UPDATE t SET {' = NULL, '.join(names)} = NULL WHERE k = :k;"
    )
    work.run(utility, script(utility, labels, "APPLY a WHERE v = 'new' APPLY b WHERE v = 'clear'"))
    assert work.query(f"SELECT DISTINCT {shown} FROM t WHERE k <> 7 AND v = 'new'") == before
    assert work.query(f"SELECT {shown} FROM t WHERE k = 7") == ([(None,) * 4] if clears_some else before)


@pytest.mark.engines("plain")
def test_trigger_on_a_column_fires_only_for_rows_that_set_it(work):
    work.query(
        "CREATE TABLE t (k int PRIMARY KEY, v text, w text); CREATE TABLE audit (k int);"
        "INSERT INTO t SELECT k, 'old', 'old' FROM generate_series(1, 4) s(k);"
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN INSERT INTO audit VALUES (new.k); RETURN new; END';"
        "CREATE TRIGGER noted AFTER UPDATE OF w ON t FOR EACH ROW EXECUTE FUNCTION note()"
    )
    work.write("in.txt", "1|v\n2|w\n3|v\n4|w\n")
    labels = "".join(f".DML LABEL set_{c}; UPDATE t SET {c} = :v WHERE k = :k;\n" for c in "vw")
    work.run("mload", script("mload", labels, "APPLY set_v WHERE v = 'v' APPLY set_w WHERE v = 'w'"))
    assert work.rows("audit") == ["2", "4"]


FASTLOAD = (
    "LOGON host/user,secret;\nSET RECORD VARTEXT '|';\nDEFINE k (VARCHAR(9)), v (VARCHAR(9)) FILE = in.txt;\n"
    "BEGIN LOADING t ERRORFILES e1, e2;\nINSERT INTO t (k, v) VALUES (:k, :v);\nEND LOADING;\nLOGOFF;\n"
)


@pytest.mark.engines("plain")
@pytest.mark.parametrize("utility", ["mload", "tpump", "fastload"])
@pytest.mark.parametrize(
    "alteration, named",
    [
        ("ADD note text DEFAULT 'keep'", "column note was added"),
        ("DROP spare", "column spare was dropped"),
        ("ALTER v TYPE text", "column v has another type"),
        ("ADD CHECK (v < 5)", "constraints"),
    ],
)
def test_table_altered_under_a_job_is_noticed(work, utility, alteration, named):
    work.sql("CREATE TABLE t (k INTEGER NOT NULL, v INTEGER, spare INTEGER) UNIQUE PRIMARY INDEX (k);")
    os.mkfifo(work.folder / "in.txt")
    job = work.start(utility, FASTLOAD if utility == "fastload" else script(utility, UPSERT))
    # TPump may notice, and close the pipe, before the last records are written.
    with suppress(BrokenPipeError), open(work.folder / "in.txt", "w") as pipe:
        # More than a pipe holds, so the job has begun to read.
        pipe.write(records(range(30_000), 1))
        pipe.flush()
        work.query(f"ALTER TABLE t {alteration}")
        rows = work.rows("t")
        pipe.write(records(range(100), 7))
    assert named in job.wait().expect(12).stdout
    assert work.rows("t") == rows


def test_tpump_notices_a_table_that_is_made_again(work):
    table = "CREATE TABLE t (k INTEGER NOT NULL, v INTEGER) UNIQUE PRIMARY INDEX (k);"
    work.sql(table)
    os.mkfifo(work.folder / "in.txt")
    job = work.start("tpump", script("tpump", UPSERT))
    with open(work.folder / "in.txt", "w") as pipe:
        print("1|111", file=pipe, flush=True)
        wait_until(lambda: "111" in work.sql("SELECT v FROM t;").stdout, "the first record is applied")
        work.sql("DROP TABLE t;" + table)
        print("2|222", file=pipe)
    assert "dropped and made again" in job.wait().expect(12).stdout
    assert work.rows("t") == []


@pytest.mark.engines("postgres")
@pytest.mark.parametrize(
    "table",
    [
        "SET TABLE t (k INTEGER NOT NULL, v INTEGER) PRIMARY INDEX (k)",
        "MULTISET TABLE t (k INTEGER NOT NULL, v INTEGER) PRIMARY INDEX (k)",
        "SET TABLE t (k INTEGER NOT NULL, v INTEGER) UNIQUE PRIMARY INDEX (k)",
    ],
)
def test_two_tpumps_insert_each_row_once(work, table):
    work.sql(f"CREATE {table};")
    work.write("in.txt", records(range(20_000), 1))
    jobs = [work.start("tpump", script("tpump", UPSERT, name=name)) for name in ("one", "two")]
    inserted = [dict(job.wait().expect(0).activity())["I"] for job in jobs]
    assert work.query("SELECT count(*), count(DISTINCT k) FROM t") == [("20000", "20000")]
    assert sum(inserted) == 20_000


def fill_one_key(work, rows):
    work.sql("CREATE MULTISET TABLE t (k INTEGER NOT NULL, v INTEGER) PRIMARY INDEX (k);")
    work.query(f"INSERT INTO t SELECT 1, v FROM generate_series(1, {rows}) s(v)")


@pytest.mark.slow
@pytest.mark.parametrize("utility", ["mload", "tpump"])
def test_deletes_among_many_rows_of_one_key(work, utility):
    """In quadratic time this would take far longer than the harness allows any command."""
    fill_one_key(work, 300_000)
    work.write("in.txt", "".join(f"1|{v}\n" for v in range(2, 300_001)))
    work.run(utility, script(utility, ".DML LABEL a; DELETE FROM t WHERE k = :k AND v = :v;"))
    assert work.rows("t") == ["1|1"]


@pytest.mark.slow
@pytest.mark.parametrize("first", ["1|0\n", "2|0\n1|0\n3|0\n"], ids=["first", "between"])
def test_statement_on_more_rows_than_a_window_holds_does_not_slow_the_rest(work, first):
    """Each of the others would go through all the deleted rows again."""
    columns = "".join(f", c{n} INTEGER" for n in range(30))
    work.sql(f"CREATE MULTISET TABLE t (k INTEGER NOT NULL, v INTEGER{columns}) PRIMARY INDEX (k);")
    work.query("INSERT INTO t (k, v) SELECT 1, v FROM generate_series(1, 300000) s(v) UNION ALL SELECT 9, 7")
    work.write("in.txt", first + "1|0\n" * 200_000)
    labels = ".DML LABEL a IGNORE MISSING DELETE ROWS; DELETE FROM t WHERE k = :k AND v > :v;"
    work.run("mload", script("mload", labels))
    assert work.rows("t", "k, v") == ["9|7"]


@pytest.mark.parametrize("utility", ["mload", "tpump"])
def test_signal_ends_a_long_fold(work, utility):
    """Each statement must look at every row, which makes hours of work."""
    fill_one_key(work, 300_000)
    work.write("in.txt", records([1] * 300_000, 0))
    labels = ".DML LABEL a IGNORE MISSING DELETE ROWS; DELETE FROM t WHERE k = :k AND v < :v;"
    job = work.start(f"exec {utility} -v", script(utility, labels))
    wait_until(lambda: "Route: " in job.so_far().stdout, "the job applies its changes")
    job.signal(signal.SIGTERM)
    assert job.wait().code in (8, 12)
    assert work.query("SELECT count(*) FROM t") == [("300000",)]


@pytest.mark.slow
@pytest.mark.parametrize("utility", ["mload", "tpump"])
def test_large_keys_of_a_set_table_are_not_read_for_each_record(work, utility):
    work.sql("CREATE SET TABLE t (k INTEGER, v INTEGER) PRIMARY INDEX (k);")
    work.query("INSERT INTO t SELECT v % 2, v FROM generate_series(1, 400000) s(v)")
    work.write("in.txt", "".join(f"{v % 2}|{v}\n" for v in range(1, 20_001)))
    labels = ".DML LABEL a; UPDATE t SET v = -v WHERE k = :k AND v = :v;"
    work.run(utility, script(utility, labels), env={"LONGSHORE_MEMORY_LIMIT": "128MB"})
    assert work.query("SELECT count(*), min(v) FROM t WHERE v < 0") == [("20000", "-20000")]


@pytest.mark.slow
@pytest.mark.engines("plain")
def test_many_refusals_of_one_row_by_the_engines_check(work):
    """Each changes the values that the later records must be judged with."""
    work.query(
        "CREATE TABLE t (k integer PRIMARY KEY, v integer CHECK (v >= 0)); INSERT INTO t VALUES (1, 0)"
    )
    work.write("in.txt", "".join("1|1\n" if n % 20 else "1|-9999999\n" for n in range(100_000)))
    work.run("mload", script("mload", ".DML LABEL a; UPDATE t SET v = v + :v WHERE k = :k;"))
    assert work.rows("t") == ["1|95000"] and work.query("SELECT count(*) FROM uv_t") == [("5000",)]
