"""Whole processes, timed in turn."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Argv = Sequence[str | Path]


@dataclass(frozen=True)
class Command:
    argv: Argv
    stdin: str = ""
    env: Mapping[str, str] = field(default_factory=dict)

    def start(self, output: int) -> "subprocess.Popen[bytes]":
        clean = {name: value for name, value in os.environ.items() if not name.startswith("LONGSHORE_")}
        with tempfile.TemporaryFile("w+") as script:
            script.write(self.stdin)
            script.seek(0)
            return subprocess.Popen(
                self.argv, stdin=script, stdout=output, stderr=output, env={**clean, **self.env}
            )

    def run(self) -> "Run":
        with tempfile.TemporaryFile("w+") as log:
            started = time.perf_counter()
            process = self.start(log.fileno())
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            if process.returncode != 0:
                raise RuntimeError(f"{self.argv[0]} returned {process.returncode}:\n{log.read()[-3000:]}")
            return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, log.read())


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float  # of the client alone
    peak_mb: float
    output: str = ""


def alternate(
    commands: Sequence[Command], runs: int, prepare: Callable[[], None], outcome: Callable[[], str]
) -> list[Run]:
    """Each command's median times and highest peak. Every run must leave the same outcome."""
    results: list[list[Run]] = [[] for _ in commands]
    outcomes = set()
    for _ in range(runs):
        for command, timed in zip(commands, results):
            prepare()
            os.sync()
            timed.append(command.run())
            outcomes.add(outcome())
            if len(outcomes) > 1:
                raise RuntimeError(f"{command.argv[0]} left a different table: {sorted(outcomes)}")
    return [
        Run(
            statistics.median(run.seconds for run in timed),
            statistics.median(run.cpu_seconds for run in timed),
            max(run.peak_mb for run in timed),
            timed[-1].output,
        )
        for timed in results
    ]
