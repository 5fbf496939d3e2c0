"""Reserves a board, or what several boards share, against every other edgeimg on this host."""

import contextlib
import errno
import fcntl
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from edgeimg.errors import Fault, HostError
from edgeimg.lab.labgrid import Place
from edgeimg.lab.stations import Station
from edgeimg.ssh.options import SshOptions
from edgeimg.util.paths import where_is

LOCK_VARIABLE = "EDGEIMG_LOCK_DIR"
# All users must agree on it, so TMPDIR is not consulted. On some hosts only root writes /run/lock.
LOCK_DIRECTORY = "/tmp"
SHARED_WAIT_SECONDS = 2 * 3600
_RETRY_SECONDS = 0.5
OnNotice = Callable[[str], None]


class HeldBoard(NamedTuple):
    host: str
    host_key_alias: str
    place: str | None  # labgrid's

    def ssh(self, given: SshOptions, key_suffix: str = "") -> SshOptions:
        """The options that reach it. Each system that it boots has a host key of its own."""
        return replace(given, host_key_aliases={self.host: self.host_key_alias + key_suffix})


@contextlib.contextmanager
def hold_station(station: Station, on_notice: OnNotice) -> Iterator[HeldBoard]:
    entry, alias = station.entry, f"edgeimg-lab.{station.name}"
    with _locked(alias.lower(), f"the board {station.name}", 0, on_notice):
        if entry.labgrid_place:
            with hold_place(entry.labgrid_place, on_notice, entry.host) as held:
                yield held._replace(host_key_alias=alias)
        else:
            yield HeldBoard(str(entry.host), alias, None)


@contextlib.contextmanager
def hold_place(name: str, on_notice: OnNotice, host: str | None = None) -> Iterator[HeldBoard]:
    place = Place(name)
    alias = f"edgeimg-labgrid.{place.name}"
    # To labgrid, all of a user's processes on one computer are the same holder.
    with _locked(alias.lower(), f"the board {place.name}", 0, on_notice), place.acquired(on_notice):
        yield HeldBoard(host or place.address(), alias, place.name)


def hold_shared(resource: str, on_notice: OnNotice) -> contextlib.AbstractContextManager[None]:
    """Wait until no other board's flashing uses `resource`, if any, such as a card reader."""
    if not resource:
        return contextlib.nullcontext()
    return _locked(resource, resource, SHARED_WAIT_SECONDS, on_notice)


@contextlib.contextmanager
def _locked(key: str, title: str, wait_seconds: float, on_notice: OnNotice) -> Iterator[None]:
    """Hold the lock of `key`, which is an flock on an empty directory.

    Unlike a file, any user may open it whoever made it, even under fs.protected_regular. It is
    never removed, since two processes could then lock two directories of one name.
    """
    name = f"edgeimg-lock-{hashlib.sha256(os.fsencode(key)).hexdigest()[:16]}"
    path = Path(os.environ.get(LOCK_VARIABLE) or LOCK_DIRECTORY, name)
    busy, deadline = f"another edgeimg is using {title}", time.monotonic() + wait_seconds
    with contextlib.ExitStack() as opened:
        try:
            if not path.is_absolute():  # each job would have locks of its own
                raise OSError(errno.EINVAL, "the path is not absolute")
            with contextlib.suppress(FileExistsError):
                path.mkdir()
            # Anyone may plant a link in a directory that all can write.
            descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            opened.callback(os.close, descriptor)
            if os.fstat(descriptor).st_uid == os.geteuid():
                os.fchmod(descriptor, 0o555)  # whatever the umask
            for attempt in count():
                with contextlib.suppress(BlockingIOError):
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                if time.monotonic() >= deadline:
                    fix = "wait for it to end; 'sudo fuser -v' on this path shows who runs it"
                    raise HostError(Fault(busy, fix, where_is(path)))
                if attempt == 0:
                    on_notice(f"Waiting, since {busy}.")
                time.sleep(_RETRY_SECONDS)
        except OSError as error:
            message = f"cannot lock {title}: {error.strerror}"
            fix = f"set {LOCK_VARIABLE} to a local directory that all users of the lab can write"
            raise HostError(Fault(message, fix, where_is(path))) from None
        yield
