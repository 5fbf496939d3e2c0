"""The method `tool`: a vendor's program writes the board, once its inputs have been checked."""

import contextlib
import os
import re
import shlex
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from edgeimg.artefacts import flash_layout
from edgeimg.catalog.flash_routes import Packing, Tool, in_directory
from edgeimg.errors import (
    EdgeimgError,
    Fault,
    HostError,
    InputError,
    Rejected,
    Where,
    quote,
)
from edgeimg.flash.image.bmap import BmapError
from edgeimg.flash.image.disk_image import open_image
from edgeimg.flash.job import FlashJob
from edgeimg.flash.methods import FlashMethod
from edgeimg.flash.progress import OnProgress, limit_in_seconds, no_progress
from edgeimg.flash.request import FlashCallbacks, FlashReport, FlashRequest
from edgeimg.schema.document import where_of
from edgeimg.util import process
from edgeimg.util.exports import exported
from edgeimg.util.files import read_text
from edgeimg.util.paths import display_path, real_path, where_is
from edgeimg.util.text import fill, printable
from edgeimg.util.versions import is_older

OnOutput = Callable[[str], None]
_FIX = "remove the cause, and flash again"


@dataclass(frozen=True)
class ToolCall:
    """A tool's command line and input files, as `prepare_tool` checked them."""

    job: FlashJob
    tool: Tool
    arguments: tuple[str, ...]  # with the program's name first
    files: tuple[Path, ...]
    least_version: str | None
    usb: str | None = None

    @property
    def command(self) -> str:
        return in_directory(display_path(self.job.artefact.folder), self.arguments)


@exported
def prepare_tool(
    job: FlashJob, *, usb: str | None = None, on_progress: OnProgress = no_progress
) -> ToolCall:
    """Check every file that the tool will read, and all of the image. Nothing is run."""
    deploy, file, image, *_ = job.artefact
    if not (tool := job.route.tool):
        message = f"the route {job.route_name} has no 'tool' to run"
        raise InputError(Fault(message, "add it, or use another route", where_of(job.route.method)))
    _refuse_bad_device(tool, usb)
    name, where = str(file.relative_to(deploy)), where_is(file)
    if not flash_layout.PLAIN_PATH.fullmatch(name):
        fix = "rename it, with letters, digits and + . _ - only"
        raise InputError(Fault(f"{tool.program} would misread this name", fix, where))
    if not job.artefact.stem and re.search("{(image|stem)}", str([*tool.arguments, *tool.files])):
        message = f"{tool.program} finds an image by name, and this is not one for {job.machine}"
        raise InputError(Fault(message, "use the undated name that the build gave it", where))

    files = _files(job, tool)
    packing = Packing()
    if tool.packings and not job.route.layout_device:
        packing = _packing(tool, file, on_progress)
    least = tool.version_needed(job.board.flash_tools, packing)
    arguments = tool.command(name, image or "", usb, job.overlays)
    return ToolCall(job, tool, tuple(arguments), files, least, usb)


@exported
def tool_version(call: ToolCall) -> str | None:
    """The tool's version, if it prints one. A tool that is missing or too old is refused."""
    tool, least = call.tool, call.least_version
    program = process.find_program(tool.program, tool.get_it)
    for helper, get_it in tool.helpers.items():
        process.find_program(helper, get_it)
    output = None
    if tool.version_arguments:
        output = process.output_of([program, *tool.version_arguments], Path())
    found = re.search(tool.version_regex, output or "")
    version = found[0] if found else None
    if least and (not version or is_older(version, least)):
        cause = f"it is version {version}" if version else "it does not tell its version"
        message = f"{cause}, and this image on {call.job.machine} needs {least} or later"
        raise HostError(Fault(message, tool.get_it, Where(program)))
    return version


def _refuse_several_boards(call: ToolCall) -> None:
    choice = call.tool.usb
    if call.usb or not choice or not choice.listed_as:
        return
    listing = process.output_of(shlex.split(choice.listed_by), Path()) or ""
    if len(found := [match[0] for match in re.finditer(choice.listed_as, listing)]) > 1:
        message = f"{call.tool.program} sees several boards: {', '.join(found)}"
        raise InputError(Fault(message, "name one with --usb, or unplug the others"))


@exported
def run_tool(
    call: ToolCall, *, minutes: float | None = None, on_output: OnOutput | None = None
) -> None:
    """Run the tool, and return only if its exit code and its output both show success."""
    with after_running(call, minutes, on_output):
        pass


@contextlib.contextmanager
def after_running(call: ToolCall, minutes: float | None, show: OnOutput | None) -> Iterator[Path]:
    """Run the tool, and give the directory that it ran in, which lasts as long as the block."""
    tool_version(call)
    _refuse_several_boards(call)
    tool, output = call.tool, ToolOutput(call.tool)

    def on_line(line: str) -> None:
        if (text := output.add(line)) and show:
            show(text)

    program = Path(process.find_program(tool.program, tool.get_it)).absolute()
    with _working_directory(call) as directory:
        try:
            exit_code = process.stream(
                [str(program), *call.arguments[1:]],
                cwd=directory,
                env={**os.environ, "LC_ALL": "C.UTF-8"},
                seconds=limit_in_seconds(minutes or call.job.route.minutes),
                on_line=on_line,
            )
        except HostError as stopped:
            # After a failure a tool may wait for ever, for a board that has gone.
            earlier = output.failure.faults if output.failure else ()
            raise HostError(*earlier, *stopped.faults) from None
        output.raise_unless_proven(exit_code)
        yield directory


class ToolOutput:
    """Judges a tool by what it prints, since some exit with 0 whatever happened."""

    def __init__(self, tool: Tool) -> None:
        self.failure: EdgeimgError | None = None  # what the tool itself has reported so far
        self._tool, self._name = tool, tool.title or tool.program
        self._awaited = deque(tool.success)
        self._last = ""

    def add(self, line: str) -> str:
        """Read one line, and return it as a terminal would leave it."""
        parts = [" ".join(printable(part).split()) for part in line.split("\r")]
        for part in filter(None, parts):
            self._read(part)
        return next(filter(None, reversed(parts)), "")

    def _read(self, text: str) -> None:
        self._last = text
        # Once all is written, a board may well reboot before it answers.
        may_fail = self._awaited and not self.failure
        if any(re.search(regex, text) for regex in self._tool.no_board):
            fix = "check the boot switches, the cable, and your access to the USB device"
            self.failure = HostError(Fault(f"{self._name} found no board", fix))
        elif may_fail and any(re.search(regex, text) for regex in self._tool.failure):
            self.failure = Rejected(Fault(f"{self._name} failed: {text[:300]}", _FIX))
        position = 0
        while self._awaited and (seen := re.compile(self._awaited[0]).search(text, position)):
            position = seen.end()
            self._awaited.popleft()

    def raise_unless_proven(self, exit_code: int) -> None:
        if self.failure:
            raise self.failure
        ended = f"{self._name} ended with exit code {exit_code}"
        last = f"its last line was {quote(self._last)}" if self._last else "it printed nothing"
        if exit_code:
            raise Rejected(Fault(f"{ended}; {last}", _FIX))
        if self._awaited or not self._tool.success:
            raise Rejected(Fault(f"{ended}, but never reported success; {last}", _FIX))


@contextlib.contextmanager
def _working_directory(call: ToolCall) -> Iterator[Path]:
    """Where the tool runs. The deploy directory may be read-only or shared, and stays as it is."""
    deploy = call.job.artefact.folder
    if not call.tool.writes_there:
        yield deploy
        return
    with tempfile.TemporaryDirectory(prefix="edgeimg-") as scratch:
        for file in call.files:
            link = scratch / file.relative_to(deploy)
            link.parent.mkdir(parents=True, exist_ok=True)
            if call.job.route.layout_device and file == call.job.artefact.file:
                # ST's script misreads CRLF, and drops a last line that has no end.
                link.write_text(read_text(file) + "\n", encoding="utf-8")
            else:
                link.symlink_to(real_path(file))
        yield Path(scratch)


def _refuse_bad_device(tool: Tool, device: str | None) -> None:
    if device is None:
        return
    if not tool.usb:
        message = f"{tool.program} cannot be told which USB device to use"
        raise InputError(Fault(message, "attach only one board, and leave --usb out"))
    if not re.fullmatch(tool.usb.shape, device):
        message = f"{quote(device)} is not how {tool.program} names a USB device"
        raise InputError(Fault(message, f"'{tool.usb.listed_by}' lists them"))


def _files(job: FlashJob, tool: Tool) -> tuple[Path, ...]:
    deploy, file, image, stem, _ = job.artefact
    patterns = [
        fill(pattern, image=image or "", stem=stem or "", overlay=overlay)
        for pattern in tool.files
        for overlay in (job.overlays if "{overlay}" in pattern else [""])
    ]
    if job.route.layout_device:
        patterns += _layout_files(file, job.route.layout_device)
    files, faults = [file], []
    for pattern in dict.fromkeys(patterns):
        if not flash_layout.PLAIN_PATH.fullmatch(pattern.replace("*", "x")):
            raise InputError(Fault(f"{quote(pattern)} is not a path inside the deploy directory"))
        for path in sorted(deploy.glob(pattern)) or [deploy / pattern]:
            files.append(path)
            if not path.is_file() or not path.stat().st_size:
                state = "empty" if path.is_file() else "missing"
                fix = "build again, or download all of the build's artefacts"
                message = f"the route {job.route_name} needs this file, and it is {state}"
                faults.append(Fault(message, fix, where_is(path)))
    if faults:
        raise InputError(*dict.fromkeys(faults))
    files += [deploy / name for name in tool.optional_files if (deploy / name).is_file()]
    return tuple(dict.fromkeys(files))


def _layout_files(layout: Path, device: str) -> list[str]:
    """The files that a layout writes. One that only erases is refused, whatever its name."""
    rows = flash_layout.read(layout)
    fix = "use the layout that the build made for this medium, or name the deploy directory"
    if not any(row.device and row.file for row in rows):
        message = "this layout writes no file, so it could only erase the board"
        raise InputError(Fault(message, fix, where_is(layout)))
    for row in rows:
        if row.device not in (None, device):
            message = f"this route writes only {device}, and this line is for {quote(row.device)}"
            raise InputError(Fault(message, fix, row.where))
    return [row.file for row in rows if row.file]


def _packing(tool: Tool, file: Path, on_progress: OnProgress) -> Packing:
    """Check all of the image, as no vendor's tool does before it erases, and give its format."""
    try:
        found = open_image(file, check_first=True, on_progress=on_progress).format
    except BmapError as error:
        fix = "copy the image and its bmap again, or remove the bmap"  # there is no --no-bmap here
        raise InputError(error.faults[0]._replace(fix=fix)) from None
    where = where_is(file)
    if not (packing := tool.packings.get(found)):
        message = f"{tool.program} cannot read the format {found}"
        raise InputError(Fault(message, f"it reads {', '.join(tool.packings)}", where))
    endings = {known.ending for known in tool.packings.values() if file.name.endswith(known.ending)}
    if endings - {""} != {packing.ending} - {""}:
        message = f"its format is {found}, but {tool.program} goes by the ending of its name"
        raise InputError(Fault(message, f"let it end in {packing.ending or '.wic'}", where))
    return packing


CheckedCall = tuple[ToolCall, str | None]  # with the tool's version


def check_call(job: FlashJob, request: FlashRequest, callbacks: FlashCallbacks) -> CheckedCall:
    """Check the files and the tool. A dry run does without the tool."""
    call, version = prepare_tool(job, usb=request.usb, on_progress=callbacks.on_progress), None
    try:
        version = tool_version(call)
    except HostError as error:
        if not request.dry_run:
            raise
        callbacks.warn(*error.faults)
    return call, version


def _write(checked: CheckedCall, request: FlashRequest, callbacks: FlashCallbacks) -> FlashReport:
    call, version = checked
    job, report = call.job, FlashReport(command=call.command, tool_version=version)
    if request.dry_run:
        return report
    _refuse_several_boards(call)
    board = f"the board at {call.usb}" if call.usb else call.tool.takes
    callbacks.on_status(f"{job.route.title}: {display_path(job.artefact.file)} goes to {board}.")
    callbacks.require_yes("Overwrite it?", Where(job.machine))
    callbacks.on_status(call.command)
    started = time.monotonic()
    try:
        run_tool(call, minutes=request.minutes, on_output=callbacks.on_status)
    except BaseException:
        message = "if the tool reached the board, it is half written"
        callbacks.warn(Fault(message, "", Where(job.machine)))
        raise
    seconds = time.monotonic() - started
    done = f"{call.tool.program} reports that it wrote the image"
    callbacks.on_summary(f"{done}, in {seconds:.1f} s. Nothing was read back.")
    return replace(report, seconds=seconds)


# A tool takes whichever board is in its download mode, or numbers those that are.
METHOD = FlashMethod(prepare=check_call, write=_write, takes=("usb",), shared_resource="USB")
