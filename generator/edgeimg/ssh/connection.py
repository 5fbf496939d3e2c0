"""The one place that runs commands on a board. It needs only a POSIX shell there."""

import contextlib
import hashlib
import re
import shlex
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import paramiko

from edgeimg.errors import EdgeimgError, Fault, HostError, Where, quote
from edgeimg.ssh import failures
from edgeimg.ssh.dial import Dialer
from edgeimg.ssh.endpoint import resolve
from edgeimg.ssh.exchange import Exchange
from edgeimg.ssh.failures import ConnectionLost, CutShort, TimedOut, Unreachable
from edgeimg.ssh.options import SshOptions
from edgeimg.util.debug_log import logged

QUICK_SECONDS = 30
GRACE_SECONDS = 5
BOOT_SECONDS = 180
TRANSFER_SECONDS = 600
_RETRY_SECONDS = 0.5
_BOOT_ID = "cat /proc/sys/kernel/random/boot_id"
_EXPIRED = re.compile(r"password (has|is) expired|required to change your password", re.IGNORECASE)
# The command's own traps get a second before it is killed.
_END_GROUP = """
kill -0 -{0} && target=-{0} || target={0}  # without setsid, only the shell can be ended
for signal in TERM KILL; do
    kill -$signal $target
    for attempt in 1 2 3 4 5 6 7 8 9 10; do
        kill -0 $target || exit 0
        sleep 0.1 || {{ sleep 1; break; }}
    done
done
"""


class Completed(NamedTuple):
    status: int  # 128 + N after signal N, or -1 if the signal ended the shell too
    stdout: str
    stderr: str


@contextlib.contextmanager
def connect(address: str, options: SshOptions | None = None) -> Iterator["Connection"]:
    """A connection to [USER@]HOST[:PORT], where HOST may be a name from the SSH configuration."""
    options = options or SshOptions()
    endpoint = resolve(address, options.config)
    if alias := options.host_key_aliases.get(address):
        endpoint = replace(endpoint, key_name=alias.lower())
    connection = Connection(Dialer(endpoint, options))
    with contextlib.closing(connection):
        connection.reconnect(options.wait_seconds, new_host_key=options.new_host_key)
        yield connection


class Connection:
    """A logged-in board, made by `connect`. It runs one command at a time; other threads wait.

    dropbear 2022.83 aborts if one command ends while the channel of another is being opened.
    """

    def __init__(self, dialer: Dialer) -> None:
        self.host = dialer.endpoint.label
        self.where = Where(self.host)  # for a Fault
        self._dialer = dialer
        self._opened = contextlib.ExitStack()
        self._busy = threading.Lock()
        self._transport: paramiko.Transport

    def run(
        self,
        script: str,
        *,
        seconds: float = QUICK_SECONDS,
        root: bool = False,
        stdin: Iterable[bytes] = (),
        on_stdout: Callable[[bytes], object] | None = None,
        log_as: str | None = None,
    ) -> Completed:
        """Run a script of any length in the board's sh. Put a user's text through shlex.quote.

        `root` goes through sudo where that is needed. `on_stdout` takes the output as it comes,
        instead of the result. On a time-out or any other exception, Ctrl-C included, the script's
        whole process group is ended. `log_as` stands for the script in the debug log.
        """
        through_sudo = root and not self._is_root
        logged_host = f"{self.host} (sudo)" if through_sudo else self.host
        with self._busy, logged(logged_host, log_as or script) as entry:
            exchange = Exchange(self.where, script, seconds, stdin, on_stdout)
            try:
                entry.status = status = self._run(exchange, through_sudo, end_on_failure=True)
                if status == -1 and not self._is_alive():
                    raise failures.connection_lost(self.host)
            except (TimeoutError, ConnectionLost) as error:
                failure: CutShort = failures.connection_lost(self.host)
                if isinstance(error, TimeoutError) and self._transport.is_active():
                    cause = f"did not finish within {seconds:g} s, and was ended"
                    failure = TimedOut(Fault(f"{quote(log_as or script)} {cause}", "", self.where))
                failure.stdout, failure.stderr = exchange.output()
                raise failure from None
        done = Completed(status, *exchange.output())
        if not exchange.group:
            raise self._not_started(done.stderr + done.stdout, through_sudo)
        return done

    def check(
        self,
        script: str,
        doing: str,
        *,
        seconds: float = QUICK_SECONDS,
        root: bool = False,
        stdin: Iterable[bytes] = (),
        on_stdout: Callable[[bytes], object] | None = None,
    ) -> str:
        """`run` a script that must succeed, and give its output. `doing` completes "cannot ..."."""
        done = self.run(script, seconds=seconds, root=root, stdin=stdin, on_stdout=on_stdout)
        if done.status:
            cause = _last_lines(done.stderr) or f"exit status {done.status}"
            raise HostError(Fault(f"cannot {doing}: {cause}", "", self.where))
        return done.stdout

    def read_file(self, path: str) -> bytes:
        """A file's content, checked by its SHA-256. It comes through cat: dropbear has no SFTP."""
        data, file, doing = bytearray(), shlex.quote(path), f"read {path}"
        self.check(f"cat <{file}", doing, on_stdout=data.extend, seconds=TRANSFER_SECONDS)
        digest = self.check(f"sha256sum <{file}", doing, seconds=TRANSFER_SECONDS)
        if not digest.startswith(hashlib.sha256(data).hexdigest()):
            message = f"the copy of {path} differs from the original"
            raise HostError(Fault(message, "check that nothing else writes to it", self.where))
        return bytes(data)

    def boot_id(self) -> str:
        """The kernel's id of this boot, which tells a reboot from a fault of the network."""
        return self.check(_BOOT_ID, "read the boot id").strip()

    def reconnect(self, wait_seconds: float = 0, *, new_host_key: bool = False) -> None:
        """Connect anew, trying for `wait_seconds` while nothing answers."""
        deadline, has_notified = time.monotonic() + wait_seconds, False
        while True:
            self.close()
            try:
                with logged(self.host, "connect and log in") as entry:
                    self._transport = self._dialer.dial(self._opened, new_host_key)
                    entry.status = 0
                return
            except Unreachable:
                if time.monotonic() >= deadline:
                    raise
            if not has_notified:
                self._dialer.options.on_notice(f"Waiting for {self.host}.")
                has_notified = True
            time.sleep(_RETRY_SECONDS)

    def reboot(self, seconds: float = BOOT_SECONDS, *, new_host_key: bool = False) -> None:
        """Reboot the board, and return once it answers with another boot id."""
        before, deadline = self.boot_id(), time.monotonic() + seconds
        with contextlib.suppress(CutShort):
            done = self.run("/sbin/reboot", root=True)
            if 0 < done.status < 128:  # a signal is the shutdown itself
                message = f"cannot reboot: {_last_lines(done.stderr) or done.status}"
                raise HostError(Fault(message, "reset the board by hand", self.where))
        outcome = "did not reboot"
        while time.monotonic() < deadline:
            time.sleep(_RETRY_SECONDS)
            try:
                if not self._transport.is_active():
                    outcome = "did not come back"
                    self.reconnect(deadline - time.monotonic(), new_host_key=new_host_key)
                if self.run(_BOOT_ID, seconds=GRACE_SECONDS).stdout.strip() not in ("", before):
                    return
            except (CutShort, Unreachable):
                self.close()
        fix = "look at its serial console; it may have a new address, or need a longer --wait"
        raise HostError(Fault(f"the board {outcome} within {seconds:g} s", fix, self.where))

    def close(self) -> None:
        self._opened.close()

    @cached_property
    def _is_root(self) -> bool:
        return self.check("id -u", "find out the user").strip() == "0"

    def _run(self, exchange: Exchange, through_sudo: bool, *, end_on_failure: bool = False) -> int:
        transport = self._transport

        def watch() -> threading.Timer:
            # Some of paramiko's waits have no limit, and end only when the transport closes.
            left = exchange.deadline - time.monotonic()
            timer = threading.Timer(left + GRACE_SECONDS, transport.close)
            timer.daemon = True
            timer.start()
            return timer

        watchdog = watch()

        def sudo_password() -> str | None:
            nonlocal watchdog
            watchdog.cancel()
            asked = time.monotonic()
            password = self._dialer.secrets.for_sudo(self.host)
            exchange.deadline += time.monotonic() - asked  # typing is not the command's time
            watchdog = watch()
            return password

        try:
            with transport.open_session() as channel:
                try:
                    return exchange.run(channel, sudo_password if through_sudo else None)
                except BaseException:
                    # First, or the script would take the close for the end of its input.
                    if end_on_failure and exchange.group:
                        watchdog.cancel()
                        self._end(exchange.group, through_sudo)
                    raise
        except paramiko.ChannelException as error:
            message = f"the SSH server refused a session: {error.text}"
            raise HostError(Fault(message, "check its MaxSessions", self.where)) from None
        except (paramiko.SSHException, EOFError, ConnectionError):
            raise failures.connection_lost(self.host) from None
        finally:
            watchdog.cancel()

    def _end(self, group: int, through_sudo: bool) -> None:
        with contextlib.suppress(EdgeimgError, TimeoutError):
            self._run(Exchange(self.where, _END_GROUP.format(group), GRACE_SECONDS), through_sudo)

    def _is_alive(self) -> bool:
        try:
            return self._run(Exchange(self.where, ":", GRACE_SECONDS), through_sudo=False) != -1
        except (ConnectionLost, TimeoutError):
            return False

    def _not_started(self, output: str, through_sudo: bool) -> HostError:
        if _EXPIRED.search(output):
            return failures.password_expired(self.host)
        what, fix = "start a shell", "check the user's log-in shell"
        if through_sudo:
            what, fix = "become root through sudo", "log in as root, or let the user run sudo"
        return HostError(Fault(f"cannot {what}: {_last_lines(output)}", fix, self.where))


def _last_lines(output: str) -> str:
    return "; ".join(line.strip() for line in output.strip().splitlines()[-3:])[-400:]
