"""The installed package: its data, its library API, its imports and its manual."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import edgeimg as library
from edgeimg.cli.common import options
from helpers import REPOSITORY, TREE, snapshot
from rig.vendor import commit_all

OFFLINE_GEN = """
import sys

def refuse(event, _):
    if event.startswith("socket."):
        raise RuntimeError(event)

sys.addaudithook(refuse)
from edgeimg import cli
from edgeimg.util import paths

assert str(paths.MACHINES).startswith(sys.argv[1]), paths.MACHINES
assert cli.run(["gen", "--machine", "imx93-frdm", "--out", "installed"]) == 0
assert not {"git", "kas", "paramiko"} & sys.modules.keys()
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_generates_offline(edgeimg, need, tmp_path, source):
    need("git")
    copy, site = tmp_path / "copy", tmp_path / "site"
    for name in ("generator", "machines", "templates"):
        shutil.copytree(REPOSITORY / name, copy / name, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, copy)
    commit_all(copy)

    def pip(action, *arguments):
        offline = ["-q", "--no-index", "--no-deps", "--no-build-isolation"]
        subprocess.run([sys.executable, "-m", "pip", action, *offline, *arguments], check=True)

    if source == "wheel":
        pip("wheel", "-w", "dist", copy)
    pip(
        "install",
        "--target",
        site,
        *(Path("dist").glob("*.whl") if source == "wheel" else [f"git+{copy.as_uri()}"]),
    )
    shutil.rmtree(copy)

    environment = {**os.environ, "PYTHONPATH": str(site)}
    subprocess.run([sys.executable, "-c", OFFLINE_GEN, site], env=environment, check=True)
    edgeimg("gen", "--machine", "imx93-frdm")
    assert snapshot("installed/imx93-frdm") == snapshot(TREE)
    assert (site / "bin/edgeimg").is_file()
    assert (site / "edgeimg/py.typed").is_file()


def test_the_library_example_of_the_manual(project, vendor):
    vendor()
    project("accept_licenses: [nxp-eula]")
    code = re.search(r"```python\n(.*?)```", (REPOSITORY / "docs/library.md").read_text(), re.S)[1]
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "edgeimg-image-imx93-11x11-lpddr4x-frdm.rootfs.tar" in printed


def test_the_manual_names_every_export():
    for name in library.__all__:
        alias_of = {"Claim": "Check", "Finding": "Check"}
        assert getattr(library, name).__name__ == alias_of.get(name, name)
        assert f"`{name}" in (REPOSITORY / "docs/library.md").read_text()


def test_every_link_of_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    pages = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("examples/*/*.md")]
    for page in (*pages, *REPOSITORY.glob("docs/**/*.md")):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, path, anchor)


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("validate -m verdin", ["verdin-imx8mp", "verdin-imx95"]),
        ("gen --release kirk", ["kirkstone-rity-24.0"]),
        ("build --accept-license ST", ["st-eula"]),
    ],
)
def test_the_shell_completes_names(typed, names):
    words = {"COMP_WORDS": f"edgeimg {typed}", "COMP_CWORD": "3"}
    environment = {**os.environ, **words, "_EDGEIMG_COMPLETE": "bash_complete"}
    printed = subprocess.check_output([sys.executable, "-m", "edgeimg"], env=environment, text=True)
    assert printed.split() == [f"plain,{name}" for name in names]


@pytest.mark.parametrize(("typed", "minutes"), [("5", 5), ("30s", 0.5), ("2H", 120), (".5 m", 0.5)])
def test_a_time_limit_is_in_minutes_unless_it_says_otherwise(typed, minutes):
    assert options.MINUTES.convert(typed, None, None) == minutes


def test_the_generated_parts_of_the_manual_are_current():
    for path, text in runpy.run_path(str(REPOSITORY / "docs/update.py"))["pages"]().items():
        assert path.read_text() == text, "run python docs/update.py"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["generate"], "there is no command 'generate'"),
        (["gen", "--machin", "x"], "--machine"),
        (["gen", "--all", "-m", "imx93-frdm"], "do not go together"),
        (["gen", "-c", "nowhere.yaml"], "nowhere.yaml: cannot read it"),
        (["gen", "-m", "../x"], "unknown board"),
        (
            ["check", "-m", "imx93-frdm", "--image", "test"],
            "'profile: production' adds a test image",
        ),
    ],
)
def test_usage_errors_are_exit_2_and_one_json_object(edgeimg, arguments, cause):
    result = edgeimg(*arguments, "--json")
    assert result.code == 2, result.err
    assert cause in result.err
    assert result.json["version"] == 1
    assert not list(Path().iterdir())
