"""Lays a board's settings over the project's: scalars win, maps merge, lists extend."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from edgeimg.errors import Fault, quote, suggest
from edgeimg.project.formats import BuildSettings, ExtraLayer, Removals, Settings
from edgeimg.schema.document import where_of

ALL_RUNTIMES = "*"
_ANY_CASE = ("accept_licenses", "features", "runtimes")


def merge(shared: Settings, own: Settings, defaults: Settings, faults: list[Fault]) -> Settings:
    """One board's settings. `xnnpack` comes out as a map, in which "*" stands for the rest."""
    values: dict[str, Any] = {}
    for name in (field.name for field in fields(Settings)):
        below, above = getattr(shared, name), getattr(own, name)
        if name == "xnnpack":
            both = {**_by_runtime(below), **_by_runtime(above)}
            values[name] = _by_runtime(above) if isinstance(above, bool) else both
        elif isinstance(above, BuildSettings):
            given = {key: value for key, value in vars(above).items() if value is not None}
            values[name] = replace(below, **given)
        elif isinstance(above, Mapping):
            values[name] = {**below, **above}
        elif isinstance(above, tuple):
            values[name] = below + above or getattr(defaults, name)
        else:
            values[name] = above or below or getattr(defaults, name)

    for name in (field.name for field in fields(Removals)):
        labels = [_label(name, entry) for entry in values[name]]
        # A top-level removal may be meant for another board; a board's own must match.
        for unwanted in getattr(own.remove, name):
            if _label(name, unwanted) not in labels:
                shown = "this entry" if name == "local_conf" else quote(unwanted)
                fix = "copy it exactly" if name == "local_conf" else suggest(unwanted, labels)
                message = f"cannot remove {shown}: it is not in '{name}'"
                faults.append(Fault(message, fix, where_of(unwanted)))
        removed = {
            _label(name, entry) for of in (shared, own) for entry in getattr(of.remove, name)
        }
        values[name] = tuple(entry for entry in values[name] if _label(name, entry) not in removed)
    return Settings(**values)


def _by_runtime(xnnpack: bool | Mapping[str, bool] | None) -> Mapping[str, bool]:
    return {ALL_RUNTIMES: xnnpack} if isinstance(xnnpack, bool) else xnnpack or {}


def _label(list_name: str, entry: str | ExtraLayer) -> str:
    if isinstance(entry, ExtraLayer):
        return entry.path or entry.url or entry.repo or ""
    return entry.lower() if list_name in _ANY_CASE else entry.strip()
