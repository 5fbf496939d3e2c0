"""`--debug`, which prints the library's debug log on stderr."""

import logging

import click

from edgeimg.cli.common.options import flag
from edgeimg.util.debug_log import LOGGER


def _start(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not LOGGER.handlers:
        handler, level = logging.StreamHandler(), LOGGER.level
        handler.setFormatter(logging.Formatter("debug: %(asctime)s %(message)s"))
        LOGGER.addHandler(handler)
        LOGGER.setLevel(logging.DEBUG)
        context.find_root().call_on_close(lambda: LOGGER.removeHandler(handler))
        context.find_root().call_on_close(lambda: LOGGER.setLevel(level))


option = flag(
    "--debug",
    "Log each program and remote command.",
    envvar="EDGEIMG_DEBUG",
    show_envvar=True,  # so that the error for a wrong value names the variable
    expose_value=False,
    callback=_start,
)


def accepted_by(command: click.Command) -> click.Command:
    """Add the flag to a command and its subcommands, so that it may stand after their names."""
    if not any(parameter.name == "debug" for parameter in command.params):
        option(command)
        for subcommand in getattr(command, "commands", {}).values():
            accepted_by(subcommand)
    return command
