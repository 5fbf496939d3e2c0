"""How to use a board. This module is free of paramiko, so any command may import it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from edgeimg.ssh.options import SshOptions
from edgeimg.util.exports import check_arguments


@dataclass(frozen=True, kw_only=True)
class BoardOptions:
    """How `validate` and `bench` use a board."""

    ssh: SshOptions = SshOptions()
    threads: tuple[int, ...] = (1,)  # more than one thread has rebooted an i.MX 95
    runs: int | None = None  # the least number of timed inferences; each command has a default
    warmup: int = 5
    seconds: float = 300  # the limit for one program, and for the wait for a busy board
    performance: bool = False
    no_thermal_protection: bool = False
    verbose: bool = False
    delegate_options: Mapping[str, str] = field(default_factory=dict)
    on_progress: Callable[[str, str], None] = lambda host, text: None

    def __post_init__(self) -> None:
        check_arguments(BoardOptions.__annotations__, vars(self))
