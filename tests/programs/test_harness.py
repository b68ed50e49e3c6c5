"""The harness itself: every kind of check can pass, and can fail."""

import pytest

from harness.scenario import Runner, ScenarioError

SETUP = """
--- [duckdb] native
CREATE TABLE t (k INTEGER, c VARCHAR, f FLOAT8, b BLOB, d DATE, n DECIMAL(5,2), y BOOLEAN)
--- [postgres] native
CREATE TABLE t (k INTEGER, c CHAR(4), f FLOAT8, b BYTEA, d DATE, n DECIMAL(5,2), y BOOLEAN)
--- native
INSERT INTO t VALUES (1, 'a', 2, 'AB', DATE '2024-03-09', 1.5, true), (2, '', 0.5, '', NULL, 0, false)
--- hex in.bin
61 0a  # one line
--- env WHO=you
--- run echo "Inserts:   3"; echo "hello $WHO there" >&2; cat; exit 4
last
--- exit 4
"""

RIGHT_AND_WRONG = [
    ("--- exit 4", "--- exit 0"),
    ("--- run true", "--- run false"),
    ("--- stdout\nInserts: 3\nlast", "--- stdout\nlast\nInserts: 3"),
    ("--- stderr hello ... there", "--- stderr hello ... here and"),
    ("--- stderr exactly\nhello you there", "--- stderr exactly"),
    ("--- never secret", "--- never you"),
    ("--- counts\nInserts: 3", "--- counts\nInserts: 3 0"),
    ("--- table t\n2||0.5||NULL|0.00|false\n1|a|2.0|4142|2024-03-09|1.50|true", "--- table t"),
    ("--- table t k\n1\n2", "--- table t k\n1\n2\n2"),
    ("--- query SELECT k FROM t ORDER BY k\n1\n2", "--- query SELECT k FROM t ORDER BY k\n2\n1"),
    ("--- no-table u", "--- no-table u T"),
    ("--- content in.bin\na", "--- content in.bin\nb"),
    ("--- note anything", "--- misspelt"),
]


@pytest.mark.engines("duckdb", "plain")
def test_checks_pass_and_fail(work):
    setup = Runner(work)
    setup.run(work.write("setup.test", SETUP))
    for right, wrong in RIGHT_AND_WRONG:
        runner = Runner(work)
        runner.result = setup.result
        runner.run(work.write("right.test", right))
        with pytest.raises(ScenarioError):
            runner.run(work.write("wrong.test", wrong))
