"""Opens a logged-in SSH transport: directly, through jump hosts or through a ProxyCommand."""

import contextlib
import logging
import os
import select
import shlex
import socket
from dataclasses import replace
from typing import Any

import paramiko

from edgeimg.errors import Fault, HostError, Where
from edgeimg.ssh import host_keys
from edgeimg.ssh.endpoint import Endpoint
from edgeimg.ssh.failures import Unreachable
from edgeimg.ssh.login import Secrets, log_in
from edgeimg.ssh.options import SshOptions
from edgeimg.util.debug_log import logged

CONNECT_SECONDS = 10
_LOGIN_SECONDS = 30
_TCP_OPTIONS = {
    socket.TCP_NODELAY: 1,  # or each command waits 40 ms for a delayed ACK
    # A board that loses power sends nothing. These notice within half a minute.
    socket.TCP_KEEPIDLE: 5,
    socket.TCP_KEEPINTVL: 5,
    socket.TCP_USER_TIMEOUT: 30_000,
}

# Without a handler, paramiko's thread prints a traceback for each failure that it also raises.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


class Dialer:
    """Connects to one endpoint, again after each reboot, and keeps its passwords meanwhile."""

    def __init__(self, endpoint: Endpoint, options: SshOptions, *, is_board: bool = True) -> None:
        self.endpoint, self.options = endpoint, options
        # A jump host never sees the board's password.
        self.secrets = Secrets(options.ask_secret, from_environment=is_board)
        for_jump = replace(options, identities=())
        self._jump = Dialer(endpoint.jump, for_jump, is_board=False) if endpoint.jump else None

    def dial(self, opened: contextlib.ExitStack, new_host_key: bool) -> paramiko.Transport:
        """Connect and log in. `opened` closes each socket and program, also after a failure."""
        endpoint = self.endpoint
        try:
            transport = paramiko.Transport(self._socket(opened))
            opened.callback(transport.close)
            transport.banner_timeout = CONNECT_SECONDS
            transport.auth_timeout = _LOGIN_SECONDS
            known, security = host_keys.known_key_types(endpoint), transport.get_security_options()
            security.key_types = sorted(
                security.key_types,
                key=lambda kind: ("ssh-rsa" if kind.startswith("rsa-") else kind) not in known,
            )
            transport.start_client(timeout=_LOGIN_SECONDS)
            key = transport.get_remote_server_key()
            host_keys.verify(endpoint, key, new_host_key, self.options.on_notice)
            log_in(transport, endpoint, self.options, self.secrets)
        except paramiko.ssh_exception.IncompatiblePeer as error:
            message = f"its SSH server has no algorithm in common with ours: {error}"
            fix = "update the server, or give it an Ed25519 or ECDSA host key"
            raise HostError(Fault(message, fix, Where(endpoint.label))) from None
        except (OSError, EOFError, UnicodeError, paramiko.SSHException) as error:
            if getattr(error, "filename", None):  # known_hosts, and not the network
                raise
            cause = getattr(error, "strerror", None) or str(error) or "it hung up"
            message = f"cannot reach SSH at {endpoint.host} port {endpoint.port}: {cause}"
            fix = "check the address, the power and the cable; --wait SECONDS waits for a boot"
            raise Unreachable(Fault(message, fix, Where(endpoint.label))) from None
        return transport

    def _socket(self, opened: contextlib.ExitStack) -> Any:
        address = self.endpoint.host, self.endpoint.port
        if self._jump:
            jump = self._jump.dial(opened, new_host_key=False)
            return jump.open_channel("direct-tcpip", address, ("", 0), timeout=CONNECT_SECONDS)
        if command := self.endpoint.proxy_command:
            entry = opened.enter_context(logged("local", f"ProxyCommand of {self.endpoint.label}"))
            proxy = _Proxy(shlex.join(["sh", "-c", f"exec {command}"]))
            opened.callback(lambda: setattr(entry, "status", proxy.process.returncode))
            return opened.enter_context(proxy)
        direct = opened.enter_context(socket.create_connection(address, CONNECT_SECONDS))
        direct.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for option, value in _TCP_OPTIONS.items():
            direct.setsockopt(socket.IPPROTO_TCP, option, value)
        return direct


class _Proxy(paramiko.ProxyCommand):
    """A ProxyCommand's program. paramiko's class spins when that ends, and never reaps it."""

    def send(self, content: Any) -> int:
        # paramiko's error would quote the command, which may hold a password.
        assert self.process.stdin
        return os.write(self.process.stdin.fileno(), content)

    def recv(self, size: int) -> bytes:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], self.timeout)[0]:
            raise TimeoutError
        return os.read(self.process.stdout.fileno(), size)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
