"""What a case is given, and what it reports."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from databases import Citus, Database, DuckDb, Postgres
from harness.servers import CitusCluster, PostgresServer, citus_is_installed
from timing import Command, Run, alternate


class Unavailable(Exception):
    """A case needs a program that is not installed."""


@dataclass(frozen=True)
class Finding:
    text: str
    met: bool | None = None  # None where there is no goal
    ours: Run | None = None
    peer: Run | None = None


@dataclass
class Bench:
    build: Path
    scale: float
    runs: int
    servers: ExitStack
    databases: dict[str, Database] = field(default_factory=dict)

    def scaled(self, rows: int) -> int:
        return max(1, round(rows * self.scale))

    def database(self, engine: str) -> Database:
        """Servers start on first use, with their default settings and so their default durability."""
        if engine not in self.databases:
            self.databases[engine] = self._open(engine)
        return self.databases[engine]

    def _open(self, engine: str) -> Database:
        if engine == "duckdb":
            return DuckDb(self.build, str(Path("bench.duckdb").absolute()))
        if engine == "postgres":
            return Postgres(
                self.build, self.servers.enter_context(PostgresServer({})).create_database("bench")
            )
        if not citus_is_installed():
            raise Unavailable("Citus is not installed")
        return Citus(
            self.build, self.servers.enter_context(CitusCluster({}, shards=32)).create_database("bench")
        )

    def race(
        self,
        ours: Command,
        peers: Sequence[Command],
        goal: float | None,
        prepare: Callable[[], None],
        outcome: Callable[[], str],
    ) -> Finding:
        """Longshore against whichever of `peers` wins a first heat."""
        if len(peers) > 1 and self.runs > 1:
            heat = [run.seconds for run in alternate(peers, 1, prepare, outcome)]
            peers = [peers[heat.index(min(heat))]]
        mine, *others = alternate([ours, *peers], self.runs, prepare, outcome)
        peer = min(others, key=lambda run: run.seconds)
        ratio = peer.seconds / mine.seconds
        text = f"{ratio:.2f}x" + (f" (goal {goal:.2f}x)" if goal else "")
        return Finding(text, ratio >= goal if goal else None, mine, peer)


Case = Callable[[Bench], Finding]
