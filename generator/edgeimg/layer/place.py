"""Where a tree lies, as kas will see it."""

import os
import re
from pathlib import Path

from edgeimg.errors import Fault, InputError, Where, quote


def kas_root(tree: Path) -> Path:
    """The folder that kas resolves local layers from: the git top level, or else the tree."""
    for folder in (tree, *tree.parents):
        if (folder / ".git" / "HEAD").exists():
            nested = any((parent / ".gitmodules").exists() for parent in folder.parents)
            return _superproject(folder) if nested else folder
        if (folder / ".git").is_file():
            return _superproject(folder)
    return tree


def _superproject(top: Path) -> Path:
    """kas climbs from a submodule to the repository around it."""
    from edgeimg.process import output_of

    outer = output_of(["git", "rev-parse", "--show-superproject-working-tree"], cwd=top)
    return Path(outer) if outer else top


def bitbake_path(path: Path, start: Path, where: Where | None = None) -> str:
    """`path` from `start`, if it can stand in a BitBake list as plain text."""
    relative = os.path.relpath(path, start)
    if not re.fullmatch(r"[\w.+@/-]+", relative):
        message = f"BitBake cannot use the path {quote(relative)}"
        fix = "use a folder whose path has only letters, digits and . _ + @ -"
        raise InputError(Fault(message, fix, where))
    return relative
