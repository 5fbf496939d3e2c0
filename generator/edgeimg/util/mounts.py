"""Reads the text of /proc/self/mountinfo."""

import re
from pathlib import Path
from typing import NamedTuple


class Mount(NamedTuple):
    device_number: str  # major:minor
    root: str  # the folder of the file system that is mounted
    point: Path
    file_system: str
    source: str
    options: list[str]


def parse_mountinfo(text: str) -> list[Mount]:
    mounts = []
    for line in text.split("\n"):
        mount, _, system = (part.split(" ") for part in line.partition(" - "))
        if len(mount) >= 6 and len(system) >= 2:
            root, point = map(unescape, mount[3:5])
            options = ",".join([mount[5], *system[2:3]]).split(",")
            mounts.append(Mount(mount[2], root, Path(point), system[0], system[1], options))
    return mounts


def unescape(path: str) -> str:
    """Undo the kernel's octal escapes of blanks and backslashes in a path."""
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path)
