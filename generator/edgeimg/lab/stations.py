"""The entries of `lab:`, checked against the catalog and their flash methods."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edgeimg.catalog import Catalog
from edgeimg.catalog.loader import look_up
from edgeimg.errors import Fault, InputError, collecting, quote
from edgeimg.flash.job import choose_route
from edgeimg.flash.methods import FlashMethod, load_method
from edgeimg.project import Project, read_project
from edgeimg.project.lab import LabBoard


@dataclass(frozen=True)
class Station:
    """One physical board of the lab."""

    name: str
    entry: LabBoard
    machine: str
    route: str | None
    method: FlashMethod[Any] | None
    project: Project

    @property
    def lacks(self) -> str | None:
        """The key without which it cannot be flashed and then started unattended."""
        if not self.method:
            return "route"
        return "power_on" if self.method.board_state == "off" and not self.entry.power_on else None


def read_stations(project_file: Path | None) -> dict[str, Station]:
    faults: list[Fault] = []
    project = read_project(project_file, faults)
    catalog, stations = Catalog.beside(project.file), {}
    for name, entry in project.lab.items():
        with collecting(faults):
            stations[str(name)] = station = _station(str(name), entry, project, catalog)
            faults += _check_keys(station)
    if faults:
        raise InputError(*faults)
    return stations


def find_station(project_file: Path | None, typed: str) -> Station:
    stations = read_stations(project_file)
    if not stations:
        fix = "add it under 'lab:' in the project file"
        raise InputError(Fault(f"the lab has no board {quote(typed)}", fix))
    return stations[look_up(typed, stations, "board", "the lab")]


def _station(name: str, entry: LabBoard, project: Project, catalog: Catalog) -> Station:
    machine = catalog.board_name(entry.machine)
    try:
        route = choose_route(catalog, machine, entry.route, None) if entry.route else None
    except InputError as error:
        if error.faults[0].where:  # the fault is in a route's file
            raise
        fix = f"'edgeimg machines {machine}' lists its routes"
        raise InputError(Fault(error.faults[0].message, fix, entry.places["route"])) from None
    method = load_method(catalog.route(route).method) if route else None
    return Station(name, entry, machine, route, method, project)


def _check_keys(station: Station) -> Iterator[Fault]:
    entry, method = station.entry, station.method
    owner = f"the route {station.route}" if method else "a board without a route"
    if method and method.manual_step:
        message = f"{owner} needs a person to {method.manual_step}"
        yield Fault(message, "use another route", entry.places["route"])
        return
    for key in ("to", "fixed_disk", "usb", "installer_host", "serve_port"):
        # A running board is written at its own address.
        is_address = key == "installer_host" and method and method.board_state != "running"
        field = "host" if is_address else key
        if getattr(entry, key) and not (method and method.accepts(field)):
            yield Fault(f"{owner} takes no '{key}'", "take it out", entry.places[key])
        elif method and field in method.needs and not getattr(entry, key):
            yield Fault(f"{owner} needs '{key}'", "add it", entry.places["route"])
