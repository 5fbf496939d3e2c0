"""`flash --lab`: switches a board of the lab, writes it, starts it, and may validate it."""

import contextlib
import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from edgeimg.errors import Fault, HostError, InputError, Where
from edgeimg.flash import run
from edgeimg.flash.job import plan_request
from edgeimg.flash.media.remote import system_disk
from edgeimg.flash.request import FlashCallbacks, FlashReport, FlashRequest
from edgeimg.flash.validation import BuildValidation
from edgeimg.lab.holding import HeldBoard, hold_shared, hold_station
from edgeimg.lab.stations import Station
from edgeimg.ssh.connection import connect
from edgeimg.ssh.endpoint import resolve
from edgeimg.ssh.options import SshOptions
from edgeimg.util import process
from edgeimg.util.text import Names, fill

_RETRY_SECONDS = 0.5
_RESTART = ("power_off", "run_mode", "power_on")
# By the board's state during the write: the entry's commands before it, and those after.
_STEPS = {
    "off": (("power_off", "flash_mode", "prepare"), ("run_mode", "power_on")),
    "download": (("power_off", "flash_mode", "power_on", "prepare"), _RESTART),
    "running": (("power_on", "prepare"), _RESTART),
}


class LabFlash:
    """One flash of a lab's board. The inputs are checked before the board is held or switched."""

    def __init__(self, station: Station, request: FlashRequest, callbacks: FlashCallbacks) -> None:
        entry, self._reboots = station.entry, request.reboot or request.validate
        if not station.method:
            message = f"{station.name} has no 'route', so it cannot be flashed"
            raise InputError(Fault(message, "add one", entry.places["machine"]))
        if station.lacks and self._reboots:
            message = f"{station.name} has no '{station.lacks}', so nothing would boot the card"
            raise InputError(Fault(message, "add it", entry.places["route"]))
        self._station, self._callbacks = station, callbacks
        self._is_running = station.method.board_state == "running"
        # With a flash mode, a running board must first boot the system on its other medium.
        state = "download" if self._is_running and entry.flash_mode else station.method.board_state
        self._before, self._after = map(self._given, _STEPS[state])
        self._ssh = replace(request.ssh, wait_seconds=request.ssh.wait_seconds or entry.seconds)
        request = replace(
            request,
            machine=station.machine,
            route=station.route,
            host=(entry.host or station.name) if self._is_running else entry.installer_host,
            to=self._destination(),
            usb=entry.usb,
            fixed_disk=entry.fixed_disk,
            serve_port=entry.serve_port,
        )
        request.refuse_conflicts()
        # The lab reboots and validates, on any route. The method only writes.
        self._request = replace(request, ssh=SshOptions(), reboot=False, validate=False)
        self._job, self._validation = plan_request(self._request), None
        if request.validate:
            request = replace(request, allow_unknown=(*request.allow_unknown, *entry.allow_unknown))
            self._validation = BuildValidation(self._job, request, callbacks)

    def run(self, on_booted: Callable[[str, SshOptions], object] = lambda *_: None) -> FlashReport:
        """Flash the board. `on_booted` gets its address and options just before the validation."""
        station, callbacks, job = self._station, self._callbacks, self._job
        if self._request.dry_run:
            return self._dry_run()
        prepared = run.prepare(job, self._request, callbacks)
        callbacks.require_yes(f"Take {station.name}, and flash it?", Where(station.name))
        with hold_station(station, callbacks.on_status) as held:
            endpoint = resolve(held.host, self._ssh.config)
            address = f"the address {endpoint.host.lower()}:{endpoint.port}"
            resource = fill(job.method.shared_resource, to=str(station.entry.to))
            with hold_shared(address, callbacks.on_status):
                with hold_shared(resource, callbacks.on_status):
                    began = time.monotonic()
                    self._switch(held, self._before)
                    report = self._write(held, prepared, began)
                    self._switch(held, self._after)
                if self._reboots:
                    report = self._await_boot(held, report, began)
                    self._switch(held, self._given(("first_boot",)))
                if self._validation:
                    ssh = replace(held.ssh(self._ssh), new_host_key=False)
                    on_booted(held.host, ssh)
                    report = self._validation.run(report, held.host, ssh)
        return report

    def _dry_run(self) -> FlashReport:
        job, request, callbacks = self._job, self._request, self._callbacks
        steps = ", ".join((*self._before, job.route_name, *self._after))
        callbacks.on_status(f"{self._station.name} would go through: {steps}.")
        if not request.to:
            return run.write(job, run.prepare(job, request, callbacks), request, callbacks)
        # A medium may be out of reach until the board is switched, so it is not opened.
        report = FlashReport(machine=job.machine, route=job.route_name)
        return run.completed(report, replace(request, host=None), job.artefact.file)

    def _destination(self) -> str | None:
        """The entry's `to`. A path on the board stays as it is written."""
        to = self._station.entry.to
        return str(self._station.project.path(to)) if to and not self._is_running else to

    def _given(self, steps: Names) -> Names:
        return tuple(step for step in steps if getattr(self._station.entry, step))

    def _switch(self, held: HeldBoard, steps: Names) -> None:
        """Run the user's commands. One may hold a password, so only its key is shown or logged."""
        name, entry = self._station.name, self._station.entry
        show = partial(self._callbacks.on_board_status, name)
        env = {**os.environ, "EDGEIMG_LAB": name, "EDGEIMG_HOST": held.host}
        if held.place:
            env["LG_PLACE"] = held.place
        for step in steps:
            show(step)
            what, where = f"'{step}' of {name}", entry.places[step]
            try:
                status = process.stream(
                    ["/bin/sh", "-ec", getattr(entry, step)],
                    cwd=self._station.project.folder,
                    env=env,
                    seconds=entry.seconds,
                    on_line=show,
                    log_as=what,
                )
            except HostError:
                message = f"{what} did not end within {entry.seconds} s"
                raise HostError(Fault(message, "raise 'seconds'", where)) from None
            if status:
                raise HostError(Fault(f"{what} exited with {status}", "", where))

    def _write(self, held: HeldBoard, prepared: Any, began: float) -> FlashReport:
        entry, method = self._station.entry, self._job.method
        request = replace(self._request, to=self._destination())  # its link may exist only now
        if self._is_running:
            # In its flash mode the board boots another system, with a key of its own.
            ssh = held.ssh(self._ssh, ".flash" if entry.flash_mode else "")
            request = replace(request, host=held.host, ssh=ssh)
            if entry.flash_mode:
                self._require_new_boot(held.host, ssh, began)
            if self._validation:
                self._validation.note_running_build(held.host, ssh)
        elif entry.flash_mode or method.board_state != "off":
            _retry(lambda: method.probe(prepared, request, entry.seconds), entry.seconds)
        return run.write(self._job, prepared, request, self._callbacks)

    def _await_boot(self, held: HeldBoard, report: FlashReport, began: float) -> FlashReport:
        """Wait for the new image, and accept the host key that it makes at its first boot."""
        has_restarted = not self._is_running or bool(self._station.entry.power_on)
        if has_restarted:
            # Under a name of its own, so that another board's key never becomes this one's.
            ssh = replace(held.ssh(self._ssh, ".new"), new_host_key=True, on_notice=lambda _: None)
            self._require_new_boot(held.host, ssh, began)
        with connect(held.host, replace(held.ssh(self._ssh), new_host_key=has_restarted)) as board:
            if not self._is_running:
                return replace(report, rebooted=True)
            if not has_restarted:
                board.reboot(self._ssh.wait_seconds, new_host_key=True)
            runs_from, is_written = system_disk(board, self._request.destination)
        return replace(report, rebooted=True, runs_from=runs_from, runs_from_written=is_written)

    def _require_new_boot(self, host: str, ssh: SshOptions, began: float) -> None:
        """Refuse a board that has not booted since `began`: it may be another, with this build."""
        with connect(host, ssh) as board:
            uptime = board.check('read -r up _ </proc/uptime; echo "${up%.*}"', "read the uptime")
        if not uptime.strip().isdecimal() or int(uptime) > time.monotonic() - began:
            name = self._station.name
            message = f"what answers here has been up since before {name} was switched"
            fix = f"check the power commands of {name}, and turn off other boards at this address"
            raise HostError(Fault(message, fix, Where(board.host)))


def _retry(attempt: Callable[[], object], seconds: float) -> object:
    """Repeat `attempt` until it stops failing, as for a card that is slow to appear."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(HostError):
            return attempt()
        time.sleep(_RETRY_SECONDS)
    return attempt()
