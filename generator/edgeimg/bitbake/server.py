"""BitBake's server, which detaches from the client that started it."""

import contextlib
import fcntl
import os
import signal
import time
from pathlib import Path

from edgeimg.util.process import GRACE_SECONDS


def is_running(build_dir: Path) -> bool:
    """Whether a server holds the lock on bitbake.lock, as it does for as long as it lives."""
    try:
        with (build_dir / "bitbake.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        pass
    return False


def wait_until_gone(build_dir: Path) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    while is_running(build_dir) and time.monotonic() < deadline:
        time.sleep(0.05)


def ask_to_stop(build_dir: Path) -> bool:
    """Tell the server to end its tasks, and return whether there was one to tell.

    This must come before kas is stopped: without its client it runs on for 30 seconds.
    """
    if is_running(build_dir):
        with contextlib.suppress(OSError, ValueError, IndexError):
            if (pid := int((build_dir / "bitbake.lock").read_text().split()[0])) > 1:
                os.kill(pid, signal.SIGTERM)
                return True
    return False
