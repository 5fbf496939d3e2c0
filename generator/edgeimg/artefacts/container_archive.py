"""The runtime's container as a file, which `build` writes and `deploy` sends."""

import json
import tarfile
from pathlib import Path
from typing import Any, NamedTuple

from edgeimg.errors import Fault, InputError
from edgeimg.util.paths import where_is

FILE_NAME = "container.tar"
_MAX_JSON_BYTES = 4 * 2**20


class Archive(NamedTuple):
    file: Path
    platform: str
    layers: list[str]


def read(file: Path) -> Archive:
    """Read the archive of one image, as 'docker save' and 'podman save' write it."""
    where, again = where_is(file), "run 'edgeimg build --only container'"
    if not file.is_file():
        raise InputError(Fault("the container has not been built", again, where))

    def member(name: str) -> Any:
        if not (opened := archive.extractfile(name)):
            raise KeyError(name)
        return json.loads(opened.read(_MAX_JSON_BYTES))

    try:
        with tarfile.open(file) as archive:
            (image,) = member("manifest.json")
            config = member(image["Config"])
        platform = f"{config['os']}/{config['architecture']}"
        return Archive(file, platform, list(config["rootfs"]["diff_ids"]))
    except (tarfile.TarError, EOFError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError(Fault("this is not a whole archive of one image", again, where)) from None
