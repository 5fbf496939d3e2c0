"""Runs probe_script.py inside kas's environment, and gives its answer a type."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

from edgeimg.build.workspace import Outcome, Workspace


class Graph(TypedDict):
    errors: list[str]
    recipes: dict[str, str]  # name: version
    tasks: int
    providers: dict[str, str]  # provided name: recipe
    packages: dict[str, str]  # name: what asked for it
    clashes: list[str]  # why the package manager would fail


class Answer(TypedDict):
    config: dict[str, str | None]
    images: dict[str, Graph]
    values: dict[str, dict[str, str | None]]  # by recipe, then variable
    built: dict[str, str]  # recipe: its file
    recipe_files: dict[str, list[str]]  # every recipe that is not skipped
    appends: dict[str, list[str]]  # built file: its bbappends
    packages: dict[str, list[str]]  # name: the recipes that have it
    dynamic: dict[str, str]  # PACKAGES_DYNAMIC pattern: recipe
    skipped: dict[str, str]  # package: why


def ask(workspace: Workspace, request: Mapping[str, Any]) -> tuple[Answer | None, Outcome]:
    """The answer, if BitBake got as far as giving one. Without "images" it has only "config"."""
    folder = workspace.build_dir
    folder.mkdir(exist_ok=True)
    # Copied and named by relative paths, so that a container finds them too.
    names = ("edgeimg-probe.py", "edgeimg-request.json", "edgeimg-answer.json")
    script, question, answer = (folder / name for name in names)
    shutil.copyfile(Path(__file__).with_name("probe_script.py"), script)
    question.write_text(json.dumps(request))
    answer.unlink(missing_ok=True)
    outcome = workspace.run("shell", "-c", f"python3 -u {' '.join(names)}")
    return json.loads(answer.read_bytes()) if answer.exists() else None, outcome
