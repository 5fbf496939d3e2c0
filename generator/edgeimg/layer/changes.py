"""Compares a Plan's files with the tree on disk. This writes nothing."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

from edgeimg.artefacts import digests, lock, manifest
from edgeimg.errors import Fault, HostError, InputError, Where, wrap_os_errors
from edgeimg.layer.render import render
from edgeimg.plan.plan import Plan
from edgeimg.util.exports import exported
from edgeimg.util.json_files import JsonFormat
from edgeimg.util.paths import display_path, where_is

STAGING = ".edgeimg-staging"


class FileChange(NamedTuple):
    """One file that is to be written or removed."""

    path: str
    old: bytes | None  # None: not there
    new: bytes | None  # None: no longer wanted
    by_user: bool  # what is there is not what `gen` wrote
    regenerated: bool  # the generated text is not what it was last time


@dataclass(frozen=True)
class Changes:
    """The changes that bring a tree up to date."""

    tree: Path
    files: tuple[FileChange, ...]
    unchanged: int
    stale_lock: bool = False  # edgeimg.lock is not as this board needs it

    @property
    def differs(self) -> bool:
        return bool(self.files) or self.stale_lock

    @wrap_os_errors()
    def stranded(self) -> list[Path]:
        """The user's files in a layer that is no longer wanted, as after a new project name."""
        gone = {self.tree / change.path for change in self.files if change.new is None}
        layers = sorted(path.parents[1] for path in gone if path.match("conf/layer.conf"))
        files = (path for layer in layers for path in sorted(layer.rglob("*")))
        return [path for path in files if path.is_file() and path not in gone]

    def diff(self) -> str:
        """A unified diff from the tree on disk to the generated one."""
        return "".join(line for change in self.files for line in self._diff(change))

    def _diff(self, change: FileChange) -> Iterator[str]:
        if change.path == digests.FILE_NAME and len(self.files) > 1:
            return  # its digests only repeat the other files' changes
        sides, path = (change.old, change.new), f"{display_path(self.tree)}/{change.path}"
        if any(b"\0" in (side or b"") for side in sides):
            yield f"Binary file {path} differs\n"
            return
        old, new = ((side or b"").decode(errors="replace").splitlines(True) for side in sides)
        names = ["/dev/null" if side is None else path for side in sides]
        for line in unified_diff(old, new, names[0], names[1]):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


@exported
def compare(plan: Plan) -> Changes:
    """The differences between a Plan's files and its tree."""
    tree = plan.tree
    rendered = render(plan).items()
    wanted = {path: body.encode() if isinstance(body, str) else body for path, body in rendered}
    hashes = {path: digests.digest(content) for path, content in wanted.items()}
    listing = digests.to_text(hashes).encode()
    _refuse_oversize(tree / manifest.FILE_NAME, wanted[manifest.FILE_NAME], manifest.FORMAT)
    _refuse_oversize(tree / digests.FILE_NAME, listing, digests.FORMAT)
    try:
        recorded = digests.read(tree / digests.FILE_NAME)
        # A run that was killed between two renames left files of its own newer than the digests.
        pending = digests.read(tree / STAGING / digests.FILE_NAME)
        changes, is_new = [], not os.path.lexists(tree)
        for path in sorted({*wanted, *recorded, *pending}):
            old, new = None if is_new else _content(tree, path), wanted.get(path)
            if old != new:
                ours = old is None or digests.digest(old) in (recorded.get(path), pending.get(path))
                regenerated = hashes.get(path) != recorded.get(path)
                changes.append(FileChange(path, old, new, not ours, regenerated))
        unchanged = len(wanted.keys() - {change.path for change in changes})
        old, new = _content(tree, digests.FILE_NAME), listing
    except OSError as error:
        message, where = f"cannot read it: {error.strerror}", Where(error.filename)
        raise HostError(Fault(message, "check its permissions", where)) from None
    if old != new:
        changes.append(FileChange(digests.FILE_NAME, old, new, by_user=False, regenerated=True))
    locked = lock.read(plan.lock_file).get(plan.manifest.machine, lock.BoardLock())
    return Changes(tree, tuple(changes), unchanged, locked != plan.locked)


def _refuse_oversize(path: Path, content: bytes, reader: JsonFormat[Any]) -> None:
    """Refuse to write a file that no later run could read."""
    if len(content) > reader.max_bytes:
        message = f"it would have {len(content)} bytes, and edgeimg reads {reader.max_bytes}"
        fix = "ship fewer files through 'files' and 'apps'; a recipe of your own can fetch them"
        raise InputError(Fault(message, fix, where_is(path)))


def _content(tree: Path, path: str) -> bytes | None:
    """A file's bytes. Links and misplaced directories are refused: writing there could do harm."""
    names = path.split("/")
    for depth in range(len(names) + 1):
        current, is_last = "/".join([str(tree), *names[:depth]]), depth == len(names)
        try:
            mode = os.lstat(current).st_mode
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not (stat.S_ISREG if is_last else stat.S_ISDIR)(mode):
            message = f"edgeimg needs a plain {'file' if is_last else 'directory'} here"
            raise InputError(Fault(message, "move this out of the way", where_is(Path(current))))
    return Path(current).read_bytes()
