"""The method `card`: a disk image goes to a card, a disk or a file of this machine."""

import os
from dataclasses import replace
from pathlib import Path

from edgeimg.errors import Fault, HostError, Where
from edgeimg.flash.image.disk_image import Image, open_image
from edgeimg.flash.media.local import open_medium, typed_destination
from edgeimg.flash.media.writer import Medium, refuse_if_too_small, summary, write_image
from edgeimg.flash.methods import FlashMethod
from edgeimg.flash.progress import Progress, size_text, time_limited
from edgeimg.flash.request import FlashCallbacks, FlashReport, FlashRequest
from edgeimg.util.paths import display_path

_DEFAULT_MINUTES = 240


def open_checked(file: Path, request: FlashRequest, callbacks: FlashCallbacks) -> Image:
    """Open a disk image with the request's bmap, and pass its warnings on."""
    bmap = Path(request.bmap) if request.bmap else not request.no_bmap
    on_progress = callbacks.on_progress
    image = open_image(file, bmap=bmap, check_first=request.check_first, on_progress=on_progress)
    callbacks.warn(*image.warnings)
    return image


def write(image: Image, request: FlashRequest, callbacks: FlashCallbacks) -> FlashReport:
    path = typed_destination(request.destination)
    with open_medium(path, image, fixed_disk=request.fixed_disk) as medium:
        return write_medium(image, medium, request, callbacks)


def write_medium(
    image: Image, medium: Medium, request: FlashRequest, callbacks: FlashCallbacks
) -> FlashReport:
    """Show the image and the medium, and unless this is a dry run, ask, write and read back."""
    refuse_if_too_small(image, medium)
    bmap = display_path(image.bmap.file) if image.bmap else None
    sizes = f"{size_text(image.size)}; {size_text(image.mapped_bytes)} to write"
    by_bmap = f", by {bmap}" if bmap else ""
    callbacks.on_status(f"{display_path(image.file)}: {image.format}, {sizes}{by_bmap}")
    if medium.disk:
        callbacks.on_status(medium.disk.describe())
    report = FlashReport(format=image.format, bmap=bmap, image_bytes=image.size)
    if request.dry_run:
        return report

    if medium.disk or Path(request.destination).exists():
        callbacks.require_yes(f"Overwrite all of {medium.where}?", medium.where)
    minutes, has_begun = request.minutes or _DEFAULT_MINUTES, False
    show = time_limited(callbacks.on_progress, minutes, "flashing", medium.where)

    def on_progress(progress: Progress) -> None:
        nonlocal has_begun
        has_begun = True
        show(progress)

    try:
        result = write_image(image, medium, on_progress)
    except BaseException:
        if medium.disk and has_begun:
            callbacks.warn(Fault("it is half written", "flash it again", medium.where))
        raise
    callbacks.on_summary(summary(result, f"on {medium.where}"))
    return replace(report, **vars(result), verified=True)


def find_card(_: object, request: FlashRequest, seconds: int) -> None:
    if not request.destination.startswith("/dev/"):
        return
    try:
        number = Path(request.destination).stat().st_rdev
        size = Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}/size").read_text()
    except OSError:
        size = "0"
    if not int(size):
        message = f"no card appeared within {seconds} s"
        raise HostError(Fault(message, "check 'to' and 'flash_mode'", Where(request.destination)))


METHOD = FlashMethod(
    prepare=lambda job, request, callbacks: open_checked(job.artefact.file, request, callbacks),
    write=write,
    takes=("bmap", "no_bmap", "fixed_disk"),
    needs={"to": "--to is missing; --list shows the media"},
    board_state="off",
    shared_resource="the card {to}",
    probe=find_card,
)
