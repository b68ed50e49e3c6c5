"""Two editions of a real list of cities (GeoNames, CC BY 4.0), which are not part of the repository."""

import shutil

import pytest

from harness.workspace import ROOT

CASE = ROOT.parent / "shared/cases/cities"


@pytest.mark.skipif(not CASE.exists(), reason="the cities case is not beside the repository")
def test_cities(work):
    for path in CASE.iterdir():
        shutil.copyfile(path, work.folder / path.name)
    work.run("longshore sql tables.sql")
    first = work.run("mload < first.ml")
    assert (first.counts("Inserts"), first.counts("Updates")) == ([29828], [0])
    refresh = work.run("mload < refresh.ml")
    assert (refresh.counts("Inserts"), refresh.counts("Updates")) == ([4299, 244], [29733, 33788])
    assert {name for name in work.tables() if name.startswith("geo.")} == {"geo.city", "geo.country"}
    totals = "count(*), sum(geonameid), sum(length(name)), count(*) - count(subcountry)"
    assert work.rows("geo.city", totals) == ["34127|117021859310|310276|124"]
    assert work.rows("geo.country", "sum(cities)") == ["34032"]
    assert work.query("SELECT cities FROM geo.country WHERE country = 'India'") == [("3780",)]
