"""A run resumes only into the world that the last one left. test_day_after.py mixes these cases."""

import json
import os

import pytest

from harness.databases import DuckdbDatabase
from harness.small_jobs import (
    GATE,
    ROWS,
    TABLES,
    again,
    assert_refused,
    fastload,
    mload,
    open_gate,
    run,
    tpump,
)
from harness.workspace import wait_until


def listed(work):
    (job,) = json.loads(work.run("longshore jobs --json").stdout)
    return job


@pytest.fixture(autouse=True)
def tables(work):
    work.sql(TABLES)
    work.write("in.txt", "1|a\n2|a\n")


@pytest.mark.parametrize(
    "change, words",
    [
        ("DROP TABLE t", "t was dropped"),
        ("DROP TABLE t; CREATE TABLE t (k INTEGER, v VARCHAR(9))", "dropped and made again"),
        ("DELETE FROM t", "t was emptied"),
        ("DELETE FROM t WHERE k = 1", "fewer than the 2"),
        ("DELETE FROM t; INSERT INTO t VALUES (1, 'b'), (2, 'b')", "emptied and filled again"),
        ("DROP TABLE et_t", "et_t was dropped"),
        ("DELETE FROM et_t", "et_t was emptied"),
    ],
)
def test_finished_task_whose_rows_are_gone_is_refused(work, change, words):
    work.write("in.txt", "1|a\nx|a\n2|a\n")
    run(work, mload(), GATE, code=12)
    open_gate(work)
    work.query(change)
    assert_refused(run(work, mload(), GATE, code=12), words)
    job = listed(work)
    assert (job["records"], job["errors"]) == (3, 1) and words in job["error"]


def test_rows_that_others_add_or_repair_do_not_stop_a_job(work):
    run(work, mload(), GATE, code=12)
    open_gate(work)
    work.query("INSERT INTO t VALUES (3, 'b'); UPDATE t SET v = 'c' WHERE k = 1")
    run(work, mload(), GATE)
    assert work.rows("t") == ["1|c", "2|a", "3|b"]


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM t;",
        "DROP TABLE t;",
        "DROP TABLE t; CREATE TABLE t (k INTEGER); INSERT INTO t VALUES (1);",
        "RENAME TABLE t TO moved; CREATE TABLE t AS moved WITH DATA;",
        "EXEC m;",
        "CREATE VIEW w AS SELECT * FROM t; DELETE FROM w;",
        ".SYSTEM 'longshore sql -e \"DELETE FROM t\"';",
        "UPDATE t SET v = 'b'; ALTER TABLE t ADD extra INTEGER;",
        ".BEGIN DELETE MLOAD TABLES t; DELETE FROM t; .END MLOAD;",
        "DROP TABLE et_t;",
        again("in.txt"),
    ],
    ids=lambda change: change[:24],
)
def test_what_the_job_did_itself_is_no_change(work, change):
    work.write("in.txt", "1|a\nx|a\n2|a\n")
    work.sql("CREATE MACRO m AS (DELETE FROM t WHERE k = 1; INSERT INTO t VALUES (5, 'm'););")
    steps = ["DELETE FROM t;", mload(), change, GATE]
    run(work, *steps, code=12)
    open_gate(work)
    assert "starts over" not in run(work, *steps).stderr


@pytest.mark.parametrize("clearing", ["DELETE FROM t;", "DELETE FROM t WHERE v = 'a';"])
def test_table_filled_after_it_was_cleared_is_cleared_again(work, clearing):
    run(work, clearing, GATE, mload(), code=12)
    open_gate(work)
    work.query("INSERT INTO t VALUES (1, 'a')")
    assert "starts over from the top: table" in run(work, clearing, GATE, mload()).stderr
    assert work.rows("t") == ROWS


def test_job_does_not_start_over_if_that_would_apply_a_statement_twice(work):
    steps = ["INSERT INTO kept VALUES (1, 'once');", "DELETE FROM t;", GATE, mload()]
    run(work, *steps, code=12)
    open_gate(work)
    work.query("INSERT INTO t VALUES (9, 'b')")
    assert_refused(run(work, *steps, code=12), "filled by others")
    work.query("DELETE FROM t")
    run(work, *steps)
    assert (work.rows("kept"), work.rows("t")) == (["1|once"], ROWS)


@pytest.mark.parametrize("repair", ["file", "script"])
def test_update_in_front_of_a_repaired_load_runs_once(work, repair):
    work.query("INSERT INTO kept VALUES (1, 'balance')")
    update = "UPDATE kept SET k = k + 1;"
    run(work, update, mload("late.txt"), code=12)
    work.write("late.txt" if repair == "file" else "in.txt", "1|a\n2|a\n")
    run(work, update, mload("late.txt" if repair == "file" else "in.txt"))
    assert (work.rows("kept"), work.rows("t")) == (["2|balance"], ROWS)


@pytest.mark.parametrize(
    "steps, words",
    [
        (["INSERT INTO kept VALUES (1, '&day');"], "a value that it accepts has changed"),
        (["DATABASE &day;", mload(), "DATABASE logs;"], "name the database tue"),
    ],
    ids=["sql", "database"],
)
def test_todays_value_does_not_pass_for_the_earlier_one(work, steps, words):
    work.sql("CREATE DATABASE logs; CREATE DATABASE mon; CREATE TABLE mon.t AS t WITH NO DATA;")
    steps = [".ACCEPT day FROM ENV VAR DAY;", *steps, "INSERT INTO absent VALUES (1);"]
    run(work, *steps, code=12, DAY="mon")
    assert_refused(run(work, *steps, code=12, DAY="tue"), words)


def test_a_later_days_file_gets_that_days_date(work):
    monday, tuesday = {"TZ": "<-12>12"}, {"TZ": "<+14>-14"}
    work.sql("CREATE TABLE began (moment TIMESTAMP);")
    start = """CREATE TABLE d (k INTEGER, v VARCHAR(9), given DATE, made DATE DEFAULT CURRENT_DATE);
               INSERT INTO began VALUES (CURRENT_TIMESTAMP);"""
    task = (
        mload().replace("TABLES t", "TABLES d").replace("t VALUES (:k, :v", "d (k, v, given) (:k, :v, DATE")
    )
    run(work, start, GATE, task, code=12, **monday)
    open_gate(work)
    work.write("in.txt", "3|tue\n")
    run(work, start, GATE, task, **tuesday)
    ((first_day,),) = work.query("SELECT CAST(moment AS DATE) FROM began")
    ((key, given, made),) = work.query("SELECT k, given, made FROM d")
    assert key == "3" and given == made > first_day


DATED = """CREATE VIEW today AS SELECT DATE AS d; CREATE VIEW also_today AS SELECT d FROM today;
CREATE MACRO open_day AS (INSERT INTO kept SELECT d, 'open' FROM also_today;);
CREATE MULTISET TABLE runs (v VARCHAR(9), d DATE DEFAULT CURRENT_DATE);
CREATE VIEW run_names AS SELECT v FROM runs;
CREATE MACRO open_on (d DATE DEFAULT DATE) AS (INSERT INTO kept VALUES (:d, 'open'););
CREATE DATABASE ctl; CREATE VIEW ctl.run_day AS SELECT DATE AS d;"""


@pytest.mark.parametrize(
    "opening",
    [
        "INSERT INTO kept VALUES (CURRENT_DATE, 'open');",
        "INSERT INTO kept VALUES (DATE, 'open');",
        "INSERT INTO runs VALUES ('open', CAST(CURRENT_TIMESTAMP AS DATE));",
        "INSERT INTO runs VALUES ('open', CAST(CURRENT_TIMESTAMP - INTERVAL '1' DAY AS DATE));",
        "INSERT INTO runs VALUES ('open', CURRENT_TIMESTAMP);",
        "INSERT INTO runs (d, v) SELECT CURRENT_TIMESTAMP(0), 'open';",
        "INSERT INTO runs SELECT s.*, CURRENT_TIMESTAMP FROM (SELECT 'open' AS v) AS s;",
        "INSERT INTO runs VALUES ('open', NULL); UPDATE runs SET d = CURRENT_TIMESTAMP;",
        "INSERT INTO kept SELECT d, 'open' FROM also_today;",
        "INSERT INTO runs SELECT 'open', d FROM foreign_today;",
        "INSERT INTO kept SELECT d, 'open' FROM ctl.run_day;",
        "EXEC open_day;",
        "EXEC open_on;",
        "INSERT INTO runs (v) VALUES ('open');",
        "INSERT INTO runs VALUES ('open', DEFAULT);",
        "INSERT INTO run_names VALUES ('open');",
        "UPDATE runs SET d = NULL WHERE v = 'open' ELSE INSERT INTO runs (v) VALUES ('open');",
        "INSERT INTO kept VALUES (1, TO_CHAR(CURRENT_TIMESTAMP, 'YYYYMMDD'));",
        "CREATE VOLATILE TABLE w AS (SELECT DATE AS d) WITH DATA ON COMMIT PRESERVE ROWS;"
        "INSERT INTO kept (1, 'a');",
        "CREATE VOLATILE TABLE kept (k INTEGER); DROP TABLE kept; INSERT INTO kept (1, 'a');"
        "CREATE VOLATILE TABLE w AS (SELECT DATE AS d) WITH DATA ON COMMIT PRESERVE ROWS;"
        "INSERT INTO passed (1);",
        ".SYSTEM 'date +%Y%m%d > d.txt'; .ACCEPT day FROM FILE d.txt; INSERT INTO kept VALUES (1, 'open');",
    ],
)
def test_steps_that_share_a_date_are_not_given_two(work, opening):
    monday, tuesday = {"TZ": "<-12>12"}, {"TZ": "<+14>-14"}
    work.sql(DATED)
    work.query("CREATE VIEW foreign_today AS SELECT CURRENT_DATE AS d")
    steps = [opening, GATE, mload()]
    close = "UPDATE kept SET v = 'done' WHERE k = CAST(CURRENT_DATE AS INTEGER);"
    run(work, *steps, close, code=12, **monday)
    open_gate(work)
    work.write("in.txt", "3|tue\n")
    assert_refused(run(work, *steps, close, code=12, **tuesday), "would still use the date of")
    assert work.rows("t") == []
    work.run("longshore jobs --abandon lg")
    run(work, *steps, close, **tuesday)
    assert work.rows("t") == ["3|tue"]


def test_date_that_no_finished_step_has_used_is_no_cause_to_refuse(work):
    os.utime(work.write("tag.txt", "'a'\n"), (0, 0))
    start = ".SYSTEM 'true'; .ACCEPT tag FROM FILE tag.txt; INSERT INTO kept VALUES (1, '&tag');"
    steps = [start, GATE, mload(), "CREATE VOLATILE TABLE w AS (SELECT DATE AS d) WITH DATA;"]
    run(work, *steps, code=12, TZ="<-12>12")
    open_gate(work)
    work.write("in.txt", "3|tue\n")
    run(work, *steps, TZ="<+14>-14")
    assert work.rows("t") == ["3|tue"] and work.rows("kept") == ["1|a"]


@pytest.mark.parametrize("value, code", [("DATE", 12), ("1", 0)])
def test_tpt_steps_that_share_a_date_are_not_given_two(work, value, code):
    work.write(
        "job.tpt",
        f"""DEFINE JOB day (DEFINE SCHEMA s (k VARCHAR(9), v VARCHAR(9));
        STEP one (APPLY 'INSERT INTO kept VALUES ({value}, ''open'');', '{GATE}' TO OPERATOR ($DDL););
        STEP two (APPLY $INSERT TO OPERATOR ($UPDATE ATTR (TargetTable = 't'))
                  SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt',
                                                               Format = 'Delimited'));););""",
    )
    work.run("tbuild -f job.tpt day", env={"TZ": "<-12>12"}, code=12)
    open_gate(work)
    work.write("in.txt", "3|tue\n")
    tuesday = work.run("tbuild -f job.tpt day", env={"TZ": "<+14>-14"}, code=code)
    assert ("would still use the date of" in tuesday.stdout + tuesday.stderr) == (code == 12)
    assert work.rows("t") == ([] if code else ["3|tue"]) and len(work.rows("kept")) == 1


@pytest.mark.engines("duckdb", "plain")
def test_rows_backed_out_from_among_older_ones_are_missed(work):
    work.query("INSERT INTO t VALUES (7, 'old'), (8, 'old'), (9, 'old')")
    run(work, mload(), GATE, code=12)
    open_gate(work)
    work.query("DELETE FROM t WHERE v = 'a'")
    assert_refused(run(work, mload(), GATE, code=12), "has lost the job's changes")


@pytest.mark.engines("plain")
def test_rows_that_went_with_their_partition_are_missed(work):
    work.query(
        """DROP TABLE t; CREATE TABLE t (k integer, v varchar(9)) PARTITION BY LIST (v);
        CREATE TABLE t_old PARTITION OF t DEFAULT; CREATE TABLE t_new PARTITION OF t FOR VALUES IN ('a');
        INSERT INTO t SELECT i, 'old' FROM generate_series(10, 900) i"""
    )
    run(work, mload(), GATE, code=12)
    open_gate(work)
    work.query("TRUNCATE t_new")
    assert_refused(run(work, mload(), GATE, code=12), "has lost the job's changes")


@pytest.mark.engines("duckdb", "plain")
@pytest.mark.parametrize(
    "copy",
    [
        "INSERT INTO kept SELECT * FROM t;",
        "MERGE INTO kept USING t ON kept.k = t.k WHEN NOT MATCHED THEN INSERT (t.k, t.v);",
    ],
    ids=["insert", "merge"],
)
def test_copied_rows_that_were_backed_out_are_missed(work, copy):
    work.query("INSERT INTO kept VALUES (7, 'old'), (8, 'old'), (9, 'old')")
    steps = ["DELETE FROM t;", mload(), copy, GATE]
    run(work, *steps, code=12)
    open_gate(work)
    work.query("DELETE FROM kept WHERE v = 'a'")
    assert_refused(run(work, *steps, code=12), "kept has lost the job's changes")


@pytest.mark.parametrize(
    "purge",
    [
        "DELETE FROM kept;",
        "DELETE FROM shown;",
        "UPDATE kept SET v = 'done';",
        ".BEGIN DELETE MLOAD TABLES kept; DELETE FROM kept; .END MLOAD;",
    ],
    ids=["delete", "view", "update", "task"],
)
def test_rows_that_a_source_has_gained_are_not_purged_uncopied(work, purge):
    work.sql("INSERT INTO kept VALUES (5, 'mon'); CREATE VIEW shown AS SELECT * FROM kept;")
    steps = [mload(), "INSERT INTO t SELECT * FROM shown;", GATE, ".SYSTEM 'true';", purge]
    run(work, *steps, code=12)
    open_gate(work)
    work.query("INSERT INTO kept VALUES (6, 'tue')")
    for _ in range(2):
        assert_refused(run(work, *steps, code=12), "kept has gained rows")
    assert work.rows("kept") == ["5|mon", "6|tue"]
    work.query("DELETE FROM kept WHERE k = 6")
    run(work, *steps)
    assert work.rows("t") == [*ROWS, "5|mon"]


@pytest.mark.parametrize(
    "purge, change",
    [
        ("DELETE FROM shown;", "UPDATE kept SET v = 'tue' WHERE k = 5"),
        ("DROP TABLE kept;", "UPDATE kept SET v = 'MON' WHERE k = 5"),
        (
            ".BEGIN DELETE MLOAD TABLES kept; DELETE FROM kept WHERE k < 9; .END MLOAD;",
            "DELETE FROM kept WHERE k > 4; INSERT INTO kept VALUES (5, 'tue')",
        ),
    ],
    ids=["view", "drop", "task"],
)
def test_source_rows_that_were_changed_are_not_purged_uncopied(work, purge, change):
    work.sql("INSERT INTO kept VALUES (5, 'mon'); INSERT INTO kept VALUES (6, 'mon');")
    work.sql("CREATE VIEW shown AS SELECT * FROM kept;")
    steps = [mload(), "INSERT INTO t SELECT * FROM kept;", "INSERT INTO kept VALUES (4, 'own');", GATE, purge]
    run(work, *steps, code=12)
    open_gate(work)
    work.query(change)
    changed = work.rows("kept")
    assert_refused(run(work, *steps, code=12), "kept has rows that were updated or replaced")
    assert work.rows("kept") == changed
    work.query("DELETE FROM kept WHERE k = 5")  # which loses nothing that was not copied
    run(work, *steps)
    assert work.rows("t") == [*ROWS, "5|mon", "6|mon"]


@pytest.mark.parametrize(
    "trim",
    [
        "DELETE FROM kept WHERE k = 9;",
        ".BEGIN DELETE MLOAD TABLES kept; DELETE FROM kept WHERE k = 9; .END MLOAD;",
    ],
)
@pytest.mark.parametrize(
    "change", ["INSERT INTO kept VALUES (6, 'tue')", "UPDATE kept SET v = 'tue' WHERE k = 5"]
)
def test_source_is_still_watched_after_the_job_has_trimmed_it(work, trim, change):
    work.query("INSERT INTO kept VALUES (4, 'mon'), (5, 'mon'), (9, 'old')")
    steps = ["INSERT INTO passed SELECT k FROM kept;", trim, mload(), GATE, "DELETE FROM kept;"]
    run(work, *steps, code=12)
    open_gate(work)
    work.query(change)
    assert_refused(run(work, *steps, code=12), "kept has", "copied from it")


@pytest.mark.parametrize("purge", ["{}", ".BEGIN DELETE MLOAD TABLES kept; {} .END MLOAD;"])
def test_new_keys_do_not_purge_rows_that_were_not_copied(work, purge):
    work.query("INSERT INTO kept VALUES (5, 'a'), (6, 'b'); CREATE TABLE chosen AS SELECT 5 AS k")
    rows = "FROM kept WHERE k IN (SELECT k FROM chosen);"
    steps = [mload(), f"INSERT INTO t SELECT * {rows}", GATE, purge.format(f"DELETE {rows}")]
    run(work, *steps, code=12)
    open_gate(work)
    work.query("INSERT INTO chosen VALUES (6)")
    assert_refused(run(work, *steps, code=12), "chosen has gained rows")
    assert work.rows("kept") == ["5|a", "6|b"]


def test_rejects_of_an_unfinished_job_do_not_become_old(work):
    work.write("in.txt", "1|a\nx|a\n")
    work.write("other.txt", "3|a\n")
    run(work, mload(), again("late.txt"), code=12)
    run(work, mload("other.txt"), log="other")
    work.run("longshore rejects t --clear")
    work.write("late.txt", "2|a\ny|a\n")
    run(work, mload(), again("late.txt"))
    assert work.run("longshore rejects t --records").stdout == "x|a\ny|a\n"


def test_record_that_two_tasks_refuse_is_written_once(work):
    work.write("in.txt", "1|a\nx|a\nx|a\n")
    run(work, mload(), again("in.txt"))
    assert work.run("longshore rejects t --records").stdout == "x|a\nx|a\n"


def test_row_that_became_ready_is_not_marked_without_being_copied(work):
    work.query("INSERT INTO kept VALUES (5, 'ready'), (6, 'draft'), (7, 'draft')")
    mark = "UPDATE kept SET v = 'sent' WHERE v = 'ready';"
    steps = [mload(), "INSERT INTO t SELECT * FROM kept WHERE v = 'ready';", GATE, mark]
    run(work, *steps, code=12)
    open_gate(work)
    work.query("UPDATE kept SET v = 'ready' WHERE k = 6")
    assert_refused(run(work, *steps, code=12), "kept has rows that were updated")
    assert work.rows("kept") == ["5|ready", "6|ready", "7|draft"]


@pytest.mark.parametrize(
    "load", [mload(), "INSERT INTO t VALUES (1, 'a'); INSERT INTO t VALUES (2, 'a');"], ids=["task", "sql"]
)
def test_own_rows_do_not_count_as_put_back_behind_a_view(work, load):
    work.sql("CREATE VIEW shown AS SELECT * FROM t;")
    steps = ["DELETE FROM shown WHERE v = 'a';", load, GATE]
    run(work, *steps, code=12)
    open_gate(work)
    run(work, *steps)
    assert work.rows("t") == ROWS


def test_others_may_update_a_control_table_that_the_job_reads_and_updates(work):
    work.query("INSERT INTO kept VALUES (5, 'mine'), (6, 'theirs')")
    own = "UPDATE kept SET v = 'done' WHERE k = 5;"
    steps = [mload(), "INSERT INTO t SELECT * FROM kept WHERE k = 5;", GATE, own]
    run(work, *steps, code=12)
    open_gate(work)
    work.query("UPDATE kept SET v = 'busy' WHERE k = 6")
    run(work, *steps)
    assert work.rows("kept") == ["5|done", "6|busy"]


OLDEST = "DELETE FROM kept WHERE k = (SELECT MIN(k) FROM kept);"


@pytest.mark.parametrize(
    "step, rows",
    [
        ("DELETE FROM kept WHERE k NOT IN (SELECT k FROM gate); DELETE FROM gate;", ["1|a"]),
        (OLDEST, ["2|b", "3|c"]),
        ("DELETE kept FROM kept, (SELECT MIN(k) m FROM kept) d WHERE kept.k = d.m;", ["2|b", "3|c"]),
        ("DELETE FROM oldest;", ["2|b", "3|c"]),
        ("RENAME VIEW oldest TO eldest;", ["1|a", "2|b", "3|c"]),
        ("DROP TABLE gate; .IF &SYSRC <> 0 THEN; .LOGOFF; .ENDIF;", ["1|a", "2|b", "3|c"]),
        (
            ".BEGIN DELETE MLOAD TABLES kept; DELETE FROM kept WHERE k < 3; .END MLOAD;"
            ".IF &SYSDELCNT = 0 THEN; .LOGOFF; .ENDIF;",
            ["3|c"],
        ),
        (f".BEGIN DELETE MLOAD TABLES kept; {OLDEST} .END MLOAD;", ["2|b", "3|c"]),
        (
            "ALTER TABLE kept ADD w INTEGER; ALTER TABLE kept DROP w; ALTER TABLE kept RENAME v TO w;",
            ["1|a", "2|b", "3|c"],
        ),
        ("CREATE INDEX (v) ON kept; CREATE TABLE copied AS kept WITH DATA;", ["1|a", "2|b", "3|c"]),
    ],
    ids=["keys", "oldest", "derived", "view", "rename", "code", "count", "task", "columns", "create"],
)
def test_late_file_does_not_repeat_steps_that_cannot_run_twice(work, step, rows):
    work.query("INSERT INTO kept VALUES (1, 'a'), (2, 'b'), (3, 'c')")
    work.sql("CREATE VIEW oldest AS SELECT * FROM kept WHERE k = (SELECT MIN(k) FROM kept);")
    run(work, step, mload("late.txt"), code=12)
    work.write("late.txt", "1|a\n2|a\n")
    run(work, step, mload("late.txt"))
    assert (work.rows("kept"), work.rows("t")) == (rows, ROWS)


@pytest.mark.parametrize(
    "step, rows",
    [
        ("DELETE FROM t WHERE k IN (SELECT k FROM kept);", ["3|a"]),
        (".BEGIN DELETE MLOAD TABLES t; DELETE FROM t WHERE t.k = kept.k; .END MLOAD;", ["3|a"]),
        ("UPDATE t SET v = kept.v WHERE t.k = kept.k;", None),
    ],
    ids=["subquery", "task", "update"],
)
def test_table_that_chose_the_rows_of_a_finished_step_is_input(work, step, rows):
    work.query("INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'a'); INSERT INTO kept VALUES (1, 'mon')")
    run(work, step, GATE, code=12)
    open_gate(work)
    work.query("DELETE FROM kept; INSERT INTO kept VALUES (2, 'tue')")
    result = run(work, step, GATE, code=0 if rows else 12)
    assert "kept was filled again" in result.stderr
    assert work.rows("t") == (rows or ["1|mon", "2|a", "3|a"])


@pytest.mark.parametrize(
    "utility, task",
    [
        ("mload", mload(options="CHECKPOINT 60")),
        ("fastload", fastload("t", "END LOADING;").replace("e2;", "e2 CHECKPOINT 60;")),
        ("tpump", tpump("in.txt", options="ERRORTABLE et PACK 20")),
    ],
    ids=["mload", "fastload", "tpump"],
)
def test_one_task_reads_its_input_in_one_character_set(work, utility, task):
    records = "".join(f"{k}|é\n" for k in range(100))
    options = {"utility": utility, "LONGSHORE_EXACT_CHECKPOINTS": "1"}
    work.write("in.txt", records + "broken\n")
    run(work, task, code=12, LONGSHORE_CHARSET="LATIN1", **options)
    assert listed(work)["records"] <= 101
    work.write("in.txt", records + "100|é\n")
    result = run(work, task, code=12 if utility == "tpump" else 0, **options)
    assert "the setting charset is UTF8" in result.stderr
    if utility == "tpump":
        run(work, task, LONGSHORE_CHARSET="latin1", **options)
    assert work.query("SELECT v, count(*) FROM t GROUP BY v") == [
        ("Ã©" if utility == "tpump" else "é", "101")
    ]


def test_failed_fastload_is_listed_with_the_record_that_stopped_it(work):
    work.write("in.txt", "1|a\nbroken\n" + "2|a\n" * 50)
    run(work, fastload("t", "END LOADING;"), code=12, utility="fastload")
    assert listed(work)["records"] == 2


@pytest.mark.engines("plain")
@pytest.mark.parametrize(
    "utility, table, words",
    [
        ("fastload", '"longshore_shadow$public$t"', "no longer has its 100 rows"),
        ("fastload", "e1", "e1 was emptied"),
        ("mload", "et_t", "et_t was emptied"),
    ],
)
def test_own_table_that_is_emptied_under_a_running_job_stops_it(work, utility, table, words):
    os.mkfifo(work.folder / "pipe")
    script = {
        "mload": f".LOGTABLE lg; .LOGON h/u,p; {mload('pipe', 'CHECKPOINT 60')}",
        "fastload": "LOGON h/u,p;"
        + fastload("t", "END LOADING;").replace("e2;", "e2 CHECKPOINT 60;").replace("in.txt", "pipe"),
    }
    work.write("job", script[utility])
    job = work.start(f"LONGSHORE_EXACT_CHECKPOINTS=1 {utility} < job")
    with open(work.folder / "pipe", "w") as pipe:
        pipe.write("x|a\n" + "".join(f"{k}|a\n" for k in range(100)))
        pipe.flush()
        name = table.strip('"')
        wait_until(lambda: name in work.tables() and work.rows(table), "a checkpoint")
        work.query(f"DELETE FROM {table}")
    result = job.wait()
    assert result.code == 12 and words in result.stderr, result
    assert work.rows("t") == []


@pytest.mark.parametrize("loads", [True, False])
def test_source_that_has_grown_is_new_input_unless_the_job_has_files(work, loads):
    work.query("INSERT INTO kept VALUES (5, 'mon')")
    steps = ["DELETE FROM t;", mload() * loads, "INSERT INTO t SELECT * FROM kept;", GATE]
    run(work, *steps, code=12)
    open_gate(work)
    work.query("INSERT INTO kept VALUES (6, 'tue')")
    run(work, *steps)
    assert work.rows("t") == ([*ROWS, "5|mon"] if loads else ["5|mon", "6|tue"])


@pytest.mark.parametrize("step", [mload(), "INSERT INTO passed SELECT k FROM t;"], ids=["target", "source"])
def test_view_that_was_replaced_by_others_is_noticed(work, step):
    work.sql("RENAME TABLE t TO a; CREATE VIEW inner_t AS SEL * FROM a; CREATE VIEW t AS SEL * FROM inner_t;")
    steps = [step, "REPLACE VIEW t AS SEL k, v FROM inner_t;", GATE]
    run(work, *steps, code=12)
    assert "cannot resume" not in run(work, *steps, code=12).stderr
    open_gate(work)
    work.sql("REPLACE VIEW inner_t AS SEL * FROM kept")
    assert_refused(run(work, *steps, code=12), "inner_t was replaced")


def test_details_of_rejects_that_are_gone_are_missed(work):
    work.write("in.txt", "1|a\nx|a\n")
    run(work, mload(), GATE, code=12)
    open_gate(work)
    work.query("DELETE FROM et_t_why")
    assert_refused(run(work, mload(), GATE, code=12), "has lost the details of its rejects")


def test_staging_table_filled_again_is_not_skipped(work):
    work.query("INSERT INTO kept VALUES (1, 'mon')")
    steps = ["INSERT INTO t SELECT * FROM kept;", GATE]
    run(work, *steps, code=12)
    open_gate(work)
    work.query("DELETE FROM kept; INSERT INTO kept VALUES (1, 'tue')")
    assert_refused(run(work, *steps, code=12), "kept was filled again")


@pytest.mark.parametrize(
    "statement, code",
    [
        ("CREATE TABLE t (k INTEGER);", 0),
        ("RENAME TABLE kept TO t;", 12),
        ("CREATE TABLE t AS kept WITH DATA;", 12),
    ],
)
def test_3803_is_not_forgiven_where_rows_would_be_missing(work, statement, code):
    assert "3803" in run(work, statement, code=code).stdout


def test_table_made_by_others_behind_a_finished_drop_names_the_way_out(work):
    steps = [
        "DROP TABLE t;",
        GATE,
        "CREATE TABLE t (k INTEGER, v VARCHAR(9));",
        fastload("t", "END LOADING;"),
    ]
    run(work, *steps, utility="fastload", code=12)
    open_gate(work)
    work.sql("CREATE TABLE t (k INTEGER)")
    assert_refused(run(work, *steps, utility="fastload", code=12), "already exists")


def test_backup_is_not_taken_again_from_the_emptied_table(work):
    work.query("INSERT INTO t VALUES (9, 'old')")
    steps = ["DELETE FROM kept;", "INSERT INTO kept SELECT * FROM t;", "DELETE FROM t;", mload()]
    work.write("in.txt", "cut\n")
    run(work, *steps, code=12)
    work.write("in.txt", "1|a\n2|a\n")
    run(work, *steps)
    assert (work.rows("kept"), work.rows("t")) == (["9|old"], ROWS)


def test_rows_moved_to_a_volatile_table_outlast_a_repaired_file(work):
    work.query("INSERT INTO t VALUES (9, 'old')")
    moving = "CREATE VOLATILE TABLE v AS (SELECT * FROM t) WITH DATA ON COMMIT PRESERVE ROWS; DELETE FROM t;"
    steps = [moving, mload(), "INSERT INTO kept SELECT * FROM v;"]
    work.write("in.txt", "cut\n")
    run(work, *steps, code=12)
    work.write("in.txt", "1|a\n2|a\n")
    run(work, *steps)
    assert (work.rows("kept"), work.rows("t")) == (["9|old"], ROWS)


def test_names_that_lead_to_another_database_are_refused(work):
    work.sql("CREATE DATABASE logs; CREATE DATABASE other; CREATE TABLE other.t AS t WITH NO DATA;")
    run(work, mload(), GATE, log="logs.lg", code=12)
    result = run(work, mload(), GATE, log="logs.lg", code=12, LONGSHORE_DATABASE="other")
    assert_refused(result, "now lead to the database other")
    assert "Script altered" not in result.stderr
    open_gate(work)
    run(work, mload(), GATE, log="logs.lg")
    assert (work.rows("t"), work.rows("other.t")) == (ROWS, [])


@pytest.mark.parametrize(
    "steps, words",
    [
        ([mload("&day..txt")], "name the file tue.txt"),
        ([".SYSTEM 'cp &day..txt in.txt';", mload()], "a command"),
        ([mload(), ".IF &SYSINSCNT > 0 THEN;", again("&day..txt"), ".ENDIF;"], "tue.txt"),
    ],
    ids=["file", "command", "branch"],
)
def test_todays_values_name_other_input(work, steps, words):
    work.write("mon.txt", "3|mon\n")
    work.write("tue.txt", "4|tue\n")
    steps = [".ACCEPT day FROM ENV VAR DAY;", *steps, GATE]
    run(work, *steps, code=12, DAY="mon")
    open_gate(work)
    assert_refused(run(work, *steps, code=12, DAY="tue"), words)
    run(work, *steps, DAY="mon")
    run(work, *steps, DAY="tue")
    assert work.rows("t WHERE v <> 'a'") == ["3|mon", "4|tue"]


def test_file_of_values_that_the_job_rewrites_is_no_change(work):
    work.write("name.txt", "'in'\n")
    steps = [".ACCEPT name FROM FILE name.txt;", mload("&name..txt"), ".SYSTEM 'echo 2 > name.txt';", GATE]
    run(work, *steps, code=12)
    open_gate(work)
    run(work, *steps)
    assert work.rows("t") == ROWS


def test_finished_file_is_compared_byte_for_byte(work):
    def deliver(changed):
        path = work.write("in.txt", "".join(f"{k}|{'b' if k == changed else 'a'}\n" for k in range(40_000)))
        os.utime(path, (0, 0))

    deliver(changed=None)
    run(work, mload(), GATE, code=12)
    open_gate(work)
    deliver(changed=1500)
    assert_refused(run(work, mload(), GATE, code=12), "are not those")


def test_tpump_does_not_skip_records_added_to_an_earlier_import(work):
    work.write("next.txt", "3|a\ncut\n")
    run(
        work,
        tpump("in.txt", "next.txt", options="PACK 1"),
        utility="tpump",
        code=12,
        LONGSHORE_EXACT_CHECKPOINTS=1,
    )
    work.write("in.txt", "1|a\n2|a\n9|a\n")
    work.write("next.txt", "3|a\n")
    assert_refused(run(work, tpump("in.txt", "next.txt"), utility="tpump", code=12), "in.txt has grown")


def test_paused_task_does_not_stand_in_for_a_file_that_is_missing(work):
    run(work, mload().replace(".END", ".PAUSE ACQUISITION; .END"), code=4)
    assert "no such file" in run(work, mload("tomorrow.txt"), code=12).stderr
    assert work.rows("t") == []


def test_scripts_of_one_load_may_all_be_repeated(work):
    work.sql("CREATE MULTISET TABLE heap (k INTEGER, v VARCHAR(9)) NO PRIMARY INDEX;")
    first = fastload("heap", "")
    second = first.replace("in.txt", "second.txt")
    last = first.replace("in.txt", "last.txt") + " END LOADING;"
    work.write("second.txt", "3|b\n")
    for _ in range(2):
        run(work, first, utility="fastload", code=4)
        run(work, second, utility="fastload", code=4)
        run(work, last, utility="fastload", code=12)
        work.run("touch in.txt")
    work.run("cp second.txt saved.txt")
    work.write("second.txt", "4|b\n")
    assert_refused(run(work, second, utility="fastload", code=12), "an earlier form of second.txt")
    work.run("cp saved.txt second.txt")
    run(work, second, utility="fastload", code=4)
    run(work, "RECORD 2;", first, utility="fastload", code=4)
    work.write("last.txt", "5|c\n")
    run(work, last, utility="fastload")
    assert work.rows("heap") == [*ROWS, "2|a", "3|b", "5|c"]


def test_one_script_may_add_each_delivery_but_no_grown_file(work):
    work.sql("CREATE MULTISET TABLE heap (k INTEGER, v VARCHAR(9)) NO PRIMARY INDEX;")
    script = fastload("heap", "")
    run(work, script, utility="fastload", code=4)
    work.write("in.txt", "1|a\n2|a\n3|b\n")
    assert_refused(run(work, script, utility="fastload", code=12), "an earlier form of in.txt")
    work.write("in.txt", "3|b\n")
    run(work, script, utility="fastload", code=4)
    run(work, "BEGIN LOADING heap ERRORFILES e1, e2; END LOADING;", utility="fastload")
    assert work.rows("heap") == [*ROWS, "3|b"]


@pytest.mark.parametrize("change", ["rm -f b.csv", "printf 'k,v\\n9,z\\n' > c.csv"])
def test_load_of_a_glob_that_changes_after_a_crash_repeats_no_row(work, change):
    load = "longshore load ?.csv --into t --checkpoint 2"
    for point in work.crash_points():
        work.run("rm -f ?.csv; printf 'k,v\\n1,a\\n2,a\\n3,a\\n' > a.csv; sed s/a/b/ a.csv > b.csv")
        work.query("DELETE FROM t")
        if not work.crash(load, point).killed:
            break
        work.run(change)
        rerun = work.run(load, code=None)
        if rerun.code != 0:
            assert rerun.code == 12
            assert_refused(rerun)
            work.run("longshore jobs --abandon t")
        assert len(set(work.rows("t"))) == len(work.rows("t")), point
    assert point > 10


def test_own_return_code_finishes_the_job_and_says_so(work):
    assert "a rerun would load it again" in run(work, mload(), ".LOGOFF 12;", code=12).stderr
    assert "lg" not in work.tables()


def test_rejects_of_a_paused_load_are_kept_from_other_jobs(work):
    work.write("in.txt", "1|a\nx|a\n")
    run(work, fastload("t", ""), utility="fastload", code=4)
    for drops in ("DROP TABLE e1;", ""):
        other = run(work, drops, fastload("kept", "END LOADING;"), utility="fastload", code=12)
        assert_refused(other, "e1 holds records of the unfinished fastload job")
    run(work, "BEGIN LOADING t ERRORFILES e1, e2; END LOADING;", utility="fastload")
    assert work.run("longshore rejects t --records").stdout == "x|a\n"


@pytest.mark.parametrize("log", ["lg", '"journée"'])
def test_rejects_of_an_unfinished_stream_are_kept_from_other_jobs(work, log):
    work.write("in.txt", "1|a\nx|a\ncut\n")
    task = tpump("in.txt", options="PACK 1 ERRORTABLE et")
    run(work, task, utility="tpump", log=log, code=12, LONGSHORE_EXACT_CHECKPOINTS=1)
    assert_refused(run(work, "DROP TABLE et;", log="other", code=12), "et holds records")


def test_script_that_drops_the_target_may_drop_its_error_tables_first(work):
    work.write("in.txt", "1|a\nx|a\n")
    run(work, fastload("t", ""), utility="fastload", code=4)
    run(work, "DROP TABLE e1; DROP TABLE e2; DROP TABLE t;", utility="fastload")
    assert work.tables() == {"kept", "passed", "gate"}


def test_second_job_does_not_take_the_log_table_of_one_that_changed_rows(work):
    first = ["INSERT INTO kept VALUES (1, 'once');", GATE]
    run(work, *first, code=12)
    assert_refused(run(work, mload(), code=8), "belongs to an unfinished job")
    open_gate(work)
    run(work, *first)
    assert work.rows("kept") == ["1|once"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "making",
    [
        "CREATE VOLATILE TABLE v AS (SELECT * FROM t) WITH DATA ON COMMIT PRESERVE ROWS;",
        "INSERT INTO v SELECT * FROM t;",
    ],
    ids=["volatile", "global temporary"],
)
def test_temporary_table_holds_what_it_held(work, making):
    if "INSERT" in making:
        work.sql("CREATE GLOBAL TEMPORARY TABLE v (k INTEGER, v VARCHAR(9)) ON COMMIT PRESERVE ROWS")
    names = work.tables()
    steps = [
        making,
        "DELETE FROM t;",
        "INSERT INTO v VALUES (8, 'new');",
        mload(),
        "INSERT INTO kept SELECT * FROM v;",
    ]
    for point in work.crash_points(half=work.engine == "duckdb"):
        work.query("DELETE FROM kept; DELETE FROM t; INSERT INTO t VALUES (9, 'old')")
        killed = run(work, *steps, code=None, LONGSHORE_CRASH_AT=point).killed
        if killed:
            run(work, *steps)
        assert (work.rows("kept"), work.rows("t"), work.tables()) == (["8|new", "9|old"], ROWS, names), point
        if not killed:
            break
    assert point > 8


@pytest.mark.parametrize(
    "statement, code",
    [
        ("DROP TABLE absent;", 0),
        ("DROP VIEW absent;", 0),
        ("DELETE FROM absent WHERE k = 1;", 0),
        ("DELETE FROM t WHERE k IN (SELECT k FROM absent);", 12),
        ("DELETE FROM broken;", 12),
        ("INSERT INTO absent VALUES (1);", 12),
        ("INSERT INTO t SELECT * FROM absent;", 12),
        ("UPDATE absent SET k = 1;", 12),
        ("CREATE TABLE copied AS absent WITH DATA;", 12),
        ("RENAME TABLE absent TO renamed;", 12),
    ],
)
def test_3807_is_forgiven_only_for_what_is_dropped_or_emptied(work, statement, code):
    work.sql("CREATE VIEW broken AS SELECT * FROM kept; DROP TABLE kept;")
    assert "3807" in run(work, statement, mload(), code=code).stdout
    assert work.rows("t") == (ROWS if code == 0 else [])


@pytest.mark.parametrize("utility", ["mload", "tpump", "fastload"])
def test_jobs_shows_the_errors_that_stopped_a_job(work, utility):
    work.write("in.txt", "1|a\nx|a\ny|a\nz|a\n2|a\n")
    task = {
        "mload": mload(options="ERRLIMIT 2"),
        "tpump": tpump("in.txt", options="ERRLIMIT 2"),
        "fastload": "ERRLIMIT 3;" + fastload("t", "END LOADING;"),
    }[utility]
    run(work, task, utility=utility, code=12)
    job = listed(work)
    assert (job["records"], job["errors"]) == (5, 3) and "error limit" in job["error"]


def test_jobs_counts_all_the_files_of_a_paused_load(work):
    run(work, fastload("t", "LOGOFF;"), utility="fastload", code=4)
    work.write("next.txt", "3|a\nx|a\n4|a\n")
    for _ in range(2):
        run(work, fastload("t", "LOGOFF;").replace("in.txt", "next.txt"), utility="fastload", code=4)
        job = listed(work)
        assert (job["records"], job["errors"]) == (5, 1)


def test_start_over_gives_its_true_reason(work):
    steps = [".ACCEPT tag FROM ENV VAR TAG;", "DELETE FROM t WHERE v = '&tag';", GATE, mload()]
    run(work, *steps, code=12, TAG="mon")
    assert "a value that it accepts has changed" in run(work, *steps, code=12, TAG="tue").stderr
    assert "its script has changed" in run(work, *steps, "DELETE FROM kept;", code=12, TAG="tue").stderr


@pytest.mark.slow
@pytest.mark.parametrize("file", ["in.csv", "in.jsonl", "in.parquet"])
def test_load_that_makes_its_table_knows_its_input_after_any_crash(work, file, duckdb_library):
    rows = "SELECT range AS k, 'v' || range AS v, DATE '2020-01-01' AS d, 1.5 AS n FROM range(2)"
    DuckdbDatabase(duckdb_library, work.folder / "maker.duckdb").query(
        f"COPY ({rows}) TO '{work.folder / 'in.parquet'}'"
    )
    work.write("in.csv", "k,v\n0,v0\n1,v1\n")
    work.write("in.jsonl", '{"k":0,"v":"v0"}\n{"k":1,"v":"v1"}\n')
    for point in work.crash_points(half=work.engine == "duckdb"):
        killed = work.crash(f"longshore load {file} --into made", point).killed
        if killed:
            assert "starts over" not in work.run(f"longshore load {file} --into made").stderr, point
        assert work.rows("made", "k, v") == ["0|v0", "1|v1"], point
        if not killed:
            break
        work.query("DROP TABLE made")
    assert point > 4


@pytest.mark.parametrize(
    "step, code",
    [
        ("CREATE VOLATILE TABLE w AS (SELECT x FROM ctl WHERE k = 1) WITH DATA ON COMMIT PRESERVE ROWS;", 12),
        ("DELETE FROM passed; INSERT INTO passed SELECT MAX(x) FROM ctl;", 12),
        ("DELETE FROM t WHERE k = (SELECT x FROM ctl WHERE k = 1);", 12),
        ("INSERT INTO kept SELECT x, 'run' FROM ctl WHERE k = 1;", 0),
    ],
)
@pytest.mark.parametrize("change", ["UPDATE ctl SET x = 2 WHERE k = 1", "INSERT INTO ctl VALUES (3, 3)"])
def test_new_input_does_not_meet_an_old_value_of_a_control_table(work, step, code, change):
    work.query("CREATE TABLE ctl AS SELECT 1 AS k, 1 AS x UNION ALL SELECT 2, 1")
    steps = ["INSERT INTO kept VALUES (1, 'began');", step, mload("late.txt")]
    run(work, *steps, code=12)
    work.query(change)
    work.write("late.txt", "3|b\n")
    rerun = run(work, *steps, code=code)
    if code:
        assert_refused(rerun, "its input has changed", "ctl has")
    assert work.rows("t") == ([] if code else ["3|b"])


@pytest.mark.parametrize(
    "opening, rows, zone, code, copied",
    [
        ("DELETE FROM kept;", 3, "<-12>12", 0, "new"),
        ("DELETE FROM kept;", 20_000, "<+14>-14", 0, "new"),
        ("", 3, "<-12>12", 0, "old"),
        ("", 3, "<+14>-14", 12, "old"),
    ],
)
def test_updated_source_is_new_input_for_a_job_without_files(work, opening, rows, zone, code, copied):
    work.query(f"INSERT INTO t SELECT n, 'old' FROM generate_series(1, {rows}) AS s (n)")
    steps = [opening, "INSERT INTO kept SELECT * FROM t;", GATE]
    run(work, *steps, code=12, TZ="<-12>12")
    open_gate(work)
    work.query("UPDATE t SET v = 'new' WHERE k = 2")
    run(work, *steps, code=code, TZ=zone)
    assert [tuple(row) for row in work.query("SELECT v FROM kept WHERE k = 2")] == [(copied,)]


@pytest.mark.parametrize(
    "rerun", ["longshore load ./in.csv", "longshore load in.csv --delimiter ,", "echo 3,a >> in.csv; {load}"]
)
def test_append_that_died_at_its_end_is_not_repeated_under_another_name(work, rerun):
    load = "longshore load in.csv"
    for point in range(1, 30):
        work.write("in.csv", "k,v\n1,a\n2,a\n")
        work.run("longshore jobs --abandon t", code=None)
        work.query("DELETE FROM t")
        first = work.run(f"{load} --into t", env={"LONGSHORE_CRASH_AT": str(point)}, code=None)
        if first.stdout:
            break
        second = work.run(f"{rerun.format(load=load)} --into t", code=None)
        assert second.code in (0, 8, 12) and len(set(work.rows("t"))) == len(work.rows("t")), point
    assert_refused(second, "in.csv is among today's again")


def test_tpump_does_not_advise_repairing_what_it_has_committed(work):
    work.write("in.txt", "1|a\nx|a\ny|a\n")
    stopped = run(work, tpump("in.txt", options="ERRORTABLE et ERRLIMIT 1"), utility="tpump", code=12)
    assert "repair the input" not in stopped.stderr and "raise the limit" in stopped.stderr
    run(work, tpump("in.txt", options="ERRORTABLE et ERRLIMIT 2"), utility="tpump")
    assert work.rows("t") == ["1|a"]


def test_updated_cutoff_does_not_purge_rows_that_were_not_copied(work):
    work.query("CREATE TABLE ctl AS SELECT 1 AS k, 1 AS x UNION ALL SELECT 2, 1")
    work.query("INSERT INTO t VALUES (1, 'a'), (2, 'a')")
    chosen = "FROM t WHERE k <= (SELECT x FROM ctl WHERE ctl.k = 1);"
    steps = [f"INSERT INTO kept SELECT * {chosen}", GATE, f"DELETE {chosen}"]
    run(work, *steps, code=12)
    open_gate(work)
    work.query("UPDATE ctl SET x = 2 WHERE k = 1")
    assert_refused(run(work, *steps, code=12), "ctl has rows that were updated")
    assert work.rows("t") == ROWS
