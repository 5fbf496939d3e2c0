"""One remote command on its channel: the start, sudo's prompt, the input and the output.

The board's shell first prints a line with its process group, and only then is sent the script and
its input. So sudo never takes data for a password, a password never becomes data, a log-in script's
output is dropped, and dropbear's limit of about 9000 bytes for a command does not apply.
"""

import contextlib
import re
import select
import shlex
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import paramiko
from paramiko.common import cMSG_CHANNEL_CLOSE

from edgeimg.errors import Fault, HostError, Where
from edgeimg.ssh.options import SUDO_PASSWORD_VARIABLE

MAX_OUTPUT_BYTES = 64 * 2**20
_POLL_SECONDS = 0.05
_SEND_BYTES = 2**15  # paramiko copies what is left after each packet, so it gets no more at once
_SUDO_PROMPT = "edgeimg-wants-the-password:"
_STARTED = re.compile(rb"edgeimg-started (\d+)\n")
# OpenSSH gives each command a process group of its own; dropbear 2022.83 does not.
_EXEC_AS_LEADER = "exec $(kill -0 -$$ 2>/dev/null || command -v setsid)"
_SHELL = (
    'echo "edgeimg-started $1"; shift; PATH=$PATH:/usr/sbin:/sbin; '
    'IFS= read -r script && eval "$(printf %b "$script")"'
)


@dataclass
class Exchange:
    """One run of a script. It raises TimeoutError at its deadline, and keeps the output so far."""

    where: Where
    script: str
    seconds: float
    stdin: Iterable[bytes] = ()
    on_stdout: Callable[[bytes], object] | None = None

    def __post_init__(self) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        self.group: int | None = None  # known once the shell has started
        self.deadline = time.monotonic() + self.seconds

    def run(self, channel: paramiko.Channel, sudo_password: Callable[[], str | None] | None) -> int:
        """Run the script, and return its status, or -1 if the channel closed without one."""
        channel.transport = _SilentAfterClose(channel.transport)  # type: ignore[assignment]
        sudo = f"sudo -S -p {_SUDO_PROMPT} " if sudo_password else ""
        channel.exec_command(f"{_EXEC_AS_LEADER} {sudo}/bin/sh -c {shlex.quote(_SHELL)} sh $$")
        channel.settimeout(_POLL_SECONDS)
        answered = False
        for _ in self._listen(channel):
            if self.group:
                line = self.script.replace("\\", "\\\\").replace("\n", "\\n")  # for printf %b
                self._send(channel, [line.encode(errors="surrogateescape") + b"\n"])
                self._send(channel, self.stdin)
                channel.shutdown_write()
                break
            if sudo_password and (prompt := _SUDO_PROMPT.encode()) in self.stderr:
                self.stderr[:] = self.stderr.partition(prompt)[2]
                if answered or (password := sudo_password()) is None:
                    cause = "refused the password" if answered else "wants a password"
                    fix = f"set {SUDO_PASSWORD_VARIABLE} to it, or log in as root"
                    raise HostError(Fault(f"sudo {cause}", fix, self.where))
                self._send(channel, [password.encode(errors="surrogateescape") + b"\n"])
                answered = True
        for _ in self._listen(channel):
            pass
        return channel.recv_exit_status()

    def output(self) -> tuple[str, str]:
        """The text of stdout and of stderr."""
        return self.stdout.decode(errors="replace"), self.stderr.decode(errors="replace")

    def _listen(self, channel: paramiko.Channel) -> Iterator[None]:
        """Receive output until the command has ended, and yield after each poll."""
        waiting = select.poll()
        waiting.register(channel, select.POLLIN)
        while True:
            ended = channel.closed or (channel.eof_received and channel.exit_status_ready())
            self._receive(channel)
            if ended:
                return
            yield
            if channel.eof_received:
                channel.status_event.wait(_POLL_SECONDS)
            else:
                waiting.poll(_POLL_SECONDS * 1000)

    def _receive(self, channel: paramiko.Channel) -> None:
        # Both streams share one window: either, left unread, would stop the command.
        if channel.recv_stderr_ready():
            self.stderr += channel.recv_stderr(MAX_OUTPUT_BYTES)
        if channel.recv_ready():
            self.stdout += channel.recv(MAX_OUTPUT_BYTES)
        if not self.group and (started := _STARTED.search(self.stdout)):
            self.group = int(started[1])
            del self.stdout[: started.end()]
            self.stderr.clear()
        if self.group and self.on_stdout and self.stdout:
            self.on_stdout(bytes(self.stdout))
            self.stdout.clear()
        if len(self.stdout) + len(self.stderr) > MAX_OUTPUT_BYTES:
            message = f"a command printed more than the limit of {MAX_OUTPUT_BYTES >> 20} MiB"
            raise HostError(Fault(message, "send its output to a file", self.where))
        if time.monotonic() > self.deadline:
            raise TimeoutError

    def _send(self, channel: paramiko.Channel, chunks: Iterable[bytes]) -> None:
        for chunk in chunks:
            sent = 0
            while sent < len(chunk):
                if channel.closed or channel.exit_status_ready():
                    return  # it wants no more, and its status says why
                with contextlib.suppress(OSError):  # the window is full, or it has just closed
                    sent += channel.send(chunk[sent : sent + _SEND_BYTES])
                self._receive(channel)


class _SilentAfterClose:
    """A transport for one channel, which drops what that channel sends after its close.

    paramiko answers a close on its own thread, and that answer can overtake data or an end-of-file
    that ours is about to send. dropbear then ends the whole connection with "Unknown channel".
    """

    def __init__(self, transport: Any) -> None:
        self._transport, self._closed = transport, False
        self._in_order = threading.Lock()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def _send_user_message(self, message: paramiko.Message) -> None:
        with self._in_order:
            if not self._closed:
                self._closed = message.asbytes().startswith(cMSG_CHANNEL_CLOSE)
                self._transport._send_user_message(message)
