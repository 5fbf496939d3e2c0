"""What `run_flash` is asked, how it talks to its caller meanwhile, and what it reports."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from edgeimg.errors import Fault, InputError, Rejected, Where
from edgeimg.flash.progress import OnProgress, no_progress
from edgeimg.ssh.options import SshOptions
from edgeimg.util.exports import check_arguments
from edgeimg.util.paths import StrPath
from edgeimg.util.text import Names

if TYPE_CHECKING:
    from edgeimg.results.record import Result


@dataclass(frozen=True, kw_only=True)
class FlashRequest:
    """What to flash, and where. Each field is a flag of `edgeimg flash`."""

    image: StrPath | None = None  # or a deploy directory; by default, the last build's
    to: StrPath | None = None
    host: str | None = None
    machine: str | None = None
    route: str | None = None
    lab: str | None = None
    labgrid_place: str | None = None
    project_file: StrPath | None = None  # --config
    work_dir: StrPath = "build"
    manifest: StrPath | None = None
    accept_licenses: Names = ()
    bmap: StrPath | None = None
    no_bmap: bool = False
    check_first: bool = False
    dry_run: bool = False
    minutes: float | None = None  # --timeout
    fixed_disk: bool = False
    usb: str | None = None
    serve_port: int | None = None
    ssh: SshOptions = SshOptions()
    reboot: bool = False
    validate: bool = False  # which reboots too
    allow_unknown: Names = ()
    out: StrPath | None = None

    def __post_init__(self) -> None:
        check_arguments(FlashRequest.__annotations__, vars(self))

    @property
    def destination(self) -> str:
        """`to` as text, which unlike a Path keeps a final slash."""
        return os.fspath(self.to or "")

    def has(self, field: str) -> bool:
        """Whether the caller has set a field."""
        if field == "ssh":
            ssh = self.ssh
            return bool(ssh.identities or ssh.config or ssh.new_host_key or ssh.wait_seconds)
        return self.usb is not None if field == "usb" else bool(getattr(self, field))

    def refuse_conflicts(self) -> None:
        """Refuse the fields that do not go together, whatever the method."""
        if self.host == "" or self.route == "":
            refuse_usage(f"{'--host' if self.host == '' else '--route'} is empty")
        if (self.route or self.manifest or self.accept_licenses) and not self.machine:
            refuse_usage("--route, --manifest and --accept-license need --machine")
        if self.validate and not (self.machine and (self.host or self.lab)):
            refuse_usage("--validate needs --machine and --host")
        if (self.allow_unknown or self.out) and not self.validate:
            refuse_usage("--allow-unknown and --out need --validate")
        if self.bmap and self.no_bmap:
            refuse_usage("--bmap and --no-bmap do not go together")
        # Without this, a forgotten --host would aim the board's device name at this machine.
        if (self.reboot or self.has("ssh")) and not (self.host or self.lab):
            refuse_usage("--reboot and the flags for SSH need --host")


def flag_of(field: str) -> str:
    return "flags for SSH" if field == "ssh" else "--" + field.replace("_", "-")


def refuse_usage(message: str) -> NoReturn:
    raise InputError(Fault(message, "see 'edgeimg flash --help'"))


@dataclass(frozen=True, kw_only=True)
class FlashCallbacks:
    """How `run_flash` asks and informs its caller. By default it overwrites without asking."""

    confirm: Callable[[str, Where], bool] = lambda question, where: True
    on_progress: OnProgress = no_progress
    on_status: Callable[[str], None] = lambda text: None  # a step, or a line of a tool's output
    on_summary: Callable[[str], None] = lambda text: None  # what was written, or would be run
    on_warning: Callable[[Fault], None] = lambda fault: None
    on_board_status: Callable[[str, str], None] = lambda board, text: None

    def require_yes(self, question: str, where: Where) -> None:
        if not self.confirm(question, where):
            raise Rejected(Fault("nothing was written", "", where))

    def warn(self, *faults: Fault) -> None:
        for fault in faults:
            self.on_warning(fault)


@dataclass(frozen=True, kw_only=True)
class FlashReport:
    """What was flashed, as in `flash --json`. A field that does not apply is None."""

    verified: bool = False  # all that was written was read back
    rebooted: bool = False
    machine: str | None = None
    route: str | None = None
    build_id: str | None = None
    before: str | None = None
    after: str | None = None
    command: str | None = None
    tool_version: str | None = None
    format: str | None = None
    bmap: str | None = None
    image_bytes: int | None = None
    written_bytes: int | None = None
    seconds: float | None = None
    runs_from: str | None = None
    runs_from_written: bool | None = None
    validation: "Result | None" = None
    product_id: str | None = None
    dry_run: bool = False
    host: str | None = None
    destination: str | None = None
    image: str | None = None

    def as_dict(self) -> dict[str, Any]:
        seconds = None if self.seconds is None else round(self.seconds, 2)
        validation = self.validation.as_dict() if self.validation else None
        return vars(self) | {"seconds": seconds, "validation": validation}
