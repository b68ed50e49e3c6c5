from pathlib import Path

import pytest

from harness.scenario import Runner, ScenarioError, engines_of

FOLDER = Path(__file__).parent
CASES = [
    pytest.param(path, engine, id=f"{path.relative_to(FOLDER).with_suffix('')}-{engine}")
    for path in sorted(FOLDER.rglob("*.test"))
    for engine in sorted(engines_of(path))
]


@pytest.mark.parametrize("scenario, engine", CASES)
def test_scenario(scenario, work):
    try:
        Runner(work).run(scenario)
    except ScenarioError as error:
        raise pytest.fail.Exception(f"{error}\nin {work.folder}", pytrace=False) from None
