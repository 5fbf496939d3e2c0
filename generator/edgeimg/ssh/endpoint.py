"""From [USER@]HOST[:PORT] and the user's SSH configuration to where and how to connect."""

import getpass
import glob
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import paramiko

from edgeimg.errors import Fault, InputError, quote
from edgeimg.util.files import read_text
from edgeimg.util.paths import StrPath, where_is

MAX_NESTING = 8  # of jump hosts, and of included files
_BOARD_USER = "root"
_DEFAULT_KEYS = ("id_ed25519", "id_ecdsa", "id_rsa")
# Narrow, because a ProxyCommand hands the user and the host to a shell.
_ADDRESS = re.compile(
    r"(?:(?P<user>\w[\w.@-]*)@)?"
    r"(?:(?:(?P<name>\w[\w.-]*)|\[(?P<bracketed>[\w:.%-]+)\])(?::(?P<port>\d{1,5}))?"
    r"|(?P<bare>[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*(?:%[\w.-]+)?))",
    re.ASCII,
)
_SETTING = re.compile(r"\s*(\w+)[\s=]+(.*)")


@dataclass(frozen=True)
class Endpoint:
    label: str  # as it was typed
    user: str
    host: str
    port: int
    key_name: str  # its name in known_hosts
    known_hosts: tuple[Path, ...]
    known_keys_only: bool
    identities: tuple[Path, ...]
    identities_only: bool
    jump: "Endpoint | None"
    proxy_command: str | None


def resolve(address: str, config_file: StrPath | None = None) -> Endpoint:
    file = Path(config_file) if config_file else _expanded("~/.ssh/config")
    try:
        lines = _config_lines(file, 0) if config_file or file.is_file() else ()
        return _endpoint(address, "\n".join(lines), _BOARD_USER, [], 0)
    except (paramiko.SSHException, ValueError, KeyError) as error:
        message = f"cannot use this SSH configuration: {error}"
        fix = "correct it, or name another with --ssh-config"
        raise InputError(Fault(message, fix, where_is(file))) from None


def _expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises without a home)


def _config_lines(file: Path, depth: int) -> Iterator[str]:
    """The lines of an SSH configuration with its Includes filled in, since paramiko skips them."""
    if depth > MAX_NESTING:
        raise ValueError(f"Include is nested more than {MAX_NESTING} deep")
    section = "Host *"
    for line in read_text(file).splitlines():
        setting = _SETTING.match(line)
        keyword, value = (setting[1].lower(), setting[2]) if setting else ("", "")
        if keyword in ("host", "match"):
            section = line
        if keyword == "userknownhostsfile":
            # In single quotes, as paramiko would strip the double ones from a path with a space.
            yield f"{keyword} {shlex.join(shlex.split(value, comments=True))}"
        elif keyword == "include":
            for pattern in shlex.split(value, comments=True):
                for name in sorted(glob.glob(str(_expanded("~/.ssh") / _expanded(pattern)))):  # noqa: PTH207
                    yield from _config_lines(Path(name), depth + 1)
                    yield section
        else:
            yield line if keyword == "proxycommand" else re.sub(r'\s+#[^"]*$', "", line)


def _endpoint(address: str, config: str, user: str, jumps: list[str], depth: int) -> Endpoint:
    if depth > MAX_NESTING:
        raise ValueError(f"ProxyJump goes through more than {MAX_NESTING} hosts, or in a circle")
    parts = _ADDRESS.fullmatch(address)
    if not parts or not 0 < int(parts["port"] or 22) < 65536:
        # What stands before an @ may hold a password.
        hidden = re.sub(r":.*@", ":***@", address, flags=re.DOTALL)
        raise InputError(Fault(f"{quote(hidden)} is not a host", "write [USER@]HOST[:PORT]"))

    # The first value wins, so what was typed goes before the file and the default after it.
    typed = [f"{key} {parts[key]}" for key in ("user", "port") if parts[key]]
    text = "\n".join([*typed, config, "Host *", f"User {user}"])
    alias = parts["name"] or parts["bracketed"] or parts["bare"]
    found = paramiko.SSHConfig.from_text(text).lookup(alias)

    host, port = found["hostname"], int(found.get("port", 22))
    if not 0 < port < 65536:
        raise ValueError(f"{port} is not a port")
    if not jumps and found.get("proxyjump", "none").lower() != "none":
        jumps = [hop.strip().removeprefix("ssh://") for hop in found["proxyjump"].split(",")]
    jump = _endpoint(jumps[-1], config, getpass.getuser(), jumps[:-1], depth + 1) if jumps else None
    identities = found.get("identityfile") or [f"~/.ssh/{name}" for name in _DEFAULT_KEYS]
    known_hosts = shlex.split(found.get("userknownhostsfile", "~/.ssh/known_hosts"))
    return Endpoint(
        label=address,
        user=found["user"],
        host=host,
        port=port,
        key_name=found.get("hostkeyalias", host if port == 22 else f"[{host}]:{port}").lower(),
        known_hosts=tuple(_expanded(name) for name in known_hosts if name != "none"),
        known_keys_only=found.get("stricthostkeychecking", "").lower() == "yes",
        identities=tuple(map(_expanded, identities)),
        identities_only=found.get("identitiesonly", "").lower() == "yes",
        jump=jump,
        proxy_command=found.get("proxycommand"),
    )
