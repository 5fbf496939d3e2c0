"""The record of what `gen` wrote, by which it tells its own files from the user's."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from edgeimg.util.json_files import JsonFormat
from edgeimg.util.paths import where_is

FILE_NAME = ".edgeimg-files.json"
VERSION = 1


class _Stored(NamedTuple):
    sha256: dict[str, str]


FORMAT = JsonFormat(_Stored, "a list of digests", "restore it, or delete it and pass --force")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def to_text(digests: Mapping[str, str]) -> str:
    return json.dumps({"version": VERSION, "sha256": digests}, indent=2, sort_keys=True) + "\n"


def read(path: Path) -> dict[str, str]:
    """The stored digests, by path. A tree that lacks the file has none."""
    digests = FORMAT.read(path).sha256 if path.exists() else {}
    if not all(map(_stays_inside, digests)):
        FORMAT.refuse("this file is damaged: a path leads out of the tree", where_is(path))
    return digests


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return (
        bool(path.parts) and not path.is_absolute() and ".." not in path.parts and "\0" not in name
    )
