"""The flags of every command that reaches a board over SSH."""

import math
import sys
import threading
from pathlib import Path

import click

from edgeimg.cli.common import options, output
from edgeimg.cli.common.options import flag, repeated_flag
from edgeimg.ssh.options import SshOptions

HOST = "[USER@]HOST[:PORT]"
_PROMPTING = threading.Lock()  # boards are reached in parallel, and there is one terminal


def ssh_options(
    identities: tuple[Path, ...] = (),
    ssh_config: Path | None = None,
    new_host_key: bool = False,
    wait: float = 0,
) -> SshOptions:
    """Options that print the notices, and ask for passwords where someone can answer."""
    if math.isnan(wait):
        raise click.UsageError("--wait takes a number of seconds.")
    return SshOptions(
        identities=identities,
        config=ssh_config,
        new_host_key=new_host_key,
        wait_seconds=wait,
        ask_secret=_ask_secret if has_terminal() else None,
        on_notice=output.status,
    )


# Each command declares --host itself, since some take one board and some several.
flags = options.grouped(
    "over_ssh",
    ssh_options,
    repeated_flag("-i --identity FILE", "A private key for the board", name="identities"),
    flag("--ssh-config FILE", "Read this, not ~/.ssh/config."),
    flag("--new-host-key", "The board was reflashed: replace its host key."),
    flag(
        "--wait SECONDS",
        "Keep trying for this long while the board boots.",
        click.FloatRange(0, 86_400),
        default=0,
    ),
)


def same_flags(given: SshOptions) -> dict[str, object]:
    """The flags with which a next command reaches the same board."""
    return {"-i": tuple(given.identities), "--ssh-config": given.config}


def has_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def _ask_secret(prompt: str) -> str:
    with _PROMPTING:
        return str(click.prompt(prompt, default="", show_default=False, hide_input=True, err=True))
