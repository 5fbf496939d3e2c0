"""Text and figures as every report shows them."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from edgeimg.results.record import Run
from edgeimg.util.text import without_escapes

NO_FIGURE = "-"

# What XML forbids, what a terminal obeys, and what reverses the text around it.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def plain(text: str) -> str:
    """The text without colours, and with every other control character spelled out."""
    text = text.replace("\x1b]", r"\x1b]")  # a title sequence holds text, which a report keeps
    text = without_escapes(text).replace("\r\n", "\n").replace("\r", "\n")
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(plain(text).split())


def shortened(log: str, limit: int) -> str:
    """A long log's start, which names the delegate, and its end, which has the times or a crash."""
    if len(log) <= limit:
        return log
    gap = f"[{len(log) - limit} characters left out; the stored result has them]"
    return f"{log[: limit // 2]}\n{gap}\n{log[-limit // 2 :]}"


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number on each repeat."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def why_not_ok(run: Run) -> str:
    return " ".join(run.reasons) or f"Its placement is '{run.placement}'."


def run_name(run: Run) -> str:
    return f"{run.model} on {run.route}, {counted(run.threads, 'thread')}"


def milliseconds(microseconds: float | None) -> str:
    """A time in milliseconds, with three significant digits."""
    if microseconds is None:
        return NO_FIGURE
    value = microseconds / 1000
    decimals = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:.{min(max(decimals, 0), 6)}f} ms"


def factor(ratio: float | None) -> str:
    return NO_FIGURE if ratio is None else f"{ratio:.{1 if ratio >= 10 else 2}f}x"


def percent(share: float) -> str:
    """A share in percent, which is never rounded to 0% or to 100%."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"
