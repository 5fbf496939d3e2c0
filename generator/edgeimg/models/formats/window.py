"""Reads from an untrusted file, within its bounds and a limit on the number of reads."""

import mmap
import struct
from typing import Any

FileData = bytes | mmap.mmap

MAX_READS = 3_000_000
MAX_ENDS = 4096  # inputs and outputs
MAX_RANK = 32
MAX_NAME_BYTES = 1024

_LAYOUTS = {code: struct.Struct("<" + code) for code in "bBHiIqQf"}
# The kernel maps a page's neighbours along with it, up to a huge page.
_REGION_BITS = 21
_MAX_REGIONS = 12


class Corrupt(Exception):
    """The file contradicts its format."""


class TooLarge(Exception):
    """The file is past a limit."""


class Window:
    """A file's bytes, of which only a few regions stay in memory."""

    def __init__(self, data: FileData) -> None:
        self.size = len(data)
        self._data = data
        self._reads = 0
        self._regions: set[int] = set()

    def check(self, start: int, length: int) -> None:
        if start < 0 or start + length > self.size:
            raise Corrupt(f"it points to byte {start + length}, but has {self.size}")

    def spend(self, reads: int) -> None:
        # A small file can point at one large table many times, so its size bounds nothing.
        self._reads += reads
        if self._reads > MAX_READS:
            raise TooLarge(f"a graph of more than {MAX_READS} values")

    def take(self, start: int, length: int, cost: int = 1) -> bytes:
        self.check(start, length)
        self.spend(cost)
        self._regions.add(start >> _REGION_BITS)
        # Tables lie between the weights, so reading them all would keep the whole file resident.
        if len(self._regions) > _MAX_REGIONS and isinstance(self._data, mmap.mmap):
            self._data.madvise(mmap.MADV_DONTNEED)
            self._regions = {start >> _REGION_BITS}
        return self._data[start : start + length]

    def number(self, code: str, start: int) -> Any:
        """One little-endian value, by its letter in `struct`."""
        layout = _LAYOUTS[code]
        return layout.unpack(self.take(start, layout.size))[0]

    def numbers(self, code: str, start: int, count: int) -> tuple[Any, ...]:
        data = self.take(start, count * _LAYOUTS[code].size, count)
        return struct.unpack(f"<{count}{code}", data)

    def text(self, start: int, length: int) -> str:
        """A name, with blanks for the characters that are not safe to print."""
        self.check(start, length)
        length = min(length, MAX_NAME_BYTES)
        text = self.take(start, length, 1 + length // 16).decode(errors="replace")
        return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
