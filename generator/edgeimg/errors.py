"""The errors that edgeimg raises. Each kind stands for one exit code."""

import contextlib
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple


class Where(NamedTuple):
    """A place in a file."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class Fault(NamedTuple):
    """One thing that is wrong: the cause, the fix and the place."""

    message: str
    fix: str = ""
    where: Where | None = None

    def __str__(self) -> str:
        text = f"{self.where}: {self.message}" if self.where else self.message
        return f"{text}\n  fix: {self.fix}" if self.fix else text


class EdgeimgError(Exception):
    """The base of every error that a user can act on."""

    exit_code = 2

    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class Rejected(EdgeimgError):
    """The command ran and the answer is no."""

    exit_code = 1


class InputError(EdgeimgError):
    """A file or an argument is wrong."""

    exit_code = 2


class HostError(EdgeimgError):
    """The host or a board failed: a missing program, a full disk, no network."""

    exit_code = 3


class HostOSError(HostError, OSError):
    """An OSError that left the library. It stays one, for callers that read its errno."""


@contextlib.contextmanager
def wrap_os_errors() -> Iterator[None]:
    """Turn any OSError into a HostError. It serves as a decorator too."""
    try:
        yield
    except EdgeimgError:
        raise
    except OSError as error:
        where = Where(str(error.filename)) if error.filename else None
        wrapped = HostOSError(Fault(error.strerror or str(error), "", where))
        wrapped.errno, wrapped.strerror = error.errno, error.strerror
        wrapped.filename = error.filename
        raise wrapped from error


def near_names(name: str, valid: Iterable[str], count: int = 1) -> list[str]:
    """The valid names that look most like `name`, whatever their letter case."""
    from difflib import get_close_matches

    by_folded = {known.lower(): known for known in valid}
    typed = name.lower()[:200]
    close = get_close_matches(typed, by_folded, count)
    begun = sorted((known for known in by_folded if known.startswith(typed)), key=len)[:count]
    return [by_folded[near] for near in close or begun]


def suggest(name: str, valid: Iterable[str]) -> str:
    """The fix for an unknown name: the nearest valid one, or else all of them."""
    choices = list(valid)
    if near := near_names(name, choices):
        return f"did you mean '{near[0]}'?"
    return f"use one of: {', '.join(choices)}" if choices else "take it out"


def refuse_unknown(name: str, valid: Collection[str], kind: str) -> None:
    """Raise an InputError unless `name` is valid. `kind` says what it names, such as "scheme"."""
    if name not in valid:
        raise InputError(Fault(f"there is no {kind} {quote(name)}", suggest(str(name), valid)))


def without_credentials(text: str) -> str:
    """The text with any password or token in a URL blanked out."""
    return re.sub(r"(https?://|://(?=[^/@\s]*:))[^/@\s]+@", r"\1***@", str(text))


def quote(text: str) -> str:
    """A user's text for a message: on one line, and cut if it is long."""
    text = without_credentials(text)
    return repr(text if len(text) <= 80 else text[:77] + "...")


@contextlib.contextmanager
def collecting(faults: list[Fault]) -> Iterator[None]:
    """Add the faults of an InputError to `faults` and go on, so that one run reports them all."""
    try:
        yield
    except InputError as error:
        faults.extend(error.faults)
