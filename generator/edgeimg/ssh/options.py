"""How to reach a board. This module is free of paramiko, so any command may import it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from edgeimg.util.exports import check_arguments
from edgeimg.util.paths import StrPath

PASSWORD_VARIABLE = "EDGEIMG_SSH_PASSWORD"
SUDO_PASSWORD_VARIABLE = "EDGEIMG_SUDO_PASSWORD"


@dataclass(frozen=True, kw_only=True)
class SshOptions:
    identities: tuple[StrPath, ...] = ()  # private keys, tried before all others
    config: StrPath | None = None  # instead of ~/.ssh/config
    new_host_key: bool = False  # the board was reflashed; never applies to a jump host
    # By address as it is given: the name of its key in known_hosts, as HostKeyAlias would set it.
    host_key_aliases: Mapping[str, str] = field(default_factory=dict, hash=False)
    wait_seconds: float = 0  # how long to keep trying a board that is still booting
    ask_secret: Callable[[str], str] | None = None  # prompt in, password out; None never asks
    on_notice: Callable[[str], None] = lambda _: None

    def __post_init__(self) -> None:
        check_arguments(SshOptions.__annotations__, vars(self))
