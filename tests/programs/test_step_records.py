"""Restart across the steps that lie around tasks, and the format of what is stored."""

import itertools
import re

import pytest

COMMANDS = """.LOGTABLE lg;
.LOGON dw/loader,secret;
INSERT INTO a VALUES (100);
.DISPLAY 'INSERT INTO a VALUES (200);' TO FILE made.sql;
.DISPLAY 'INSERT INTO b VALUES (300);' TO FILE made.sql;
.RUN FILE made.sql;
.SYSTEM 'seq 2 > made.txt';
.BEGIN MLOAD TABLES a;
.LAYOUT l; .FIELD k * VARCHAR(9);
.DML LABEL i; INSERT INTO a VALUES (:k);
.IMPORT INFILE made.txt FORMAT VARTEXT LAYOUT l APPLY i;
.END MLOAD;
.SYSTEM 'rm -f made.txt';
.DISPLAY '/* &SYSINSCNT */' TO FILE made.sql;
"""
TWO_LOADS = """LOGON dw/loader,secret; SET RECORD VARTEXT; DEFINE k (VARCHAR(9)) FILE = in.txt;
BEGIN LOADING a ERRORFILES a1, a2; INSERT INTO a VALUES (:k); END LOADING;
BEGIN LOADING b ERRORFILES b1, b2; INSERT INTO b VALUES (:k); END LOADING;
LOGOFF;"""
TABLES = "CREATE MULTISET TABLE a (k INTEGER) NO PRIMARY INDEX; CREATE TABLE b AS a WITH NO DATA;"


@pytest.mark.parametrize(
    "command, script, rows",
    [
        pytest.param("mload", COMMANDS, [["1", "100", "2", "200"], ["300"]], id="files the script makes"),
        pytest.param("fastload", TWO_LOADS, [["1", "2"], ["1", "2"]], id="two loads"),
    ],
)
@pytest.mark.engines("plain")
def test_crash_anywhere_repeats_no_step(work, command, script, rows):
    work.sql(TABLES)
    work.write("in.txt", "1\n2\n")
    made = work.folder / "made.sql"
    for point in itertools.count(1):
        killed = work.crash(command, point, stdin=script).killed
        if killed:
            work.run(command, stdin=script)
        assert [work.rows("a"), work.rows("b"), work.tables()] == [*rows, {"a", "b"}], f"point {point}"
        if command == "mload":
            assert re.findall(r"\d+", made.read_text()) == ["200", "300", "2"], f"point {point}"
            made.unlink()
        if not killed:
            break
        work.query("DELETE FROM a; DELETE FROM b")
    assert point > 10


@pytest.mark.engines("plain")
def test_log_table_of_a_newer_version_is_refused(work):
    work.sql(TABLES)
    work.run("mload", stdin=".LOGTABLE lg; .LOGON dw/loader,secret; INSERT INTO a VALUES (1 / 0);", code=12)
    ((comment,),) = work.query("SELECT obj_description('lg'::regclass)")
    newer, edits = re.subn(r'(version\\":)1', r"\g<1>2", comment)
    assert edits == 1
    work.query(f"COMMENT ON TABLE lg IS '{newer}'")
    refusal = work.run("mload", stdin=".LOGTABLE lg; .LOGON dw/loader,secret;", code=12)
    assert "has format 2, and this Longshore reads format 1" in refusal.stdout
