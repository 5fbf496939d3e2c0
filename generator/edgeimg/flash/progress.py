"""The progress of a long step, and its time limit."""

import time
from collections.abc import Callable
from typing import NamedTuple

from edgeimg.errors import Fault, HostError, InputError, Where


class Progress(NamedTuple):
    step: str  # "Checking", "Writing", "Verifying" or "Installing"
    done: int  # bytes
    total: int | None


OnProgress = Callable[[Progress], None]


def no_progress(_: Progress) -> None:
    pass


def limit_in_seconds(minutes: float) -> float:
    if not 0 < minutes < 1e9:
        raise InputError(Fault(f"the time limit cannot be {minutes}", "give a number of minutes"))
    return 60 * minutes


def time_limited(on_progress: OnProgress, minutes: float, action: str, where: Where) -> OnProgress:
    """`on_progress`, which now also stops the work once `minutes` have passed."""
    deadline = time.monotonic() + limit_in_seconds(minutes)

    def limited(progress: Progress) -> None:
        on_progress(progress)
        if time.monotonic() > deadline:
            fix = "raise the limit with --timeout"
            raise HostError(Fault(f"{action} it reached the time limit", fix, where))

    return limited


def size_text(size: float) -> str:
    for unit, name in ((2**30, "GiB"), (2**20, "MiB")):
        if size >= unit:
            return f"{size / unit:.1f} {name}"
    return f"{size / 2**10:.1f} KiB"
