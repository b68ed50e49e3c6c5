"""Parallel Transporter and FastExport, where a scenario cannot say it: crashes, control and round trips."""

import re
from contextlib import closing
from random import Random

import pytest

from crash.jobs import TABLES, read_table, records
from harness.workspace import list_tables, wait_until

DONE = "Job night completed successfully"

# No step can run twice, or not at all, without leaving a mark.
NIGHT = """DEFINE JOB night (
  DEFINE SCHEMA change (id VARCHAR(10), d VARCHAR(10));
  DEFINE OPERATOR a TYPE DATACONNECTOR PRODUCER SCHEMA change
    ATTRIBUTES (FileName = 'a.txt', Format = 'Delimited', RowErrFileName = 'bad.txt');
  STEP note (APPLY ('INSERT INTO steps VALUES (''one'', '''');', 'DELETE FROM steps WHERE name = ''stale'';'),
                   'CREATE TABLE fresh (id INTEGER NOT NULL, d INTEGER) UNIQUE PRIMARY INDEX (id);'
             TO OPERATOR ($DDL););
  STEP load (APPLY $INSERT TO OPERATOR ($LOAD ATTR (TargetTable = 'fresh'))
             SELECT * FROM OPERATOR (a) UNION ALL SELECT * FROM OPERATOR (a ATTR (FileName = 'b.txt')););
  STEP add (APPLY ('UPDATE balance SET n = n + :d WHERE id = :id;', 'INSERT INTO balance VALUES (:id, :d);')
                  INSERT FOR MISSING UPDATE ROWS TO OPERATOR ($UPDATE ATTR (TargetTable = 'balance')),
            APPLY $INSERT 'journal' TO OPERATOR ($STREAM ATTR (Pack = 20))
            SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SELECT * FROM fresh ORDER BY id')););
  STEP out (APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out.txt', OpenMode = 'WriteAppend'))
            SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SELECT * FROM balance ORDER BY id')););
  STEP last (APPLY 'DELETE FROM balance WHERE n > 2;' TO OPERATOR ($DDL););
);"""


def prepare_night(work):
    work.database.clear()
    work.sql(TABLES)
    work.write("night.tpt", NIGHT)
    work.write("a.txt", "".join(records(60, 1)) + "short\n")
    work.write("b.txt", "".join(records(20, 2)) + "too|many|fields\n")
    work.write("out.txt", "yesterday\n")
    work.write("bad.txt", "yesterday\n")


def outcome_of_night(work):
    with closing(work.database.connect()) as connection:
        names = [name for name in list_tables(connection) if "." not in name and "_log_" not in name]
        outcome = {name: read_table(connection, name) for name in names}
    return outcome | {name: (work.folder / name).read_text() for name in ("out.txt", "bad.txt")}


@pytest.mark.slow
def test_job_killed_again_and_again_ends_as_an_undisturbed_one(work):
    """Each run dies a little further on, so that one pass meets the crash points of every step."""
    command = "tbuild -f night.tpt -z 25 night"
    prepare_night(work)
    work.run(command, env={"LONGSHORE_EXACT_CHECKPOINTS": 1}, code=4)
    expected = outcome_of_night(work)
    assert expected["bad.txt"] == "short\ntoo|many|fields\n" and len(expected["journal"]) > 15
    prepare_night(work)
    point, furthest = 1, 0
    for crashes in range(200):
        result = work.crash(command, at=point)
        if DONE in result.stdout:
            break
        assert result.killed, result
        reached = len(re.findall(r"Job step|an earlier run|Phase", result.stdout))
        point, furthest = point + (reached <= furthest), max(reached, furthest)
    assert outcome_of_night(work) == expected and crashes > 10


def test_tdload_that_died_after_filling_an_empty_table_adds_nothing(work):
    work.write("in.csv", "1\n2\n")
    work.sql("CREATE MULTISET TABLE t (k INTEGER) NO PRIMARY INDEX;")
    for point in range(1, 100):
        assert work.crash("tdload -f in.csv -t t", at=point).killed
        if work.rows("t"):
            break
    work.run("tdload -f in.csv -t t")
    assert work.rows("t") == ["1", "2"]


def test_fastexport_killed_again_and_again_purges_only_what_is_in_its_file(work):
    work.sql("CREATE TABLE t (k INTEGER); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2);")
    export = ".EXPORT OUTFILE out.txt MODE RECORD FORMAT TEXT; SEL CAST(k AS CHAR(1)) FROM t ORDER BY k;"
    work.write("job.fx", f".LOGTABLE l; .LOGON h/u,p; .BEGIN EXPORT; {export} .END EXPORT; DELETE FROM t;")
    file = work.folder / "out.txt"
    for point in range(1, 100):
        assert work.crash("fexp < job.fx", at=point).killed
        assert not file.exists() or file.read_text() == "1\n2\n"
        if not work.rows("t"):
            break
    work.run("fexp < job.fx")
    assert point > 2 and file.read_text() == "1\n2\n"


def test_running_job_is_seen_steered_and_shows_no_password(work):
    work.sql("CREATE MULTISET TABLE t (k INTEGER);")
    work.write("in.csv", "".join(f"{key}\n" for key in range(300)))
    command = "tdload -f in.csv -t t -p hunter2 --TargetUserPassword hunter2 -L logs feed --StreamRate "
    job = work.start(f"echo $$ > pid; exec {command} 60")
    wait_until(lambda: "feed-1" in work.run("twbstat").stdout, "twbstat lists the job")
    assert "hunter2" not in work.run("cat /proc/$(cat pid)/cmdline").stdout
    work.run("twbcmd feed-1 JOB PAUSE")
    job.wait_for("The job is paused")
    work.run("twbcmd feed-1 'job resume' && twbkill feed-1")
    job.wait().expect(12)
    work.run(f"{command} 0")
    assert work.query("SELECT count(*), count(DISTINCT k) FROM t") == [("300", "300")]


def test_running_job_takes_a_checkpoint_and_is_terminated(work):
    work.sql("CREATE MULTISET TABLE t (k INTEGER);")
    work.write("in.csv", "".join(f"{key}\n" for key in range(300)))
    command = "tdload -f in.csv -t t feed --StreamRate "
    job = work.start(f"{command} 60")
    wait_until(lambda: "feed-1" in work.run("twbstat").stdout, "twbstat lists the job")
    assert "running" in work.run("twbcmd feed-1 JOB STATUS").stdout
    work.run("twbcmd feed-1 JOB CHECKPOINT")
    job.wait_for("The operator asked for a checkpoint")
    work.run("twbcmd feed-1 JOB TERMINATE")
    job.wait().expect(8)
    assert 0 < len(work.rows("t")) < 300
    assert "not the id of one running job" in work.run("twbcmd feed-1 JOB STATUS", code=8).stderr
    work.run(f"{command} 0")
    assert work.query("SELECT count(*), count(DISTINCT k) FROM t") == [("300", "300")]


def digits(random, count):
    return str(random.choice([10**count - 1, random.randrange(10**count)]))


def text(random, length):
    return "'" + "".join(random.choices("ab |\né€", k=random.randint(0, length))) + "'"


COPIES = ("t", "by_mload", "by_fastload", "by_tpt")
LITERALS = {
    "BYTEINT": lambda random: random.randint(-128, 127),
    "SMALLINT": lambda random: random.randint(-32768, 32767),
    "BIGINT": lambda random: random.randint(-(2**63) + 1, 2**63 - 1),
    "DECIMAL(2,1)": lambda random: f"-{digits(random, 1)}.{digits(random, 1)}",
    "DECIMAL(18,4)": lambda random: f"{digits(random, 14)}.{digits(random, 4)}",
    "DECIMAL(38,0)": lambda random: f"-{digits(random, 38)}",
    "NUMBER(12,3)": lambda random: f"{digits(random, 9)}.{digits(random, 3)}",
    "FLOAT": lambda random: f"{random.uniform(-1e30, 1e30):.17E}",
    "CHAR(4)": lambda random: text(random, 4),
    "VARCHAR(9)": lambda random: text(random, 9),
    "VARBYTE(3)": lambda random: f"'{random.randbytes(random.randint(1, 3)).hex()}'XB",
    "DATE": lambda random: f"DATE '{random.randint(1, 9999):04}-02-28'",
    "TIME(2)": lambda random: f"TIME '23:{random.randint(10, 59)}:01.50'",
    "TIMESTAMP(6)": lambda random: f"TIMESTAMP '{random.randint(1000, 9999)}-12-31 00:00:59.000001'",
    "INTERVAL DAY(3) TO MINUTE": lambda random: f"INTERVAL -'{digits(random, 3)} 03:04' DAY TO MINUTE",
}


@pytest.mark.slow
def test_what_fastexport_writes_the_loaders_read_back(work, seed):
    random = Random(seed)
    types = random.sample(list(LITERALS), k=9)
    columns = ", ".join(f"c{number} {name}" for number, name in enumerate(types))
    script = [".LOGTABLE l; .LOGON h/u,hunter2;", random.choice(["", ".DATEFORM ANSIDATE;"])]
    for table in COPIES:
        script.append(f"CREATE MULTISET TABLE {table} (k INTEGER, {columns}) NO PRIMARY INDEX;")
    for key in range(6):
        values = ("NULL" if random.random() < 0.2 else str(LITERALS[name](random)) for name in types)
        script.append(f"INSERT INTO t VALUES ({key}, {', '.join(values)});")
    formats = [("FASTLOAD", "FORMATTED"), ("BINARY", "BINARY"), ("UNFORMAT", "UNFORMATTED")]
    written, read = random.choice(formats)
    script.append(
        f".BEGIN EXPORT; .EXPORT OUTFILE t.dat FORMAT {written} MLSCRIPT t.ml; SEL * FROM t; .END EXPORT;"
    )
    work.run("fexp -c UTF8", stdin="\n".join(script))

    generated = (work.folder / "t.ml").read_text()
    assert "hunter2" not in generated
    work.run("mload", stdin=re.sub(r"TO 'TABLE\d+'", "TO 'by_mload'", generated))
    fields = ", ".join(f"{name} ({kind})" for name, kind in re.findall(r"\.FIELD (\w+) \* (.*);", generated))
    work.run(
        "fastload",
        stdin=f"LOGON h/u,p;\nSET RECORD {read};\nDEFINE {fields} FILE = t.dat;\n"
        "BEGIN LOADING by_fastload ERRORFILES e1, e2 INDICATORS;\nINSERT INTO by_fastload.*;\nEND LOADING;",
    )
    form = "ansiDate" if script[1] else "integerDate"
    work.run(f"tdload -f t.dat -t by_tpt -c UTF8 --Format {read} --IndicatorMode Y --DateForm {form}")
    queries = (f"SELECT 'next' AS next_; SELECT * FROM {table} ORDER BY k;" for table in COPIES)
    original, *copies = work.run("longshore sql --csv", stdin="".join(queries)).stdout.split("next_")[1:]
    assert len(original) > 100 and copies == [original] * 3


@pytest.mark.engines("postgres")
def test_jobs_that_append_to_one_file_take_turns(work):
    work.query("CREATE TABLE t AS SELECT k FROM generate_series(1, 20000) k")
    jobs = []
    for job in range(3):
        work.write(
            f"{job}.tpt",
            f"""DEFINE JOB j{job} (
            APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out', OpenMode = 'WriteAppend'))
            SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SELECT {job}, k FROM t')););""",
        )
        jobs.append(work.start(f"tbuild -f {job}.tpt -L logs j{job}"))
    for job in jobs:
        job.wait().expect(0)
    expected = [f"{job}|{k}" for job in range(3) for k in range(1, 20001)]
    assert sorted((work.folder / "out").read_text().split()) == sorted(expected)


def test_fastexport_does_not_pass_a_file_whose_table_has_grown(work):
    work.sql("CREATE TABLE src (id INTEGER); CREATE TABLE audit (n INTEGER); INSERT INTO src VALUES (1);")
    script = """.LOGTABLE lg; .LOGON h/u,p; INSERT INTO audit VALUES (1);
.BEGIN EXPORT; .EXPORT OUTFILE out.dat; SELECT * FROM src; .END EXPORT;
INSERT INTO late VALUES (1); .LOGOFF;"""
    work.run("fexp", stdin=script, code=12)
    work.sql("CREATE TABLE late (n INTEGER); INSERT INTO src VALUES (2);")
    assert "src has gained rows" in work.run("fexp", stdin=script, code=12).stderr
