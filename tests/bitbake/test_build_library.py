"""The exported functions that run kas or examine the host: their arguments and their errors."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import edgeimg
from edgeimg import HostError, InputError, RunOptions
from edgeimg.bitbake.check.run import KINDS
from edgeimg.bitbake.host.doctor import CHECKS
from edgeimg.bitbake.image import interrupted
from edgeimg.bitbake.workspace import Workspace
from helpers import REPOSITORY
from rig.vendor import write

CALLS = {
    "check": edgeimg.check,
    "build_image": edgeimg.build_image,
    "fetch_sources": edgeimg.fetch_sources,
    "build_container": edgeimg.build_container,
    "build_command": edgeimg.build_command,
    "examine_host": lambda plan, options: edgeimg.examine_host([plan], options, quick=True),
}


@pytest.fixture
def plan(project):
    project("accept_licenses: [nxp-eula]", "[verdin-imx8mp]")
    return edgeimg.make_plans()[0]


def test_paths_may_be_text(plan):
    as_text, as_paths = (RunOptions(work_dir=kind("work")) for kind in (str, Path))
    assert edgeimg.build_command(plan, as_text) == edgeimg.build_command(plan, as_paths)
    for plans in ([], [plan]):
        (checks,) = edgeimg.examine_host(plans, as_text, quick=True, seconds=30)
        assert "is free for work" in {check.name: check.detail for check in checks}["disk"]


@pytest.mark.parametrize("name", sorted(CALLS.keys() - {"examine_host"}))
def test_each_call_reads_the_directory_of_layers_from_text(plan, name):
    with pytest.raises(InputError, match="sources: there is no "):
        CALLS[name](plan, RunOptions(work_dir="work", layers="sources"))


@pytest.mark.parametrize("name", CALLS)
def test_an_os_error_is_a_host_error(plan, name, monkeypatch):
    Path("gone").mkdir()
    monkeypatch.chdir("gone")
    Path.cwd().rmdir()
    with pytest.raises(HostError, match="No such file"):
        CALLS[name](plan, RunOptions())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda plan: RunOptions(timeout_minutes=-1), "timeout_minutes is -1"),
        (lambda plan: RunOptions(timeout_minutes=float("nan")), "timeout_minutes is nan"),
        (lambda plan: edgeimg.examine_host(seconds=float("nan")), "cannot wait nan seconds"),
        (lambda plan: edgeimg.examine_host(seconds=float("inf")), "cannot wait inf seconds"),
        (lambda plan: edgeimg.examine_host([], RunOptions(ignore_host=("disc",))), "mean 'disk'"),
        (lambda plan: edgeimg.check(plan, allow_unknown=["pins:poky"]), "did you mean 'pin'"),
        (lambda plan: edgeimg.check(plan, image="other"), "there is no image 'other'"),
        (lambda plan: edgeimg.build_image(plan, image="other"), "there is no image 'other'"),
        (lambda plan: edgeimg.fetch_sources(plan, image="other"), "there is no image 'other'"),
        (lambda plan: edgeimg.build_command(plan, image="other"), "there is no image 'other'"),
    ],
)
def test_a_bad_argument_is_an_input_error(plan, call, message):
    with pytest.raises(InputError, match=message):
        call(plan)


def test_a_checkout_cannot_be_inspected_without_git(plan):
    Path("build/verdin-imx8mp", plan.manifest.repos[0].name).mkdir(parents=True)
    script = "import edgeimg; edgeimg.build_command(edgeimg.make_plans()[0])"
    environment = {**os.environ, "PATH": "nowhere", "GIT_PYTHON_REFRESH": "raise"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert b"HostError: the program 'git' was not found" in done.stderr, done.stderr


def test_a_task_log_may_be_mapped_to_text():
    write(Path("task.log"), "No space left on device\n")
    log = "ERROR: a-1-r0 do_install: failed\n"
    log += "ERROR: Logfile of failure stored in: /work/a/1/temp/log.do_install.7\n"
    assert edgeimg.explain_log(log, on_host=lambda _: "task.log").cause == "disk-full"


@pytest.mark.parametrize(
    ("stored", "offered"),
    [
        ('{"version": 1, "recipes": ["app", "--help"]}', ["app", "new"]),
        ('{"version": 1, "recipes": "app"}', ["new"]),
        ('{"version": 2, "recipes": ["app"]}', ["new"]),
        ("[" * 100_000, ["new"]),
    ],
    ids=["good", "wrong-type", "newer", "deep"],
)
def test_the_record_of_interrupted_recipes(plan, stored, offered):
    record = write(Path("build/verdin-imx8mp/edgeimg-spoiled.json"), stored)
    lines = []
    interrupted.offer_to_clean(
        Workspace(plan, RunOptions(on_output=lines.append), "build"), ["new"]
    )
    assert f"a task of {', '.join(offered)} was interrupted" in lines[0]
    assert json.loads(record.read_text()) == {"version": 1, "recipes": offered}


@pytest.mark.parametrize(
    ("page", "heading", "names"), [("commands.md", "Claim", KINDS), ("host.md", "Check", CHECKS)]
)
def test_the_manual_lists_exactly_the_checks_that_run(page, heading, names):
    text = (REPOSITORY / "docs" / page).read_text()
    table = text.partition(f"\n| {heading} |")[2].partition("\n\n")[0]
    assert re.findall(r"(?m)^\| `([\w-]+)", table) == list(names)
