"""The wire format of Protocol Buffers. A field's bytes are read only when it is asked for."""

from collections.abc import Iterator

from edgeimg.models.formats.window import Corrupt, Window

_VARINT, _SPAN = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}
_MESSAGE_COST = 10  # in reads; an empty message takes two bytes, and far more memory

Span = tuple[int, int]  # start and length


def _varint(window: Window, start: int) -> tuple[int, int]:
    """The signed varint at `start`, and the offset after it."""
    value = 0
    for index, byte in enumerate(window.take(start, min(10, window.size - start))):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return (value + 2**63) % 2**64 - 2**63, start + index + 1
    raise Corrupt(f"the number at byte {start} has no end")


class Message:
    __slots__ = ("_fields", "window")

    def __init__(self, window: Window, span: Span) -> None:
        self.window = window
        window.spend(_MESSAGE_COST)
        self._fields: dict[int, list[int | Span]] = {}
        offset, end = span[0], sum(span)
        while offset < end:
            tag, offset = _varint(window, offset)
            value: int | Span
            if tag < 8 or tag & 7 not in (_VARINT, _SPAN, *_FIXED_BYTES):
                raise Corrupt(f"there is no field before byte {offset}")
            if tag & 7 == _VARINT:
                value, offset = _varint(window, offset)
            else:
                fixed = _FIXED_BYTES.get(tag & 7)
                length, offset = (fixed, offset) if fixed else _varint(window, offset)
                window.check(offset, length := length % 2**64)
                value, offset = (offset, length), offset + length
            self._fields.setdefault(tag >> 3, []).append(value)
        if offset > end:
            raise Corrupt(f"a field runs past its message, to byte {offset}")

    def spans(self, field: int) -> list[Span]:
        return [value for value in self._fields.get(field, ()) if isinstance(value, tuple)]

    def messages(self, field: int) -> Iterator["Message"]:
        return (Message(self.window, span) for span in self.spans(field))

    def message(self, *path: int) -> "Message | None":
        """The message at the end of a path of fields."""
        found = next(self.messages(path[0]), None)
        return found.message(*path[1:]) if found and path[1:] else found

    def texts(self, field: int) -> list[str]:
        return [self.window.text(*span) for span in self.spans(field)]

    def text(self, field: int) -> str:
        return next(iter(self.texts(field)), "")

    def numbers(self, field: int) -> list[int]:
        """A repeated integer, packed or not."""
        found = []
        for value in self._fields.get(field, ()):
            if isinstance(value, int):
                found.append(value)
                continue
            offset, end = value[0], sum(value)
            while offset < end:
                number, offset = _varint(self.window, offset)
                found.append(number)
        return found

    def number(self, field: int) -> int:
        return next(iter(self.numbers(field)), 0)
