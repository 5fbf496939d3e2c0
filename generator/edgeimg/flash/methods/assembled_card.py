"""The method `assembled-card`: a vendor's script makes the card's image from a FlashLayout.

The image is checked against the layout, since ST's script hides the errors of dd and sgdisk.
"""

import contextlib
import struct
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from edgeimg.artefacts import flash_layout
from edgeimg.errors import Fault, InputError, Rejected, wrap_os_errors
from edgeimg.flash.image.bmap import BlockMap, Range
from edgeimg.flash.image.content import SECTOR
from edgeimg.flash.image.disk_image import PIECE_BYTES, Image, open_image
from edgeimg.flash.image.partitions import GPT_SIGNATURE
from edgeimg.flash.media.local import check_destination, typed_destination
from edgeimg.flash.methods import FlashMethod, card, tool
from edgeimg.flash.methods.tool import CheckedCall, OnOutput, ToolCall
from edgeimg.flash.request import FlashCallbacks, FlashReport, FlashRequest
from edgeimg.util.exports import exported

_BLOCK = 4096
_GPT_BYTES = 34 * SECTOR
_GPT_ENTRY = struct.Struct("<32xQQ80x")
_FIX = "check the free space in TMPDIR, and that the layout fits SDCARD_SIZE"


@exported
@contextlib.contextmanager
def assemble_card(
    call: ToolCall, *, minutes: float | None = None, on_output: OnOutput | None = None
) -> Iterator[Image]:
    """Run the script, and give its image, which lasts as long as the block."""
    with contextlib.ExitStack() as opened:
        with wrap_os_errors():
            scratch = opened.enter_context(tool.after_running(call, minutes, on_output))
            image = _checked_image(scratch, call.job.artefact.folder, call.job.artefact.file)
        yield image


def _checked_image(scratch: Path, deploy: Path, layout: Path) -> Image:
    """The script's image, with a block map of what the layout fills or empties."""
    try:
        (raw,) = (path for path in scratch.glob("*.raw") if not path.is_symlink())
        image = open_image(raw, bmap=False)
    except (ValueError, InputError):
        raise Rejected(Fault("the script made no usable disk image", _FIX)) from None
    spans = [(0, _GPT_BYTES), (image.size - _GPT_BYTES, image.size)]
    with raw.open("rb") as disk:
        ends = _partition_ends(disk)
        for row in (row for row in flash_layout.read(layout) if row.device):
            if row.offset is None or row.offset not in ends:
                message = f"the script's image lacks the partition {row.name}"
                raise Rejected(Fault(message, _FIX, row.where))
            end = ends[row.offset]
            if row.file and not _holds(disk, row.offset, end, deploy / row.file):
                message = f"the script's image does not hold {row.file}"
                raise Rejected(Fault(message, _FIX, row.where))
            # An empty one is zeroed, or U-Boot would find the card's old environment.
            end = row.offset + (deploy / row.file).stat().st_size if row.file else end
            spans.append((row.offset, end))
    bmap = BlockMap(layout, raw, image.size, None, _merged(spans, image.size))
    return replace(image, bmap=bmap, mapped_bytes=bmap.mapped_bytes)


def _partition_ends(disk: BinaryIO) -> dict[int, int]:
    """The end of each GPT partition by its start, in bytes."""
    table = disk.read(_GPT_BYTES)
    if len(table) < _GPT_BYTES or not table.startswith(GPT_SIGNATURE, SECTOR):
        return {}
    entries = _GPT_ENTRY.iter_unpack(table[2 * SECTOR :])
    return {first * SECTOR: (last + 1) * SECTOR for first, last in entries if first}


def _holds(disk: BinaryIO, start: int, end: int, file: Path) -> bool:
    disk.seek(start)
    with file.open("rb") as source:
        pieces = iter(lambda: source.read(PIECE_BYTES), b"")
        return all(disk.read(len(piece)) == piece for piece in pieces) and disk.tell() <= end


def _merged(spans: list[tuple[int, int]], size: int) -> tuple[Range, ...]:
    """The spans as ranges of whole blocks, which a card takes fastest."""
    ranges: list[Range] = []
    for start, end in sorted(spans):
        start, end = start - start % _BLOCK, min(end + -end % _BLOCK, size)
        if ranges and start <= ranges[-1].end:
            last = ranges.pop()
            start, end = last.start, max(end, last.end)
        ranges.append(Range(start, end, None))
    return tuple(ranges)


def _write(checked: CheckedCall, request: FlashRequest, callbacks: FlashCallbacks) -> FlashReport:
    (call, version), report = checked, FlashReport()
    sources = dict.fromkeys(call.files, "one of the image's own files")
    path = typed_destination(request.destination)
    check_destination(path, sources, fixed_disk=request.fixed_disk)
    if not request.dry_run:
        callbacks.on_status(call.command)
        with assemble_card(call, minutes=request.minutes) as image:
            report = card.write(image, request, callbacks)
    return replace(report, command=call.command, tool_version=version)


METHOD = FlashMethod(
    prepare=tool.check_call,
    write=_write,
    takes=("fixed_disk",),
    needs=card.METHOD.needs,
    board_state="off",
    shared_resource=card.METHOD.shared_resource,
    probe=card.find_card,
)
