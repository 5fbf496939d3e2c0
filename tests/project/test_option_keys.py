"""The keys of the project file that the catalog declares."""

from pathlib import Path

import jsonschema
import pytest
import yaml

from edgeimg import json_schema, make_plans
from edgeimg.schema import document
from helpers import manifest
from rig.vendor import write

ACCELERATOR = """\
extends: ethos-u65
options:
  npu_cores:
    description: How many cores to use.
    default: ["1"]
    values:
      "1": {}
      "3": {packages: [acme-three-cores]}
"""


@pytest.fixture(autouse=True)
def acme(isolated):
    write(Path("machines/acme.yaml"), "extends: imx93-evk\naccelerators:replace: [acme-npu]")
    return write(Path("machines/accelerators/acme-npu.yaml"), ACCELERATOR)


@pytest.mark.parametrize(
    ("top", "own", "cores"),
    [("", "", "1"), ("npu_cores: 3", "", "3"), ("npu_cores: 3", "npu_cores: 1", "1")],
)
def test_an_own_accelerator_adds_a_key(edgeimg, project, top, own, cores):
    project(top, f"{{acme: {{{own}}}, qemuarm64: {{}}}}")
    result = edgeimg("gen")
    assert result.code == 0, result.err
    made = manifest("generated/acme")
    assert made["options"] == {"npu_cores": cores}
    assert ("acme-three-cores" in made["images"][0]["packages"]) == (cores == "3")
    assert manifest("generated/qemuarm64")["options"] == {}


@pytest.mark.parametrize(
    ("board", "text", "message", "fix"),
    [
        ("acme", "npu_core: 3", "unknown key 'npu_core'", "did you mean 'npu_cores'?"),
        ("acme", "nn_hall: x", "unknown key 'nn_hall'", "did you mean 'nn_hal'?"),
        (
            "acme",
            "npu_cores: 2",
            "acme on walnascar-community has no npu_cores '2'",
            "use one of: 1, 3",
        ),
        ("acme", "npu_cores: [3]", "'npu_cores' must be a name, not a list", "write a name"),
        ("acme", "nda: maybe", "'nda' must be true or false, not 'maybe'", "write true or false"),
        (
            "qemuarm64",
            "npu_cores: 3",
            "qemuarm64 on walnascar-poky has no use for 'npu_cores'",
            "take it out",
        ),
    ],
)
def test_a_faulty_use(edgeimg, project, board, text, message, fix):
    project(machines=f"{{{board}: {{{text}}}}}")
    expected = {"file": "edgeimg.yaml", "line": 2, "message": message, "fix": fix}
    assert edgeimg("gen", "--json").json["errors"] == [expected]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("npu_cores", "packages", "acme-npu.yaml:3: the project file already has a key 'packages'"),
        ('default: ["1"]', "default: []", "acme-npu.yaml:3: the option 'npu_cores' has no default"),
        ("values", "valeus", "acme-npu.yaml:6: unknown key 'valeus'"),
    ],
)
def test_a_faulty_declaration_stops_only_its_own_board(edgeimg, project, acme, old, new, cause):
    acme.write_text(ACCELERATOR.replace(old, new))
    project("nn_hal: nnapi-cpu-hal\npackages: [htop]", "[acme, qemuarm64]")
    result = edgeimg("gen")
    assert result.code == 2, result.err
    assert cause in result.err
    result = edgeimg("gen", "-m", "qemuarm64")
    assert result.code == 0, result.err


def test_the_projects_schema_has_its_own_keys(edgeimg, project):
    content = yaml.safe_load(project('npu_cores: "3"', "{acme: {npu_cores: '1'}}").read_text())
    schema = edgeimg("schema")
    jsonschema.validate(content, schema.json)
    assert schema.json["properties"]["npu_cores"]["description"] == "How many cores to use."
    assert schema.json["properties"].keys() - json_schema()["properties"].keys() == {"npu_cores"}
    edgeimg("init", "-c", "second.yaml")
    assert Path("edgeimg.schema.json").read_text() == schema.out


def test_finding_the_keys_reads_no_further_file(project, monkeypatch):
    def files_read(keys):
        project(keys, "[genio-350-evk]")
        load, paths = document.load, []
        with monkeypatch.context() as patch:
            patch.setattr(
                document, "load", lambda path, faults: paths.append(path) or load(path, faults)
            )
            make_plans()
        return sorted(paths)

    assert files_read("nda: true\nnn_hal: xtensa-ann\nprebuilt: false") == files_read("")
