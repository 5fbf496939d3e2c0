"""The tables and vectors of FlatBuffers. A field goes by its position in the schema."""

from collections.abc import Iterator
from typing import Any

from edgeimg.models.formats.window import Corrupt, Window

_WIDTHS = {"B": 1, "i": 4, "I": 4, "f": 4, "q": 8}
_MAX_FIELDS = 16  # no later field is read


class Table:
    __slots__ = ("_offsets", "_start", "window")

    def __init__(self, window: Window, pointer: int) -> None:
        self.window = window
        self._start = pointer + window.number("I", pointer)
        layout = self._start - window.number("i", self._start)
        length = window.number("H", layout)
        if length < 4 or length % 2:
            raise Corrupt(f"there is no table at byte {self._start}")
        self._offsets = window.numbers("H", layout + 4, min(length // 2 - 2, _MAX_FIELDS))

    def _address(self, field: int) -> int | None:
        offset = self._offsets[field] if field < len(self._offsets) else 0
        return self._start + offset if offset else None

    def number(self, field: int, code: str, default: int = 0) -> int:
        address = self._address(field)
        return default if address is None else int(self.window.number(code, address))

    def table(self, field: int) -> "Table | None":
        address = self._address(field)
        return None if address is None else Table(self.window, address)

    def vector(self, field: int, code: str = "B") -> tuple[int, int]:
        """Where a vector's items start, and how many there are."""
        address = self._address(field)
        if address is None:
            return 0, 0
        start = address + self.window.number("I", address)
        count = self.window.number("I", start)
        self.window.check(start + 4, count * _WIDTHS[code])
        return start + 4, count

    def numbers(self, field: int, code: str, first: int | None = None) -> tuple[Any, ...]:
        start, count = self.vector(field, code)
        return self.window.numbers(code, start, count if first is None else min(count, first))

    def text(self, field: int) -> str:
        return self.window.text(*self.vector(field))

    def tables(self, field: int) -> Iterator["Table"]:
        start, count = self.vector(field, "I")
        return (Table(self.window, start + 4 * index) for index in range(count))
