"""Where records come from, and what is said when they cannot be read."""

import bz2
import gzip
import io
import lzma
import subprocess
import zipfile

import pytest

pytestmark = pytest.mark.engines("duckdb")

TABLE = "CREATE MULTISET TABLE t (id INTEGER, name VARCHAR(20)) PRIMARY INDEX (id);"
LINES = "".join(f"{n}|name {n * n}\n" for n in range(1, 401)).encode()


def script(source, form="VARTEXT '|' QUOTE OPTIONAL"):
    return f""".LOGTABLE log; .LOGON host/user,secret;
.BEGIN MLOAD TABLES t;
.LAYOUT l; .FIELD id * VARCHAR(5); .FIELD name * VARCHAR(20);
.DML LABEL put; INSERT INTO t VALUES (:id, :name);
.IMPORT INFILE {source} FORMAT {form} LAYOUT l APPLY put;
.END MLOAD; .LOGOFF;
"""


def zstd(data):
    """One frame with one stored block."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def test_a_glob_of_compressed_files_with_headers(work):
    def part(n):
        return f"id|name\n{n}|part".encode()

    work.sql(TABLE)
    work.write("in/0.gz", gzip.compress(b""))
    work.write("in/1.gz", gzip.compress(part(1)[:9]) + gzip.compress(part(1)[9:]))
    work.write("in/2.bz2", bz2.compress(part(2)))
    work.write("in/3.xz", lzma.compress(part(3)))
    work.write("in/4.zst", zstd(part(4)))
    work.write("in/5.zip", zipped({"a/": "", "a/5": part(5), "__MACOSX/._5": "\0", "a/6": part(6)}))
    work.write("in/7.txt", "7|part\n")
    work.write("in/8.xz", lzma.compress(b""))
    result = work.run("mload", stdin=script(r"D:\drop\* FROM 2"), env={"LONGSHORE_PATH_MAP": r"D:\drop=in"})
    assert work.rows("t") == [f"{n}|part" for n in range(1, 8)]
    assert "in/7.txt: it does not start with the first file's header" in result.stdout


@pytest.mark.parametrize(
    "command",
    [
        "mkfifo pipe; gzip < in.txt > pipe & mload < pipe.ml",
        "cat in.txt | longshore run stdin.ml",
        "cat in.txt | longshore run device.ml",
    ],
)
def test_pipes(work, command):
    work.sql(TABLE)
    work.write("in.txt", LINES)
    for name, source in {"pipe": "pipe", "stdin": "'-'", "device": "/dev/stdin"}.items():
        work.write(f"{name}.ml", script(source))
    work.run(command)
    assert work.rows("t") == sorted(LINES.decode().splitlines())


def test_first_record_of_a_slow_pipe_does_not_speak_for_all(work):
    """Alone, it would look as if the layout lacked INDICATORS."""
    work.sql(TABLE)
    fields = ".FIELD id * VARCHAR(5); .FIELD name * VARCHAR(20);"
    work.write(
        "job.ml", script("'-'", "BINARY").replace(fields, ".FIELD name * CHAR(3); .FIELD id * CHAR(2);")
    )
    work.write("first", b"\6\0@ab11x")
    work.write("second", b"\5\0cde22")
    work.run("(cat first; sleep 1; cat second) | longshore run job.ml")
    assert work.rows("t", "id") == ["11", "22"]


BAD_FILES = {
    "cut gzip": (gzip.compress(LINES)[:-40], "cut off or damaged, so fetch it again"),
    "gzip with a wrong checksum": (flipped(gzip.compress(LINES), -6), "incorrect data check"),
    "cut bzip2": (bz2.compress(LINES)[:-40], "cut off or damaged"),
    "cut xz": (lzma.compress(LINES)[:-40], "cut off or damaged"),
    "cut zstd": (zstd(LINES)[:-40], "cut off or damaged"),
    "cut zip": (zipped({"a": LINES})[:-200], "cut off or damaged"),
    "zip with a wrong checksum": (flipped(zipped({"a": LINES}), 14), "cut off or damaged"),
    "zip cut between members": (
        b"PK\3\4".join(zipped({"a": LINES, "b": LINES}).split(b"PK\3\4")[:2]),
        "cut off or damaged",
    ),
    "workbook": (zipped({"[Content_Types].xml": "<x/>"}), "Excel workbook; save it as CSV"),
    "wrong delimiter": (LINES.replace(b"|", b"\t"), "this record seems to use a tab"),
    "header": (b"identifier|name\n" + LINES, "if this is a header, skip it with FROM 2"),
    "unclosed quote": (LINES + b'7|"open\n8|x\n', "field 2 has an unclosed quote"),
    "UTF-16 without a mark": (LINES.decode().encode("utf-16-le"), "character set with -c"),
    "missing": (None, "cannot open the input file in.txt: no such file"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_stops_the_job_and_can_be_replaced(work, kind):
    content, message = BAD_FILES[kind]
    work.sql(TABLE)
    if content is not None:
        work.write("in.txt", content)
    result = work.run("mload", stdin=script("in.txt"), code=12)
    assert message in result.stdout, result
    assert work.rows("t") == []
    work.write("in.txt", LINES)
    assert work.run("mload", stdin=script("in.txt")).counts("Inserts") == [400]


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: subprocess.check_output(["zstd", "-c"], input=data),
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_damage_at_the_start_of_any_stream_stops_the_job(work, suffix):
    work.sql(TABLE)
    first, second = PACKERS[suffix](b"1|a\n"), PACKERS[suffix](b"2|b\n")
    for content in [flipped(first, 1) + second, first + flipped(second, 1), first + second[:2], b""]:
        work.write(f"in.{suffix}", content)
        assert "cut off or damaged" in work.run("mload", stdin=script(f"in.{suffix}"), code=12).stdout
    work.write(f"in.{suffix}", first + second)
    work.run("mload", stdin=script(f"in.{suffix}"))
    assert work.rows("t") == ["1|a", "2|b"]


def test_a_zip_holds_what_its_directory_says(work):
    work.sql(TABLE)
    whole = zipped({"a": "1|a\n", "b": "2|b\n", "c": "3|c\n"})
    for at in [whole.index(b"PK\3\4", 4), whole.rindex(b"PK\1\2"), whole.rindex(b"PK\5\6")]:
        work.write("in.zip", flipped(whole, at))
        assert "cut off or damaged" in work.run("mload", stdin=script("in.zip"), code=12).stdout
    with zipfile.ZipFile(work.write("in.zip", whole), "a") as archive:
        del archive.filelist[1]
        archive.writestr("d", "4|d\n")
    work.write("job.ml", script("'-'"))
    work.run("cat in.zip | longshore run job.ml")
    assert work.rows("t") == ["1|a", "3|c", "4|d"]


def test_a_zip_member_that_has_lost_its_packed_size_is_not_taken_for_empty(work):
    work.sql(TABLE)
    # Written to a pipe, a zip has its sizes in the directory alone.
    writer = """import sys, zipfile
with zipfile.ZipFile(sys.stdout.buffer, "w", zipfile.ZIP_DEFLATED) as archive:
    archive.writestr("a", "1|a\\n")
    archive.writestr("b", "2|b\\n")"""
    whole = work.run("/usr/bin/python3 - | cat", stdin=writer).output
    packed_size = whole.index(b"PK\1\2") + 20
    work.write("in.zip", whole[:packed_size] + b"\0" + whole[packed_size + 1 :])
    assert "cut off or damaged" in work.run("mload", stdin=script("in.zip"), code=12).stdout


def test_a_text_file_read_as_formatted(work):
    work.sql(TABLE)
    work.write("in.txt", LINES)
    result = work.run("mload", stdin=script("in.txt", "FASTLOAD"), code=12)
    assert "this looks like a text file read as FORMATTED (FASTLOAD); say FORMAT VARTEXT" in result.stdout


@pytest.mark.parametrize("line", ["1 a", "1  a longer line"])
def test_lines_that_do_not_fit_the_layout_are_refused_though_they_come_slowly(work, line):
    work.sql(TABLE)
    job = script("'-'", "UNFORMAT").replace("VARCHAR(5)", "CHAR(3)").replace("VARCHAR(20)", "CHAR(4)")
    work.write("job.ml", job)
    pieces = [line[:10], line[10:] + "\\n", f"{line}\\n" * 6]
    writer = "; sleep 0.4; ".join(f"printf '{piece}'" for piece in pieces)
    result = work.run(f"({writer}) | longshore run job.ml", code=12)
    assert f"the lines have {len(line)} bytes and a line end, but the layout takes 7" in result.stdout
    assert work.rows("t") == []
