"""Pieces of small scripts that fail at a gate, for the tests of what their reruns do."""

TABLES = """CREATE MULTISET TABLE t (k INTEGER, v VARCHAR(9));
CREATE MULTISET TABLE kept (k INTEGER, v VARCHAR(9)); CREATE MULTISET TABLE passed (x INTEGER);
CREATE TABLE gate (k INTEGER, x INTEGER); INSERT INTO gate VALUES (1, 0);"""
GATE = "INSERT INTO passed SELECT 1 / x FROM gate;"  # fails until open_gate
LAYOUT = (
    ".LAYOUT l; .FIELD k * VARCHAR(9); .FIELD v * VARCHAR(9); .DML LABEL i; INSERT INTO t VALUES (:k, :v);"
)
ROWS = ["1|a", "2|a"]


def imports(*files):
    return "".join(f".IMPORT INFILE {file} FORMAT VARTEXT '|' LAYOUT l APPLY i;\n" for file in files)


def mload(file="in.txt", options=""):
    return f".BEGIN MLOAD TABLES t {options};\n{LAYOUT}\n{imports(file)}.END MLOAD;"


def again(file):
    """A second task, whose layout and label need other names."""
    return (
        mload(file)
        .replace("LAYOUT l", "LAYOUT m")
        .replace("LABEL i", "LABEL j")
        .replace("APPLY i", "APPLY j")
    )


def tpump(*files, options="ERRORTABLE et"):
    return f".BEGIN LOAD {options};\n{LAYOUT}\n{imports(*files)}.END LOAD;"


def fastload(table, rest):
    return f"""SET RECORD VARTEXT '|'; DEFINE k (VARCHAR(9)), v (VARCHAR(9)) FILE = in.txt;
BEGIN LOADING {table} ERRORFILES e1, e2; INSERT INTO {table} VALUES (:k, :v); {rest}"""


def run(work, *steps, code=0, utility="mload", log="lg", **env):
    opening = "LOGON h/u,p;" if utility == "fastload" else f".LOGTABLE {log}; .LOGON h/u,p;"
    return work.run(utility, "\n".join([opening, *steps, ""]), env, code)


def assert_refused(result, *words):
    assert all(word in result.stderr for word in [*words, "longshore jobs --abandon"]), result


def open_gate(work):
    work.query("UPDATE gate SET x = 1")
