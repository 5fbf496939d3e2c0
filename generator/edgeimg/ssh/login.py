"""Logging in: with nothing, with keys or with a password."""

import contextlib
import os
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from paramiko.pkey import UnknownKeyType

from edgeimg.errors import Fault, HostError, InputError, Where
from edgeimg.ssh.endpoint import Endpoint
from edgeimg.ssh.failures import Unreachable, password_expired
from edgeimg.ssh.options import PASSWORD_VARIABLE, SUDO_PASSWORD_VARIABLE, SshOptions
from edgeimg.util.paths import display_path, where_is

# OpenSSH hangs up after six failures, so a full agent must not use them all up.
_KEYS_BEFORE_PASSWORD = 4


class Secrets:
    """Passwords from the environment or a prompt. Each is asked for once, even over a reboot."""

    def __init__(self, ask: Callable[[str], str] | None, *, from_environment: bool) -> None:
        self._ask = ask
        self._answers: dict[str, str] = {}
        environment = os.environ if from_environment else {}
        self.password = environment.get(PASSWORD_VARIABLE)
        self._sudo_password = environment.get(SUDO_PASSWORD_VARIABLE)

    def ask(self, prompt: str) -> str | None:
        if self._ask and prompt not in self._answers:
            self._answers[prompt] = self._ask(prompt)
        return self._answers.get(prompt)

    def for_sudo(self, host: str) -> str | None:
        return self._sudo_password or self.password or self.ask(f"Password for sudo on {host}")


def log_in(
    transport: paramiko.Transport, endpoint: Endpoint, options: SshOptions, secrets: Secrets
) -> None:
    where = Where(endpoint.label)
    try:
        # An empty password is accepted here, and not as a password.
        methods = transport.auth_none(endpoint.user)
    except paramiko.BadAuthenticationType as refusal:
        methods = list(refusal.allowed_types)
    if transport.is_authenticated():
        return

    with contextlib.closing(_agent()) as agent:
        keys = _keys(endpoint, options, secrets, agent) if "publickey" in methods else iter(())
        for attempt in _attempts(transport, endpoint, methods, keys, secrets):
            with contextlib.suppress(paramiko.SSHException):
                attempt()
            if transport.is_authenticated():
                return
            if not transport.is_active():
                fix = "if it was offered too many keys, name the right one with --identity"
                raise Unreachable(Fault("it hung up during the log-in", fix, where))

    if b"System is booting up" in (transport.get_banner() or b""):  # systemd's /run/nologin
        raise Unreachable(Fault("it is still booting", "pass --wait SECONDS", where))
    message = f"it refused the log-in of {endpoint.user}; it takes: {', '.join(methods)}"
    fix = f"check the user, name a key with --identity, or set {PASSWORD_VARIABLE} to the password"
    raise HostError(Fault(message, fix, where))


def _attempts(
    transport: paramiko.Transport,
    endpoint: Endpoint,
    methods: list[str],
    keys: Iterator[paramiko.PKey],
    secrets: Secrets,
) -> Iterator[Callable[[], object]]:
    def by_password(password: str) -> None:
        expired = False

        def answer(_title: str, _text: str, prompts: list[tuple[str, bool]]) -> list[str]:
            nonlocal expired
            words = " ".join(prompt for prompt, _ in prompts).lower()
            expired |= any(phrase in words for phrase in ("current password", "new password"))
            return ["" if expired else password for _ in prompts]

        try:
            if "password" in methods:
                transport.auth_password(endpoint.user, password, fallback=False)
            else:
                transport.auth_interactive(endpoint.user, answer)
        finally:
            if expired:
                raise password_expired(endpoint.label)

    by_key = partial(transport.auth_publickey, endpoint.user)
    takes_password = bool({"password", "keyboard-interactive"} & set(methods))
    yield from (partial(by_key, key) for key in islice(keys, _KEYS_BEFORE_PASSWORD))
    if takes_password and secrets.password is not None:
        yield partial(by_password, secrets.password)
    yield from (partial(by_key, key) for key in keys)
    if takes_password and secrets.password is None:
        secrets.password = secrets.ask(f"Password of {endpoint.user} on {endpoint.host}")
        if secrets.password is not None:
            yield partial(by_password, secrets.password)


def _agent() -> paramiko.Agent:
    try:
        return paramiko.Agent()
    except paramiko.SSHException as error:
        fix = "restart it, or unset SSH_AUTH_SOCK"
        raise HostError(Fault(f"the SSH agent failed: {error}", fix)) from None


def _keys(
    endpoint: Endpoint, options: SshOptions, secrets: Secrets, agent: paramiko.Agent
) -> Iterator[paramiko.PKey]:
    """The named keys, the agent's, then the configured ones. Each is unlocked only if needed."""
    agent_keys: dict[str, paramiko.PKey] = {key.get_base64(): key for key in agent.get_keys()}

    def from_file(file: Path) -> paramiko.PKey | None:
        with contextlib.suppress(OSError, IndexError, KeyError, ValueError):
            return agent_keys.pop(Path(f"{file}.pub").read_text().split()[1])
        return _load(file, secrets)

    for file in map(Path, options.identities):
        if not (key := from_file(file)):
            fix = "name an Ed25519, ECDSA or RSA private key; give a locked one to ssh-agent"
            raise InputError(Fault("cannot use this key", fix, where_is(file)))
        yield key
    tried = set()
    if not endpoint.identities_only:
        tried = set(agent_keys)
        yield from list(agent_keys.values())
    for key in filter(None, map(from_file, endpoint.identities)):
        if key.get_base64() not in tried:
            yield key


def _load(file: Path, secrets: Secrets) -> paramiko.PKey | None:
    unusable = (OSError, ValueError, TypeError, UnsupportedAlgorithm, paramiko.SSHException)
    with contextlib.suppress(*unusable, UnknownKeyType):
        try:
            return paramiko.PKey.from_path(file) if file.is_file() else None
        except TypeError:  # how cryptography says that a key is locked
            if passphrase := secrets.ask(f"Passphrase of {display_path(file)}"):
                # paramiko hands it to cryptography, which takes only bytes.
                return paramiko.PKey.from_path(file, passphrase.encode())  # type: ignore[arg-type]
    return None
