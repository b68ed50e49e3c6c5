"""DATAENCRYPTION ON, against servers with and without TLS."""

import os
import shutil
import subprocess
from contextlib import closing

import pytest

from harness.databases import PostgresDatabase
from harness.servers import QUICK_SETTINGS, PostgresServer
from harness.workspace import Workspace, wait_until

FASTLOAD = """
LOGON host/postgres,secret;
SET RECORD VARTEXT '|';
DEFINE k (VARCHAR(9)), v (VARCHAR(60)) FILE=in.txt;
BEGIN LOADING t ERRORFILES e1, e2 DATAENCRYPTION ON;
INSERT INTO t VALUES (:k, :v);
END LOADING;
LOGOFF;
"""

TABLE = "CREATE TABLE t (k INTEGER NOT NULL, v VARCHAR(60)) UNIQUE PRIMARY INDEX (k);"
ROWS = 400_000  # enough for every kind of extra session


@pytest.fixture
def tls_server():
    with PostgresServer({**QUICK_SETTINGS, "log_connections": "on"}) as server:
        key, certificate = server.data / "server.key", server.data / "server.crt"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost".split()
        subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
        shutil.chown(key, server.data.stat().st_uid)
        server.kill()
        with open(server.data / "postgresql.conf", "a") as config:
            config.write("ssl = on\n")
        server.start()
        yield server


@pytest.mark.parametrize(
    "command, script",
    [("fastload -y", FASTLOAD.replace(" DATAENCRYPTION ON", "")), ("fastload", FASTLOAD)],
    ids=["flag", "script"],
)
def test_every_session_is_encrypted(build, tmp_path, tls_server, command, script):
    with closing(Workspace(build, tmp_path, PostgresDatabase("postgres", tls_server.uri()))) as work:
        work.sql(TABLE)
        os.mkfifo(work.folder / "in.txt")
        start = tls_server.log.stat().st_size

        def logons():
            log = tls_server.log.read_text()[start:].splitlines()
            return [line for line in log if "connection authorized" in line]

        job = work.start(command, script, env={"PGSSLMODE": "disable", "LONGSHORE_THREADS": 2})
        with open(work.folder / "in.txt", "w") as pipe:
            pipe.writelines(f"{key}|{'x' * 60}\n" for key in range(ROWS))
            # The monitor's session opens only if the job lasts, so the input stays open until it has.
            wait_until(lambda: len(logons()) >= 3, "the job's session, a helper's and the monitor's")
        job.wait().expect(0)
        assert [line for line in logons() if "SSL enabled" not in line] == []
        assert work.query("SELECT count(*) FROM t") == [(str(ROWS),)]


@pytest.mark.engines("plain")
def test_server_without_tls_gets_no_rows(work):
    work.sql(TABLE)
    work.write("in.txt", "1|a\n")
    result = work.run("fastload", FASTLOAD, code=None)
    assert result.code != 0 and "SSL was required" in result.stderr
    assert work.tables() == {"t"} and work.rows("t") == []
