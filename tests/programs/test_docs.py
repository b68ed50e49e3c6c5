"""The examples in the README and the manual run as printed, and the links lead somewhere.

A page's blocks run in order in one folder, on the default DuckDB file, beside a copy of examples/.
A block opened with ```LANGUAGE title="NAME" is written to that file. In a ```console block, `$ ` starts
a command, and the lines after it must be printed in that order; `...` matches any text. A command must
return 0 unless `$ echo $?` follows it.
"""

import re
import shutil

import pytest

from harness.scenario import require_lines
from harness.workspace import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", re.MULTILINE)


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("page", [p for p in PAGES if "```console" in p.read_text()], ids=lambda p: p.name)
def test_examples_run(work, page):
    shutil.copytree(ROOT / "examples", work.folder / "examples")
    work.env["LONGSHORE_TARGET"] = None
    folder = "."
    for language, title, body in BLOCK.findall(page.read_text()):
        if title:
            work.write(f"{folder}/{title}", body)
        for command, expected, code in COMMAND.findall(body) if language == "console" else []:
            result = work.run(f"exec 2>&1; cd {folder} && {command}", code=int(code or 0))
            print(result)
            require_lines(expected.splitlines(), result.stdout)
            if command.startswith("cd "):
                folder += "/" + command.removeprefix("cd ")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
        for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
