"""Checks that are named by the table that lists them, so that no list of names is kept by hand."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

from edgeimg.checks import Check, not_passing
from edgeimg.errors import Fault, Rejected

T = TypeVar("T")
# The checks of one kind, each with its subject, such as a package's name, or with "".
Claims = Iterator[tuple[str, Check]]
ClaimTable = Mapping[str, Callable[[T], Claims]]  # by kind

passed = partial(Check, "", "pass")
failed = partial(Check, "", "fail")
skipped = partial(Check, "", "skip")
unknown = partial(Check, "", "unknown")
warning = partial(Check, "", "warning")


def named(check: Check, kind: str, subject: str = "") -> Check:
    return replace(check, name=f"{kind}:{subject}" if subject else kind)


def run_claims(table: ClaimTable[T], argument: T) -> Iterator[Check]:
    for kind, claims in table.items():
        yield from (named(check, kind, subject) for subject, check in claims(argument))


def refuse_unless_passed(checks: Iterable[Check]) -> None:
    if faults := [Fault(check.detail, check.fix) for check in not_passing(checks)]:
        raise Rejected(*faults)
