"""`longshore load`: Parquet, archives, and reruns after a crash."""

import json
import zipfile
from contextlib import closing
from random import Random

import pytest

from harness.databases import DuckdbConnection


def write_parquet(work, library, name, query):
    with closing(DuckdbConnection(library, work.folder / "maker.duckdb")) as maker:
        maker.query(f"COPY ({query}) TO '{work.folder / name}' (FORMAT parquet, ROW_GROUP_SIZE 2048)")


def test_parquet_keeps_its_types_and_its_empty_strings(work, duckdb_library):
    write_parquet(
        work,
        duckdb_library,
        "a[1].data",
        """SELECT * FROM (VALUES
             (1::UTINYINT, '', 1.10::DECIMAL(30,2), 'NaN'::DOUBLE, DATE '2024-02-29', '\\x00\\xFF'::BLOB,
              [1, 2], TIMESTAMPTZ '2024-01-02 03:04:05+01'),
             (2, e'a,"b"\\n', NULL, 0.1, NULL, NULL, NULL, NULL),
             (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)) t(k, "My Text", n, f, d, b, l, z)""",
    )
    expected = [
        "1||1.10|nan|2024-02-29|00ff|[1,2]",
        '2|a,"b"\n|NULL|0.1|NULL|NULL|NULL',
        "|".join(["NULL"] * 7),
    ]
    for command in [
        "longshore load 'a[1].data' --into t",
        "gzip < a?1?.data | longshore load --into t --replace",
    ]:
        work.run(command)
        assert work.rows("t", 'k, "my text", n, f, d, b, CAST(l AS VARCHAR)') == expected
        assert work.query("SELECT k FROM t WHERE z = '2024-01-02 02:04:05+00'") == [("1",)]

    assert "record 3: k is empty" in work.run("longshore load a?1?.data --into keyed --key k", code=4).stdout
    work.run("longshore rejects keyed --records | sed 's/^,/3,/' | longshore load --into keyed")
    assert work.rows("keyed", "k") == ["1", "2", "3"]
    cut = work.run("head -c 100 a?1?.data | longshore load --into t", code=12)
    assert "cannot read standard input as Parquet" in cut.stderr


def test_parquet_is_applied_in_its_order(work, duckdb_library):
    write_parquet(work, duckdb_library, "a.parquet", "SELECT i % 3 AS k, i FROM range(60000) r(i)")
    assert (
        "3 inserted, 59,997 updated" in work.run("longshore load a.parquet --into t --upsert --key k").stdout
    )
    assert work.rows("t") == ["0|59997", "1|59998", "2|59999"]


def plain_parquet(physical_type, values, width=0, scale=0):
    """One required column x, written as parquet.thrift describes it. With `width`, a DECIMAL(76, scale)."""

    def integer(number):
        number, varint = number * 2, b""
        while number > 127:
            number, varint = number >> 7, varint + bytes([number & 127 | 128])
        return varint + bytes([number])

    def struct(*fields):
        steps = zip([0, *(key for key, _, _ in fields)], fields)
        return b"".join(bytes([key - last << 4 | kind]) + value for last, (key, kind, value) in steps) + b"\0"

    def i32(key, number):
        return key, 5, integer(number)

    def i64(key, number):
        return key, 6, integer(number)

    def listed(key, kind, *items):
        return key, 9, bytes([len(items) << 4 | kind]) + b"".join(items)

    count, data, kind = len(values), b"".join(values), i32(1, physical_type)
    details = struct(i32(1, count), i32(2, 0), i32(3, 3), i32(4, 3))
    page = struct(i32(1, 0), i32(2, len(data)), i32(3, len(data)), (5, 12, details)) + data
    sizes = i64(5, count), i64(6, len(page)), i64(7, len(page)), i64(9, 4)
    chunk = struct(kind, listed(2, 5, integer(0)), listed(3, 8, b"\1x"), i32(4, 0), *sizes)
    group = struct(listed(1, 12, struct(i64(2, 4), (3, 12, chunk))), i64(2, len(page)), i64(3, count))
    decimal = [i32(2, width), i32(6, 5), i32(7, scale), i32(8, 76)] if width else []
    column = struct(*sorted([kind, i32(3, 0), (4, 8, b"\1x"), *decimal]))
    schema = listed(2, 12, struct((4, 8, b"\1r"), i32(5, 1)), column)
    footer = struct(i32(1, 1), schema, i64(3, count), listed(4, 12, group))
    return b"PAR1" + page + footer + len(footer).to_bytes(4, "little") + b"PAR1"


def test_parquet_nanoseconds_and_partitions(work, duckdb_library):
    (work.folder / "set/year=2023/town=S%C3%A3o").mkdir(parents=True)
    query = "SELECT '1970-01-02 00:00:01.123456789'::TIMESTAMP_NS AS x"
    write_parquet(work, duckdb_library, "set/year=2023/town=S%C3%A3o/a.parquet", query)
    int96 = (1_123_456_789).to_bytes(8, "little") + (2_440_589).to_bytes(4, "little")
    work.write("set/year=2024/town=__HIVE_DEFAULT_PARTITION__/b.parquet", plain_parquet(3, [int96]))
    work.write("set/_SUCCESS", "")
    assert "--round" in work.run("longshore load set --into fine").stdout
    assert work.rows("fine") == [
        f"1970-01-02 00:00:01.123456789|{rest}" for rest in ["2023|São", "2024|NULL"]
    ]
    assert "TIMESTAMP(6)" in work.run("longshore load 'set/*/*/*.parquet' --into rounded --round").stdout
    assert work.rows("rounded", "x") == ["1970-01-02 00:00:01.123457"] * 2


def test_parquet_decimals_of_more_than_38_digits(work):
    for table, numbers in {"a": [123456789012345678 * 10**36, -(10**37), 0], "b": [10**75 + 1]}.items():
        values = [number.to_bytes(32, "big", signed=True) for number in numbers]
        work.run(f"longshore load --into {table}", stdin=plain_parquet(7, values, width=32, scale=38))
    assert work.rows("a") == ["-0.10", "0.00", "1234567890123456.78"]
    assert work.rows("b") == ["1" + "0" * 37 + "." + "0" * 37 + "1"]
    encrypted = b"PARE\x9c\x01\xfe\xd3\x88\x10PARE"
    assert "encrypted" in work.run("longshore load --into c", stdin=encrypted, code=12).stderr


def test_an_empty_keyed_table_gets_the_same_rejects_as_a_filled_one(work):
    """The first takes FastLoad's route, and the second MultiLoad's."""
    work.write("in.csv", "k,v\n1,a\n2,b\n1,a\n2,c\nx,d\n3,e\n")
    outcomes = []
    for table, rows in [("bare", ""), ("filled", "INSERT INTO filled VALUES (9, 'z');")]:
        work.sql(f"CREATE TABLE {table} (k INTEGER NOT NULL, v VARCHAR(5)) UNIQUE PRIMARY INDEX (k); {rows}")
        summary = work.run(f"cat in.csv | longshore load --into {table}", code=4).stdout.splitlines()
        records = work.run(f"longshore rejects {table} --records").stdout
        listing = work.run(f"longshore rejects {table}").stdout.splitlines()
        outcomes.append((summary[1:-1] + listing[1:], records, work.rows(table)[:3]))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][1:] == ("k,v\n1,a\n2,c\nx,d\n", ["1|a", "2|b", "3|e"])


def test_each_member_of_a_zip_has_its_own_header(work):
    with zipfile.ZipFile(work.folder / "both.zip", "w") as archive:
        archive.writestr("a.csv", "x,y\n1,2\n")
        archive.writestr("b.csv", "y;x\n4;3\n")
    work.run("longshore load both.zip --into t")
    assert work.rows("t") == ["1|2", "3|4"]


RECORDS = "k,d\n1,01/02/2024\n1,13/02/2024\n2\n3,03/02/2024\n"
CRASHED_LOADS = {
    "new table, in bulk": ("in.csv", RECORDS, None, ["1|2024-02-01", "1|2024-02-13", "3|2024-02-03"]),
    "new table with a key": ("in.csv --key k", RECORDS, None, ["1|2024-02-01", "3|2024-02-03"]),
    "upsert from a pipe": ("- --upsert < in.csv", RECORDS, "9", ["1|2024-02-13", "3|2024-02-03", "9|NULL"]),
    "replace": ("in.csv --replace", "k\n1\n2\n3\n", "9", ["1|NULL", "2|NULL", "3|NULL"]),
    "refused replace": ("in.csv --replace", "k\n1\n2\n1\n", "9", ["9|NULL"]),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CRASHED_LOADS)
def test_rerun_after_a_crash_at_every_durable_step(work, case):
    arguments, records, old_key, expected = CRASHED_LOADS[case]
    command = f"longshore load --into t --checkpoint 2 {arguments}"
    work.write("in.csv", records)

    def reset():
        for table in work.tables():
            work.query(f"DROP TABLE {table}")
        if old_key:
            work.query(
                f"CREATE TABLE t (k INTEGER PRIMARY KEY, d DATE); INSERT INTO t VALUES ({old_key}, NULL)"
            )

    def outcome(result):
        counts = result.stdout[result.stdout.index(" records for ") :].splitlines()[0]
        return counts, work.rows("t"), work.run("longshore rejects t --records").stdout

    reset()
    undisturbed = work.run(command, code=None)
    whole = outcome(undisturbed)
    assert whole[1] == expected
    for point in work.crash_points(half=work.engine == "duckdb"):
        reset()
        result = work.crash(command, at=point)
        if not result.killed:
            break
        assert "t" not in work.tables() or work.rows("t") in (
            expected,
            [f"{old_key}|NULL"] if old_key else [],
        )
        if " records for " not in result.stdout:
            result = work.run(command, code=undisturbed.code)
        assert outcome(result) == whole, f"crash point {point}"
    assert point > 8


def wide_files(columns):
    names = [f"c{n}" for n in range(columns)]
    return {
        "csv": ",".join(names) + "\n" + ",".join(map(str, range(columns))) + "\n",
        "jsonl": json.dumps(dict(zip(names, range(columns)))) + "\n",
    }


@pytest.mark.engines("duckdb")
def test_more_than_10000_columns_are_refused(work, duckdb_library):
    for suffix, text in wide_files(10_001).items():
        work.write(f"wide.{suffix}", text)
    names = [f"c{n}" for n in range(10_001)]
    write_parquet(work, duckdb_library, "wide.parquet", "SELECT " + ", ".join(f"1 AS {c}" for c in names))
    work.write("half.csv", ",".join(names[:5000]))
    work.write("rest.csv", ",".join(names[5000:]))
    for files in ["wide.csv", "wide.csv --no-header", "wide.jsonl", "wide.parquet", "half.csv rest.csv"]:
        assert "10,000" in work.run(f"longshore load {files} --into t", code=8).stderr
    create = f"CREATE TABLE t ({', '.join(f'{c} INT' for c in names)});"
    assert "at most 10000 columns" in work.run("longshore sql", stdin=create, code=8).stderr
    define = f"LOGON h/u,p; DEFINE {', '.join(f'{c} (INTEGER)' for c in names)} FILE = wide.csv;"
    assert "at most 10000 fields" in work.run("fastload", stdin=define, code=8).stdout
    assert work.tables() == set()


@pytest.mark.engines("duckdb", "plain")
@pytest.mark.parametrize(
    "flags, env",
    [
        ("", {"LONGSHORE_SHRINK": 10_000}),
        ("--upsert --key n", {"LONGSHORE_SHRINK": 1000}),
        ("--checkpoint 61", {"LONGSHORE_EXACT_CHECKPOINTS": 1}),
    ],
)
def test_rest_of_a_broken_record_is_no_row_wherever_a_chunk_ends(work, flags, env):
    broken = ['""one\ntwo",{}\n', '"a 5"\nwide",{}\n', '"say "hi"\nand\nbye",{}\n']
    broken += ['"size 27", wide,x\nblack",{}\n', ' "12 High St\nLeeds",{}\n']
    random = Random(1)
    records = [
        random.choice(broken) if n > 50 and random.random() < 0.1 else '"ok",{}\n' for n in range(6000)
    ]
    work.write("in.csv", "note,n\n" + "".join(record.format(n) for n, record in enumerate(records)))
    work.sql("CREATE TABLE t (note VARCHAR(20), n INTEGER NOT NULL) UNIQUE PRIMARY INDEX (n);")
    work.run(f"longshore load in.csv --into t {flags}", env=env, code=4)
    assert set(work.rows("t")) == {f"ok|{n}" for n, record in enumerate(records) if record not in broken}
