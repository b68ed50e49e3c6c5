"""SQL that also runs elsewhere, but has another answer in Teradata. The answers are from its manuals."""

import re

import pytest

from harness.answers import Failure, answers

TERADATA = {"LONGSHORE_CONVERSIONS": "teradata"}

# Each {literal|type} is tried as written, and as a column of that type.
TRAPS = [
    ("{'ab'|VARCHAR(2)} = {'AB'|VARCHAR(2)}", "true"),
    ("{'a'|VARCHAR(3)} = {'a  '|VARCHAR(3)}", "true"),
    ("{''|VARCHAR(1)} = {' '|VARCHAR(1)}", "true"),
    ("{7|INTEGER} / {2|INTEGER}", "3"),
    ("{-7|INTEGER} / {2|INTEGER}", "-3"),
    ("{2.0|DECIMAL(2,1)} / {3.0|DECIMAL(2,1)}", "0.7"),
    ("{1.00|DECIMAL(3,2)} / {3|BYTEINT} * 3", "0.99"),
    ("CAST({2.5|DECIMAL(2,1)} AS DECIMAL(1,0))", "2"),
    ("CAST({2.9|DECIMAL(2,1)} AS INTEGER)", "2"),
    ("CAST({DATE '2024-03-09'|DATE} AS INTEGER)", "1240309"),
    ("{DATE '2024-03-09'|DATE} / 100", "12403"),
    ("{DATE '2024-03-09'|DATE} = 1240309", "true"),
    ("{DATE '2024-03-09'|DATE} = '2024-03-09'", "true"),
    ("{DATE '2024-01-31'|DATE} + INTERVAL '1' MONTH", Failure("error 2665:")),
    ("ADD_MONTHS({DATE '2024-01-31'|DATE}, 1)", "2024-02-29"),
    ("'n' || {5|BYTEINT}", "n   5"),
    ("TRIM({0.5|DECIMAL(1,1)})", ".5"),
    ("SUBSTR({20240309|INTEGER}, 1, 4)", "   2"),
    ("CAST({DATE '2024-03-09'|DATE} AS CHAR(8))", "24/03/09"),
    ("CAST({(DATE '2024-03-09' (FORMAT 'DDMMYYYY'))|DATE FORMAT 'DDMMYYYY'} AS CHAR(8))", "09032024"),
    ("{'007'|VARCHAR(3)} = {7|INTEGER}", "true"),
    ("{2|INTEGER} ** 3 ** 2", "64"),
    ("-{3|INTEGER} ** 2", "9"),
    ("{CAST('ab' AS CHAR(4))|CHAR(4)} || 'x'", "ab  x"),
    ("CONCAT({'a'|VARCHAR(1)}, NULL)", None),
]

# Over t, whose x is 1, 2 and 3, and names, whose s is a, A and B. Rows are parted by a slash.
QUERIES = [
    ("SELECT COUNT(*) FROM (SELECT DISTINCT s FROM names WHERE s < 'B') AS d", "1"),
    ("SELECT COUNT(*) FROM names GROUP BY s ORDER BY s", "2/1"),
    ("SELECT LOWER(s) FROM names ORDER BY s", "a/a/b"),
    ("SELECT NULLIF(x, 2) FROM t ORDER BY 1", "/1/3"),
    ("SELECT NULLIF(x, 2) FROM t ORDER BY 1 DESC", "3/1/"),
    ("SELECT x FROM t QUALIFY ROW_NUMBER() OVER (ORDER BY NULLIF(x, 2)) = 1", "2"),
    ("SELECT ROUND(AVG(LEAST(x, 2)), 3) FROM t", "1.667"),
    ("SELECT SUM(x) OVER (ORDER BY x) FROM t", "6/6/6"),
    (
        "SELECT FIRST_VALUE(x) OVER (ORDER BY x), LAST_VALUE(x) OVER (ORDER BY x) FROM t ORDER BY x",
        "1,1/1,2/1,3",
    ),
    ("SELECT CSUM(x, x) FROM t ORDER BY x", "1/3/6"),
    ("SELECT CSUM(x, x) FROM t GROUP BY x MOD 2 ORDER BY x", "1/2/4"),
    ("SELECT RANK(x) FROM t ORDER BY x", "3/2/1"),
    ("INSERT INTO t SELECT * FROM t; SELECT COUNT(*) FROM t", "3"),
    ("CREATE TABLE ones AS (SELECT 1 AS c FROM t) WITH DATA; SELECT c FROM ones", "1"),
    ("CREATE VOLATILE TABLE v (x INTEGER); INSERT INTO v VALUES (1); SELECT COUNT(*) FROM v", "0"),
    ("SELECT COUNT(a.x) FROM t a WHERE t.x > 0", "9"),
    ("SELECT t.x ORDER BY 1", "1/2/3"),
    ("SELECT x + 1 AS y, y * 2 FROM t WHERE x = 1", "2,4"),
    ("SELECT x + 1 AS x, x * 2 FROM t WHERE t.x = 1", "2,2"),
    ("SELECT 'ab' UNION SELECT 'abcd'", "ab"),
    ("SELECT CAST('ab' AS VARCHAR(2)) FROM t UNION SELECT 'abc' || s FROM names", "ab"),
    ("SELECT NULL UNION SELECT 9.75 ORDER BY 1", "/9"),
    ("SELECT NULL FROM t UNION SELECT x + 8.75 FROM t WHERE x = 1 ORDER BY 1", "/9"),
    ("CREATE TABLE s3 (c CHAR(3)); INSERT INTO s3 VALUES ('abcdef'); SELECT c FROM s3", "abc"),
    ("DELETE FROM s3; INSERT INTO s3 SELECT 'abcdef' || s FROM names; SELECT c FROM s3", "abc"),
]


def test_expressions_on_constants_and_on_columns(work):
    columns = []

    def as_column(found):
        columns.append(found.groups())
        return f"c{len(columns)}"

    operand = re.compile(r"\{(.*?)\|(.*?)\}")
    on_columns = [operand.sub(as_column, expression) for expression, _ in TRAPS]
    definitions = ", ".join(f"c{number} {declared}" for number, (_, declared) in enumerate(columns, 1))
    work.sql(
        f"CREATE TABLE one ({definitions}); INSERT INTO one VALUES ({', '.join(it for it, _ in columns)});"
    )

    expected = [answer for _, answer in TRAPS]
    assert answers(work, [operand.sub(r"\1", expression) for expression, _ in TRAPS]) == expected
    assert answers(work, on_columns, "FROM one") == expected


def test_queries(work):
    work.sql(
        """CREATE TABLE t (x INTEGER); INS t (1); INS t (2); INS t (3);
        CREATE MULTISET TABLE names (s VARCHAR(1)); INS names ('B'); INS names ('a'); INS names ('A');"""
    )
    script = "".join(f"{query}; SELECT 'next' AS mark;\n" for query, _ in QUERIES)
    printed = work.run("longshore sql --csv", stdin=script, env=TERADATA).stdout.split("mark\nnext\n")
    found = [(query, "/".join(lines.split("\n")[1:-1])) for (query, _), lines in zip(QUERIES, printed)]
    assert found == QUERIES


@pytest.mark.parametrize(
    ("statement", "number"),
    [("INSERT INTO t VALUES (1)", 2802), ("UPDATE a FROM t a, t other SET x = other.x + 9", 7547)],
)
def test_refusals(work, statement, number):
    work.sql("CREATE TABLE t (x INTEGER); INS t (1); INS t (2);")
    assert f"error {number}" in work.run("longshore sql", stdin=statement, code=12).stderr
    assert work.rows("t") == ["1", "2"]
