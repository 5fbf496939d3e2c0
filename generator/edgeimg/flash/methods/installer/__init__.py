"""The method `installer`: Easy Installer, on one module, is given the image through its HTTP API.

The requests and the states are those of httpapi.cpp in Toradex's qt-tezi.
"""

import http.client
import json
import re
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from edgeimg.errors import Fault, HostError, InputError, Rejected, Where, quote
from edgeimg.flash.job import FlashJob
from edgeimg.flash.methods import NEEDS_HOST, FlashMethod
from edgeimg.flash.methods.installer.archive import DESCRIPTION, Archive, read_archive
from edgeimg.flash.methods.installer.feed import Feed, host_and_port, serving
from edgeimg.flash.progress import OnProgress, Progress, limit_in_seconds, no_progress
from edgeimg.flash.request import FlashCallbacks, FlashReport, FlashRequest
from edgeimg.util import debug_log
from edgeimg.util.exports import exported
from edgeimg.util.paths import where_is

API_PORT = 8080
ANSWER_SECONDS = 10
POLL_SECONDS = 1.0
START_SECONDS = 60.0
SILENCE_SECONDS = 120.0
# After an error it says "installing" until someone closes a dialog on its screen.
STALL_SECONDS = 600.0
_READY = ("idle", "scanning")
_ADDRESS = re.compile(
    r"(?:(\w{1,63}(?:[.-]+\w{1,63})*)|\[([0-9a-fA-F:.]+)\])(?::([0-9]{1,5}))?", re.ASCII
)
_SEE_SCREEN = "its screen, also over VNC, shows the cause"


@dataclass(frozen=True)
class Installation:
    """An archive that `prepare_install` has checked, and the module that it is for."""

    job: FlashJob
    archive: Archive
    host: str
    port: int

    @property
    def where(self) -> Where:
        return Where(host_and_port(self.host, self.port))

    def request(self, image_url: str) -> dict[str, Any]:
        # An image with a licence gets this far only once that is accepted. The flag also closes
        # the release notes, for which nobody may be at the module's screen.
        return {"image_url": image_url, "accept_all_licenses": True}


@exported
def prepare_install(job: FlashJob, module: str) -> Installation:
    """Check the archive and the licence. `module` is HOST[:PORT], and is not yet contacted."""
    parts = _ADDRESS.fullmatch(module)
    if not parts or not 0 < int(parts[3] or API_PORT) < 65536:
        raise InputError(Fault("this is not a module's address", "write HOST[:PORT], with no user"))
    archive = read_archive(job.artefact.file)
    if archive.license and (job.unaccepted or not job.route.license):
        title = f"the {job.unaccepted.title}" if job.unaccepted else "a licence"
        how = f"pass --accept-license {job.route.license}"
        how = how if job.route.license else "name it as 'license' in the route's file"
        fix = f"read {archive.license} in the archive, and if you agree, {how}"
        where = where_is(archive.file)
        raise InputError(Fault(f"installing it needs you to accept {title}", fix, where))
    return Installation(job, archive, parts[1] or parts[2], int(parts[3] or API_PORT))


@exported
def install_image(
    installation: Installation,
    *,
    port: int = 0,
    minutes: float | None = None,
    on_progress: OnProgress = no_progress,
) -> str | None:
    """Install the image, and return the module's product id once it reports success."""
    module = _Module(installation)
    module.check_ready()
    deadline = time.monotonic() + limit_in_seconds(minutes or installation.job.route.minutes)
    with serving(installation.archive, module.own_address, port, module.address) as feed:
        module.ask("/images", installation.request(feed.url + DESCRIPTION))
        _follow(module, feed, deadline, on_progress)
    return feed.module.partition(" ")[0] if feed.module else None


class _Module:
    def __init__(self, installation: Installation) -> None:
        self.where, self._port = installation.where, installation.port
        # After the first answer, a name that stands for several modules means only that one.
        self.address, self.own_address = installation.host, ""

    def check_ready(self) -> str:
        """The version of Easy Installer. Anything but one that is ready is refused."""
        banner = re.fullmatch(r"Toradex Easy Installer ([!-~]+) HTTP API", self.ask("/"))
        if not banner:
            message = "what answers here is not Toradex Easy Installer"
            raise HostError(Fault(message, "check the address", self.where))
        if (status := self.status()) not in _READY:
            message = f"Easy Installer takes no image now: its status is {status[:20]!r}"
            raise HostError(Fault(message, "let it finish, and then load it again", self.where))
        return banner[1]

    def status(self) -> str:
        try:
            return str(json.loads(self.ask("/status"))["status"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise HostError(Fault("its status cannot be read", "", self.where)) from None

    def ask(self, path: str, body: dict[str, Any] | None = None) -> str:
        # Not urllib, which would follow redirections and go through a proxy.
        link = http.client.HTTPConnection(self.address, self._port, timeout=ANSWER_SECONDS)
        verb, data = ("POST", json.dumps(body).encode()) if body else ("GET", None)
        try:
            # Only the path is logged: the body holds the feed's secret address.
            with debug_log.logged(str(self.where), f"{verb} {path}") as entry, closing(link):
                link.connect()
                self.address = link.sock.getpeername()[0]
                self.own_address = link.sock.getsockname()[0]
                link.request(verb, path, data, {"Content-Type": "application/json"} if body else {})
                answer = link.getresponse()
                entry.status = answer.status
                text = answer.read(2**16).decode(errors="replace")
        except (OSError, UnicodeError, http.client.HTTPException) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            fix = "check the address, and that the module runs Easy Installer"
            raise HostError(Fault(f"it does not answer: {cause}", fix, self.where)) from None
        if answer.status != http.client.OK:
            message = f"it answered {path} with the HTTP status {answer.status}"
            raise HostError(Fault(message, "check that it runs Easy Installer", self.where))
        return text


def _follow(module: _Module, feed: Feed, deadline: float, on_progress: OnProgress) -> None:
    archive, where = feed.archive, module.where
    size = archive.members[archive.payload].size
    answered = changed = time.monotonic()
    status, last = _READY[0], None
    while True:
        time.sleep(POLL_SECONDS)
        with suppress(HostError):  # it is busy, and may miss a request
            status, answered = module.status(), time.monotonic()
        now, sent = time.monotonic(), feed.sent.copy()
        if (status, sent) != last:
            changed, last = now, (status, sent)
            on_progress(Progress("Installing", sent.get(archive.payload, 0), size))

        if feed.is_wrong_module:
            module_id, ids = quote(str(feed.module)), archive.product_ids_text
            message = f"this module is {module_id}, and the image is for the ids {ids}"
            fix = "nothing was written; check --host and --machine, and reload the installer"
            raise InputError(Fault(message, fix, where))
        if status == "installed":
            if sent.get(archive.payload) == size:
                return
            message = f"it reports an installation, but never fetched all of {archive.payload}"
            raise Rejected(Fault(message, "another image may have been installed", where))
        if status in ("failed", "aborted"):
            raise Rejected(Fault(f"the installation ended as '{status}'", _SEE_SCREEN, where))
        if now - answered > SILENCE_SECONDS:
            message = "it stopped answering, so whether the image was installed is not known"
            raise HostError(Fault(message, "see what the module boots", where))
        if status in _READY and now - changed > START_SECONDS:
            if DESCRIPTION in sent:
                raise Rejected(Fault("it did not take the image", _SEE_SCREEN, where))
            fix = "let it through this computer's firewall; --serve-port fixes the port"
            raise HostError(Fault(f"it fetched nothing from {feed.origin}", fix, where))
        if now - changed > STALL_SECONDS:
            raise Rejected(Fault("the installation has stalled", _SEE_SCREEN, where))
        if now > deadline:
            message = "the installation reached the time limit, and may be half done"
            raise HostError(Fault(message, "raise the limit with --timeout", where))


def _write(install: Installation, request: FlashRequest, callbacks: FlashCallbacks) -> FlashReport:
    where, port = install.where, request.serve_port or 0
    url = f"http://THIS_COMPUTER:{port or 'PORT'}/RANDOM/image.json"
    command = f"POST http://{where}/images {json.dumps(install.request(url))}"
    if request.dry_run:
        return FlashReport(command=command)
    version = _Module(install).check_ready()
    callbacks.on_status(f"{where} runs Easy Installer {version}.")
    callbacks.on_status(f"The image is for the product ids {install.archive.product_ids_text}.")
    question = f"Is it a {install.job.board.title}, and may all of its eMMC be overwritten?"
    callbacks.require_yes(question, where)
    started, on_progress = time.monotonic(), callbacks.on_progress
    product = install_image(install, port=port, minutes=request.minutes, on_progress=on_progress)
    seconds = time.monotonic() - started
    done = f"{where} reports that it installed the image"
    callbacks.on_summary(f"{done}, in {seconds:.1f} s. Nothing was read back.")
    return FlashReport(command=command, tool_version=version, product_id=product, seconds=seconds)


METHOD = FlashMethod(
    prepare=lambda job, request, _: prepare_install(job, str(request.host)),
    write=_write,
    takes=("serve_port",),
    needs=NEEDS_HOST,
    # Installers have one fixed address over USB, and may be served from one port.
    shared_resource="an installer",
    probe=lambda installation, *_: _Module(installation).check_ready(),
)
