"""FastLoad, MultiLoad and the reader."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from racing import Bench, Case, Finding, Unavailable
from timing import Command, alternate
from workload import NON_UNIQUE, UNIQUE, Input, merge

FASTLOAD_ROWS = {"duckdb": 6_000_000, "postgres": 2_000_000, "citus": 2_000_000}
INDEX_AND_TRIGGER = (
    "CREATE INDEX ON lineitem (l_partkey)",
    "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql"
    " AS 'BEGIN new.l_receiptdate := current_date; RETURN new; END'",
    "CREATE TRIGGER stamp BEFORE UPDATE ON lineitem FOR EACH ROW EXECUTE FUNCTION stamp()",
)


def fastload(bench: Bench, engine: str, goal: float | None, index: str = UNIQUE, **shape: Any) -> Finding:
    """The peer reads the same rows as plain or quoted text."""
    database = bench.database(engine)
    shape.setdefault("shuffled", True)
    data = Input(bench.scaled(FASTLOAD_ROWS[engine] // shape.get("copies", 1)), **shape)
    text = data if data.format == "quoted" else replace(data, format="vartext")
    ours = database.longshore("fastload", script=data.fastload(data.file(bench.build)))
    peer = database.quickest_load(data.ddl(index), text.file(bench.build))
    return bench.race(ours, [peer], goal, lambda: database.recreate(data.ddl(index)), database.digest)


def pgloader(bench: Bench) -> Finding:
    if not shutil.which("pgloader"):
        raise Unavailable("pgloader is not installed")
    database = bench.database("postgres")
    data = Input(bench.scaled(FASTLOAD_ROWS["postgres"]))
    file = data.file(bench.build)
    Path("lineitem.load").write_text(
        f"LOAD CSV FROM '{file}' INTO {database.target} TARGET TABLE lineitem WITH fields terminated by '|';"
    )
    ours = database.longshore("fastload", script=data.fastload(file))
    peer = Command(["pgloader", "--root-dir", Path("pgloader").absolute(), "lineitem.load"])
    return bench.race(ours, [peer], 25, lambda: database.recreate(data.ddl()), database.digest)


def faulty(bench: Bench, engine: str) -> Finding:
    """1% of extra records that are bad or repeated, against none."""
    database = bench.database(engine)
    clean = Input(bench.scaled(FASTLOAD_ROWS[engine]))
    ours, peer = (
        database.longshore("fastload", script=data.fastload(data.file(bench.build)))
        for data in (replace(clean, faulty_percent=1), clean)
    )
    return bench.race(ours, [peer], 1 / 1.3, lambda: database.recreate(clean.ddl()), database.digest)


def upsert(
    bench: Bench,
    engine: str,
    goal: float | None,
    shuffled: bool = True,
    peer_sorts: bool = True,
    additions: Sequence[str] = (),
) -> Finding:
    """Half of the changes find their row."""
    database = bench.database(engine)
    old = Input(bench.scaled(2_000_000)).file(bench.build)
    data = Input(bench.scaled(1_000_000), key_step=4, seed=2, shuffled=shuffled)
    file = data.file(bench.build)
    # With shuffled keys the peer gains by sorting, and on DuckDB fifteenfold. Citus cannot push a sort down.
    sources = ["(SELECT * FROM changes ORDER BY l_orderkey)"] if peer_sorts and engine != "citus" else []
    if not sources or not shuffled:
        sources.append("changes")
    ours = database.longshore("mload", script=data.mload(file, data.upsert()))
    peers = [
        database.native(
            *database.staging(), database.copy("changes", file), merge(source), "DROP TABLE changes"
        )
        for source in sources
    ]
    prepare = partial(database.recreate, data.ddl(), old, additions)
    return bench.race(ours, peers, goal, prepare, database.digest)


def hot_key(bench: Bench, engine: str) -> Finding:
    """Increments of one key, against as many of different keys."""
    database = bench.database(engine)
    old = Input(bench.scaled(2_000_000))
    dml = "UPDATE lineitem SET l_suppkey = l_suppkey + 1 WHERE l_orderkey = :l_orderkey;"
    ours, peer = (
        database.longshore("mload", script=data.mload(data.file(bench.build), dml))
        for data in (Input(bench.scaled(1_000_000), key_step=step) for step in (0, 2))
    )
    prepare = partial(database.recreate, old.ddl(), old.file(bench.build))
    return bench.race(ours, [peer], 1, prepare, lambda: database.query("SELECT sum(l_suppkey) FROM lineitem"))


def hot_deletes(bench: Bench, engine: str) -> Finding:
    """Deletes under a primary index with two values, against the same under one with a value for each row."""
    database = bench.database(engine)
    data = Input(bench.scaled(1_000_000), shuffled=True)
    file = data.file(bench.build)
    dml = "DELETE FROM lineitem WHERE l_linestatus = :l_linestatus AND l_orderkey = :l_orderkey;"
    job = database.longshore("mload", script=data.mload(file, dml))
    left = partial(database.query, "SELECT count(*) FROM lineitem")
    ours, peer = (
        alternate([job], bench.runs, partial(database.recreate, data.ddl(index), file), left)[0]
        for index in ("PRIMARY INDEX (l_linestatus)", NON_UNIQUE)
    )
    return Finding(f"{peer.seconds / ours.seconds:.2f}x", None, ours, peer)


def small_job(bench: Bench, engine: str) -> Finding:
    database = bench.database(engine)
    data = Input(10)
    file = data.file(bench.build)
    scripts = {
        "fastload": data.fastload(file),
        "mload": data.mload(file, data.upsert()),
        "tpump": data.tpump(file, data.upsert()),
    }
    commands = [database.longshore(program, script=script) for program, script in scripts.items()]
    runs = alternate(commands, bench.runs, lambda: database.recreate(data.ddl()), database.digest)
    times = ", ".join(f"{program} {run.seconds:.2f} s" for program, run in zip(scripts, runs))
    return Finding(f"{times} (goal 0.3 s)", all(run.seconds < 0.3 for run in runs))


def memory_limit(bench: Bench) -> Finding:
    """A FastLoad and then an upsert, each of a file four times the limit."""
    database = bench.database("duckdb")
    data = Input(bench.scaled(FASTLOAD_ROWS["duckdb"]))
    changes = replace(data, key_step=2, seed=2)
    file = data.file(bench.build)
    limit = f"{file.stat().st_size // 4_000_000}MB"
    database.recreate(data.ddl())
    scripts = {"fastload": data.fastload(file), "mload": data.mload(changes.file(bench.build), data.upsert())}
    runs = {
        program: database.longshore(program, script=script, LONGSHORE_MEMORY_LIMIT=limit).run()
        for program, script in scripts.items()
    }
    times = ", ".join(
        f"{program} {run.seconds:.1f} s and {run.peak_mb:.0f} MB" for program, run in runs.items()
    )
    rows = int(database.query("SELECT count(*) FROM lineitem"))
    return Finding(f"under a limit of {limit}: {times}", rows == data.rows + data.rows // 2)


def read_vartext(bench: Bench) -> Finding:
    database = bench.database("duckdb")
    data = Input(bench.scaled(FASTLOAD_ROWS["duckdb"]))
    file = data.file(bench.build)
    database.recreate(data.ddl())
    command = Command([bench.build / "bench/read_speed", database.target, file])
    (run,) = alternate([command], bench.runs, lambda: None, lambda: "")
    if int(run.output) != data.rows:
        raise RuntimeError(f"read {run.output} of {data.rows} rows")
    return Finding(f"{file.stat().st_size / run.seconds / 1e9:.2f} GB/s on one core", ours=run)


CASES: dict[str, Case] = {
    "fastload-duckdb": partial(fastload, engine="duckdb", goal=1.3),
    "fastload-duckdb-nupi": partial(fastload, engine="duckdb", goal=1.3, index=NON_UNIQUE),
    "fastload-duckdb-nopi": partial(fastload, engine="duckdb", goal=1.3, index="NO PRIMARY INDEX"),
    "fastload-postgres": partial(fastload, engine="postgres", goal=1.3),
    "fastload-citus": partial(fastload, engine="citus", goal=None),
    "pgloader": pgloader,
    "faulty-duckdb": partial(faulty, engine="duckdb"),
    "faulty-postgres": partial(faulty, engine="postgres"),
    "upsert-duckdb": partial(upsert, engine="duckdb", goal=1.5),
    "upsert-postgres": partial(upsert, engine="postgres", goal=1.2),
    "upsert-postgres-unsorted": partial(upsert, engine="postgres", goal=1.5, peer_sorts=False),
    "upsert-postgres-trigger": partial(upsert, engine="postgres", goal=1.0, additions=INDEX_AND_TRIGGER),
    "upsert-citus": partial(upsert, engine="citus", goal=1.2),
    "hot-key-duckdb": partial(hot_key, engine="duckdb"),
    "hot-key-postgres": partial(hot_key, engine="postgres"),
    "hot-deletes-duckdb": partial(hot_deletes, engine="duckdb"),
    "hot-deletes-postgres": partial(hot_deletes, engine="postgres"),
    "rising-fastload-duckdb": partial(fastload, engine="duckdb", goal=None, shuffled=False),
    "rising-fastload-postgres": partial(fastload, engine="postgres", goal=None, shuffled=False),
    "rising-upsert-duckdb": partial(upsert, engine="duckdb", goal=None, shuffled=False),
    "rising-upsert-postgres": partial(upsert, engine="postgres", goal=None, shuffled=False),
    "wide-duckdb": partial(fastload, engine="duckdb", goal=None, copies=27),
    "wide-postgres": partial(fastload, engine="postgres", goal=None, copies=27),
    "quoted-duckdb": partial(fastload, engine="duckdb", goal=None, format="quoted"),
    "fixed-duckdb": partial(fastload, engine="duckdb", goal=None, format="fixed"),
    "binary-duckdb": partial(fastload, engine="duckdb", goal=None, format="binary"),
    "small-duckdb": partial(small_job, engine="duckdb"),
    "small-postgres": partial(small_job, engine="postgres"),
    "memory-limit-duckdb": memory_limit,
    "read-vartext": read_vartext,
}
