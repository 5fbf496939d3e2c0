"""The files under machines/routes/: each is one way to get an image onto a board."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from edgeimg.schema.common import KEYWORD, TEXTS, VALUES, VERSION, named
from edgeimg.schema.document import load
from edgeimg.schema.fields import Choice, Flag, ListOf, MapOf, Number, Pattern, Record, key
from edgeimg.schema.patterns import ID, LINE, REGEX, TITLE
from edgeimg.util.paths import MACHINES
from edgeimg.util.text import Names, fill
from edgeimg.util.versions import version_key

BOOT_MODE = Choice("download", "sd", "emmc")
TOOL_VERSION = Pattern("a version", r"[0-9]{1,9}(\.[0-9]{1,9}){0,3}", "write it like 1.5.201")
_REGEXES = ListOf(REGEX)
BY_HAND = "by-hand"


@dataclass(frozen=True, kw_only=True)
class Packing:
    ending: str = key(LINE, "The tool knows it by this ending of the file's name.", "")
    suffix: str = key(LINE, "What must follow the name for the tool to unpack it.", "")
    least_version: str | None = key(TOOL_VERSION, "The first version that reads it.", None)


@dataclass(frozen=True, kw_only=True)
class UsbChoice:
    arguments: Names = key(TEXTS, "What {usb} stands for. They hold {device}.")
    shape: str = key(REGEX, "What a device's name looks like.")
    listed_by: str = key(LINE, "The command that lists the devices.")
    listed_as: str | None = key(REGEX, "Matches each device in that list.", None)
    default: str | None = key(LINE, "The device to use if none is named.", None)


@dataclass(frozen=True, kw_only=True)
class Tool:
    """A vendor's program. It runs in the deploy directory."""

    program: str = key(ID, "Its name.")
    title: str = key(TITLE, "Its name in messages, if not the program's.", "")
    get_it: str = key(LINE, "Where to get it.")
    helpers: Mapping[str, str] = key(VALUES, "Programs that it runs, and their source.", {})
    version_arguments: Names = key(TEXTS, "They make it print its version.", ())
    version_regex: str = key(REGEX, "Matches the version, and nothing more.", r"\d+(\.\d+)+")
    least_version: str | None = key(TOOL_VERSION, "The oldest that works.", None)
    arguments: Names = key(TEXTS, "May hold {file} and {image}, or be {usb} or {overlays}.")
    usb: UsbChoice | None = key(Record(UsbChoice), "How one device is chosen.", None)
    takes: str = key(LINE, "The board that it writes if none is named.", "the attached board")
    per_overlay: Names = key(TEXTS, "What {overlays} stands for. They hold {overlay}.", ())
    packings: Mapping[str, Packing] = key(named(Packing), "The image formats that it reads.", {})
    files: Names = key(TEXTS, "Patterns that must match. May hold {image}, {stem}, {overlay}.", ())
    optional_files: Names = key(TEXTS, "Those that it reads if they are there.", ())
    writes_there: bool = key(Flag(), "It then runs in a directory of links.", False)
    success: Names = key(_REGEXES, "Its output must show all of these, in this order.")
    failure: Names = key(_REGEXES, "No line before the last of those may match one of these.", ())
    no_board: Names = key(_REGEXES, "Lines that mean that it found no board.", ())

    @property
    def version_sign(self) -> str:
        """The other name of `version_regex`, as in a route's file."""
        return self.version_regex

    def version_needed(self, by_board: Mapping[str, str], *packings: Packing) -> str | None:
        """The oldest version that suits the route, a board's `flash_tools` and these formats."""
        wanted = [self.least_version, by_board.get(self.program)]
        wanted += [packing.least_version for packing in packings]
        return max(filter(None, wanted), key=version_key, default=None)

    def command(
        self, file: str, image: str, device: str | None = None, overlays: Iterable[str] = ()
    ) -> list[str]:
        """The command line, with its placeholders filled."""
        for packing in self.packings.values():
            if packing.suffix and file.endswith(packing.ending):
                file += packing.suffix
        words = [str(self.program)]
        for argument in self.arguments:
            if argument == "{overlays}":
                words += [
                    fill(word, overlay=name) for name in overlays for word in self.per_overlay
                ]
            elif argument != "{usb}":
                words.append(fill(argument, file=file, image=image))
            elif self.usb and (chosen := device or self.usb.default):
                words += [fill(word, device=chosen) for word in self.usb.arguments]
        return words


@dataclass(frozen=True, kw_only=True)
class Route:
    version: int = key(VERSION, "The format's version.")
    title: str = key(TITLE, "A few words for listings.")
    method: str = key(KEYWORD, "How the image is written: a module of flash/methods/.", BY_HAND)
    destination_flags: Names = key(TEXTS, "Flags that say where the image goes, for hints.", ())
    command: str | None = key(
        LINE,
        "The way without edgeimg, if not the tool's command. "
        "May hold {file}, {folder}, {image}, {layout} and {kas_shell}.",
        None,
    )
    before: str | None = key(BOOT_MODE, "The boot mode that the board must be in.", None)
    after: str | None = key(BOOT_MODE, "The one that boots what was written.", None)
    minutes: int = key(Number(1, 1440), "The time limit.", 240)
    tool: Tool | None = key(Record(Tool), "For `tool` and `assembled-card`.", None)
    layout_device: str | None = key(ID, "{file} is a FlashLayout, for this device only.", None)
    license: str | None = key(ID, "For `installer`: the licence that an image may show.", None)

    @property
    def is_runnable(self) -> bool:
        """Whether `edgeimg flash` can take this route. Otherwise the user runs `command`."""
        return self.method != BY_HAND

    @property
    def destination(self) -> Names:
        """The flags with placeholders that end an example of `edgeimg flash` on this route."""
        by_method = load(MACHINES / "routes/include/destinations.yaml", [])
        usual = MapOf(ID, TEXTS).read(by_method, "destinations.yaml", []) or {}
        return self.destination_flags or usual.get(self.method, ())

    def by_hand(self, file: PurePosixPath, image: str, layout: str, kas_shell: str) -> str | None:
        """The shell command that flashes `file` without edgeimg, if there is one."""
        if self.command:
            values = {"file": file, "folder": file.parent, "image": image, "layout": layout}
            quoted = {name: shlex.quote(str(value)) for name, value in values.items()}
            return fill(self.command, kas_shell=kas_shell, **quoted)
        if self.tool:
            command = self.tool.command(layout if self.layout_device else file.name, image)
            return in_directory(str(file.parent), command)
        return None


def in_directory(directory: str, command: Iterable[str]) -> str:
    return f"cd {shlex.quote(directory)} && {shlex.join(command)}"
