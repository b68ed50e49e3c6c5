"""longshore check."""

from pathlib import Path

from racing import Bench, Case, Finding
from timing import Command, alternate
from workload import Input

SECONDS_MAX = 2


def estate(bench: Bench) -> Finding:
    """Scripts of all three utilities in turn, each of which also creates its table."""
    count = bench.scaled(2000)
    data = Input(0)
    file = Path("absent.dat")
    scripts = [data.fastload(file), data.mload(file, data.upsert()), data.tpump(file, data.upsert())]
    folder = Path(f"estate-{count}").absolute()
    for number in range(count):
        text = scripts[number % len(scripts)].replace("unused;\n", f"unused;\n{data.ddl()}\n")
        path = folder / str(number // 100) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("lineitem", f"lineitem{number}"))
    (run,) = alternate(
        [Command([bench.build / "bin/longshore", "check", folder])], bench.runs, lambda: None, str
    )
    if f"Will run: {count}." not in run.output:
        raise RuntimeError(f"not all {count} scripts were checked")
    return Finding(f"{count:,} scripts (goal {SECONDS_MAX} s)", run.seconds < SECONDS_MAX, run)


CASES: dict[str, Case] = {"check": estate}
