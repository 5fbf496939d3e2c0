"""A saved log as clean text, cut into its runs."""

import codecs
import re
import stat
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

from edgeimg.errors import Fault, InputError, Where
from edgeimg.util.paths import where_is
from edgeimg.util.text import without_escapes

MAX_BYTES = 32 * 1024 * 1024
_MAX_LINE = 2000

# A serial console puts these in the middle of a program's line. The journal's lines have the
# same stamp, and then a program's name and number.
_KERNEL_LINE = re.compile(
    r"\[ *\d{1,7}\.\d{6}\] (?!\S+ \S+\[\d+\]: |INFO: |ERROR: |WARN(ING)?: |VERBOSE: ).*\n"
)
_START = re.compile(r"\bSTARTING!|\b(Loaded model) |Session creation time cost")
_COMMAND = re.compile(r"(\S*|\[.*\]|\S+@.*)[#$] .*\S")
_RESULT = re.compile(r"(?i)\btime\b|timings|latency|fail|fault|abort|killed")
_COMMAND_LINES = 6  # a command may be wrapped, and its program may say something first


def read_log(source: Path | BinaryIO) -> str:
    where = where_is(source) if isinstance(source, Path) else Where("standard input")
    try:
        if isinstance(source, Path):
            mode = source.stat().st_mode
            if not (stat.S_ISREG(mode) or stat.S_ISFIFO(mode)):
                raise InputError(Fault("this is not a file", "name a saved log", where))
            with source.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        else:
            data = source.read(MAX_BYTES + 1)
    except OSError as error:
        fault = Fault(f"cannot read it: {error.strerror}", "check the path", where)
        raise InputError(fault) from None
    if len(data) > MAX_BYTES:
        message = f"the log is larger than the limit of {MAX_BYTES // 2**20} MiB"
        raise InputError(Fault(message, "cut it down to the run", where))
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")


def cleaned(log: str) -> str:
    text = re.sub(r"\r*\n|\r", "\n", without_escapes(log).replace("\0", ""))
    lines = (line[:_MAX_LINE] for line in text.split("\n"))
    return _KERNEL_LINE.sub("", "\n".join(lines) + "\n")


def split_runs(log: str, settings: Sequence[str]) -> list[str]:
    """Each run's text. Its command line goes with it, as that may be all that names the engine.

    A line that matches one of `settings` counts as a command line too.
    """
    text, cuts, awaits_model, previous = cleaned(log), [], False, 0
    for start in _START.finditer(text):
        # benchmark_model prints both of its marks for one run.
        if not (start[1] and awaits_model):
            cuts.append(_start_of_command(text, start.start(), previous, settings))
        previous = start.end()
        awaits_model = start[0] == "STARTING!"
    return [text[start:end] for start, end in pairwise([0, *cuts[1:], len(text)])]


def _start_of_command(text: str, mark: int, previous_mark: int, settings: Sequence[str]) -> int:
    """The offset of the command line that comes before a run's first mark."""
    cut = end = text.rfind("\n", 0, mark) + 1
    left = _COMMAND_LINES
    while left and (start := text.rfind("\n", previous_mark, max(end - 1, 0)) + 1):
        line = text[start : end - 1]
        if _COMMAND.match(line) or any(re.search(setting, line) for setting in settings):
            cut, left = start, 1
        elif _RESULT.search(line):
            break
        else:
            left -= 1
        end = start
    return cut
