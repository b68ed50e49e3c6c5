"""What a person at a terminal sees: interactive FastLoad, and the progress bar."""

import os
import pty
import select
import signal
import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest
from harness.workspace import wait_until

UP = "\x1b[A"


class Terminal:
    def __init__(self, work, command, env=None):
        self.seen, self._read = "", 0
        self._child, self._end = pty.fork()
        if self._child == 0:
            os.chdir(work.folder)
            os.execve("/bin/bash", ["bash", "-c", command], {**work.env, "TERM": "xterm", **(env or {})})

    def expect(self, text):
        """Waits for `text`, after whatever was expected before."""
        deadline = time.monotonic() + 60
        while (found := self.seen.find(text, self._read)) < 0:
            assert time.monotonic() < deadline, f"no {text!r} in:\n{self.seen}"
            if select.select([self._end], [], [], 0.1)[0]:
                try:
                    self.seen += os.read(self._end, 65536).decode(errors="replace")
                except OSError:
                    raise AssertionError(f"ended without {text!r}:\n{self.seen}") from None
        self._read = found + len(text)

    def type(self, line, prompt="fastload> "):
        self.expect(prompt)
        os.write(self._end, f"{line}\n".encode())

    def wait(self):
        status = wait_until(lambda: os.waitid(os.P_PID, self._child, os.WEXITED | os.WNOHANG), "it ends")
        self._child = None
        return status.si_status

    def close(self):
        if self._child:
            with suppress(ProcessLookupError):
                os.killpg(self._child, signal.SIGKILL)
            os.waitpid(self._child, 0)
        os.close(self._end)


@pytest.mark.engines("duckdb")
def test_interactive_fastload(work):
    with closing(Terminal(work, "fastload")) as terminal:
        terminal.type("HELP;")
        terminal.expect("BEGIN LOADING")
        terminal.type("DROP TABLE t;")
        terminal.expect("LOGON")
        terminal.type("LOGON dw/loader,secret;")
        terminal.type("CREATE TABLE t (k INTEGER)")
        terminal.type("UNIQUE PRIMARY INDEX (k);", prompt="...> ")
        terminal.type("HELP TABLE t;")
        terminal.expect("INTEGER")
        terminal.type("CLEAR;")
        terminal.type("SET RECORD VARTEXT;")
        terminal.type("DEFINE k (VARCHAR(9)) FILE = in.txt;")
        terminal.type("BEGIN LOADING t ERRORFILES e1, e2;")
        terminal.type("INSERT INTO t VALUES (:k);")
        terminal.expect("in.txt")
        terminal.type("OS seq 3 > in.txt;")
        terminal.type(UP + UP)
        terminal.expect("Finished sending rows")
        terminal.type("END LOADING;")
        terminal.expect("Total Inserts Applied           =  3")
        terminal.type("QUIT;")
        terminal.expect("FastLoad Terminated")
        assert terminal.wait() == 0
    assert work.rows("t") == ["1", "2", "3"]
    assert work.tables() == {"t"}


@pytest.mark.engines("plain")
def test_password_is_asked_for_and_hidden(work):
    uri = urlsplit(work.target)
    target = uri._replace(netloc=uri.netloc.rpartition("@")[2]).geturl()
    with closing(Terminal(work, "fastload", {"LONGSHORE_TARGET": target})) as terminal:
        terminal.type(f"LOGON {uri.username};")
        terminal.type(uri.password or "hunter2", prompt="Password: ")
        terminal.expect("LOGON successful")
        assert (uri.password or "hunter2") not in terminal.seen


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("no_color", ["", "1"])
def test_progress_bar(work, no_color):
    work.sql("CREATE TABLE t (k INTEGER) UNIQUE PRIMARY INDEX (k);")
    work.write(
        "job.fl",
        """LOGON dw/loader,secret; SET RECORD VARTEXT; DEFINE k (VARCHAR(9)) FILE = feed;
        BEGIN LOADING t ERRORFILES e1, e2; INSERT INTO t VALUES (:k); END LOADING; LOGOFF;""",
    )
    os.mkfifo(work.folder / "feed")
    with closing(Terminal(work, "fastload < job.fl > job.log", {"NO_COLOR": no_color})) as terminal:
        terminal.expect("Reading [")
        with open(work.folder / "feed", "w") as feed:
            feed.write("".join(f"{k}\n" for k in range(1500)))
            feed.flush()
            terminal.expect("1,500 records")
        terminal.expect("End loading [")
        assert terminal.wait() == 0
    assert ("\x1b[32m" in terminal.seen) == (not no_color)
    assert "\x1b" not in (work.folder / "job.log").read_text()


@pytest.mark.engines("duckdb")
def test_progress_bar_of_parallel_transporter(work):
    work.sql("CREATE TABLE t (k INTEGER) UNIQUE PRIMARY INDEX (k);")
    os.mkfifo(work.folder / "feed")
    with closing(Terminal(work, "tdload -f feed -t t > job.log")) as terminal:
        with open(work.folder / "feed", "w") as feed:
            feed.write("".join(f"{k}\n" for k in range(1500)))
            feed.flush()
            terminal.expect("Reading [")
            terminal.expect("1,500 records")
        assert terminal.wait() == 0
    assert "\x1b" not in (work.folder / "job.log").read_text()


@pytest.mark.engines("duckdb")
def test_progress_bar_of_an_export(work):
    work.query("CREATE TABLE t AS SELECT range AS k FROM range(300000)")
    os.mkfifo(work.folder / "drain")
    with closing(Terminal(work, "longshore export t > drain")) as terminal:
        with open(work.folder / "drain") as drain:
            terminal.expect("Exporting [")
            terminal.expect(" records")
            lines = drain.read().splitlines()
        assert terminal.wait() == 0
    assert sorted(lines) == sorted(["k", *map(str, range(300000))])
