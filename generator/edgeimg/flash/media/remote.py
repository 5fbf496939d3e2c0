"""A disk of a running board as the medium.

OE-Core builds BusyBox without `dd conv=` and `iflag=`, `head -c` and `blockdev`, and older releases
with 32-bit arithmetic. So each unbroken run of bytes gets a plain dd of its own, and every number
is worked out here.
"""

import contextlib
import hashlib
import math
import shlex
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import groupby

from edgeimg.errors import Fault, HostError, InputError, Where
from edgeimg.flash.image.content import SECTOR
from edgeimg.flash.image.disk_image import PIECE_BYTES, Piece
from edgeimg.flash.media import disks
from edgeimg.flash.media.disks import Disk
from edgeimg.flash.media.writer import SPAN_BYTES, Span
from edgeimg.ssh.connection import Connection, connect
from edgeimg.ssh.options import SshOptions

_SECONDS = 300  # for SPAN_BYTES, on the slowest link and medium that are worth waiting for
_SPANS_AT_ONCE = 64
_ZEROS = bytes(PIECE_BYTES)
_PROGRAMS = "dd grep sha256sum stat sync"
# With two files or more, grep puts the file's name before each line.
_SNAPSHOT = f"""
cd / || exit
grep '' {" ".join(disks.FILES)} 2>/dev/null
for path in {" ".join(disks.NAMES)}; do [ ! -e "$path" ] || echo "$path:"; done
"""


def list_board_media(host: str, ssh: SshOptions) -> list[Disk]:
    with connect(host, ssh) as board:
        return [disk for disk in board_disks(board) if disk.size]


def board_disks(board: Connection) -> list[Disk]:
    snapshot: dict[str, str] = {}
    for line in board.check(_SNAPSHOT, "list the disks").split("\n"):
        path, _, text = line.partition(":")
        snapshot[path] = snapshot.get(path, "") + text + "\n"
    if "proc/self/mountinfo" not in snapshot:
        message = "cannot tell which disks are in use"
        raise HostError(Fault(message, "the board needs grep, /proc and /sys", Where(board.host)))
    found = disks.from_snapshot(snapshot)
    return [disk for disk in found if not disk.name.startswith(("ram", "zram"))]


def system_disk(board: Connection, written: str) -> tuple[str | None, bool]:
    """The disk that the board runs from, and whether `written` leads to that disk."""
    running = [disk.path for disk in board_disks(board) if disk.runs_system]
    written = board.run(f"readlink -f {shlex.quote(written)}").stdout.strip() or written
    return (written, True) if written in running else (next(iter(running), None), False)


def _runs(pieces: Iterable[Piece]) -> Iterator[tuple[int, bool, Iterator[bytes]]]:
    """Each unbroken run: its offset, whether it is only whole pieces of zeros, and its data."""
    start, end, was_zeros = 0, -1, False

    def run_of(piece: Piece) -> tuple[int, bool] | None:
        nonlocal start, end, was_zeros
        is_zeros = piece.data == _ZEROS
        if piece.offset != end or is_zeros != was_zeros or not piece.offset % SPAN_BYTES:
            start, was_zeros = piece.offset, is_zeros
        end = piece.end if piece.data else -1
        return (start, is_zeros) if piece.data else None

    for run, its_pieces in groupby(pieces, run_of):
        if run:  # and not a pause
            yield *run, (piece.data for piece in its_pieces)


class BoardMedium:
    """A board's disk. One that is in use, or that the board runs from, is refused."""

    new_checksum = staticmethod(hashlib.sha256)

    def __init__(self, board: Connection, device: str, *, fixed_disk: bool = False) -> None:
        self.where = Where(f"{board.host}:{device}")
        self._board, self._device = board, shlex.quote(device)
        self._allowed = ("removable", "emmc", "loop", *(("fixed",) if fixed_disk else ()))
        fix = f"'edgeimg flash --list --host {board.host}' shows its media"
        self._no_device = InputError(Fault("the board has no such disk", fix, self.where))
        if not device.startswith("/") or not device.isprintable():
            raise self._no_device
        find = f'for p in {_PROGRAMS}; do command -v $p || {{ echo "no $p" >&2; exit 1; }}; done'
        board.check(find, "flash with the programs that the board has", root=True)
        self.disk = self._choose()

    def writing(self, size: int) -> contextlib.AbstractContextManager[None]:
        # A shell cannot open a disk exclusively, and the question may have stood for long.
        if self._choose() != self.disk:
            raise HostError(Fault("the medium was changed", "start again", self.where))
        return contextlib.nullcontext()

    def write(self, pieces: Iterable[Piece]) -> None:
        for offset, is_zeros, data in _runs(pieces):
            block = math.gcd(offset, PIECE_BYTES)
            # The first dd only seeks, which leaves the second free to use large blocks. That
            # one writes what each read gives, so without a count a short read does no harm.
            seek = f"dd bs={block} seek={offset // block} count=0 </dev/null 2>/dev/null"
            copy = f"dd bs={PIECE_BYTES}"
            if is_zeros:  # the board makes them itself
                copy += f" if=/dev/zero count={sum(1 for _ in data)}"
            self._on_device(f"{{ {seek} && {copy}; }} 1<>{self._device}", "write", data)
        # coreutils syncs this disk; a BusyBox that takes no file syncs them all.
        self._on_device(f"sync {self._device}", "flush")

    def digests(self, spans: Sequence[Span]) -> Generator[str, None, None]:
        self._on_device("echo 1 >/proc/sys/vm/drop_caches", "empty the cache of")
        batch: list[Span] = []
        for span in spans:
            batch.append(span)
            full = len(batch) == _SPANS_AT_ONCE or sum(part.size for part in batch) >= SPAN_BYTES
            if full or span == spans[-1]:
                script = "\n".join(f"{self._reader(part)} | sha256sum" for part in batch)
                yield from (line[:64] for line in self._on_device(script, "read").splitlines())
                batch.clear()

    def read(self, span: Span) -> bytes:
        data = bytearray()
        self._board.check(self._reader(span), "read the disk", root=True, on_stdout=data.extend)
        return bytes(data)

    def _choose(self) -> Disk:
        look = f"[ -b {self._device} ] && stat -L -c '%t %T' {self._device}"
        numbers = self._board.run(look, root=True).stdout.split()
        if len(numbers) != 2:
            raise self._no_device
        number = ":".join(str(int(digits, 16)) for digits in numbers)
        return disks.choose(board_disks(self._board), number, self.where, allowed=self._allowed)

    def _reader(self, span: Span) -> str:
        """A command that prints the span: its whole sectors, then any odd bytes."""
        whole = span.size - span.size % SECTOR
        commands = []
        for offset, size in ((span.offset, whole), (span.offset + whole, span.size - whole)):
            block = math.gcd(offset, size, PIECE_BYTES)
            if size:
                numbers = f"bs={block} skip={offset // block} count={size // block}"
                commands.append(f"dd if={self._device} {numbers};")
        return f"{{ {' '.join(commands)} }}"

    def _on_device(self, script: str, action: str, stdin: Iterable[bytes] = ()) -> str:
        # Once the disk is gone, writing to its name would fill the board's memory with a file.
        guard = f"[ -b {self._device} ] || {{ echo the medium is gone >&2; exit 1; }}\n"
        doing = f"{action} {self._device}"
        return self._board.check(guard + script, doing, root=True, stdin=stdin, seconds=_SECONDS)
