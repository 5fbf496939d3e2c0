"""The ways in which a board fails that a caller may want to tell apart. Each is exit code 3."""

from edgeimg.errors import Fault, HostError, Where


class Unreachable(HostError):
    """Nothing answered, or it is not ready for a log-in. Waiting may help."""


class CutShort(HostError):
    """A command did not finish. `stdout` and `stderr` hold what it had printed."""

    stdout = ""
    stderr = ""


class TimedOut(CutShort):
    """A command reached its time limit, and was ended on the board."""


class ConnectionLost(CutShort):
    """The connection dropped, so the board may have rebooted."""


def connection_lost(host: str) -> ConnectionLost:
    message = "the connection dropped; the board may have rebooted or lost power"
    return ConnectionLost(Fault(message, "look at its serial console", Where(host)))


def password_expired(host: str) -> HostError:
    message = "the password has expired, as a first password does, so no command can run"
    fix = "log in once with ssh on a terminal, and choose a new password"
    return HostError(Fault(message, fix, Where(host)))
