"""`--lab` and `--labgrid-place`, which stand in for `--host`."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click

from edgeimg.cli.common import options, output
from edgeimg.cli.common.options import flag
from edgeimg.ssh.options import SshOptions
from edgeimg.util.text import Names

flags = options.together(
    flag("--lab NAME", "A board of the project's 'lab:'.", name="labs", multiple=True),
    flag(
        "--labgrid-place NAME",
        "Acquire this labgrid place, and take the board's address from it.",
        name="places",
        multiple=True,
    ),
)


class HeldBoards(NamedTuple):
    """The boards of one command, and what their entries under `lab:` say."""

    hosts: Names
    host_key_aliases: dict[str, str]
    machines: Names
    allow_unknown: Names = ()

    def with_host_keys(self, over_ssh: SshOptions) -> SshOptions:
        return replace(over_ssh, host_key_aliases=self.host_key_aliases)


def hold_boards(
    hosts: Names, labs: Names, places: Names, config: Path | None = None, machines: Names = ()
) -> HeldBoards:
    """Resolve --host, --lab and --labgrid-place. Each board is held until the command ends."""
    if sum(map(bool, (hosts, labs, places))) != 1:
        raise click.UsageError("Give either --host, --lab or --labgrid-place.")
    if hosts:
        return HeldBoards(hosts, {}, machines)
    if len({name.lower() for name in labs + places}) < len(labs + places):
        raise click.UsageError("A board is named twice.")
    if labs and machines:
        raise click.UsageError("--lab takes no --machine: the board's entry names it.")
    from edgeimg.lab.holding import hold_place, hold_station
    from edgeimg.lab.stations import find_station

    stations = [find_station(config, name) for name in labs]
    keep = click.get_current_context().with_resource
    held = [keep(hold_station(station, output.status)) for station in stations]
    held += [keep(hold_place(name, output.status)) for name in places]
    # One result has one list, and what one board excuses must not cover another.
    excused = [set(station.entry.allow_unknown) for station in stations] or [set()]
    return HeldBoards(
        tuple(board.host for board in held),
        {board.host: board.host_key_alias for board in held},
        machines or tuple(station.machine for station in stations),
        tuple(sorted(set.intersection(*excused))),
    )
