"""The method `ssh`: a disk image goes to a disk of a running board, which may then reboot."""

from dataclasses import replace

from edgeimg.errors import Fault
from edgeimg.flash.image.disk_image import Image
from edgeimg.flash.media.remote import BoardMedium, system_disk
from edgeimg.flash.methods import NEEDS_HOST, FlashMethod, card
from edgeimg.flash.request import FlashCallbacks, FlashReport, FlashRequest
from edgeimg.ssh.connection import BOOT_SECONDS, connect


def _write(image: Image, request: FlashRequest, callbacks: FlashCallbacks) -> FlashReport:
    with connect(str(request.host), request.ssh) as board:
        medium = BoardMedium(board, request.destination, fixed_disk=request.fixed_disk)
        report = card.write_medium(image, medium, request, callbacks)
        if request.dry_run or not (request.reboot or request.validate):
            return report
        callbacks.on_status(f"Rebooting {board.host}.")
        # The image that was just written makes a new host key at its first boot.
        board.reboot(request.ssh.wait_seconds or BOOT_SECONDS, new_host_key=True)
        runs_from, is_written = system_disk(board, medium.disk.path)
    callbacks.on_status(f"{board.host} is back, and runs from {runs_from or 'no disk'}.")
    if not is_written:
        message = "the board does not run from the medium that was written"
        callbacks.warn(Fault(message, "set its boot switches", medium.where))
    return replace(report, rebooted=True, runs_from=runs_from, runs_from_written=is_written)


METHOD = FlashMethod(
    prepare=card.METHOD.prepare,
    write=_write,
    takes=(*card.METHOD.takes, "ssh", "reboot", "validate"),
    needs={**card.METHOD.needs, **NEEDS_HOST},
    board_state="running",
)
