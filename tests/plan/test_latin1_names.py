"""A file name that is not UTF-8 gives a correct tree or a clear error, wherever it is."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import LAYER, TREE, manifest
from rig.images import Disk
from rig.vendor import commit_all, git, write

NAME = os.fsdecode(b"caf\xe9")
USES = {"files": "files: {/usr/share/acme/: data}", "apps": "apps: [{name: a, path: data}]"}


def run(*arguments, code=0):
    """In a process whose stdout is strict, as it is in a locale such as en_US.UTF-8."""
    done = subprocess.run(
        [sys.executable, "-m", "edgeimg", *arguments],
        env={**os.environ, "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stderr
    return done


@pytest.fixture
def data(need):
    need("git")
    git(Path(), "init", "-q")
    return write(Path("data/meson.build"), "project('a')\n").parent


@pytest.mark.parametrize("key", USES)
@pytest.mark.parametrize("file", [NAME, f"{NAME}/inner"], ids=["file", "directory"])
def test_a_name_among_the_copied_files(project, data, key, file):
    write(data / file, "x")
    project(USES[key])
    refused = run("gen", code=2).stderr
    assert "edgeimg.yaml:3: " in refused
    assert "is not plain text\n  fix: rename that file" in refused
    assert not TREE.exists()

    write(Path(".gitignore"), "caf*\n")
    warnings = run("gen").stderr
    assert ("nothing that git ignores, so not data/caf" in warnings) == (key == "files")
    assert list(LAYER.rglob("meson.build"))
    assert not list(LAYER.rglob("caf*"))


def test_a_name_in_the_projects_path(project, data, monkeypatch, tmp_path):
    project("\n".join(USES.values()))
    (top := tmp_path / NAME).mkdir()
    for name in (".git", "data", "edgeimg.yaml"):
        Path(name).rename(top / name)
    from_outside = ("-c", f"{NAME}/edgeimg.yaml", "--out", f"{NAME}/generated")
    run("gen", *from_outside, "--check", code=1)
    run("gen", *from_outside)
    run("gen", *from_outside, "--json")
    run("init", "-c", f"{NAME}/second.yaml")
    monkeypatch.chdir(top)
    assert "is up to date" in run("gen", "--check").stdout
    assert "BitBake cannot use the path" in run("gen", "--out", NAME, code=2).stderr


def test_a_name_in_the_generated_tree(project):
    project()
    run("gen")
    stray = write(LAYER / NAME, "mine")
    run("gen", "--check")
    project("name: other")
    assert "its layer is gone" in run("gen").stderr
    assert stray.read_text() == "mine"


def test_a_name_in_a_remote_application(project, data):
    write(data / NAME, "x")
    commit_all(data)
    git(data, "tag", "v1")
    git(data, "tag", NAME)
    project(f'apps: [{{name: a, url: "{data.absolute().as_uri()}", tag: v1}}]')
    run("gen")
    assert manifest()["apps"][0]["commit"]
    project(f'apps: [{{name: a, url: "{data.absolute().as_uri()}", tag: none}}]')
    assert "has no tag 'none'" in run("gen", code=2).stderr


def test_init_refuses_such_a_board_and_writes_nothing():
    write(Path(f"machines/{NAME}.yaml"), "extends: qemuarm64")
    assert "rename its file in machines/" in run("init", code=2).stderr
    assert not list(Path().glob("edgeimg.*"))


def test_a_name_of_the_file_that_is_flashed():
    disk = Disk()
    done = run("flash", disk.save("raw"), "--to", f"{NAME}.img")
    assert "Wrote and verified" in done.stdout
    assert Path(f"{NAME}.img").read_bytes() == disk.data
