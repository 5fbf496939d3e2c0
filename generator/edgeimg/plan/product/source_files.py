"""Reads the user's files and directories that a tree gets a copy of."""

import contextlib
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from edgeimg.artefacts import digests, lock
from edgeimg.errors import Fault, InputError, Where, quote
from edgeimg.util.paths import display_path, where_is

MAX_FILES = 5000
MAX_BYTES = 128 * 2**20

_JUNK = {".DS_Store", ".git", ".gitattributes", ".gitignore", ".gitmodules", "__pycache__"}
_JUNK_ENDINGS = ("~", ".egg-info", ".swp")
# A directory with one of these is some tool's output.
_OUTPUT_MARKS = ("CACHEDIR.TAG", "CMakeCache.txt", "meson-private", "pyvenv.cfg", digests.FILE_NAME)


@contextlib.contextmanager
def named_by(key: str, where: Where | None) -> Iterator[None]:
    """Report the faults of a file at the line of the project file that names it."""
    try:
        yield
    except InputError as error:
        named = (Fault(f"{key}: {file}: {cause}", fix, where) for cause, fix, file in error.faults)
        raise InputError(*named) from None
    except OSError as error:
        message = f"{key}: {display_path(Path(error.filename))}: cannot read it: {error.strerror}"
        raise InputError(Fault(message, "check the path", where)) from None


def refusal(path: Path, message: str, fix: str, line: int | None = None) -> InputError:
    return InputError(Fault(message, fix, where_is(path, line)))


def read_file(path: Path) -> bytes:
    return _read({"": path}, path)[""]


def read_directory(top: Path) -> dict[str, bytes]:
    """By their path in it, the files that are neither ignored by git nor a tool's output."""
    found = {}
    for path in _walk(top, _ignored(top)):
        found[path.relative_to(top).as_posix()] = path
        if len(found) > MAX_FILES:
            message = f"it has more than the limit of {MAX_FILES} files"
            raise refusal(top, message, "fetch it from git, or name a smaller one")
    if not found:
        raise refusal(top, "the directory has no files", "check the path")
    return _read(found, top)


def ignored_by_git(top: Path) -> list[Path]:
    """The paths that git ignores in a directory, apart from editors' and tools' own files."""
    return sorted(path for path in _ignored(top) - {top} if not _is_junk(path))


def _read(paths: dict[str, Path], whole: Path) -> dict[str, bytes]:
    if sum(path.stat().st_size for path in paths.values()) > MAX_BYTES:
        message = f"it is larger than the limit of {MAX_BYTES >> 20} MiB"
        raise refusal(whole, message, "fetch it from git, or with a recipe of your own")
    for name, path in paths.items():
        if not path.is_file():
            raise refusal(path, "this is not a regular file", "name a file, or move it away")
        if not name.isprintable():
            raise refusal(whole, f"the name {quote(name)} is not plain text", "rename that file")
    return {name: path.read_bytes() for name, path in paths.items()}


def _ignored(top: Path) -> set[Path]:
    from edgeimg.util.process import output_of

    # Only by .gitignore files, as a host's own rules must not change the tree.
    command = ["git", "ls-files", "-z", "-oi", "--directory", "--exclude-per-directory=.gitignore"]
    return {top / name for name in (output_of(command, cwd=top) or "").split("\0")}


def _walk(directory: Path, ignored: Collection[Path]) -> Iterator[Path]:
    for path in sorted(directory.iterdir()):
        if _is_junk(path) or path in ignored or path.name == lock.FILE_NAME:
            continue
        if not path.is_dir():
            yield path
        elif not _is_output(path):
            if path.is_symlink():
                fix = "put the directory itself here"
                raise refusal(path, "this is a link to a directory", fix)
            yield from _walk(path, ignored)


def _is_junk(path: Path) -> bool:
    return path.name in _JUNK or path.name.endswith(_JUNK_ENDINGS)


def _is_output(directory: Path) -> bool:
    rules = directory / ".gitignore"
    ignores_itself = rules.is_file() and rules.read_bytes().strip() == b"*"
    return ignores_itself or any(os.path.lexists(directory / mark) for mark in _OUTPUT_MARKS)
