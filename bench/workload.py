"""The table `lineitem`, its input files and the scripts that load them."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

UNIQUE = "UNIQUE PRIMARY INDEX (l_orderkey)"
NON_UNIQUE = "PRIMARY INDEX (l_orderkey)"


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    width: int = 10  # as text


MONEY = "DECIMAL(15,2)"
KEY = Column("l_orderkey", "BIGINT")
OTHERS = [
    *(Column(name, "INTEGER") for name in ("l_partkey", "l_suppkey", "l_linenumber")),
    *(Column(name, MONEY) for name in ("l_quantity", "l_extendedprice", "l_discount", "l_tax")),
    *(Column(name, "CHAR(1)", 1) for name in ("l_returnflag", "l_linestatus")),
    *(Column(name, "DATE") for name in ("l_shipdate", "l_commitdate", "l_receiptdate")),
    Column("l_shipinstruct", "CHAR(25)", 25),
    Column("l_shipmode", "CHAR(10)", 10),
    Column("l_comment", "VARCHAR(44)", 44),
]
RECORD_FORMATS = {
    "vartext": "VARTEXT '|'",
    "quoted": "VARTEXT '|' QUOTE OPTIONAL '\"'",
    "fixed": "TEXT",
    "binary": "FORMATTED",
}


@dataclass(frozen=True)
class Input:
    rows: int
    key_step: int = 1  # the keys are 1, 1 + step, ...
    seed: int = 1
    shuffled: bool = False
    faulty_percent: int = 0  # extra records: a third each bad, duplicate, and with a repeated key
    copies: int = 1  # of the 15 columns after the key
    format: str = "vartext"

    def file(self, build: Path) -> Path:
        """Made in the current folder on first use."""
        numbers = (self.rows, self.key_step, self.seed, int(self.shuffled), self.faulty_percent, self.copies)
        arguments = [*map(str, numbers), self.format]
        path = Path("-".join(arguments) + ".dat").absolute()
        if not path.exists():
            with open(path, "wb") as out:
                subprocess.run([build / "bench/lineitem", *arguments], stdout=out, check=True)
        return path

    def columns(self) -> list[Column]:
        return [KEY] + [
            Column(f"{column.name}{copy or ''}", column.type, column.width)
            for copy in range(self.copies)
            for column in OTHERS
        ]

    def field_type(self, column: Column) -> str:
        if self.format == "binary" and "CHAR" not in column.type:
            return column.type
        return f"{'CHAR' if self.format in ('fixed', 'binary') else 'VARCHAR'}({column.width})"

    def ddl(self, index: str = UNIQUE) -> str:
        formats = {"DATE": " FORMAT 'YYYY-MM-DD'"}
        columns = ", ".join(f"{c.name} {c.type}{formats.get(c.type, '')} NOT NULL" for c in self.columns())
        return f"CREATE MULTISET TABLE lineitem ({columns}) {index};"

    def insert(self) -> str:
        return f"INSERT INTO lineitem VALUES ({', '.join(':' + column.name for column in self.columns())});"

    def upsert(self) -> str:
        assignments = ", ".join(f"{column.name} = :{column.name}" for column in self.columns()[1:])
        return f"UPDATE lineitem SET {assignments} WHERE l_orderkey = :l_orderkey;\n{self.insert()}"

    def fastload(self, file: Path) -> str:
        fields = ",\n".join(f"{column.name} ({self.field_type(column)})" for column in self.columns())
        return f"""LOGON bench/postgres,unused;
SET RECORD {RECORD_FORMATS[self.format]};
DEFINE {fields} FILE={file};
BEGIN LOADING lineitem ERRORFILES lineitem_e1, lineitem_e2;
{self.insert()}
END LOADING;
LOGOFF;
"""

    def mload(self, file: Path, dml: str) -> str:
        return self._task("MLOAD TABLES lineitem", file, dml)

    def tpump(self, file: Path, dml: str, options: str = "") -> str:
        return self._task(
            f"LOAD SESSIONS 2 SERIALIZE ON PACK 100 ERRORTABLE lineitem_et {options}", file, dml
        )

    def _task(self, begin: str, file: Path, dml: str) -> str:
        kind = begin.split()[0]
        fields = "\n".join(
            f".FIELD {column.name} * {self.field_type(column)}{' KEY' * (kind == 'LOAD' and column == KEY)};"
            for column in self.columns()
        )
        return f""".LOGTABLE lineitem_log;
.LOGON bench/postgres,unused;
.BEGIN {begin};
.LAYOUT items;
{fields}
.DML LABEL change{' DO INSERT FOR MISSING UPDATE ROWS' * ('UPDATE' in dml and 'INSERT' in dml)};
{dml}
.IMPORT INFILE {file} FORMAT {RECORD_FORMATS[self.format]} LAYOUT items APPLY change;
.END {kind};
.LOGOFF;
"""


def merge(source: str) -> str:
    assignments = ", ".join(f"{column.name} = s.{column.name}" for column in OTHERS)
    values = ", ".join(f"s.{column.name}" for column in [KEY, *OTHERS])
    return (
        f"MERGE INTO lineitem t USING {source} s ON t.l_orderkey = s.l_orderkey "
        f"WHEN MATCHED THEN UPDATE SET {assignments} WHEN NOT MATCHED THEN INSERT VALUES ({values})"
    )
