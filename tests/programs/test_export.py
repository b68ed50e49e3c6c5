"""`longshore export`: what it writes, that `load` reads it back, and that a file is whole or absent."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import random
import signal
import struct
import subprocess
import zipfile
from contextlib import closing
from decimal import Decimal

import pytest

from harness.databases import DuckdbConnection, DuckdbDatabase
from harness.workspace import wait_until

TEXTS = [
    "",
    " ",
    "a",
    "NA",
    "\\N",
    "#1",
    "Total",
    "a,b",
    'say "hi"',
    "two\nlines",
    "cr\r",
    "\r\n",
    "C:\\",
    '\\"',
]
TEXTS += ["tab\t", " padded ", "é東😀", "\ufeffmark", "\x1a", "x;y|z", "007", "null", "long " * 30]


def literal(text):
    return "'" + text.replace("'", "''") + "'"


def digits(rng, precision, scale):
    number = rng.choice([0, 1, 10**precision - 1, rng.randrange(10 ** rng.randint(1, precision))])
    return f"{Decimal(f'{rng.choice([1, -1]) * number}e-{scale}'):f}"


def day(rng):
    return f"{rng.choice([1, 1582, 1969, 2024, 9999]):04}-{rng.randint(1, 12):02}-{rng.randint(2, 28):02}"


def clock(rng):
    fraction = rng.choice(["", ".5", ".000001", f".{rng.randrange(10**6):06}"])
    return f"{rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}{fraction}"


def double(rng):
    number = struct.unpack("d", rng.randbytes(8))[0]
    return repr(rng.choice([number if abs(number) < 1e308 else 1.0, 0.1, -2.5e-7, 1e22, 5e-324]))


# Teradata's name for a type, and its values as both engines read them.
TYPES = {
    "BYTEINT": lambda rng: str(rng.randint(-128, 127)),
    "INTEGER": lambda rng: str(rng.choice([-(2**31), 2**31 - 1, rng.randint(-999, 999)])),
    "BIGINT": lambda rng: str(rng.choice([-(2**63), 2**63 - 1, 0])),
    "DECIMAL(9,3)": lambda rng: digits(rng, 9, 3),
    "DECIMAL(18,18)": lambda rng: digits(rng, 18, 18),
    "DECIMAL(38,10)": lambda rng: digits(rng, 38, 10),
    "NUMBER": lambda rng: digits(rng, 20, 8),
    "FLOAT": double,
    "CHAR(200)": lambda rng: rng.choice(TEXTS).rstrip(" "),
    "VARCHAR(400)": lambda rng: rng.choice(TEXTS) + rng.choice(["", rng.choice(TEXTS)]),
    "VARBYTE(9)": lambda rng: rng.randbytes(rng.randrange(9)),
    "DATE": day,
    "TIME(6)": clock,
    "TIME(6) WITH TIME ZONE": lambda rng: clock(rng) + rng.choice(["+00:00", "-08:00", "+05:30"]),
    "TIMESTAMP(6)": lambda rng: f"{day(rng)} {clock(rng)}",
    "TIMESTAMP(6) WITH TIME ZONE": lambda rng: f"{day(rng)} {clock(rng)}+02:00",
    "INTERVAL YEAR(4) TO MONTH": lambda rng: f"{rng.randint(-999, 999)} months",
    "INTERVAL DAY(4) TO SECOND(6)": lambda rng: f"{rng.randrange(999)} days {clock(rng)}",
    "PERIOD(DATE)": lambda rng: f"('2020-01-0{rng.randint(1, 9)}', '2024-02-29')",
    "BOOLEAN": lambda rng: rng.choice(["true", "false"]),
    "JSON": lambda rng: rng.choice(
        ['{"a": [1, 2.50]}', "[]", '"text"', "7", "null", "true", '{"q": "\\"\\n"}']
    ),
}
FORMS = [
    "csv",
    "tsv.gz",
    "jsonl",
    "parquet",
    "csv.zst --null NA",
    "csv --delimiter :",
    "jsonl.xz",
    "parquet.gz",
]


def native_value(database, value):
    if not isinstance(value, bytes):
        return "NULL" if value is None else literal(value)
    return f"unhex('{value.hex()}')" if database.engine == "duckdb" else f"decode('{value.hex()}', 'hex')"


def fill(work, database, table, types, rows):
    columns = ", ".join(f"c{n} {name}" for n, name in enumerate(types))
    work.run(
        "longshore sql",
        stdin=f"CREATE MULTISET TABLE {table} (k INTEGER, {columns}) NO PRIMARY INDEX;",
        env={"LONGSHORE_TARGET": database.target},
    )
    values = [f"({k}, {', '.join(native_value(database, v) for v in row)})" for k, row in enumerate(rows)]
    if values:
        database.query(f"INSERT INTO {table} VALUES {', '.join(values)}")


def as_compared(column, type_name):
    """PostgreSQL keeps the closing zeros with which a NUMBER was written, though they are no part of it."""
    if type_name == "NUMBER":
        column = f"CAST({column} AS DECIMAL(38,15))"
    return column if type_name.startswith("VARBYTE") else f"CAST({column} AS VARCHAR)"


def test_export_then_load_gives_the_same_table(work, duckdb_library, seed):
    """Between the engine under test and DuckDB, in both directions. Each is compared with its own INSERT."""
    rng = random.Random(seed)
    types = list(TYPES) if seed % 3 == 0 else rng.sample(list(TYPES), rng.randint(1, 5))
    rows = [[TYPES[name](rng) if rng.random() < 0.85 else None for name in types] for _ in range(40)]
    databases = [work.database, DuckdbDatabase(duckdb_library, work.folder / "other.duckdb")]
    for database in databases:
        fill(work, database, "truth", types, rows)
        fill(work, database, "copied", types, [])
    listed = ", ".join(as_compared(f"c{n}", name) for n, name in enumerate(types))
    for turn, (source, target) in enumerate([databases, databases[::-1]]):
        suffix, _, flags = FORMS[(seed + turn * 3) % len(FORMS)].partition(" ")
        what = rng.choice(["truth", "-e 'SELECT * FROM truth ORDER BY k DESC'"])
        work.run(
            f"longshore export {what} --to out.{suffix} {flags}", env={"LONGSHORE_TARGET": source.target}
        )
        work.run(
            f"longshore load out.{suffix} --into copied {flags}", env={"LONGSHORE_TARGET": target.target}
        )
        truth, copied = (target.query(f"SELECT k, {listed} FROM {t} ORDER BY k") for t in ["truth", "copied"])
        assert len(copied) == len(truth)
        for copied_row, true_row in zip(copied, truth):
            assert dict(zip(["k", *types], copied_row)) == dict(zip(["k", *types], true_row)), suffix


def test_other_programs_read_what_it_writes(work, duckdb_library):
    rows = [[text, None if n % 2 else "12.50"] for n, text in enumerate(TEXTS)]
    fill(work, work.database, "t", ["VARCHAR(400)", "DECIMAL(9,2)"], rows)
    query = '-e \'SELECT c0, c1 AS "a,""b" FROM t ORDER BY k\''
    unpackers = {
        "csv": bytes,
        "csv.gz": gzip.decompress,
        "csv.bz2": bz2.decompress,
        "csv.xz": lzma.decompress,
        "csv.zst": lambda packed: subprocess.check_output(["zstd", "-d"], input=packed),
        "csv.zip": lambda packed: zipfile.ZipFile(io.BytesIO(packed)).read("out.csv"),
    }
    for suffix, unpack in unpackers.items():
        assert f"Wrote {len(rows)} rows" in work.run(f"longshore export {query} --to out.{suffix}").stdout
        text = unpack((work.folder / f"out.{suffix}").read_bytes()).decode()
        assert list(csv.reader(io.StringIO(text, newline=""))) == [
            ["c0", 'a,"b'],
            *([a, b or ""] for a, b in rows),
        ]

    lines = work.run(f"longshore export {query} --format jsonl").stdout.split("\n")[:-1]
    assert [json.loads(line, parse_float=str) for line in lines] == [{"c0": a, 'a,"b': b} for a, b in rows]

    work.run(f"longshore export {query} --format parquet > out.parquet")
    with closing(DuckdbConnection(duckdb_library, work.folder / "reader.duckdb")) as reader:
        assert reader.query(f"FROM '{work.folder}/out.parquet'") == list(map(tuple, rows))
        assert [c[1] for c in reader.query(f"DESCRIBE FROM '{work.folder}/out.parquet'")] == [
            "VARCHAR",
            "DECIMAL(9,2)",
        ]


def test_flags_views_and_rows_of_nulls(work):
    work.query("CREATE TABLE t (a INTEGER, b VARCHAR); INSERT INTO t VALUES (1, 'NA'), (NULL, NULL)")
    work.query("CREATE VIEW v AS SELECT b FROM t WHERE a = 1")
    assert work.run("longshore export t --delimiter ';' --null NA --no-header").stdout == '1;"NA"\nNA;NA\n'
    assert work.run("longshore export v --format tsv").stdout == "b\nNA\n"
    assert (
        work.run("longshore export -e 'SELECT a, a FROM t WHERE a = 1' --format jsonl").stdout
        == '{"a":1,"a_2":1}\n'
    )
    assert work.run("longshore export -e 'SELECT * FROM t WHERE a = 2'").stdout == "a,b\n"
    assert "--all-rows" in work.run("longshore export t --to t.csv").stderr
    work.run("longshore load t.csv --into u --all-rows --text b")
    assert work.rows("u") == work.rows("t")
    for arguments, code, message in [
        ("", 8, "either a TABLE or -e"),
        ("-e 'DELETE FROM t'", 8, "one SELECT"),
        ("t --to t.parquet --null NA", 8, "--null is for CSV"),
        ("t --null 'a,b'", 8, "cannot hold the delimiter"),
        ("absent --to absent.csv", 12, "absent"),
        ("t --to nowhere/t.csv", 12, "cannot write nowhere/t.csv"),
    ]:
        assert message in work.run(f"longshore export {arguments}", code=code).stderr
    assert not [name for name in os.listdir(work.folder) if "absent" in name or name.endswith(".part")]


@pytest.mark.engines("duckdb")
def test_many_batches_keep_their_order(work):
    work.query("CREATE TABLE t AS SELECT i, repeat('x', i % 40) || i AS s FROM range(60000) r(i)")
    expected = "i,s\n" + "".join(f"{i},{'x' * (i % 40)}{i}\n" for i in range(60000))
    for threads in [1, 4]:
        assert work.run("longshore export t", env={"LONGSHORE_THREADS": threads}).stdout == expected
    assert work.run("longshore sql --csv -e 'SELECT * FROM t ORDER BY i'").stdout == expected
    work.run("longshore export t --to t.parquet")
    assert work.query(
        f"SELECT count(*) FROM read_parquet('{work.folder}/t.parquet', file_row_number = true)"
        " WHERE i = file_row_number AND s = repeat('x', i % 40) || i"
    ) == [("60000",)]
    assert "the database itself" in work.run(f"longshore export t --to {work.target}", code=8).stderr


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.parquet"])
def test_a_failure_leaves_the_old_file(work, name):
    work.query("CREATE TABLE t AS SELECT i, md5(i::VARCHAR) AS s FROM range(30000) r(i)")
    old = work.write(f"out/{name}", "yesterday")
    result = work.run(f"ulimit -f 100; longshore export t --to out/{name}", code=12)
    assert f"cannot write out/{name}" in result.stderr
    work.run(f"longshore export -e 'SELECT 1 / (i - 29000) FROM t' --to out/{name}", code=12)
    assert os.listdir(old.parent) == [name] and old.read_text() == "yesterday"


@pytest.mark.engines("duckdb")
def test_a_full_device_and_a_signal(work):
    work.query("CREATE TABLE t AS SELECT i FROM range(100000) r(i)")
    assert "No space left" in work.run("longshore export t > /dev/full", code=12).stderr
    (work.folder / "out").mkdir()
    export = work.start("longshore export -e 'SELECT a.i, b.i FROM t a, t b' --to out/big.csv.xz")
    wait_until(lambda: os.listdir(work.folder / "out"), "the draft is there")
    export.signal(signal.SIGTERM)
    assert export.wait().code != 0
    wait_until(lambda: not os.listdir(work.folder / "out"), "the draft is gone")


@pytest.mark.engines("postgres")
@pytest.mark.parametrize("threads", [1, 3])
def test_one_snapshot_while_others_write(work, threads):
    work.query("CREATE TABLE t AS SELECT i, nullif(i % 7, 0) * 1.25 AS n FROM generate_series(1, 200000) i")
    expected = [[i, n or ""] for i, n in work.query("SELECT i, n FROM t ORDER BY i")]
    os.mkfifo(work.folder / "out")
    env = {"LONGSHORE_THREADS": threads, "LONGSHORE_SHRINK": 20}
    export = work.start("longshore export t --to out", env=env)
    with open(work.folder / "out", newline="") as out:
        rows = csv.reader(out)
        assert [next(rows), next(rows)] == [["i", "n"], expected[0]]
        stripes = work.query(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query ~ '^COPY'"
        )
        work.query("UPDATE t SET i = -i WHERE i % 3 = 0; INSERT INTO t VALUES (0, 0)")
        assert list(rows) == expected[1:]
    assert stripes == [("0" if threads == 1 or work.engine == "citus" else "3",)]
    export.wait().expect(0)
