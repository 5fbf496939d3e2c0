"""Reads public key files, and keeps private keys out of the image."""

import base64
import re
from pathlib import Path

from edgeimg.errors import Fault, InputError, Where
from edgeimg.util.files import read_text
from edgeimg.util.paths import display_path

_KEY = r"(?:^|\s)((?:sk-)?(?:ssh|ecdsa)-[\w@.-]+)\s+([A-Za-z0-9+/]+={0,2})(?:\s|$)"


def read_public_keys(path: Path) -> list[str]:
    """The keys in a .pub or authorized_keys file, a line each."""
    text, name = read_text(path), display_path(path)
    if "PRIVATE KEY" in text or text.startswith("PuTTY-User-Key-File"):
        fix = "name the .pub file; a private key must never go into an image"
        raise InputError(Fault("this is a private key", fix, Where(name)))

    fix = "give the one-line OpenSSH form; 'ssh-keygen -i -f FILE' converts the SSH2 form"
    keys = []
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if line and not line.startswith("#"):
            if not _is_whole_key(line):
                raise InputError(Fault("this is not a whole public key", fix, Where(name, number)))
            keys.append(line)
    if not keys:
        raise InputError(Fault("the file holds no key", fix, Where(name)))
    return keys


def _is_whole_key(line: str) -> bool:
    """Whether the blob is a series of length-prefixed fields, the first of them the key's type."""
    if not (match := re.search(_KEY, line)):
        return False
    try:
        blob = base64.b64decode(match[2])
    except ValueError:
        return False
    parts, offset = [], 0
    while offset < len(blob):
        end = offset + 4 + int.from_bytes(blob[offset : offset + 4], "big")
        parts.append(blob[offset + 4 : end])
        offset = end
    return offset == len(blob) and len(parts) > 1 and parts[0] == match[1].encode()
