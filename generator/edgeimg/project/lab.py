"""The keys of an entry of `lab:`, which is one physical board."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from edgeimg.errors import Fault, quote
from edgeimg.project.ci import LABEL, NAMES
from edgeimg.schema.common import Located, distinct
from edgeimg.schema.document import Node
from edgeimg.schema.fields import Converted, Flag, ListOf, MapOf, Number, Pattern, Record, key
from edgeimg.schema.patterns import ID, LINE, LINES
from edgeimg.util.text import Names

_HOST = Pattern(
    "a host",
    r"([A-Za-z0-9_][A-Za-z0-9_.-]{0,63}@)?[A-Za-z0-9_.:%\[\]-]{1,260}",
    "write [USER@]HOST[:PORT]; a password goes in EDGEIMG_SSH_PASSWORD",
    secret=True,
)
PLACE = Pattern(
    "a labgrid place",
    r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}",
    "give its whole name, as 'labgrid-client places' shows it",
)
_SECRET = Pattern(
    "a variable's name",
    r"(?!GITHUB_|EDGEIMG_|LG_COORDINATOR$)[A-Z][A-Z0-9_]{0,63}",
    "give the secret's name, like PDU_TOKEN; it may not start with GITHUB_ or EDGEIMG_",
    secret=True,
)

_KEY_NEEDS_KEY = (
    ("power_off", "power_on"),
    ("power_on", "power_off"),
    ("flash_mode", "run_mode"),
    ("run_mode", "power_on"),  # a board reads its boot mode when it starts
)


@dataclass(frozen=True, kw_only=True)
class LabBoard(Located):
    machine: str = key(ID, "The kind of board. Default: the one that this stands under.", "")
    host: str | None = key(_HOST, "[USER@]HOST[:PORT], once it has booted.", None)
    labgrid_place: str | None = key(PLACE, "The place to acquire. It also gives the host.", None)
    route: str | None = key(ID, "The flash route. Without it, the board is not flashed.", None)
    to: str | None = key(LINE, "The card in the lab's computer, or for ssh the board's disk.", None)
    fixed_disk: bool = key(Flag(), "Allow a disk that is not removable.", False)
    usb: str | None = key(LINE, "The USB path for the vendor's tool.", None)
    installer_host: str | None = key(_HOST, "The address of the board's installer.", None)
    serve_port: int | None = key(Number(1, 65535), "Where the installer fetches the image.", None)
    power_off: str | None = key(LINES, "A shell command that turns the board off.", None)
    power_on: str | None = key(LINES, "One that turns it on.", None)
    flash_mode: str | None = key(LINES, "One that sets it up to be written, while off.", None)
    prepare: str | None = key(LINES, "One that runs last before the write.", None)
    run_mode: str | None = key(LINES, "One that sets it to boot what was written.", None)
    first_boot: str | None = key(LINES, "One that runs once the new image answers.", None)
    seconds: int = key(Number(1, 86_400), "The limit for each command, and for a boot.", 180)
    allow_unknown: Names = key(NAMES, "Checks of `validate` that may be unknown.", ())
    baseline: str | None = key(LINE, "A result to hold it to. Default: baselines/NAME.json.", None)
    runner: str | None = key(LABEL, "The label of the runner that it is attached to.", None)
    secrets: Names = key(ListOf(_SECRET), "The CI's secrets that its commands need.", ())


def _checked(board: LabBoard, node: Node, faults: list[Fault]) -> LabBoard:
    given = board.places
    if "host" not in given and "labgrid_place" not in given:
        faults.append(Fault("this board has no address", "add host or labgrid_place", node.where))
    for name, other in _KEY_NEEDS_KEY:
        if getattr(board, name) and not getattr(board, other):
            faults.append(Fault(f"'{name}' needs '{other}'", "add it", given[name]))
    return replace(board, places={"machine": node.where, **given})


_BOARD = Converted(Record(LabBoard), _checked)
# Host keys and CI queues ignore the letter case of a name.
LAB = distinct(MapOf(ID, _BOARD), "boards", str.lower, "rename one of the two")


def whole_lab(
    shared: Mapping[str, LabBoard],
    by_machine: Mapping[str, Mapping[str, LabBoard]],
    faults: list[Fault],
) -> dict[str, LabBoard]:
    """The entries at the top and those under the boards, each with its `machine`."""
    boards: dict[str, LabBoard] = {}
    for machine, entries in {"": shared, **by_machine}.items():
        for name, entry in entries.items():
            where = entry.places["machine"]
            if not (machine or entry.machine):
                faults.append(Fault("'machine' is missing", "add it", where))
            elif machine and entry.machine:
                faults.append(Fault(f"this stands under {machine}", "take 'machine' out", where))
            elif name.lower() in map(str.lower, boards):
                faults.append(Fault(f"the lab has {quote(name)} twice", "rename one", where))
            else:
                boards[name] = replace(entry, machine=machine or entry.machine)
    return boards
