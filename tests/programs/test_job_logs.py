"""The job logs, read the way public wrappers read them; and what must never be in them."""

import os
import re

import pytest

TABLE = "CREATE TABLE parts (k INTEGER NOT NULL, n INTEGER) UNIQUE PRIMARY INDEX (k);"
RECORDS = "k|n\n1|1\n2|2\n2|2\n2|3\nx|4\n"
LAYOUT = ".LAYOUT l; .FIELD k * VARCHAR(9); .FIELD n * VARCHAR(9);"
IMPORT = """.DML LABEL ins; INSERT INTO parts VALUES (:k, :n);
.IMPORT INFILE in.txt FROM 2 FORMAT VARTEXT '|' LAYOUT l APPLY ins;"""
LOGON = ".LOGTABLE lg;\n.LOGON dw/loader,secret;"
MLOAD = f"{LOGON}\n.BEGIN MLOAD TABLES parts;\n{LAYOUT}\n{IMPORT}\n.END MLOAD;\n.LOGOFF;\n"
TPUMP = f"{LOGON}\n.BEGIN LOAD SESSIONS 1 ERRORTABLE te;\n{LAYOUT}\n{IMPORT}\n.END LOAD;\n.LOGOFF;\n"
FASTLOAD = """LOGON dw/loader,secret;
SET RECORD VARTEXT '|';
RECORD 2;
DEFINE k (VARCHAR(9)), n (VARCHAR(9)) FILE = in.txt;
SHOW;
OS echo from the shell;
BEGIN LOADING parts ERRORFILES e1, e2;
INSERT INTO parts VALUES (:k, :n);
END LOADING;
LOGOFF;
"""
MESSAGE = re.compile(r"\*\*\*\* \d\d:\d\d:\d\d (.*)")


def log_of(work, command, script):
    work.sql(TABLE)
    work.write("in.txt", RECORDS)
    return work.run(f"{command} 2>&1", stdin=script).stdout.splitlines()


def banner(lines):
    line = next(line for line in lines if "utility" in line.lower())
    assert line.startswith("     =")
    return line.split()


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("flags", ["", "-b"])
def test_multiload_log(work, flags):
    lines = log_of(work, f"mload {flags}", MLOAD)
    assert banner(lines)[1:3] == ["MultiLoad", "Utility"]
    for label, count in [("Inserts:", "2"), ("Updates:", "0"), ("Deletes:", "0")]:
        (line,) = [line for line in lines if label in line]
        assert re.fullmatch(rf" {{8}}{label} +{count}", line)
    heading = lines.index("     Number of Rows  Error Table Name")
    assert [lines[heading + n].split() for n in (2, 3)] == [["1", "ET_parts"], ["2", "UV_parts"]]
    assert "     Candidate records considered:........           5.......           5" in lines
    assert any("UTY2410 Total processor time used = '" in line for line in lines)
    assert lines[-1] == "     .       Highest return code encountered = '0'."


@pytest.mark.engines("duckdb")
def test_fastload_log(work):
    lines = log_of(work, "fastload", FASTLOAD)
    assert banner(lines)[:3] == ["=", "FASTLOAD", "UTILITY"]
    end = next(n for n, line in enumerate(lines) if re.match(r"00\d\d END LOADING", line))
    first = next(n for n in range(end, len(lines)) if MESSAGE.match(lines[n]))
    assert MESSAGE.match(lines[first])[1] == "END LOADING COMPLETE"
    assert lines[first + 2 :][:7] == [
        "     Total Records Read              =  6",
        "      - skipped by RECORD command    =  1",
        "      - sent to the RDBMS            =  5",
        "     Total Error Table 1             =  1",
        "     Total Error Table 2             =  1",
        "     Total Inserts Applied           =  2",
        "     Total Duplicate Rows            =  1",
    ]
    text = " ".join(" ".join(lines).split())
    assert "FILE = in.txt k OFFSET = 0 LEN = 9 VARCHAR(9) n OFFSET = 11 LEN = 9" in text
    for phrase in ["PLATFORM LINUX", "Number of AMPs available", "BEGIN LOADING COMPLETE", "FDL4808"]:
        assert phrase in text
    assert "from the shell" in lines
    assert lines[-2] == "     .        Highest return code encountered = '0'."
    assert MESSAGE.match(lines[-1])[1] == "FDL4818 FastLoad Terminated"


@pytest.mark.engines("duckdb")
def test_tpump_log(work):
    lines = log_of(work, "tpump", TPUMP)
    assert banner(lines)[1] == "TPump"
    assert "     Errors loggable to error table:......         3.......         3" in lines
    label = lines.index("** Statistics for Apply Label : ins")
    assert lines[label + 2].split() == ["I", "main", "parts", "2"]
    assert lines[-1] == "     .        Highest return code encountered = '0'."


def test_log_says_when_a_table_has_no_metadata(work):
    work.query("CREATE TABLE parts (k INTEGER PRIMARY KEY, n INTEGER)")
    work.write("in.txt", RECORDS)
    assert "parts has no Teradata metadata" in work.run("mload", stdin=MLOAD).stdout


def test_passwords_are_neither_printed_nor_stored(work):
    """The job pauses, so that its state is there to be searched."""
    work.sql(TABLE)
    work.write("in.txt", RECORDS)
    logon = """/* .LOGON old/loader,hunter1; */
.LOGTABLE lg;
.ACCEPT word FROM ENV VAR WORD;
.SET pw TO '&word.x';
.LOGMECH LDAP;
.LOGDATA loader@@hunter3;
.LOGON dw/loader,&pw;
.SYSTEM 'true';"""
    script = MLOAD.replace(LOGON, logon).replace(".END", ".PAUSE ACQUISITION;\n.END")
    env = {"WORD": "hunter2", "LONGSHORE_EVENTS": "events.json"}
    if work.engine != "duckdb":
        env["LONGSHORE_TARGET"] = work.target.replace("@", ":hunter4@", 1)
    runs = [
        work.run("mload -v", stdin=script, env=env, code=4),
        work.run("mload", stdin=script.replace("&pw;", "&pw; .OOPS hm;"), env=env, code=8),
        work.run("longshore jobs --json", env=env),
    ]
    stored = work.rows("lg")
    assert stored
    assert "hunter" not in "".join([run.stdout + run.stderr for run in runs] + stored)
    for path in work.folder.rglob("*"):
        assert not path.is_file() or b"hunter" not in path.read_bytes(), path


@pytest.mark.engines("duckdb")
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_settings_file_of_another_user_is_refused(work):
    os.chown(work.write("longshore.toml", ""), 65534, 65534)
    assert "another user owns it" in work.run("longshore jobs", code=8).stderr
