"""Finds a board's image: that of the last build, or one among downloaded files."""

import glob
import os
import re
from pathlib import Path
from typing import NamedTuple

from edgeimg.artefacts import build_id, flash_layout, last_build
from edgeimg.catalog import Catalog
from edgeimg.errors import Fault, InputError
from edgeimg.util.paths import display_path, where_is
from edgeimg.util.text import fill, unique


class FlashArtefact(NamedTuple):
    folder: Path  # the deploy directory
    file: Path  # the image, or its FlashLayout
    image: str | None = None  # the recipe's name, if the file's name shows it
    stem: str | None = None  # how the names of its files begin
    build_id: str | None = None


class ImageFinder:
    """Knows how each of a board's releases names its disk image, or with `layouts` its FlashLayout.

    All releases count, since a file does not say which made it.
    """

    def __init__(self, catalog: Catalog, machine: str, *, layouts: bool) -> None:
        self._layouts, board = layouts, catalog.board(machine)
        self._namings: list[tuple[str, str]] = []  # a path and a stem, which both hold {image}
        device_tree = next(iter(board.device_trees), board.stock_device_tree)
        for name, support in board.releases.items():
            release = catalog.release(name)
            stem = fill(release.image_stem, machine=board.yocto_machine)
            disk_image = stem + release.disk_image if release.disk_image else None
            if path := (support.flash_layout or release.flash_layout) if layouts else disk_image:
                self._namings.append((fill(path, device_tree=device_tree), stem))

    def in_last_build(self, work_dir: Path) -> FlashArtefact:
        build = last_build.read(work_dir)
        directory, file = build.deploy_folder, build.disk_image
        if self._layouts:
            layouts = (directory / fill(path, image=build.image) for path, _ in self._namings)
            file = next((path for path in layouts if path in build.artefacts), None)
        if not file:
            what = "FlashLayout" if self._layouts else "disk image"
            message = f"the last build of {work_dir.name} made no {what}"
            raise InputError(Fault(message, "name one, if there is one here", where_is(directory)))
        if not file.exists():
            fix = f"run 'edgeimg build --machine {work_dir.name}'"
            raise InputError(Fault("the last build's image is gone", fix, where_is(file)))
        return self._identify(directory, file)._replace(image=build.image, build_id=build.build_id)

    def at_path(self, source: Path) -> FlashArtefact:
        """The image that `source` is, or the board's only one in that deploy directory."""
        source, where = source.absolute(), where_is(source)
        if not source.exists():
            raise InputError(Fault("there is no such file or directory", "check the path", where))
        if not source.is_dir():
            directory = _deploy_directory(source) if self._layouts else source.parent
            return self._identify(directory, source)
        patterns = (fill(glob.escape(path), image="*") for path, _ in self._namings)
        found = sorted({file for pattern in patterns for file in source.glob(pattern)})
        if not found:
            names = " or ".join(unique(fill(path, image="IMAGE") for path, _ in self._namings))
            fix = "name the deploy directory of this board's build, or the file itself"
            raise InputError(Fault(f"there is no {names or 'image'} here", fix, where))
        if len(found) > 1:
            fix = "name one of " + ", ".join(map(display_path, found))
            raise InputError(Fault("there are several images here", fix, where))
        return self._identify(source, found[0])

    def _identify(self, directory: Path, file: Path) -> FlashArtefact:
        """What a file's name shows. Of several readings, one that leads to a build id wins."""
        readings = []
        for path, stem in self._namings:
            shape = re.escape(path).replace(r"\{image\}", r"(\w[\w.+-]*)")
            found = re.fullmatch(shape, os.path.relpath(file, directory), re.ASCII)
            if found and found.groups():
                stem = fill(stem, image=found[1])
                stamp = build_id.read(directory / f"{stem}{build_id.ENDING}")
                stamped = stamp.build_id if stamp else None
                readings.append(FlashArtefact(directory, file, found[1], stem, stamped))
        unnamed = FlashArtefact(directory, file)
        return max(readings, key=lambda artefact: bool(artefact.build_id), default=unnamed)


def _deploy_directory(file: Path) -> Path:
    """The directory above a layout that its paths start from."""
    if file.suffix != flash_layout.ENDING:
        fix = f"name the deploy directory, or a {flash_layout.ENDING} file in it"
        raise InputError(Fault("this route takes a FlashLayout", fix, where_is(file)))
    names = [row.file for row in flash_layout.read(file) if row.file]
    for parent in list(file.parents)[:4]:
        if any((parent / name).exists() for name in names):
            return parent
    return file.parent
