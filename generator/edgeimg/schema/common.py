"""The lists, maps and records that project and board files share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from edgeimg.errors import Fault, Where, quote
from edgeimg.schema.document import Node, located, where_of
from edgeimg.schema.fields import Converted, Field, ListOf, MapOf, Record, Version, key, mapped
from edgeimg.schema.patterns import COMMIT, GIT_REF, GIT_URL, ID, LINE, PACKAGE

VERSION = Version(1)
# A name in any letter case, for a choice that only the code which uses it can check.
KEYWORD = mapped(ID, lambda name: located(name.lower(), name.where))

# `extends` joins lists, so a file may repeat a name that it inherits.
IDS = ListOf(ID, drop_repeats=True)
PACKAGES = ListOf(PACKAGE, drop_repeats=True)
TEXTS = ListOf(LINE)
VALUES = MapOf(ID, LINE)


def named(record: type) -> MapOf:
    """A map from names to records."""
    return MapOf(ID, Record(record))


@dataclass(frozen=True, kw_only=True)
class GitSource:
    url: str | None = key(GIT_URL, "A git repository.", None)
    commit: str | None = key(COMMIT, "With url: the commit to use.", None)
    tag: str | None = key(GIT_REF, "With url: the tag to use.", None)
    branch: str | None = key(GIT_REF, "With url: the branch. Alone, it floats until locked.", None)

    @property
    def refs(self) -> list[str]:
        """Which of the keys `branch`, `tag` and `commit` are set."""
        return [name for name in ("branch", "tag", "commit") if getattr(self, name)]


def distinct(group: Field, noun: str, plain: Callable[[str], str], fix: str) -> Converted:
    """A map, or a list of named entries, in which no two names have the same `plain` form."""

    def check(entries: Any, node: Node, faults: list[Fault]) -> Any:
        seen: dict[str, str] = {}
        for name in entries if isinstance(entries, dict) else (entry.name for entry in entries):
            if first := seen.get(plain(name)):
                message = f"the {noun} {quote(first)} and {quote(name)} are one name"
                faults.append(Fault(message, fix, where_of(name)))
            seen.setdefault(plain(name), name)
        return entries

    return Converted(group, check)


@dataclass(frozen=True, kw_only=True)
class Located:
    """A record that knows the line of each key that was given."""

    places: Mapping[str, Where] = field(default_factory=dict, compare=False)
