"""Lists of names, placeholders, and the text that programs print."""

import re
from collections.abc import Iterable

Names = tuple[str, ...]

_ESCAPES = re.compile(r"\x1b(\[[0-9;?]*[ -/]*[@-~]|\][^\x07\n]*\x07)")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def unique(words: Iterable[str]) -> Names:
    return tuple(dict.fromkeys(words))


def fill(template: str, /, **values: str) -> str:
    """Replace each {name} that has a value. Other braces stay, and a value is not filled again."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def without_escapes(text: str) -> str:
    """The text without a terminal's colour, cursor and title sequences."""
    return _ESCAPES.sub("", text)


def printable(text: str) -> str:
    """The text without escape sequences, and without control characters but tab and newline."""
    return _CONTROLS.sub("", without_escapes(text))
