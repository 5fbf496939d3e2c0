"""Writes an image to any medium and reads it back, in an order that is safe to interrupt.

The head of the medium holds the partition table and the boot loader's first stage. It is blanked
first, and written only after all the rest has been read back.
"""

import contextlib
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Protocol

from edgeimg.errors import EdgeimgError, Fault, InputError, Rejected, Where
from edgeimg.flash.image.disk_image import PIECE_BYTES, Image, Piece
from edgeimg.flash.image.partitions import GPT_SIGNATURE, SECTOR_SIZES
from edgeimg.flash.media.disks import Disk
from edgeimg.flash.progress import OnProgress, Progress, no_progress, size_text
from edgeimg.util.exports import exported

HEAD_BYTES = PIECE_BYTES
SPAN_BYTES = 16 * 2**20


class Span(NamedTuple):
    offset: int
    size: int


class Checksum(Protocol):
    def update(self, data: bytes, /) -> None: ...
    def hexdigest(self) -> str: ...


class Medium(Protocol):
    """A disk or a file that `write_image` can write."""

    where: Where

    @property
    def disk(self) -> Disk | None: ...  # None for a file

    def writing(self, size: int) -> contextlib.AbstractContextManager[None]:
        """Surrounds all writes and their read-back. Entering it is the last chance to refuse."""

    def write(self, pieces: Iterable[Piece]) -> None:
        """Write the pieces, and return once they are on the medium itself."""

    def new_checksum(self) -> Checksum:
        """An empty checksum of the kind that `digests` gives."""

    def digests(self, spans: Sequence[Span]) -> Generator[str, None, None]:
        """The checksum of each span, read from the medium and not from a cache."""

    def read(self, span: Span) -> bytes: ...


@dataclass(frozen=True)
class FlashResult:
    written_bytes: int  # each of them was read back
    seconds: float


def summary(result: FlashResult, place: str) -> str:
    amount = size_text(result.written_bytes)
    return f"Wrote and verified {amount} {place} in {result.seconds:.1f} s."


def refuse_if_too_small(image: Image, medium: Medium) -> None:
    if medium.disk and (size := medium.disk.size) < image.size:
        sizes = f"it has {size_text(size)}, and the image needs {size_text(image.size - size)} more"
        message = f"the medium is too small: {sizes}"
        raise InputError(Fault(message, "use a larger one", medium.where))


@exported
def write_image(image: Image, medium: Medium, on_progress: OnProgress = no_progress) -> FlashResult:
    """Write an image, and read all of it back."""
    refuse_if_too_small(image, medium)
    started = time.monotonic()
    with medium.writing(image.size):
        written = _write_head_last(image, medium, on_progress)
    return FlashResult(written, time.monotonic() - started)


def _write_head_last(image: Image, medium: Medium, on_progress: OnProgress) -> int:
    head = bytearray(min(HEAD_BYTES, image.size))
    blank = [Piece(0, bytes(head))]
    checksums: dict[Span, Checksum] = {}
    written = 0

    def body(pieces: Iterable[Piece]) -> Iterator[Piece]:
        nonlocal written
        for piece in pieces:
            if piece.offset < HEAD_BYTES:
                head[piece.offset : piece.end] = piece.data
            else:
                _add(checksums, piece, medium)
                yield piece
            written += len(piece.data)
            on_progress(Progress("Writing", written, image.mapped_bytes))
            if image.bmap and written == image.mapped_bytes:
                return

    with contextlib.closing(image.pieces()) as pieces:
        first = [next(pieces)] if image.mapped_bytes else []  # the file may be gone by now
        medium.write(chain(blank, _blanks_for_backup_gpt(medium)))
        medium.write(body(chain(first, pieces)))
        # Meanwhile the gap after the last range is unpacked, for the checks at the image's end.
        _verify(medium, checksums, on_progress)
        for _ in pieces:
            pass

    last, checksums = Piece(0, bytes(head)), {}
    _add(checksums, last, medium)
    try:
        medium.write([last])
        _verify(medium, checksums, no_progress)
    except BaseException:
        with contextlib.suppress(EdgeimgError):
            medium.write(blank)
        raise
    return written


def _blanks_for_backup_gpt(medium: Medium) -> list[Piece]:
    """Zeros for an old GPT in the last sector, which some tools would restore."""
    if not medium.disk or medium.disk.size < HEAD_BYTES:
        return []
    size, longest = medium.disk.size, max(SECTOR_SIZES)
    tail = medium.read(Span(size - longest, longest))
    found = (sector for sector in SECTOR_SIZES if tail[-sector:].startswith(GPT_SIGNATURE))
    return [Piece(size - sector, bytes(sector)) for sector in found]


def _add(checksums: dict[Span, Checksum], piece: Piece, medium: Medium) -> None:
    """Add a piece to the last span and its checksum if it follows on, or else begin a span."""
    if not piece.data:
        return
    last = next(reversed(checksums), None)
    if last and last.offset + last.size == piece.offset and piece.offset % SPAN_BYTES:
        start, checksum = last.offset, checksums.pop(last)
    else:
        start, checksum = piece.offset, medium.new_checksum()
    checksum.update(piece.data)
    checksums[Span(start, piece.end - start)] = checksum


def _verify(medium: Medium, checksums: dict[Span, Checksum], on_progress: OnProgress) -> None:
    done, total = 0, sum(span.size for span in checksums)
    with contextlib.closing(medium.digests(list(checksums))) as found:
        for (offset, size), checksum in checksums.items():
            if next(found, None) != checksum.hexdigest():
                message = f"bytes {offset} to {offset + size} read back differently than written"
                fix = "use another medium or reader: this one is worn, or smaller than it claims"
                raise Rejected(Fault(message, fix, medium.where))
            done += size
            on_progress(Progress("Verifying", done, total))
