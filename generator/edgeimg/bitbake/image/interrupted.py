"""Recipes with an interrupted task. make may take a half-written file for a finished one."""

import contextlib
import json
from typing import NamedTuple

from edgeimg.bitbake import failures
from edgeimg.bitbake.workspace import Workspace
from edgeimg.errors import Fault, InputError
from edgeimg.schema.patterns import PACKAGE
from edgeimg.util.files import replace_text
from edgeimg.util.json_files import JsonFormat
from edgeimg.util.text import Names, unique


class _Record(NamedTuple):
    recipes: Names


_FILE_NAME = "edgeimg-spoiled.json"
_FORMAT = JsonFormat(_Record, "a record of interrupted recipes", "delete it")


def forget(workspace: Workspace) -> None:
    (workspace.paths.work / _FILE_NAME).unlink(missing_ok=True)


def offer_to_clean(workspace: Workspace, recipes: Names = ()) -> None:
    """Clean these and the recorded recipes if the user agrees. Else record them for next time."""
    file = workspace.paths.work / _FILE_NAME
    with contextlib.suppress(InputError):
        recipes = unique([*filter(PACKAGE.matches, _FORMAT.read(file).recipes), *recipes])
    if not recipes:
        return
    with contextlib.suppress(OSError):  # the disk may be the very thing that is full
        replace_text(file, json.dumps({"version": _FORMAT.version, "recipes": recipes}))
    names, agree = ", ".join(recipes), workspace.options.agree_to_clean
    if not (agree and agree(recipes)):
        message = f"a task of {names} was interrupted, and may have left half-written files"
        workspace.notify(f"warning: {Fault(message, 'build with --clean-killed')}")
        return
    # Not cleansstate: a failed task stores nothing there, and others may share that directory.
    targets = [word for recipe in recipes for word in ("--target", recipe)]
    result = workspace.run_kas("build", *targets, "-c", "clean")
    explanation = failures.explain(result, workspace)
    if explanation.status == "succeeded" and not result.exit_code:
        forget(workspace)
        workspace.notify(f"Cleaned {names}")
    else:
        error = failures.as_error(f"cleaning {names} failed", explanation, workspace)
        workspace.notify(f"warning: {error}")
