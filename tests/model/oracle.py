"""What a job must do: one record at a time, one statement at a time, on lists of rows.

It shares no code with Longshore and is as slow and plain as it can be.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from .jobs import COLUMNS

# Why a statement failed -> its code in MultiLoad and FastLoad, and in TPump.
CODES = {
    "bad character": (2679, 2620),
    "overflow": (2683, 2616),
    "sum overflows": (2616, 2616),
    "sum is null": (3604, 3604),
    "too long": (3996, 3996),
    "null": (2689, 3604),
    "check": (5317, 5317),
    "equal row": (2793, 2801),
    "key clash": (2794, 2801),
    "duplicate insert": (2793, 2816),
    "duplicate update": (2795, 2816),
    "unique index": (2803, 2803),
    "foreign key": (2700, 2700),
    "missing update": (2797, 2818),
    "missing upsert": (2798, 2818),
    "missing delete": (2799, 2818),
    "extra rows": (None, 2817),
}


class Refused(Exception):
    """The argument is a key of CODES."""


class Reject(NamedTuple):
    table: str
    by_record: bool  # the record alone shows it
    cause: str
    tag: tuple  # import, label, statement, apply, record
    record: dict


def store(column, value):
    """Assignment: text or a number becomes the column's value."""
    if value is None:
        if column.not_null:
            raise Refused("null")
        return None
    if column.is_text:
        if len(value.rstrip(" ")) > 3:
            raise Refused("too long")
        return value[:3] if column.type == "VARCHAR(3)" else value.rstrip(" ")
    number = to_number(value)
    bits = 8 if column.type == "BYTEINT" else 32
    if not -(2 ** (bits - 1)) <= number < 2 ** (bits - 1):
        raise Refused("overflow")
    return number


def to_number(value):
    if not isinstance(value, str):
        return value
    if not re.fullmatch(r" *[-+]?\d+ *", value):
        raise Refused("bad character")
    return int(value)


def comparable(column, value):
    if value is None or not column.is_text:
        return to_number(value)
    return value.rstrip(" ") if column.case_specific else value.rstrip(" ").upper()


def project(table, row, names):
    return tuple(comparable(table.columns[name], row[name]) for name in names)


class Oracle:
    def __init__(self, utility, tables):
        self.utility, self.tables = utility, tables
        self.rows = {table: list(table.rows) for table in tables}
        self.counts = defaultdict(Counter)  # table name -> verb -> rows
        self.rejects = []

    def run(self, job):
        for import_number, each in enumerate(job.imports, 1):
            for record_number, texts in list(enumerate(each.records, 1))[each.first - 1 :]:
                record = {name: text or None for name, text in texts.items()}
                for apply_number, (label_number, op) in enumerate(each.applies, 1):
                    if op is None or op == record["op"]:
                        self._where = import_number, label_number, apply_number, record_number, record
                        self._run_label(job.labels[label_number - 1], record)
        return self

    def _run_label(self, label, record):
        numbered = list(enumerate(label.statements, 1))
        if not label.upsert:
            for number, statement in numbered:
                if self._accepts(number, statement, record):
                    self._run_statement(label, number, statement, record)
        elif all(self._accepts(1, statement, record) for statement in label.statements):
            if not self._run_statement(label, *numbered[0], record):
                self._run_statement(label, *numbered[1], record)

    def _reject(self, number, statement, cause, by_record=False):
        import_number, label_number, apply_number, record_number, record = self._where
        tag = import_number, label_number, number, apply_number, record_number
        self.rejects.append(Reject(statement.table.name, by_record, cause, tag, record))

    def _accepts(self, number, statement, record):
        """Tests what the record alone shows."""
        table = statement.table
        try:
            if statement.verb != "INSERT":
                project(table, record, table.key)
            for name in COLUMNS if statement.verb == "INSERT" else statement.assigns:
                store(table.columns[name], record[name])
            if statement.adds:
                to_number(record["n"])
        except Refused as refused:
            self._reject(number, statement, refused.args[0], by_record=True)
            return False
        return True

    def _run_statement(self, label, number, statement, record):
        """Returns whether it found a row."""
        table, verb = statement.table, statement.verb

        def marks(event):
            quiet = label.upsert and (
                event == "MISSING" or (event == "DUPLICATE" and self.utility == "tpump")
            )
            return label.treatments.get((event, verb), "IGNORE" if quiet else "MARK") == "MARK"

        old = [] if verb == "INSERT" else [row for row in self.rows[table] if finds(statement, row, record)]
        if verb != "INSERT" and not old:
            if marks("MISSING"):
                self._reject(
                    number, statement, "missing upsert" if label.upsert else f"missing {verb.lower()}"
                )
            return False
        try:
            self.replace(table, old, new_rows(statement, old, record))
        except Refused as refused:
            (cause,) = refused.args
            if not cause.startswith("duplicate") or marks("DUPLICATE"):
                self._reject(
                    number, statement, "key clash" if label.upsert and cause == "equal row" else cause
                )
            return True
        self.counts[table.name][verb] += max(len(old), 1)
        if self.utility == "tpump" and len(old) > 1 and marks("EXTRA"):
            self._reject(number, statement, "extra rows")
        return True

    def replace(self, table, old, new):
        """Makes the change whole, or raises Refused."""
        rows = [row for row in self.rows[table] if not any(row is gone for gone in old)] + new

        def repeats(names):
            seen = Counter(project(table, row, names) for row in rows)
            return any(seen[project(table, row, names)] > 1 for row in new)

        if table.check and any(row["n"] is not None and row["n"] < 0 for row in new):
            raise Refused("check")
        if table.index == "UPI" and repeats(table.key):
            raise Refused("equal row" if repeats(COLUMNS) else "key clash")
        is_set = table.index != "NoPI" if self.utility == "fastload" else table.is_set
        if is_set and not (self.utility == "tpump" and table.unique) and repeats(COLUMNS):
            raise Refused("duplicate update" if old else "duplicate insert")
        if table.unique and repeats(["u"]):
            raise Refused("unique index")
        if has_orphans(self.tables, {**self.rows, table: rows}):
            raise Refused("foreign key")
        self.rows[table] = rows


def finds(statement, row, record):
    table = statement.table
    compared = [*table.key, "s"] if statement.condition == "s = :s" else table.key
    wanted = project(table, record, compared)
    if None in wanted or project(table, row, compared) != wanted:
        return False
    return statement.condition != "n > 0" or (row["n"] or 0) > 0


def new_rows(statement, old, record):
    columns = statement.table.columns
    if statement.verb == "INSERT":
        return [{name: store(columns[name], record[name]) for name in COLUMNS}]
    if statement.verb == "DELETE":
        return []
    rows = [
        {**row, **{name: store(columns[name], record[name]) for name in statement.assigns}} for row in old
    ]
    for row in rows if statement.adds else []:
        unknown = row["n"] is None or record["n"] is None
        try:
            row["n"] = store(columns["n"], None if unknown else row["n"] + to_number(record["n"]))
        except Refused:
            raise Refused("sum is null" if unknown else "sum overflows") from None
    return rows


def has_orphans(tables, rows):
    for child in (table for table in tables if table.parent):
        keys = {project(child.parent, row, ["k"]) for row in rows[child.parent]}
        if any(row["p"] is not None and project(child, row, ["p"]) not in keys for row in rows[child]):
            return True
    return False
