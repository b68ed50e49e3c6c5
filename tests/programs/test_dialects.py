"""Random tables, saved in random dialects and sometimes damaged: `load` gives the true rows or refuses."""

import bz2
import gzip
import lzma
import random
import re
import shlex
from collections import Counter
from dataclasses import dataclass

import pytest

pytestmark = pytest.mark.engines("duckdb")

FILES_PER_SEED = 4
NAMES = ["city", "remark", "amount", "placed", "stock", "owner", "label", "route"]
WORDS = ["Oslo", "Lima", "red", "quay", "Zoë", "東京", "o'clock", "x", "left over", "A-7"]
TRIMMINGS = [", ", ",", ";", "|", "\t", '"', '""', "\n", "\r\n", "\\", " # "]


def random_text(rng):
    text = rng.choice(WORDS)
    while rng.random() < 0.25:
        text += rng.choice(TRIMMINGS) + rng.choice(WORDS)
    return text + (rng.choice('"\\') if rng.random() < 0.05 else "")


KINDS = [
    random_text,
    random_text,
    lambda rng: str(rng.randrange(-50, 100_000)),
    lambda rng: f"{rng.randrange(1000)}.{rng.randrange(100):02}",
    lambda rng: f"20{rng.randrange(10, 30)}-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}",
]


def random_table(rng):
    """No row is wholly NULL, since a spreadsheet's empty row looks the same."""
    names = rng.sample(NAMES, rng.randrange(2, 7))
    kinds = [rng.choice(KINDS) for _ in names]
    always = rng.randrange(len(names))
    rows = [
        tuple(kind(rng) if n == always or rng.random() < 0.8 else None for n, kind in enumerate(kinds))
        for _ in range(rng.choice([1, 3, 8, 30, 300]))
    ]
    return names, rows


@dataclass
class Dialect:
    delimiter: str
    ends: list
    quotes_names: bool
    backslashes: bool
    closing: bool
    titles: list
    encoding: str

    @staticmethod
    def random(rng):
        return Dialect(
            delimiter=rng.choice(",,;|\t"),
            ends=rng.choice([["\n"], ["\n"], ["\r\n"], ["\r"], ["\r\r\n"], ["\n", "\r\n"], ["\r\n", "\r"]]),
            quotes_names=rng.random() < 0.3,
            backslashes=rng.random() < 0.15,
            closing=rng.random() < 0.15,
            titles=rng.choice(
                [[], [], [], [["Monthly report"], []], [["Account:", "Main"], ["Period:", "May"]]]
            ),
            encoding=rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]),
        )

    def cell(self, value, quoted=False):
        if value is None:
            return ""
        if not quoted and not re.search(rf'["\r\n{re.escape(self.delimiter)}]', value):
            if not (self.backslashes and "\\" in value):
                return value
        if self.backslashes:
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        return '"' + value.replace('"', '""') + '"'

    def cells(self, row, quoted=False):
        return [self.cell(value, quoted) for value in row] + [""] * self.closing

    def flags(self):
        return (
            f"--delimiter {shlex.quote(self.delimiter)} --quote '\"'"
            f" --skip {len(self.titles)} --header-lines 1"
            f" --escape {'quotes' if self.backslashes else 'none'}"
            f" --closing-delimiter {'yes' if self.closing else 'no'}"
        )


def damage(rng, cells):
    """Changes a record's number of fields, or its quoting."""
    at = rng.randrange(len(cells))
    harm = rng.choice(["surplus", "empty surplus", "lost field", "stray quote", "lost quote"])
    # A record that lost its only value would be a blank line.
    if harm == "lost field" and any(cells[:at] + cells[at + 1 :]):
        del cells[at]
    elif harm == "stray quote":
        cells[at] = '"' + cells[at]
    elif harm == "lost quote" and cells[at].startswith('"'):
        cells[at] = cells[at][:-1]
    else:
        cells.insert(at, "" if harm == "empty surplus" else "Inc")


def save(rng, dialect, names, records):
    lines = [*dialect.titles, dialect.cells(names, dialect.quotes_names)]
    for cells in records:
        lines.append(cells)
        if rng.random() < 0.02:
            repeat = dialect.cells([rng.choice([name, name.upper()]) for name in names], rng.random() < 0.5)
            lines.append(rng.choice([repeat, [""] * len(repeat)]))
    text = ""
    for cells in lines:
        end = rng.choice(dialect.ends)
        # CR CR LF is one line end, so it would hide a blank line from --skip.
        text += dialect.delimiter.join(cells) + ("\r" if not cells and text.endswith("\r") else end)
    text = rng.choice([text, text, text.rstrip("\r\n"), text + "\x1a"])
    return rng.choice([bytes, bytes, bytes, gzip.compress, bz2.compress, lzma.compress])(
        text.encode(dialect.encoding)
    )


def stored_rows(work, table, names):
    if table not in work.tables():
        return Counter()
    return Counter(work.query(f"SELECT {', '.join(names)} FROM {table}"))


@pytest.mark.parametrize("number", range(FILES_PER_SEED))
def test_true_rows_or_a_refusal(work, seed, number):
    rng = random.Random(f"{seed} {number}")
    names, rows = random_table(rng)
    dialect = Dialect.random(rng)
    records = [dialect.cells(row) for row in rows]
    # In a very short file, one damaged record can outvote the others.
    is_damaged = len(rows) > 3 and rng.random() < 0.5
    if is_damaged:
        damage(rng, rng.choice(records))
    work.write("in.csv", save(rng, dialect, names, records))
    if rng.random() < 0.5:
        work.query(
            f"CREATE TABLE t ({', '.join(f'{name} VARCHAR' for name in rng.sample(names, len(names)))})"
        )
    # Backslashes that escape no quote read well in both ways, so nothing but the flag can tell.
    has_escaped_quote = any('\\"' in "".join(cells).replace("\\\\", "") for cells in records[:100])
    escapes = "--escape quotes" if dialect.backslashes and not has_escaped_quote else ""

    result = work.run(f"longshore load in.csv --into t {escapes}", code=None)
    if result.code == 8:
        assert re.search(r" --[a-z]", result.stderr), result
        assert not stored_rows(work, "t", names)
        result = work.run(f"longshore load in.csv --into t {dialect.flags()}", code=None)
    stored = stored_rows(work, "t", names)
    assert not stored - Counter(rows), result
    if result.code == 0 or not is_damaged:
        assert stored == Counter(rows), result
    else:
        assert result.code == 4 and stored.total() >= len(rows) - 2, result
