"""Throwaway PostgreSQL servers and Citus clusters on loopback, for the tests and the benchmark."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import psycopg2

START_SECONDS_MAX = 120

# The machine outlives every crash that a test causes, so what is written need not reach the disk.
QUICK_SETTINGS = {"fsync": "off", "full_page_writes": "off", "jit": "off"}


def postgres_bin() -> Path:
    """The server's programs: $POSTGRES_BIN, else the newest of Debian's."""
    if folder := os.environ.get("POSTGRES_BIN"):
        return Path(folder)
    found = list(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        raise RuntimeError("no PostgreSQL server is installed; run scripts/setup or set POSTGRES_BIN")
    return max(found, key=lambda path: float(path.parts[-3])).parent


def citus_is_installed() -> bool:
    share = subprocess.check_output([postgres_bin() / "pg_config", "--sharedir"], text=True)
    return Path(share.strip(), "extension/citus.control").exists()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def execute(uri: str, *statements: str) -> None:
    with closing(psycopg2.connect(uri)) as connection:
        connection.autocommit = True
        for statement in statements:
            connection.cursor().execute(statement)


class PostgresServer:
    """A context manager. The superuser is postgres, and no password is asked for."""

    def __init__(self, settings: Mapping[str, str] = QUICK_SETTINGS) -> None:
        self.settings = settings
        self.port = free_port()

    def __enter__(self) -> "PostgresServer":
        self.folder = Path(tempfile.mkdtemp(prefix="longshore-postgres-"))
        self.data = self.folder / "data"
        self.log = self.folder / "server.log"
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        if self._spawn("initdb", *options).wait() != 0:
            raise RuntimeError(f"initdb failed:\n{self.log.read_text()}")
        own = {"port": str(self.port), "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        with open(self.data / "postgresql.conf", "a") as config:
            config.writelines(f"{name} = '{value}'\n" for name, value in {**own, **self.settings}.items())
        self.start()
        return self

    def __exit__(self, *_: Any) -> None:
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()
        shutil.rmtree(self.folder)

    def uri(self, database: str = "postgres") -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def create_database(self, name: str) -> str:
        """Returns its URI."""
        execute(self.uri(), f"CREATE DATABASE {name}")
        return self.uri(name)

    def start(self) -> None:
        self._process = self._spawn("postgres")
        deadline = time.monotonic() + START_SECONDS_MAX
        while time.monotonic() < deadline:
            with suppress(psycopg2.OperationalError):
                return execute(self.uri())
            time.sleep(0.05)
            if self._process.poll() is not None:  # a killed server's last process may still hold its memory
                self._process = self._spawn("postgres")
        raise RuntimeError(f"PostgreSQL did not start:\n{self.log.read_text()[-2000:]}")

    def kill(self) -> None:
        """kill -9 on all of the server's processes. start() then recovers from the write-ahead log."""
        pid = self._process.pid
        os.kill(pid, signal.SIGSTOP)
        for child in subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split():
            with suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def _spawn(self, program: str, *options: str) -> "subprocess.Popen[bytes]":
        # PostgreSQL refuses to run as root, and must not outlive an interrupted test run.
        user = ["--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
        command = ["setpriv", *user, "--pdeathsig=QUIT", str(postgres_bin() / program), "-D", str(self.data)]
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        with open(self.log, "a") as log:
            return subprocess.Popen([*command, *options], cwd=self.folder, env=env, stdout=log, stderr=log)


class CitusCluster:
    """A coordinator and its workers; without any, it holds the shards itself. A context manager."""

    def __init__(
        self, settings: Mapping[str, str] = QUICK_SETTINGS, shards: int = 4, workers: int = 2
    ) -> None:
        settings = {
            "shared_preload_libraries": "citus",
            "citus.enable_statistics_collection": "off",
            "citus.node_conninfo": "sslmode=disable",
            "citus.shard_count": str(shards),
            "citus.recover_2pc_interval": "1s",
            **settings,
        }
        # Citus tries a table's copies in the order of their ports, and the coordinator's is the awkward one.
        self.nodes = sorted(
            (PostgresServer(settings) for _ in range(1 + workers)), key=lambda node: node.port
        )
        self.coordinator, *self.workers = self.nodes

    def __enter__(self) -> "CitusCluster":
        with ExitStack() as started:
            for node in self.nodes:
                started.enter_context(node)
            self._started = started.pop_all()
        return self

    def __exit__(self, *_: Any) -> None:
        self._started.close()

    def create_database(self, name: str) -> str:
        """Returns its URI on the coordinator."""
        # With its two views in public, the extension would go when a test drops that schema.
        moves = [f"ALTER VIEW {view} SET SCHEMA pg_catalog" for view in ("citus_tables", "citus_schemas")]
        for node in self.nodes:
            execute(node.create_database(name), "CREATE EXTENSION citus", *moves, "DROP SCHEMA public")
        uri = self.coordinator.uri(name)
        execute(uri, f"SELECT citus_set_coordinator_host('127.0.0.1', {self.coordinator.port})")
        execute(uri, *(f"SELECT citus_add_node('127.0.0.1', {worker.port})" for worker in self.workers))
        if not self.workers:
            execute(uri, "UPDATE pg_dist_node SET shouldhaveshards = true")
        execute(uri, "CREATE SCHEMA public")  # now on every node at once
        return uri


if __name__ == "__main__":
    server: CitusCluster | PostgresServer = CitusCluster() if sys.argv[1:] == ["citus"] else PostgresServer()
    with server:
        print(server.create_database("trial"), flush=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            signal.pause()
