"""A second `gen` touches only what it must, and loses nothing."""

import errno
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from helpers import LAYER, TREE, manifest, snapshot
from rig.vendor import write

APPEND = LAYER / "recipes-libraries/tensorflow-lite/tensorflow-lite_%.bbappend"
IMAGE = LAYER / "recipes-core/images/edgeimg-image.bb"


def identities(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*.*")}


def test_unchanged_files_are_untouched(edgeimg, project):
    project()
    edgeimg("gen")
    before = identities(TREE)
    assert "up to date" in edgeimg("gen").out
    assert identities(TREE) == before

    project("build: {threads: 4}")
    edgeimg("gen")
    changed = {path.name for path, now in identities(TREE).items() if now != before[path]}
    assert changed == {"kas.yml", "local.conf.append", ".edgeimg-files.json"}


def test_files_no_longer_wanted_go_with_their_folders(edgeimg, project):
    project("name: first\nxnnpack: false")
    edgeimg("gen")
    project()
    edgeimg("gen")
    edgeimg("gen", "--out", "fresh")
    listing = [
        sorted(str(p.relative_to(top)) for p in top.rglob("*"))
        for top in (TREE, Path("fresh/imx93-frdm"))
    ]
    assert listing[0] == listing[1]


@pytest.mark.parametrize("then", ["xnnpack: false", "xnnpack: true"], ids=["overwrite", "remove"])
def test_an_edit_is_lost_only_with_force(edgeimg, project, then):
    project("xnnpack: false", "[imx93-evk, imx93-frdm]")
    edgeimg("gen")
    APPEND.write_text("# mine\n")
    project(then + "\npackages: [htop]", "[imx93-evk, imx93-frdm]")
    before = snapshot("generated")
    refused = edgeimg("gen")
    assert refused.code == 1, refused.err
    assert f"{APPEND}: this file is not as edgeimg wrote it" in refused.err
    assert snapshot("generated") == before

    assert edgeimg("gen", "--force").code == 0
    assert edgeimg("gen", "--check").code == 0


def test_added_files_stay_and_one_in_the_way_is_not_overwritten(edgeimg, project):
    project()
    edgeimg("gen")
    added = [write(path, "mine") for path in (LAYER / "recipes-x/x/x.bb", TREE / "build/tmp/log")]
    write(APPEND, "mine")
    assert edgeimg("gen", "--check").code == 0
    project("xnnpack: false")
    assert edgeimg("gen").code == 1
    assert APPEND.read_text() == "mine"
    project("name: other")
    assert f"warning: {added[0]}: its layer is gone" in edgeimg("gen", "--force").err
    assert [path.read_text() for path in added] == ["mine", "mine"]


def test_a_link_is_never_written_through(edgeimg, project):
    project()
    edgeimg("gen")
    shutil.move(TREE / "conf", "elsewhere")
    (TREE / "conf").symlink_to(Path("elsewhere").absolute())
    before = snapshot("elsewhere")
    project("build: {threads: 4}")
    assert edgeimg("gen", "--force").code == 2
    assert snapshot("elsewhere") == before


def test_the_digests_cannot_point_outside_the_tree(edgeimg, project):
    file = project()
    edgeimg("gen")
    digests = {"version": 1, "sha256": {"../../edgeimg.yaml": "0"}}
    (TREE / ".edgeimg-files.json").write_text(json.dumps(digests))
    assert "this file is damaged" in edgeimg("gen", "--force").err
    assert file.exists()


def test_check_prints_the_diff_and_writes_nothing(edgeimg, project):
    project()
    assert edgeimg("gen", "--check").code == 1
    assert not Path("generated").exists()
    edgeimg("gen")
    assert edgeimg("gen", "--check") == (0, f"{TREE} is up to date\nNext: edgeimg check\n", "")

    project("packages: [htop]")
    IMAGE.write_text(IMAGE.read_text() + "# mine")
    before = snapshot(TREE)
    result = edgeimg("gen", "--check")
    assert result.code == 1, result.err
    assert "\n+    htop \\\n" in result.out
    assert "\n-# mine\n" in result.out
    assert snapshot(TREE) == before
    assert edgeimg("gen", "--check", "--json").json["drift"] is True


def failing_at(monkeypatch, method, count, fail):
    """Make the `count`th call of a Path method inside the tree call `fail` first."""
    real, calls = getattr(Path, method), []

    def replacement(self, *arguments):
        if "generated" in self.parts:
            calls.append(self)
            if len(calls) == count:
                fail()
        return real(self, *arguments)

    monkeypatch.setattr(Path, method, replacement)


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("count", [1, 2, 7, 17])
@pytest.mark.parametrize("method", ["write_bytes", "replace"])
@pytest.mark.parametrize(("fail", "code"), [(disk_full, 3), (interrupt, 130)])
def test_an_interrupted_run_leaves_the_old_tree(
    edgeimg, project, monkeypatch, method, count, fail, code
):
    project("xnnpack: false")
    edgeimg("gen")
    before, folders = snapshot(TREE), sorted(TREE.rglob("*"))
    project("name: other")
    failing_at(monkeypatch, method, count, fail)
    assert edgeimg("gen").code == code
    assert (snapshot(TREE), sorted(TREE.rglob("*"))) == (before, folders)


def test_the_next_run_repairs_a_tree_whose_writer_was_killed(edgeimg, project, monkeypatch):
    project()
    edgeimg("gen")
    project("name: other")
    if (child := os.fork()) == 0:
        failing_at(monkeypatch, "replace", 9, lambda: os.kill(os.getpid(), signal.SIGKILL))
        edgeimg("gen")
        os._exit(0)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])

    project("name: third")
    assert edgeimg("gen").code == 0
    edgeimg("gen", "--out", "fresh")
    assert snapshot(TREE) == snapshot("fresh/imx93-frdm")


def test_a_damaged_manifest_that_names_its_release_is_drift_and_can_be_repaired(edgeimg):
    edgeimg("gen", "-m", "imx93-frdm", "--release", "walnascar-6.12.49")
    whole = manifest()
    damaged = {key: value for key, value in whole.items() if key != "bbappends"}
    (TREE / "manifest.json").write_text(json.dumps(damaged))
    assert edgeimg("gen", "-m", "imx93-frdm", "--check").code == 1
    assert edgeimg("gen", "-m", "imx93-frdm", "--force").code == 0
    assert manifest() == whole


def test_a_tree_keeps_its_release_until_asked(edgeimg, project):
    edgeimg("gen", "-m", "imx93-frdm", "--release", "walnascar-6.12.49")
    assert "up to date" in edgeimg("gen", "-m", "imx93-frdm").out
    project("release: scarthgap-6.6.36")
    edgeimg("gen")
    assert manifest()["release"] == "scarthgap-6.6.36"
    edgeimg("gen", "--release", "walnascar-6.12.49")
    assert manifest()["release"] == "walnascar-6.12.49"

    project()
    (TREE / "manifest.json").write_text("<<<<<<< HEAD")
    assert "the tree's release is not known" in edgeimg("gen", "--force").err
