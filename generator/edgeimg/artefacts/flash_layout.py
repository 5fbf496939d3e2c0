"""ST's FlashLayout: a table of the partitions to write, and of the file for each."""

import re
from pathlib import Path
from typing import NamedTuple

from edgeimg.errors import Fault, InputError, Where, quote
from edgeimg.util.files import read_text
from edgeimg.util.paths import where_is

ENDING = ".tsv"
# Narrow, because ST's script hands these names to eval.
PLAIN_PATH = re.compile(r"(?!.*\.\.)\w[\w.+/-]*", re.ASCII)


class Row(NamedTuple):
    name: str
    device: str | None  # None for what is only loaded into RAM
    offset: int | None  # None for a boot partition of an eMMC
    file: str | None  # from the deploy directory
    where: Where


def read(file: Path) -> list[Row]:
    rows = []
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not (cells := line.split()) or cells[0].startswith("#"):
            continue
        where = where_is(file, number)
        if len(cells) != 7:
            fix = "a FlashLayout has Opt, Id, Name, Type, IP, Offset and Binary"
            raise InputError(Fault(f"this line has {len(cells)} columns, and not 7", fix, where))
        options, _, name, _, device, offset, binary = cells
        if not PLAIN_PATH.fullmatch(binary):
            message = f"{quote(binary)} is not a plain path inside the deploy directory"
            raise InputError(Fault(message, "use letters, digits and + . _ / -", where))
        written_to = device if "P" in options and device != "none" else None
        content = None if binary == "none" or "E" in options else binary
        start = int(offset, 16) if re.fullmatch("0x[0-9a-fA-F]{1,16}", offset) else None
        rows.append(Row(name, written_to, start, content, where))
    return rows
