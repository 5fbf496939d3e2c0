"""The disks of a Linux system and what uses them, from /sys and /proc, here or on a board."""

import contextlib
import glob
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from edgeimg.errors import Fault, InputError, Where
from edgeimg.flash.image.content import SECTOR
from edgeimg.flash.progress import size_text
from edgeimg.util.mounts import parse_mountinfo, unescape

ROOT = Path("/")
# The files whose text is needed, and the entries whose mere names are.
FILES = (
    *(f"sys/block/*/{name}" for name in ("dev", "size", "ro", "removable", "loop/backing_file")),
    *(f"sys/block/*/device/{name}" for name in ("vendor", "model", "name", "type")),
    *(f"sys/block/*/*[0-9]/{name}" for name in ("partition", "dev", "size")),
    "proc/self/mountinfo",
    "proc/swaps",
    "proc/cmdline",
)
NAMES = (
    "sys/block/*/holders/*",
    "sys/block/*/slaves/*",
    "sys/block/*/*[0-9]/holders/*",
    # These show a file system that is mounted out of our sight, such as under an overlay.
    *(f"sys/fs/{kind}/*" for kind in ("erofs", "ext4", "f2fs", "xfs", "btrfs/*/devices")),
)
SEE_LIST = "'edgeimg flash --list' shows the media, or with --host a board's"
_SYSTEM_MOUNTS = ("/", "/usr", "/boot", "/sysroot")

Snapshot = Mapping[str, str]  # the text at each path that FILES matches; none for NAMES


class Partition(NamedTuple):
    name: str
    number: str  # major:minor
    size: int


@dataclass(frozen=True)
class Disk:
    name: str
    number: str
    model: str
    size: int
    kind: str  # "removable", "emmc", "loop" or "fixed"
    read_only: bool
    partitions: tuple[Partition, ...]
    backing_file: str | None
    uses: tuple[str, ...]  # such as "sdb1 is mounted on /media/boot"
    runs_system: bool

    @property
    def path(self) -> str:
        return f"/dev/{self.name}"

    def describe(self) -> str:
        """Its facts, partitions and uses, a line for each."""
        facts = [self.model or "no model", size_text(self.size), self.kind]
        if self.read_only:
            facts.append("read-only")
        if self.runs_system:
            facts.append("runs the system")
        lines = [f"{part.name}  {size_text(part.size)}" for part in self.partitions]
        lines = [*(lines or ["no partitions"]), *(f"in use: {use}" for use in self.uses)]
        return "\n  ".join([f"{self.path}: {', '.join(facts)}", *lines])


def local_snapshot() -> Snapshot:
    found = {}
    for pattern in (*FILES, *NAMES):
        # Path.glob raises if a device goes away meanwhile.
        for name in glob.glob(pattern, root_dir=ROOT):  # noqa: PTH207
            with contextlib.suppress(OSError):
                is_read = pattern in FILES
                found[name] = os.fsdecode((ROOT / name).read_bytes()) if is_read else ""
    return found


def from_snapshot(snapshot: Snapshot) -> list[Disk]:
    system = _System(snapshot)
    return [system.disk(name) for (name,) in system.matching("sys/block/*/dev")]


def choose(disks: list[Disk], number: str, where: Where, *, allowed: tuple[str, ...]) -> Disk:
    """The disk with this major:minor, if it is safe to overwrite and of an allowed kind."""

    def refusal(message: str, fix: str = SEE_LIST) -> InputError:
        return InputError(Fault(message, fix, where))

    for disk in disks:
        if any(partition.number == number for partition in disk.partitions):
            raise refusal("this is a partition", f"an image fills a whole disk, as {disk.path} is")
    if not (found := [disk for disk in disks if disk.number == number]):
        raise refusal("/sys/block has no such disk, so what uses it cannot be told")
    (disk,) = found
    if disk.runs_system:
        raise refusal("the system runs from this disk")
    if disk.uses:
        fix = "if it is the right one, first release it: umount, swapoff, vgchange -an or mdadm -S"
        raise refusal(f"this disk is in use: {'; '.join(disk.uses)}", fix)
    if not disk.size:
        raise refusal("there is no medium in it", "insert the card")
    if disk.read_only:
        raise refusal("it is read-only", "check the card's lock switch")
    if disk.kind not in allowed:
        message = f"this is a fixed disk ({disk.model or 'no model'}, {size_text(disk.size)})"
        raise refusal(message, "to overwrite it all the same, pass --fixed-disk")
    return disk


def swap_files(snapshot: Snapshot) -> list[str]:
    lines = snapshot.get("proc/swaps", "").splitlines()[1:]
    return [unescape(line.split()[0]) for line in lines if line.strip()]


class _System:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._paths = sorted(snapshot)
        self._mounts = parse_mountinfo(self._text("proc/self/mountinfo"))
        self._partitions = self.matching("sys/block/*/*/partition")
        self._backing = {
            name: self._text(f"sys/block/{name}/loop/backing_file")
            for (name,) in self.matching("sys/block/*/loop/backing_file")
        }
        self._holders = [
            *self.matching("sys/block/*/holders/*"),
            *(match[1:] for match in self.matching("sys/block/*/*/holders/*")),
            *(match[::-1] for match in self.matching("sys/block/*/slaves/*")),
            *((file.removeprefix("/dev/"), loop) for loop, file in self._backing.items()),
        ]
        self._file_systems = {
            PurePosixPath(path).name for path in self._paths if path.startswith("sys/fs/")
        }

    def matching(self, pattern: str) -> list[tuple[str, ...]]:
        """What the stars stand for, in each path that matches."""
        matches = map(re.compile(pattern.replace("*", "([^/]+)")).fullmatch, self._paths)
        return [match.groups() for match in matches if match]

    def disk(self, name: str) -> Disk:
        def text(file: str) -> str:
            return self._text(f"sys/block/{name}/{file}")

        def size(file: str) -> int:
            return int(text(file) or 0) * SECTOR

        partitions = tuple(
            Partition(part, text(f"{part}/dev"), size(f"{part}/size"))
            for part in sorted(self._parts(name), key=lambda part: (len(part), part))
        )
        # A card in a built-in slot does not count as removable for the kernel.
        kind = {"SD": "removable", "MMC": "emmc"}.get(text("device/type"), "fixed")
        if name in self._backing:
            kind = "loop"
        elif text("removable") == "1":
            kind = "removable"
        views = self._views(name)
        vendor = re.sub("^0x.*", "", text("device/vendor"))  # a bus's number says nothing
        words = (vendor, text("device/model") or text("device/name"))
        return Disk(
            name=name,
            number=text("dev"),
            model=" ".join(filter(None, words)) or self._backing.get(name, ""),
            size=size("size"),
            kind=kind,
            read_only=text("ro") == "1",
            partitions=partitions,
            backing_file=self._backing.get(name),
            uses=tuple(use for view in views for use in self._uses(view, but_for=views)),
            runs_system=any(map(self._runs_system, views)),
        )

    def _text(self, path: str) -> str:
        return self._snapshot.get(path, "").strip()

    def _parts(self, name: str) -> list[str]:
        return [part for disk, part in self._partitions if disk == name]

    def _views(self, name: str) -> list[str]:
        """A disk, its partitions, and for a loop device all others with the same bytes."""
        found = [name, *self._parts(name)]
        if file := self._backing.get(name):
            twins = (loop for loop, its in self._backing.items() if its == file and loop != name)
            found += [view for loop in twins for view in (loop, *self._parts(loop))]
            if file.startswith("/dev/"):
                found += self._views(file.removeprefix("/dev/"))
        return found

    def _held_by(self, name: str) -> list[str]:
        return sorted({holder for held, holder in self._holders if held == name})

    def _mount_points(self, name: str) -> list[str]:
        path = next((f"{disk}/{name}" for disk, part in self._partitions if part == name), name)
        number = self._text(f"sys/block/{path}/dev")
        # btrfs makes up a number, and the root file system may be named /dev/root.
        return [
            str(mount.point)
            for mount in self._mounts
            if mount.device_number == number or mount.source == f"/dev/{name}"
        ]

    def _uses(self, name: str, but_for: list[str]) -> Iterator[str]:
        if points := self._mount_points(name):
            yield f"{name} is mounted on {points[0]}"
        elif name in self._file_systems:
            yield f"{name} is mounted"
        if f"/dev/{name}" in swap_files(self._snapshot):
            yield f"{name} is swap"
        for holder in (other for other in self._held_by(name) if other not in but_for):
            kind = {"dm": " (LVM or another mapping)", "md": " (RAID)"}.get(holder[:2], "")
            yield f"{name} is held by {holder}{kind}"

    def _runs_system(self, name: str) -> bool:
        return (
            any(point in _SYSTEM_MOUNTS for point in self._mount_points(name))
            or f"root=/dev/{name}" in self._text("proc/cmdline").split()
            or any(map(self._runs_system, (*self._parts(name), *self._held_by(name))))
        )
