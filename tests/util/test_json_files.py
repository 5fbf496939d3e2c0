"""The one reader of stored JSON files."""

import json
from pathlib import Path

import pytest

from edgeimg import InputError, Manifest, make_plans
from helpers import PAIRS, REPOSITORY


@pytest.mark.parametrize(("board", "release"), PAIRS)
def test_a_manifest_is_read_back_as_it_was_planned(board, release):
    (plan,) = make_plans(machines=[board], release=release)
    Path("manifest.json").write_text(plan.manifest.to_json())
    assert Manifest.read("manifest.json") == plan.manifest


def test_the_entries_of_models_apps_and_files_come_back_whole():
    (plan,) = make_plans(REPOSITORY / "examples/digits/edgeimg.yaml", ["stm32mp257f-dk"])
    assert all((plan.manifest.models, plan.manifest.apps, plan.manifest.files))
    Path("manifest.json").write_text(plan.manifest.to_json(), "utf-16")
    assert Manifest.read("manifest.json").to_json() == plan.manifest.to_json()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "upgrade edgeimg"),
        ({"version": "1"}, "version must be 1, and is '1'"),
        ({"release": None}, "release must be text, and is null"),
        ({"overlays": ["a b"]}, "overlays[0] must be a name, and is 'a b'"),
        ({"licenses": {"x": 1}}, "licenses['x'] must be true or false, and is 1"),
        ({"files": [{"path": "/a", "mode": "0644"}]}, "files[0].sha256 is missing"),
        ({"runtimes": {"tflite": []}}, "runtimes['tflite'] must be an object, and is a list"),
    ],
)
def test_a_damaged_manifest_names_the_field(change, cause):
    (plan,) = make_plans(machines=["qemuarm64"])
    Path("manifest.json").write_text(json.dumps(json.loads(plan.manifest.to_json()) | change))
    with pytest.raises(InputError) as raised:
        Manifest.read("manifest.json")
    assert str(raised.value).startswith("manifest.json: ")
    assert cause in str(raised.value)


def test_a_key_that_a_later_release_adds_is_skipped():
    (plan,) = make_plans(machines=["qemuarm64"])
    Path("manifest.json").write_text(json.dumps(json.loads(plan.manifest.to_json()) | {"new": 1}))
    assert Manifest.read("manifest.json") == plan.manifest
