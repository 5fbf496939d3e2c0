"""Host keys, kept in OpenSSH's known_hosts so that ssh and edgeimg agree about a board."""

import os
import shutil
import threading
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import paramiko

from edgeimg.errors import Fault, HostError, Where
from edgeimg.ssh.endpoint import Endpoint
from edgeimg.util.files import replacing
from edgeimg.util.paths import real_path, where_is

_WRITING = threading.Lock()  # boards are reached in parallel


class _Entry(NamedTuple):
    where: Where
    revoked: bool
    kind: str
    key: str


def known_key_types(endpoint: Endpoint) -> set[str]:
    """The types of key on record. A server with several must be asked for one of these."""
    return {entry.kind for entry in _entries(endpoint) if not entry.revoked}


def verify(
    endpoint: Endpoint, key: paramiko.PKey, replace: bool, on_notice: Callable[[str], None]
) -> None:
    """Remember a first key, and refuse a changed one unless `replace` allows it."""
    entries = _entries(endpoint)
    same = [entry for entry in entries if entry.key == key.get_base64()]
    others = [entry for entry in entries if not entry.revoked]
    subject = f"the host key of {endpoint.label} ({key.fingerprint})"
    if revoked := [entry for entry in same if entry.revoked]:
        raise HostError(Fault(f"{subject} is revoked", "give it a new key", revoked[0].where))
    if same:
        return
    if others and not replace:
        fix = (
            "if this is the board and it was just reflashed, pass --new-host-key; "
            "otherwise another machine may be answering at its address"
        )
        raise HostError(Fault(f"{subject} has changed", fix, others[0].where))
    if endpoint.known_keys_only and not replace:
        message = f"{subject} is not known, and StrictHostKeyChecking is yes"
        raise HostError(Fault(message, "add it to known_hosts, or pass --new-host-key"))
    if endpoint.known_hosts and endpoint.known_hosts[0] != Path(os.devnull):
        _remember(endpoint, key)
        on_notice(f"{'Replaced' if others else 'Remembered'} {subject}.")


def _lines(file: Path) -> list[bytes]:
    return file.read_bytes().splitlines() if file.is_file() else []


def _entries(endpoint: Endpoint) -> list[_Entry]:
    entries = []
    for file in endpoint.known_hosts:
        for number, line in enumerate(_lines(file), 1):
            words = line.decode(errors="replace").split()
            revoked = words[:1] == ["@revoked"]
            if revoked:
                del words[0]
            if len(words) >= 3 and _is_for_host(words[0], endpoint.key_name):
                entries.append(_Entry(where_is(file, number), revoked, words[1], words[2]))
    return entries


def _is_for_host(patterns: str, host: str) -> bool:
    """Whether a line's first word, which is a hash or a list of patterns, names the host."""
    if patterns.startswith("|1|"):
        try:
            return paramiko.HostKeys.hash_host(host, patterns) == patterns
        except (ValueError, AssertionError):
            return False
    listed = patterns.lower().replace("[", "[[]").split(",")  # only * and ? are wildcards
    matching = [pattern for pattern in listed if fnmatchcase(host, pattern.lstrip("!"))]
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def _remember(endpoint: Endpoint, key: paramiko.PKey) -> None:
    def is_outdated(line: bytes) -> bool:
        first = "".join(line.decode(errors="replace").split()[:1])
        # A wildcard speaks for other hosts too.
        return not set(first) & set("*?") and _is_for_host(first, endpoint.key_name)

    with _WRITING:
        file = real_path(endpoint.known_hosts[0])
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lines = _lines(file)
        # Rewriting could lose a line that another process adds, so it is done only when needed.
        if any(map(is_outdated, lines)):
            with replacing(file) as draft:
                draft.write_bytes(b"".join(line + b"\n" for line in lines if not is_outdated(line)))
                shutil.copymode(file, draft)
        with file.open("a+b") as opened:
            opened.seek(max(opened.tell() - 1, 0))
            start = "" if opened.read(1) in (b"", b"\n") else "\n"
            entry = f"{start}{endpoint.key_name} {key.get_name()} {key.get_base64()}\n"
            opened.write(entry.encode())
