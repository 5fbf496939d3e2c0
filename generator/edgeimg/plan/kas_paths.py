"""The paths of a tree, as kas and BitBake see them."""

import os
import re
from pathlib import Path

from edgeimg.errors import Fault, InputError, Where, quote


def kas_root(tree: Path) -> Path:
    """The directory that kas resolves local layers from: the git top level, or else the tree."""
    for directory in (tree, *tree.parents):
        is_top = (directory / ".git/HEAD").exists()
        if is_top and not any((parent / ".gitmodules").exists() for parent in directory.parents):
            return directory
        if is_top or (directory / ".git").is_file():
            from edgeimg.util.process import output_of

            # It may be a submodule, from which kas climbs to the repository around it.
            outer = output_of(["git", "rev-parse", "--show-superproject-working-tree"], directory)
            return Path(outer) if outer else directory
    return tree


def bitbake_path(path: Path, start: Path, where: Where | None = None) -> str:
    """`path` from `start`, if it can stand in a BitBake list as plain text."""
    relative = os.path.relpath(path, start)
    if not re.fullmatch(r"[\w.+@/-]+", relative):
        message = f"BitBake cannot use the path {quote(relative)}"
        fix = "use a directory whose path has only letters, digits and . _ + @ -"
        raise InputError(Fault(message, fix, where))
    return relative
