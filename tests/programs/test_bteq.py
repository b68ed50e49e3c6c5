"""BTEQ's batches against the same requests sent one by one, and BTEQ on a pipe and at a terminal."""

import random
import re
import signal
from contextlib import closing

import pytest
from harness.workspace import wait_until
from test_terminal import UP, Terminal

TABLES = """
CREATE TABLE {name}_keyed (k INTEGER NOT NULL, v VARCHAR(2), n SMALLINT CHECK (n < 9))
  UNIQUE PRIMARY INDEX (k);
CREATE SET TABLE {name}_set (k DECIMAL(5,0), v VARCHAR(2), n SMALLINT) PRIMARY INDEX (v);
"""
USING = "USING (k VARCHAR(20), v VARCHAR(5), n VARCHAR(5)) "
INSERT = "INSERT INTO {name}_keyed VALUES (:k, :v, :n);"
INSERT_SET = "INSERT INTO {name}_set VALUES (:k, :v, :n);"
REQUESTS = [
    INSERT_SET,
    "UPDATE {name}_set SET n = n + :n WHERE v = :v;",
    "UPDATE {name}_keyed SET n = n + :n WHERE k = :k ELSE " + INSERT,
    "DELETE FROM {name}_keyed WHERE k = :k AND v <> :v;",
    INSERT_SET + INSERT,
    "MERGE INTO {name}_set AS t USING VALUES (:k, :v) AS s (a, b) ON t.k = s.a "
    "WHEN MATCHED THEN UPDATE SET n = t.n + 1 WHEN NOT MATCHED THEN INSERT VALUES (a, s.b, 0);",
]
RECORDS = 16


def random_records(seed):
    chance = random.Random(seed)
    records = []
    for _ in range(RECORDS):
        record = [str(chance.randrange(6)), chance.choice(["a", "A", "b", "b ", ""]), chance.choice("11227")]
        if chance.random() < 0.3:
            field, value = chance.choice(
                [(0, ""), (0, "x"), (0, "2.5"), (0, "99999999999"), (1, "abc"), (2, "y")]
            )
            record[field] = value
        records.append(record)
    return records


def outcomes(result):
    return re.findall(r"(?m)^ \*\*\* (\w+ completed\..*|(?:Failure|Error) \d+)", result.stdout)


def compare(work, batched, single, opening="", closing_text=""):
    """Each is a script's body, for tables of its own. Only the first may reach the fold."""
    results = []
    for name, body in (("batched", batched), ("single", single)):
        script = f".SET ERROROUT STDOUT\n.LOGON h/u,p\n{TABLES}{opening}{body}{closing_text}\n.QUIT 0\n"
        results.append(work.run("bteq", stdin=script.format(name=name)))
    assert outcomes(results[0]) == outcomes(results[1])
    assert {"completed", "Failure" if "ANSI" not in opening else "Error"} <= set(
        re.findall(r"\w+", str(outcomes(results[0])))
    )
    for table in ("keyed", "set"):
        assert work.rows(f"batched_{table}") == work.rows(f"single_{table}") != []
    # Only the fold's messages start with the table.
    assert [bool(re.search(r"\(\w+\.\w+_keyed: ", result.stdout)) for result in results] == [True, False]


MODES = {
    "plain": ("", ""),
    "brackets": ("BT;\n", "ET;"),
    "ansi": (".LOGOFF\n.SET SESSION TRANSACTION ANSI\n.LOGON h/u,p\n", "COMMIT;"),
}


@pytest.mark.parametrize("mode", MODES)
def test_batched_imports_equal_single_requests(work, mode):
    batched = single = ""
    for number, request in enumerate(REQUESTS if mode == "plain" else [INSERT_SET + INSERT, INSERT]):
        work.write(f"{number}.txt", "".join("|".join(record) + "\n" for record in random_records(number)))
        opening = f".IMPORT VARTEXT FILE = {number}.txt\n" + "BT;\n" * (mode == "brackets")
        batched += f"{opening}.REPEAT *\n{USING}{request}\n{MODES[mode][1]}\n"
        single += opening + f"{USING}{request}\n" * RECORDS + f"{MODES[mode][1]}\n"
    compare(work, batched, single, *MODES[mode])


@pytest.mark.parametrize("mode", MODES)
def test_runs_of_inserts_equal_single_requests(work, mode):
    chance = random.Random(7)
    lines = []
    for number in range(28):
        table = chance.choice(["keyed", "keyed", "set"])
        text = "abc" if number == 9 else "a"
        lines.append(f"INSERT INTO {{name}}_{table} VALUES ({chance.randrange(16)}, '{text}', 1);\n")
        if number > 14:
            lines.append(
                f".IF ERRORCODE <> 0 THEN DELETE FROM {{name}}_keyed WHERE k = {chance.randrange(16)};\n"
            )
    compare(work, "".join(lines), ".REMARK apart\n".join(lines), *MODES[mode])


def test_requests_run_as_they_arrive_and_a_signal_undoes_the_open_one(work):
    work.run("mkfifo script")
    job = work.start("exec bteq < script")
    with open(work.folder / "script", "w", buffering=1) as script:
        script.write(".LOGON h/u,p\nCREATE TABLE t (k INTEGER);\nINSERT INTO t VALUES (1);\n")
        job.wait_for("One row added")
        assert "1" in work.run("longshore sql --csv -e 'SELECT k FROM t'").stdout
        script.write(
            "BT;\nDELETE t;\nWITH RECURSIVE r (n) AS (SELECT k FROM (SELECT 1 AS k) AS o\n"
            "UNION ALL SELECT n FROM r) SELECT COUNT(*) FROM r;\n"
        )
        job.wait_for("SELECT COUNT")
        job.signal(signal.SIGTERM)
        wait_until(lambda: not job.running, "it ends")
    assert job.wait().code == 8
    assert work.rows("t") == ["1"]


@pytest.mark.engines("duckdb")
def test_terminal(work):
    with closing(Terminal(work, "bteq")) as terminal:
        terminal.type(".LOGON h/u,hush", "bteq> ")
        terminal.type("SELECT no_such_function(1);", "bteq> ")
        terminal.expect("Failure 3706")
        terminal.type("SELECT 6 *", "bteq> ")
        terminal.type("7;", "...> ")
        terminal.expect("42")
        terminal.type("SELECT 40 + 3;", "bteq> ")
        terminal.expect("43")
        terminal.type(UP, "bteq> ")
        terminal.expect("43")
        terminal.type(".QUIT 3", "bteq> ")
        terminal.expect("RC (return code) = 3")
        assert terminal.wait() == 3
