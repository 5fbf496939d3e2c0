"""The debug log of local programs and remote commands. It goes to the logger `edgeimg`.

edgeimg sends passwords on stdin, which is never logged. A command that a user wrote may hold one,
so it is logged by its name alone.
"""

import contextlib
import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass

from edgeimg.errors import without_credentials

LOGGER = logging.getLogger("edgeimg")


@dataclass
class Entry:
    status: int | str = "unknown"  # the exit code, or what happened instead


@contextlib.contextmanager
def logged(host: str, command: str) -> Iterator[Entry]:
    """Log a command as it starts, and again as it ends, with its time and the entry's status."""
    entry, started = Entry(), time.monotonic()
    command = without_credentials(command.strip()) if LOGGER.isEnabledFor(logging.DEBUG) else ""
    LOGGER.debug("%s: run: %s", host, command.replace("\n", "\n    "))
    try:
        yield entry
    except BaseException as error:
        if entry.status == "unknown":
            entry.status = type(error).__name__
        raise
    finally:
        seconds, start = time.monotonic() - started, command.partition("\n")[0][:60]
        LOGGER.debug("%s: status %s after %.3f s: %s", host, entry.status, seconds, start)
