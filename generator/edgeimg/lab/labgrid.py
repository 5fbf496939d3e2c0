"""A labgrid place, through labgrid's own client."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator

import yaml

from edgeimg.errors import Fault, HostError, InputError, Where, quote
from edgeimg.project.lab import PLACE
from edgeimg.util import process

COORDINATOR_VARIABLE = "LG_COORDINATOR"
REQUIREMENT = "labgrid>=26.0"
# These would have the client choose another place, or drive the board into a state.
_DROPPED_VARIABLES = ("LG_ENV", "LG_PLACE", "LG_STATE", "LG_INITIAL_STATE")
_SECONDS = 60


class Place:
    def __init__(self, name: str) -> None:
        if not PLACE.matches(name):
            raise InputError(Fault(f"{quote(name)} is not {PLACE.expects}", PLACE.fix))
        if not (coordinator := os.environ.get(COORDINATOR_VARIABLE)):
            fix = f"set {COORDINATOR_VARIABLE} to its HOST[:PORT]"
            raise InputError(Fault("labgrid's coordinator is not named", fix))
        install = f"install edgeimg's extra 'labgrid', or run: pip install '{REQUIREMENT}'"
        self._client = [process.find_program("labgrid-client", install), "-x", coordinator]
        self._coordinator, self.name = coordinator, name
        shown = self._ask("show", f"check {COORDINATOR_VARIABLE}, and 'labgrid-client places'")
        self._is_free = bool(re.search(r"(?m)^  acquired: None$", shown))
        # The client takes any part of a name, which may be another place's.
        title = re.search(r"(?m)^Place '(.*)':$", shown)
        aliases = re.search(r"(?m)^  aliases: (.*)$", shown)
        if not title or name not in (title[1], *(aliases[1].split(", ") if aliases else ())):
            fix = f"did you mean {quote(title[1])}?" if title else PLACE.fix
            raise InputError(Fault(f"labgrid has no place {quote(name)}", fix))
        self.name = title[1]

    @contextlib.contextmanager
    def acquired(self, on_notice: Callable[[str], None]) -> Iterator[None]:
        """Acquire a free place for the block. One that is yours or lent stays acquired."""
        busy = "try again once it is free"
        if not self._is_free:
            self._ask("env", busy)
            yield
            return
        self._ask("acquire", busy)
        try:
            on_notice(f"Acquired the labgrid place {self.name}.")
            yield
        finally:
            try:
                self._ask("release", f"run 'labgrid-client -p {self.name} release'")
            except HostError as error:
                on_notice(f"The place may still be acquired. {error}")

    def address(self) -> str:
        """USER@HOST:PORT of its one NetworkService."""
        # This text may hold the board's password, so no message quotes it.
        _, start, rest = self._ask("env", "check its exporter").partition("targets:")
        try:
            resources = yaml.safe_load(start + rest)["targets"][self.name]["resources"]
            found = [item["NetworkService"] for item in resources if "NetworkService" in item]
            hosts = [(item["username"], item["address"], item.get("port", 22)) for item in found]
        except (yaml.YAMLError, KeyError, TypeError):
            message = "labgrid-client describes the place in an unknown form"
            raise HostError(Fault(message, f"install '{REQUIREMENT}'", Where(self.name))) from None
        if len(hosts) != 1:
            count = f"{len(hosts)} NetworkServices" if hosts else "no NetworkService"
            fix = "have it match exactly one, or give the board a 'host' under 'lab:'"
            raise HostError(Fault(f"the place has {count}", fix, Where(self.name)))
        ((user, host, port),) = hosts
        return f"{user}@[{host}]:{port}" if ":" in host else f"{user}@{host}:{port}"

    def _ask(self, action: str, fix: str) -> str:
        kept = {name: text for name, text in os.environ.items() if name not in _DROPPED_VARIABLES}
        answer = process.status_and_output([*self._client, "-p", self.name, action], kept, _SECONDS)
        if answer is None:
            message = f"labgrid at {quote(self._coordinator)} did not answer in {_SECONDS} s"
            raise HostError(Fault(message, fix))
        status, output = answer
        if status:
            cause = output.rpartition("\n")[2].removeprefix("labgrid-client: error: ")
            raise HostError(Fault(f"labgrid: {cause or f'exit code {status}'}", fix))
        return output
