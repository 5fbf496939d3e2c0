"""The ways to write an image. Each is a module with a `METHOD`, and a line of MODULES."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from edgeimg.flash.request import FlashCallbacks, FlashReport, FlashRequest, flag_of, refuse_usage
from edgeimg.util.text import Names, fill

if TYPE_CHECKING:
    from edgeimg.flash.job import FlashJob

# By the `method` of a route's file.
MODULES = {
    "card": "edgeimg.flash.methods.card",
    "ssh": "edgeimg.flash.methods.ssh",
    "tool": "edgeimg.flash.methods.tool",
    "assembled-card": "edgeimg.flash.methods.assembled_card",
    "installer": "edgeimg.flash.methods.installer",
    "installer-stick": "edgeimg.flash.methods.installer_stick",
}
# The fields of a request that a method refuses unless it names them.
_INPUTS = (
    *("to", "host", "bmap", "no_bmap", "fixed_disk"),
    *("validate", "reboot", "ssh", "usb", "serve_port"),
)
NEEDS_HOST = {"host": "{route} needs --host, the address of the one board to write"}
Prepared = TypeVar("Prepared")


@dataclass(frozen=True, kw_only=True)
class FlashMethod(Generic[Prepared]):
    """All that `flash` and the lab know of one method."""

    # Makes the checks that need neither the board nor the medium, and changes nothing.
    prepare: "Callable[[FlashJob, FlashRequest, FlashCallbacks], Prepared]"
    # Checks the destination, and unless this is a dry run, asks and writes.
    write: Callable[[Prepared, FlashRequest, FlashCallbacks], FlashReport]
    takes: Names = ()  # its optional inputs
    needs: Mapping[str, str] = field(default_factory=dict)  # by input, the message if it is missing

    # The board's state during the write, which sets the lab's power steps: "off", with its card
    # in the host; "download", started in its flash mode; or "running", and reached over SSH.
    board_state: Literal["off", "download", "running"] = "download"
    shared_resource: str = ""  # what a lab's boards use one at a time; may hold {to}
    manual_step: str = ""  # what a person must do, so that no lab can use it
    # The lab repeats this while it raises a HostError, for at most the given seconds.
    probe: Callable[[Prepared, FlashRequest, int], object] = lambda prepared, request, seconds: None

    def accepts(self, name: str) -> bool:
        return name in self.takes or name in self.needs

    def check_inputs(self, request: FlashRequest, route: str | None) -> None:
        """Refuse a missing input, and an unused one, which could mislead about the destination."""
        subject = f"the route {route}" if route else "without a route, flash"
        for name in _INPUTS:
            if request.has(name) and not self.accepts(name):
                refuse_usage(f"{subject} takes no {flag_of(name)}")
        for name, message in self.needs.items():
            if not request.has(name):
                refuse_usage(fill(message, route=subject))


def load_method(name: str) -> FlashMethod[Any]:
    method: FlashMethod[Any] = import_module(MODULES[name]).METHOD
    return method
