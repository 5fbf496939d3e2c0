"""Runs a compiler or a quantizer in a temporary directory."""

import math
import os
import tempfile
from collections import deque
from pathlib import Path

from edgeimg.errors import Fault, InputError
from edgeimg.util import process


def run_program(
    command: list[str], seconds: float, inputs: dict[str, bytes], output: str = ""
) -> tuple[int, list[str], bytes]:
    """Run a program beside the files `inputs`. Gives its exit code, log and file `output`."""
    if not 0 < seconds < math.inf:
        raise InputError(Fault(f"the time limit cannot be {seconds}", "give seconds above 0"))
    log: deque[str] = deque(maxlen=100)
    with tempfile.TemporaryDirectory(prefix="edgeimg-") as temporary:
        cwd, written = Path(temporary), Path(temporary, output)
        for name, data in inputs.items():
            (cwd / name).write_bytes(data)
        code = process.stream(command, cwd=cwd, env=os.environ, seconds=seconds, on_line=log.append)
        return code, list(log), written.read_bytes() if written.is_file() else b""


def log_tail(log: list[str]) -> str:
    """The end of a program's output, indented to follow an error message."""
    return "".join(f"\n    {line[:200]}" for line in log[-12:] if line.strip())
