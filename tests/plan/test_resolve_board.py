"""`gen`, `model` and `validate` agree on the board, the release and the settings."""

from dataclasses import replace
from pathlib import Path

import pytest

import model_builder
from edgeimg import InputError, choose_subjects, choose_targets, make_plans
from edgeimg.artefacts import digests
from edgeimg.artefacts import manifest as manifests
from helpers import TREE, manifest, snapshot
from rig.vendor import write

NEWER = "walnascar-6.12.49"


@pytest.mark.parametrize("out", ["generated", "elsewhere"])
def test_a_tree_on_another_release_decides_for_all(edgeimg, project, out):
    project()
    made = edgeimg("gen", "--release", NEWER, "--out", out)
    assert made.code == 0, made.err
    (plan,) = make_plans(out=Path(out))
    assert plan.target.release == NEWER
    assert choose_targets(machine="imx93frdm", out=out) == [plan.target]
    assert plan.target in choose_targets(out=out)
    assert choose_subjects(out=Path(out))[0].target == plan.target
    (asked,) = choose_targets(None, "imx93-frdm", "scarthgap-6.6.36", out=out)
    assert asked.release == "scarthgap-6.6.36"


def test_model_inspect_judges_the_release_of_the_tree(edgeimg):
    model_builder.classifier().save("net.tflite")
    edgeimg("gen", "-m", "imx93-frdm", "--release", NEWER)
    result = edgeimg("model", "inspect", "net.tflite", "-m", "imx93-frdm")
    assert NEWER in result.out, result.err


@pytest.mark.parametrize("nda", [True, False])
def test_a_top_level_key_applies_to_an_unlisted_board(project, nda):
    project(f"nda: {nda}")
    (plan,) = make_plans(machines=["genio-350-evk"])
    assert (plan.manifest.accelerators["vp6"]["idle"] is None) == nda
    assert (plan.target.accelerators[0].idle is None) == nda
    assert choose_targets(machine="genio-350-evk") == [plan.target]
    assert plan.target in choose_targets()


def test_a_model_can_be_tried_on_a_board_that_lacks_the_projects_release(project):
    project(f"release: {NEWER}")
    releases = {target.board: target.release for target in choose_targets()}
    assert releases["imx93-frdm"] == releases["imx95-evk"] == NEWER
    assert releases["genio-350-evk"] == "kirkstone-rity-24.0"
    assert choose_targets(machine="genio-350-evk")[0].release == "kirkstone-rity-24.0"
    project(f"release: {NEWER}", "[genio-350-evk]")
    with pytest.raises(InputError, match="genio-350-evk has no release"):
        choose_targets(machine="genio-350-evk")


def test_gen_reads_its_manifest_of_many_files_again(edgeimg, project):
    for number in range(1800):
        write(Path(f"data/sample-{number}.txt"), "x")
    project("files: {/usr/share/acme/: data}")
    for _ in range(2):
        result = edgeimg("gen")
        assert result.code == 0, result.err
    assert "up to date" in result.out
    assert len(manifest()["files"]) == 1800
    assert (TREE / "manifest.json").stat().st_size > 256 * 1024
    assert choose_subjects()[0].machine == "imx93-frdm"


@pytest.mark.parametrize("kind", [manifests, digests])
def test_gen_writes_no_file_that_it_could_not_read(edgeimg, project, monkeypatch, kind):
    project(machines="[qemuarm64, imx93-frdm]")
    edgeimg("gen")
    limit = max(path.stat().st_size for path in Path("generated").glob(f"*/{kind.FILE_NAME}"))
    monkeypatch.setattr(kind, "FORMAT", replace(kind.FORMAT, max_bytes=limit))
    at_the_limit = edgeimg("gen")
    assert at_the_limit.code == 0, at_the_limit.err

    write(Path("a.conf"), "x")
    project("packages: [htop]", "{qemuarm64: {}, imx93-frdm: {files: {/etc/a.conf: a.conf}}}")
    before = snapshot(".")
    result = edgeimg("gen")
    assert result.code == 2, result.err
    assert f"{kind.FILE_NAME}: it would have " in result.err
    assert snapshot(".") == before
