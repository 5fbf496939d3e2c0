"""Commands and functions answer with each exit code and field that a release gave."""

import json

import pytest

import edgeimg as library
from compatibility import shapes
from compatibility.releases import HERE, RELEASES, recorded
from compatibility.scenarios import SCENARIOS, SLOW, Session

CASES = [
    pytest.param(release, file.stem, marks=[pytest.mark.slow] if file.stem in SLOW else [])
    for release in RELEASES
    for file in sorted((HERE / release).glob("answers/*.json"))
]


@pytest.mark.parametrize(("release", "scenario"), CASES)
def test_the_answers_have_what_they_had(request, release, scenario):
    SCENARIOS[scenario](session := Session(release, request))
    for step, shape in recorded(release, f"answers/{scenario}.json").items():
        if "exit" in shape:
            result = session.codes[step]
            assert result.code == shape.pop("exit"), f"{step}: {result.err}"
            assert result.json["version"] == 1, step
        value, is_json, _ = session.answers[step]
        assert list(shapes.broken(shape, value, is_json)) == [], step


@pytest.mark.parametrize("release", RELEASES)
def test_the_manifests_entries_are_plain_data(request, release):
    Session(release, request).open()
    (plan,) = library.make_plans(machines=["imx93-frdm"])
    as_json = json.loads(plan.manifest.to_json())
    for name in ("models", "apps", "files", "runtimes", "accelerators"):
        assert json.loads(json.dumps(getattr(plan.manifest, name))) == as_json[name], name


def test_schema_prints_the_librarys_schema(edgeimg):
    result = edgeimg("schema")
    assert result.code == 0
    assert result.json == library.json_schema()
