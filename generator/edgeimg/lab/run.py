"""`run_flash`, the one call for every flash. It lies here since the lab builds on flash/."""

from dataclasses import replace

from edgeimg.flash.request import FlashCallbacks, FlashReport, FlashRequest, flag_of, refuse_usage
from edgeimg.flash.run import flash
from edgeimg.util.exports import exported
from edgeimg.util.paths import optional_path

_FROM_THE_ENTRY = (
    *("machine", "route", "host", "labgrid_place"),
    *("to", "usb", "fixed_disk", "serve_port"),
)


@exported
def run_flash(request: FlashRequest, callbacks: FlashCallbacks | None = None) -> FlashReport:
    """Do what `edgeimg flash` does. A failed validation is in the report, and raises nothing."""
    callbacks = callbacks or FlashCallbacks()
    if request.lab is None and request.labgrid_place is None:
        return flash(request, callbacks)
    # These load paramiko, which a card does not need.
    from edgeimg.lab.flashing import LabFlash
    from edgeimg.lab.holding import hold_place
    from edgeimg.lab.stations import find_station

    if request.lab is None:
        if request.host is not None:
            refuse_usage("give either --host, --lab or --labgrid-place")
        with hold_place(str(request.labgrid_place), callbacks.on_status) as held:
            return flash(replace(request, host=held.host, ssh=held.ssh(request.ssh)), callbacks)
    for field in _FROM_THE_ENTRY:
        if getattr(request, field) not in (None, False):
            refuse_usage(f"--lab takes no {flag_of(field)}: the board's entry says that")
    station = find_station(optional_path(request.project_file), request.lab)
    return LabFlash(station, request, callbacks).run()
