"""last-build.json: what `build` last made for a board, so that `flash` can find it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from edgeimg.errors import Fault, InputError
from edgeimg.schema.patterns import LINE
from edgeimg.util.files import replace_text
from edgeimg.util.json_files import JsonFormat
from edgeimg.util.paths import real_path, where_is

FILE_NAME = "last-build.json"
VERSION = 1
_Line = Annotated[str, LINE]


@dataclass(frozen=True)
class LastBuild:
    image: str
    build_id: str
    deploy_folder: Path
    disk_image: Path | None
    artefacts: tuple[Path, ...]


class _Stored(NamedTuple):
    """The file's fields. Its paths are relative, so that a work folder can be moved."""

    image: _Line
    build_id: _Line
    deploy_folder: _Line
    disk_image: _Line | None
    artefacts: tuple[_Line, ...]


def write(folder: Path, build: LastBuild) -> None:
    """Record a build in its board's work folder."""

    def relative(path: Path) -> str:
        return os.path.relpath(real_path(path.parent) / path.name, real_path(folder))

    stored = _Stored(
        build.image,
        build.build_id,
        relative(build.deploy_folder),
        relative(build.disk_image) if build.disk_image else None,
        tuple(map(relative, build.artefacts)),
    )
    content = {"version": VERSION, **stored._asdict()}
    replace_text(folder / FILE_NAME, json.dumps(content, indent=2) + "\n")


def read(folder: Path) -> LastBuild:
    """The last build in a board's work folder, which is named after the board."""
    file, again = folder / FILE_NAME, f"run 'edgeimg build --machine {folder.name}'"
    if not file.exists():
        message = f"no build of {folder.name} is recorded here"
        raise InputError(Fault(message, f"{again}, or pass the build's --work-dir", where_is(file)))

    def path(relative: str) -> Path:
        return Path(os.path.normpath(real_path(folder) / relative))

    stored = JsonFormat(_Stored, "the record of a build", again, VERSION).read(file)
    return LastBuild(
        stored.image,
        stored.build_id,
        path(stored.deploy_folder),
        path(stored.disk_image) if stored.disk_image else None,
        tuple(map(path, stored.artefacts)),
    )
