"""The shape of an answer: each path into it, with the kinds of value that are found there.

In a path, `.name` is an attribute, or a field of JSON; `['name']` is a key; `[]` is each entry.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from compatibility.surface import attributes_of

_STEP = re.compile(r"\.(\w+)|\['(.*?)'\]|\[\]")
_ABSENT = object()
# What these lists hold depends on the host, or on advice that a release may drop.
_MAY_BE_EMPTY = re.compile(r"(warnings|notes|not_known|media|uses|partitions)('\])?\[\]")
_KINDS = {
    "null": type(None),
    "boolean": bool,
    "integer": int,
    "number": float,
    "text": str,
    "bytes": bytes,
    "path": PurePath,
    "map": Mapping,
    "list": Sequence,
}


def _kind(value):
    if value is _ABSENT:
        return "absent"
    if hasattr(value, "_fields"):
        return "object"
    return next((name for name, kind in _KINDS.items() if isinstance(value, kind)), "object")


def paths(value, is_json, path=""):
    if path:
        yield path
    if (kind := _kind(value)) == "map":
        for key, each in value.items():
            step = f".{key}" if is_json and key.isidentifier() else f"['{key}']"
            yield from paths(each, is_json, path + step)
    elif kind == "list":
        for each in value:
            yield from paths(each, is_json, f"{path}[]")
    elif kind == "object":
        for name in attributes_of(type(value)):
            yield from paths(getattr(value, name), is_json, f"{path}.{name}")


def kinds(value, path, is_json):
    found = [value]
    for step in _STEP.finditer(path):
        name, key = step.groups()
        found = [each for each in found if each is not None and each is not _ABSENT]
        if step[0] == "[]":
            found = [entry for each in found if _kind(each) == "list" for entry in each]
        elif name and not is_json:
            found = [getattr(each, name, _ABSENT) for each in found]
        else:
            maps = (each for each in found if isinstance(each, Mapping))
            found = [each.get(name or key, _ABSENT) for each in maps]
    return set(map(_kind, found))


def describe(value, is_json, only=None):
    wanted = dict.fromkeys(only or paths(value, is_json))
    return {path: " ".join(sorted(kinds(value, path, is_json))) for path in wanted}


def broken(shape, value, is_json):
    """Each path of a recorded shape that a program could no longer read as it did."""
    for path, names in shape.items():
        old, new = set(names.split()), kinds(value, path, is_json)
        if not new and _MAY_BE_EMPTY.search(path):
            continue
        allowed = old | ({"integer"} if "number" in old else set())
        if "object" in old or old <= {"null", "absent"}:  # its kind was not promised, or not seen
            allowed |= {*_KINDS, "object"} - {"null"}
        if not new - {"absent"}:
            yield f"{path} is gone"
        elif new - allowed or (new == {"null"} and old - {"null", "absent"}):
            yield f"{path} was {names}, and is {' '.join(sorted(new))}"
