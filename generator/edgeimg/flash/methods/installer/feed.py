"""Serves an Easy Installer archive over HTTP, to one address only. Nothing is announced.

Easy Installer holds a module to an image's product ids only in its menu. But before it writes
anything, it hands the module's id and revision to the image's prepare script, and stops if that
fails. So the script is served with a question to the feed in front.
"""

import contextlib
import json
import re
import secrets
import shlex
import socket
import socketserver
import threading
from collections.abc import Iterable, Iterator, Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote, unquote_plus

from edgeimg.errors import Fault, HostError, InputError
from edgeimg.flash.methods.installer.archive import DESCRIPTION, Archive
from edgeimg.util.text import fill

_SCRIPT = "edgeimg-prepare.sh"  # for an image that has none
_QUESTION = "?module="
_ASK = (
    'curl --silent --fail --globoff --max-time 30 --get --data-urlencode "module=$1 $2" {url} || '
    '{ echo "This image is not for the product id $1, or edgeimg did not answer."; exit 1; }\n'
)
_MODULE = re.compile(r"([0-9]{4}) V([0-9])\.([0-9])(?:([A-Z])|#([0-9]{2}))")
_RANGE = re.compile("([0-9]{8})-([0-9]{8})?")


def is_supported(module: str, product_ids: Sequence[str]) -> bool:
    """Whether a module like "0089 V1.1A" is listed, by the rules of qt-tezi's configblock.cpp."""
    long_ids = [id_ for id_ in product_ids if re.fullmatch("[0-9]{8}(-([0-9]{8})?)?", id_)]
    if not long_ids:
        return module.partition(" ")[0] in product_ids
    if not (parts := _MODULE.fullmatch(module)):
        return False
    product, major, minor, letter, number = parts.groups()
    own = product + major + minor + (number or f"{ord(letter) - ord('A'):02}")
    ranges = (found.groups() for found in map(_RANGE.fullmatch, long_ids) if found)
    return own in long_ids or any(low <= own <= (high or f"{low[:4]}9999") for low, high in ranges)


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class Feed(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def __init__(self, archive: Archive, own_address: str, port: int, module_address: str) -> None:
        self.archive, self._module_address = archive, module_address
        self.prefix = f"/{secrets.token_hex(16)}/"
        self.sent: dict[str, int] = {}  # by file, the bytes of its latest download
        self.address_family = socket.AF_INET6 if ":" in own_address else socket.AF_INET
        super().__init__((own_address, port), _Download)
        self.origin = host_and_port(own_address, self.server_address[1])
        self.url = f"http://{self.origin}{self.prefix}"  # of the directory
        self.module: str | None = None  # its product id and revision, once it has told them
        script = str(archive.description.get("prepare_script", _SCRIPT))
        own = archive.pieces(script) if script in archive.members else ()
        self.rewritten = {
            DESCRIPTION: json.dumps({**archive.description, "prepare_script": script}).encode(),
            script: fill(_ASK, url=shlex.quote(self.url)).encode() + b"".join(own),
        }

    @property
    def is_wrong_module(self) -> bool:
        ids = self.archive.product_ids
        return self.module is not None and not is_supported(self.module, ids)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return bool(client_address[0] == self._module_address)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Print nothing: a broken download shows in `sent`, and in the module's status."""


class _Download(BaseHTTPRequestHandler):
    server: Feed
    timeout = 600  # the module reads only as fast as its eMMC takes the data

    def do_GET(self) -> None:
        feed = self.server
        name = unquote(self.path).removeprefix(feed.prefix)
        has_prefix = self.path.startswith(feed.prefix)
        if self.path.startswith(question := feed.prefix + _QUESTION):
            feed.module = unquote_plus(self.path.removeprefix(question))
            self._begin(HTTPStatus.FORBIDDEN if feed.is_wrong_module else HTTPStatus.OK, 0)
        elif has_prefix and name in feed.rewritten:
            self._send(name, len(feed.rewritten[name]), [feed.rewritten[name]])
        elif has_prefix and name in feed.archive.members:
            self._send(name, feed.archive.members[name].size, feed.archive.pieces(name))
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _begin(self, status: HTTPStatus, length: int) -> None:
        self.send_response(status)
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Length", str(length))
        self.end_headers()

    def _send(self, name: str, length: int, pieces: Iterable[bytes]) -> None:
        self._begin(HTTPStatus.OK, length)
        self.server.sent[name] = done = 0
        for piece in pieces:
            self.server.sent[name] = done = done + len(piece)
            self.wfile.write(piece)

    def log_message(self, *_: Any) -> None:
        pass


@contextlib.contextmanager
def serving(archive: Archive, own_address: str, port: int, module_address: str) -> Iterator[Feed]:
    if not 0 <= port < 65536:
        raise InputError(Fault(f"there is no port {port}", "give one from 1 to 65535"))
    try:
        feed = Feed(archive, own_address, port, module_address)
    except OSError as error:
        message = f"cannot serve on {own_address}, port {port}: {error.strerror}"
        raise HostError(Fault(message, "name another with --serve-port")) from None
    with feed:
        threading.Thread(target=feed.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield feed
        finally:
            feed.shutdown()
