"""One board, one of its routes and one image: what is to be flashed, and how."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from edgeimg.artefacts import manifest as manifests
from edgeimg.catalog import Board, Catalog, License
from edgeimg.catalog.flash_routes import BY_HAND, Route
from edgeimg.catalog.loader import look_up
from edgeimg.errors import Fault, InputError, quote, suggest
from edgeimg.flash.methods import MODULES, FlashMethod, load_method
from edgeimg.flash.request import FlashRequest
from edgeimg.flash.sources import FlashArtefact, ImageFinder
from edgeimg.schema.document import where_of
from edgeimg.util.exports import exported
from edgeimg.util.paths import StrPath, optional_path, where_is
from edgeimg.util.text import Names

# What --to and --host stand for without --route. No new method may change that.
_IMPLIED_METHODS = {("to",): "card", ("to", "host"): "ssh", ("host",): "installer"}
_MODES = {
    "download": "Put the board into USB download mode",
    "sd": "Set the board to boot from the SD card",
    "emmc": "Set the board to boot from the eMMC",
}


@dataclass(frozen=True)
class FlashJob:
    """A board, a route and an image, as `plan_flash` chose them."""

    machine: str
    board: Board
    route_name: str
    route: Route
    artefact: FlashArtefact
    overlays: Names
    unaccepted: License | None  # the route's licence, unless it was accepted
    warnings: tuple[Fault, ...]

    @property
    def method(self) -> FlashMethod[Any]:
        return load_method(self.route.method)

    @property
    def before(self) -> str | None:
        """What to do to the board first."""
        return self._step(self.route.before)

    @property
    def after(self) -> str | None:
        return self._step(self.route.after)

    def _step(self, mode: str | None) -> str | None:
        if not mode:
            return None
        return self.board.boot_modes.get(mode, f"{_MODES[mode]}: see the board's manual.")


def choose_route(catalog: Catalog, machine: str, typed: str | None, method: str | None) -> str:
    """The route that was named; or else the board's first, of this method if one is given."""
    routes = {str(name): catalog.route(name) for name in catalog.board(machine).flash}
    usable = {name: route for name, route in routes.items() if route.is_runnable}
    for route in usable.values():
        if route.method not in MODULES:
            message = f"'method' cannot be {quote(route.method)}"
            fix = suggest(route.method, [*MODULES, BY_HAND])
            raise InputError(Fault(message, fix, where_of(route.method)))
    for name, route in usable.items():
        is_wanted = name.lower() == typed.lower() if typed else method in (None, route.method)
        if is_wanted:
            return name
    if not usable:
        titles = "; ".join(route.title for route in routes.values()) or "its file lists none"
        fix = "follow the README of its generated tree"
        raise InputError(Fault(f"{machine} has no route that flash can take ({titles})", fix))
    # Only the methods that write a plain disk image take a bmap.
    has_plain_image = any(load_method(route.method).accepts("bmap") for route in usable.values())
    if typed:
        message = f"{machine} has no route {quote(typed)}"
    elif method and load_method(method).accepts("bmap") and not has_plain_image:
        message = f"the build for {machine} gives no plain disk image to write there"
    else:
        message = f"no route of {machine} goes with this --to and --host"
    choices = (shlex.join(["--route", name, *route.destination]) for name, route in usable.items())
    raise InputError(Fault(message, "use " + ", or ".join(choices)))


def plan_request(request: FlashRequest) -> FlashJob:
    """Choose the route, hold the request to what its method takes, and find the image."""
    catalog = Catalog.beside(optional_path(request.project_file))
    machine = catalog.board_name(str(request.machine))
    implied = _IMPLIED_METHODS.get(tuple(filter(request.has, ("to", "host"))))
    route = choose_route(catalog, machine, request.route, implied)
    load_method(catalog.route(route).method).check_inputs(request, route)
    return plan_flash(
        machine,
        route,
        request.image,
        project_file=request.project_file,
        work_dir=request.work_dir,
        manifest=request.manifest,
        accept_licenses=request.accept_licenses,
    )


@exported
def plan_flash(
    machine: str,
    route: str | None = None,
    source: StrPath | None = None,
    *,
    project_file: StrPath | None = None,
    work_dir: StrPath = Path("build"),
    manifest: StrPath | None = None,
    accept_licenses: Iterable[str] = (),
) -> FlashJob:
    """Choose a route, and find its image in `source` or else in the last build."""
    catalog, source = Catalog.beside(optional_path(project_file)), optional_path(source)
    machine = catalog.board_name(machine)
    board, name = catalog.board(machine), choose_route(catalog, machine, route, None)
    chosen = catalog.route(name)
    loads_overlays = bool(chosen.tool and chosen.tool.per_overlay)
    if not manifest and (loads_overlays or chosen.license):
        manifest = _usual_manifest(machine, source)
    stored = _read_manifest(Path(manifest), machine) if manifest else None

    finder = ImageFinder(catalog, machine, layouts=bool(chosen.layout_device))
    found = finder.at_path(source) if source else finder.in_last_build(Path(work_dir, machine))
    warnings = [] if found.image else _check_file_name(catalog, machine, found.file)
    if not stored and loads_overlays:
        message = "no manifest was found, so the board loads the overlays that the build chose"
        warnings.append(Fault(message, "to hold it to the project's, pass --manifest"))
    accepted = dict(stored.licenses) if stored else {}
    for typed in accept_licenses:
        accepted[look_up(typed, catalog.license_names(), "licence", "edgeimg")] = True
    needed = chosen.license
    unaccepted = catalog.license(needed) if needed and not accepted.get(needed) else None
    overlays = stored.overlays if stored else ()
    return FlashJob(machine, board, name, chosen, found, overlays, unaccepted, tuple(warnings))


def _check_file_name(catalog: Catalog, machine: str, file: Path) -> list[Fault]:
    """Refuse a file that is named for another board, and warn of one that is named for none."""

    def is_named_for(name: str) -> bool:
        board = catalog.board(name)
        marks = (board.yocto_machine, board.stock_device_tree, *board.device_trees)
        return any(mark in file.name for mark in (*marks, *board.aliases) if mark)

    if is_named_for(machine):
        return []
    where = where_is(file)
    if other := next(filter(is_named_for, catalog.board_names()), None):
        fix = f"name an image for {machine}"
        raise InputError(Fault(f"by its name, this is for {other}", fix, where))
    return [Fault(f"its name does not show that it was built for {machine}", "", where)]


def _usual_manifest(machine: str, source: Path | None) -> Path | None:
    beside = [source if source.is_dir() else source.parent] if source else []
    files = (parent / manifests.FILE_NAME for parent in (*beside, Path("generated", machine)))
    return next((file for file in files if file.is_file()), None)


def _read_manifest(file: Path, machine: str) -> manifests.Manifest:
    fix = f"pass the --manifest that 'edgeimg gen -m {machine}' writes"
    stored = replace(manifests.FORMAT, fix=fix).read(file)
    if stored.machine != machine:
        message = f"this manifest is for {quote(stored.machine)}"
        raise InputError(Fault(message, fix, where_is(file)))
    return stored
