"""Turns the entries of `files:` into the files that one recipe installs."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from edgeimg.artefacts.manifest import FileFacts
from edgeimg.errors import Fault, InputError, Where, collecting, quote
from edgeimg.plan.product.source_files import ignored_by_git, named_by, read_directory, read_file
from edgeimg.plan.selection import Selection
from edgeimg.project import Project
from edgeimg.project.product import BOARD_PATH, FileEntry
from edgeimg.schema.document import where_of
from edgeimg.util.paths import display_path
from edgeimg.util.text import Names

_MOUNTED_OVER = (
    *("/dev", "/proc", "/run", "/sys", "/tmp"),
    *("/var/lock", "/var/log", "/var/run", "/var/tmp", "/var/volatile"),
)
_LOGIN = r"/etc/(passwd|group|g?shadow)|.*/authorized_keys(2|\.d/.*)?"
_PROGRAM_DIRECTORIES = {"bin", "libexec", "sbin"}
# Packaging refuses a script whose interpreter is not among its package's RDEPENDS.
_INTERPRETERS = {b"bash": "bash", b"perl": "perl", b"python3": "python3-core"}


class OwnFile(NamedTuple):
    """One file of `files:`."""

    target: str
    data: bytes
    mode: str
    replaces: bool

    @property
    def facts(self) -> FileFacts:
        """Its entry in the manifest."""
        digest = hashlib.sha256(self.data).hexdigest()
        return {"path": self.target, "mode": self.mode, "sha256": digest}

    @property
    def is_elf(self) -> bool:
        return self.data.startswith(b"\x7fELF")


def own_files(project: Project, selection: Selection, faults: list[Fault]) -> tuple[OwnFile, ...]:
    found: dict[str, OwnFile] = {}
    lines: dict[str, Where | None] = {}
    for entry in selection.settings.files:
        with collecting(faults):
            for file in _files(project, selection, entry):
                found[file.target], lines[file.target] = file, where_of(entry.target)
    for target in found:
        for directory in found.keys() & map(str, PurePosixPath(target).parents):
            message = f"{directory} cannot be both a file and the directory of {target}"
            faults.append(Fault(message, "end a directory's path with /", lines[directory]))
    return tuple(found[target] for target in sorted(found))


def ignored_files(project: Project, selection: Selection) -> Iterator[Fault]:
    """Warn of the files that git ignores. They are often large or secret, and still needed."""
    entries = [(entry, project.path(entry.path)) for entry in selection.settings.files]
    named = {path for _, path in entries}
    for entry, path in entries:
        ignored = ignored_by_git(path) if path.is_dir() else []
        if lost := [file for file in ignored if file not in named]:
            message = f"the image gets nothing that git ignores, so not {display_path(lost[0])}"
            if len(lost) > 1:
                message += f" and {len(lost) - 1} more"
            yield Fault(message, "to ship one, give it an entry of its own", where_of(entry.target))


def interpreters(files: Iterable[OwnFile]) -> Names:
    starts = (re.match(rb"#! ?\S*/(?:env +)?(\w+)", file.data) for file in files)
    named = {start[1] for start in starts if start}
    return tuple(package for name, package in _INTERPRETERS.items() if name in named)


def refuse_lost_path(target: str, selection: Selection, where: Where | None) -> None:
    for directory in (*_MOUNTED_OVER, *selection.release.dropped_folders):
        if PurePosixPath(target).is_relative_to(directory):
            why = f"{selection.release_name} drops {directory} from its images"
            why = f"{directory} is made anew at each boot" if directory in _MOUNTED_OVER else why
            fix = "put it under /etc or /usr, but not /usr/local"
            raise InputError(Fault(f"{target} would not reach the board: {why}", fix, where))


def _files(project: Project, selection: Selection, entry: FileEntry) -> Iterator[OwnFile]:
    path, where = project.path(entry.path), where_of(entry.target)
    with named_by("files", where):
        if path.is_dir():
            contents = read_directory(path)
        else:
            name = PurePosixPath(entry.path).name if entry.target.endswith("/") else ""
            contents = {name: read_file(path)}
    for name, data in contents.items():
        target = PurePosixPath(entry.target, name)
        _refuse_target(str(target), selection, where)
        if re.match(rb"(\xef\xbb\xbf#!|#!.*\r\n)", data):
            message = f"the script {target} has Windows line ends or a byte order mark"
            raise InputError(Fault(message, "save it as plain UTF-8 with LF", where))
        is_program = not _PROGRAM_DIRECTORIES.isdisjoint(target.parent.parts)
        mode = entry.mode or ("0755" if is_program else "0644")
        yield OwnFile(str(target), data, mode.zfill(4), entry.replaces)


def _refuse_target(target: str, selection: Selection, where: Where | None) -> None:
    if not BOARD_PATH.matches(target):
        raise InputError(Fault(f"BitBake cannot install {quote(target)}", BOARD_PATH.fix, where))
    if re.fullmatch(_LOGIN, target):
        message = f"{target} decides who can log in, which the manifest would then get wrong"
        raise InputError(Fault(message, "use 'profile' and 'ssh_keys'", where))
    if PurePosixPath(target).is_relative_to("/usr/share/edgeimg"):
        raise InputError(Fault(f"the directory of {target} is edgeimg's", "choose another", where))
    refuse_lost_path(target, selection, where)
    if PurePosixPath(target).is_relative_to("/media"):
        message = f"{target} would stop the build, as /media must stay empty"
        raise InputError(Fault(message, "put it under /usr/share", where))
