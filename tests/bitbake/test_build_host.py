"""What `build` does about its host: checks before, limits during, and cleaning after."""

import os
import pty
import sys
from pathlib import Path

import pytest

from edgeimg.cli.common import running
from helpers import TREE, snapshot
from rig.vendor import add_recipe, make_layer, write

OWN_LAYER = "accept_licenses: [nxp-eula]\nlayers: [{path: meta-acme}]\npackages: [app]\n"
WORK = Path("build/imx93-frdm")
# The first compile is killed and leaves an empty object, which every later one trips over.
KILLED_ONCE = """
do_compile() {
    echo "${BB_NUMBER_THREADS}|${PARALLEL_MAKE}" > ${TOPDIR}/limits
    if [ -e half.o ]; then echo "half.o: file not recognized"; exit 1; fi
    if [ ! -e ${TOPDIR}/killed ]; then
        touch half.o ${TOPDIR}/killed
        gcc -wrapper 'sh,-c,kill -9 $$' -x c -c /dev/null
    fi
}
python do_clean() {
    bb.utils.remove(d.getVar("B"), recurse=True)
}
do_clean[nostamp] = "1"
addtask clean
"""


def test_an_unfit_host_is_refused_before_anything_slow(edgeimg, project):
    project("accept_licenses: [nxp-eula]")
    write(Path("machines/hosts/series/scarthgap.yaml"), "version: 1\nsource: x\nprograms: [nope]")
    result = edgeimg("build")
    assert result.code == 3
    assert "missing: nope" in result.err
    assert "--ignore-host programs" in result.err
    assert not Path("build").exists()


@pytest.mark.slow
def test_a_killed_compiler_is_explained_and_cleaned(edgeimg, project, vendor, need):
    need("gcc")
    vendor()
    add_recipe(make_layer(Path("meta-acme"), "acme"), "app", KILLED_ONCE)
    project(OWN_LAYER + "build: {threads: 3}")
    edgeimg("gen")
    tree = snapshot(TREE)

    killed = edgeimg("build", "--json")
    found = killed.json["machines"][0]["explanation"]
    assert (killed.code, found["cause"], found["to_clean"]) == (3, "out-of-memory", ["app"])
    assert "failed in do_compile of app" in killed.err
    assert "--clean-killed" in killed.err
    assert "Killed signal" in Path(found["task_log"]).read_text()
    assert list(WORK.glob("build/tmp/work/*/app/*/*/half.o"))

    threads, jobs = (WORK / "build/limits").read_text().strip().split("|")
    assert threads == "3"
    assert jobs.startswith("-j ")
    assert f"PARALLEL_MAKE={jobs}," in killed.err
    assert snapshot(TREE) == tree

    again = edgeimg("build", "--clean-killed")
    assert again.code == 0, again.err
    assert "Cleaned app" in again.err
    assert not (WORK / "edgeimg-spoiled.json").exists()


@pytest.mark.parametrize(("typed", "agreed"), [(b"Y\n", True), (b"\n", False), (b"", False)])
def test_on_a_terminal_it_asks_and_does_not_wait_for_ever(monkeypatch, typed, agreed):
    keyboard, terminal = pty.openpty()
    with os.fdopen(terminal) as reading, os.fdopen(os.dup(terminal), "w") as writing:
        monkeypatch.setattr(sys, "stdin", reading)
        monkeypatch.setattr(sys, "stderr", writing)
        monkeypatch.setattr(running, "_ANSWER_SECONDS", 30 if typed else 0.01)
        os.write(keyboard, typed)
        answer = running.ask_to_clean(["app"])
        monkeypatch.undo()
    os.close(keyboard)
    assert answer == agreed


@pytest.mark.slow
def test_fetch_downloads_compiles_nothing_and_names_what_is_left(edgeimg, project, vendor):
    vendor()
    fetching = (
        'SRC_URI = "https://example.invalid/app.tar"\n'
        "python do_fetch() {\n    open(d.expand('${TOPDIR}/fetched'), 'w').close()\n}\n"
        "do_compile() {\n    exit 1\n}\n"
    )
    add_recipe(make_layer(Path("meta-acme"), "acme"), "app", fetching)
    project(OWN_LAYER)
    write(Path("machines/hosts/series/scarthgap.yaml"), "version: 1\nsource: x\nprograms: [nope]")
    result = edgeimg("build", "--fetch", "--ignore-host", "programs")
    assert result.code == 0, result.err
    assert (WORK / "build/fetched").exists()
    *listed, last = result.out.partition("still needs the network:\n")[2].splitlines()
    assert last == "Next: edgeimg build --ignore-host programs"
    assert [line.split() for line in listed] == [
        ["tensorflow-lite", "do_configure"],
        ["tensorflow-lite-ethosu-delegate", "do_configure"],
    ]
