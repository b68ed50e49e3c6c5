"""TPump beside other users of its table."""

import os

import pytest
from harness.workspace import wait_until

TABLE = "CREATE TABLE t (k INTEGER NOT NULL, n INTEGER) UNIQUE PRIMARY INDEX (k);"


def write_job(work, options="", source="in.txt", assignment="n = n + :d"):
    work.write(
        "job.tp",
        f"""
        .LOGTABLE t_log;
        .LOGON host/user,secret;
        .BEGIN LOAD SESSIONS 2 ERRORTABLE errs {options};
        .LAYOUT l; .FIELD k * VARCHAR(10) KEY; .FIELD d * VARCHAR(10);
        .DML LABEL add DO INSERT FOR MISSING UPDATE ROWS;
        UPDATE t SET {assignment} WHERE k = :k;
        INSERT INTO t (k, n) VALUES (:k, :d);
        .IMPORT INFILE {source} FORMAT VARTEXT '|' LAYOUT l APPLY add;
        .END LOAD;
        .LOGOFF;
        """,
    )


def total(work):
    return int(work.run("longshore sql --csv -e 'SELECT COALESCE(SUM(n), 0) FROM t'").stdout.split()[-1])


def wait_until_blocked(work):
    waiting = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    wait_until(lambda: work.query(waiting), "TPump waits for a row")


def test_records_of_an_open_pipe_become_visible(work):
    work.sql(TABLE)
    write_job(work, "LATENCY 1", "pipe")
    os.mkfifo(work.folder / "pipe")
    job = work.start("tpump < job.tp")
    with open(work.folder / "pipe", "w") as pipe:
        for sent in (1, 2, 3):
            print("7|1", file=pipe, flush=True)
            wait_until(lambda sent=sent: total(work) == sent, f"record {sent} is visible")
    job.wait().expect(0)


@pytest.mark.engines("duckdb")
def test_a_throttled_job_lets_others_into_the_file(work):
    work.sql(TABLE)
    work.write("in.txt", "7|1\n" * 100_000)
    write_job(work, "RATE 600")
    job = work.start("tpump < job.tp")
    first = wait_until(lambda: total(work), "a record is visible")
    wait_until(lambda: total(work) > first, "the job goes on")
    assert job.running


@pytest.mark.engines("plain")
def test_another_writers_update_and_insert_are_not_lost(work):
    work.sql(TABLE + "INSERT INTO t VALUES (1, 0);")
    for record, change in (("1|1", "UPDATE t SET n = n + 10"), ("2|1", "INSERT INTO t VALUES (2, 10)")):
        work.write("in.txt", record + "\n")
        write_job(work)
        other = work.database.connect()
        other.query("BEGIN; " + change)
        job = work.start("tpump < job.tp")
        wait_until_blocked(work)
        other.query("COMMIT")
        other.close()
        job.wait().expect(0)
    assert work.rows("t") == ["1|11", "2|11"]
    assert "errs" not in work.tables()


@pytest.mark.engines("plain")
def test_a_deadlock_is_retried(work):
    work.sql(TABLE + "INSERT INTO t VALUES (1, 0); INSERT INTO t VALUES (2, 0);")
    work.write("in.txt", "1|1\n2|1\n")
    write_job(work)
    other = work.database.connect()
    # Whoever looks for a deadlock first is its victim, so the other writer does not look.
    other.query("SET deadlock_timeout = '1h'; BEGIN; UPDATE t SET n = n + 10 WHERE k = 2")
    work.query(f"ALTER DATABASE {work.query('SELECT current_database()')[0][0]} SET deadlock_timeout = '3s'")
    job = work.start("tpump -v < job.tp")
    wait_until_blocked(work)
    other.query("UPDATE t SET n = n + 10 WHERE k = 1; COMMIT")
    other.close()
    assert "Trying again after" in job.wait().expect(0).stdout
    assert work.rows("t") == ["1|11", "2|11"]


@pytest.mark.engines("plain")
def test_blind_upsert_waits_for_another_writers_row(work):
    work.sql(TABLE)
    work.write("in.txt", "1|1\n2|1\n")
    write_job(work, assignment="n = :d")
    other = work.database.connect()
    other.query("BEGIN; INSERT INTO t VALUES (2, 10)")
    job = work.start("tpump < job.tp")
    wait_until_blocked(work)
    other.query("COMMIT")
    other.close()
    assert job.wait().expect(0).activity() == [("U", 1), ("I", 1)]
    assert work.rows("t") == ["1|1", "2|1"]


@pytest.mark.engines("plain")
def test_unique_generated_column_keeps_different_keys_in_order(work):
    work.query(
        "CREATE TABLE t (k integer PRIMARY KEY, n integer,"
        " half integer GENERATED ALWAYS AS (n / 2) STORED UNIQUE)"
    )
    work.write("in.txt", "".join(f"{key}|{key}\n" for key in range(200)))
    write_job(work, "PACK 50")
    work.run("tpump < job.tp", env={"LONGSHORE_EXACT_CHECKPOINTS": 1})
    assert work.rows("t", "k") == sorted(str(key) for key in range(0, 200, 2))
