"""Prints one line of totals for JUnit reports."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(case):
    tags = {child.tag for child in case}
    return "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"


if __name__ == "__main__":
    totals = Counter(
        outcome(case) for path in sys.argv[1:] for case in ElementTree.parse(path).iter("testcase")
    )
    print(", ".join(f"{totals[name]} {name}" for name in ("passed", "failed", "skipped")))
