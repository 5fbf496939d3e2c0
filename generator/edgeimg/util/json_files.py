"""The one reader of edgeimg's versioned JSON files. It holds each value to its declared type."""

import functools
import json
import typing
from dataclasses import MISSING, dataclass, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Generic, Literal, NoReturn, TypeVar, Union

from edgeimg.errors import Fault, InputError, Where, quote
from edgeimg.util.files import read_bytes
from edgeimg.util.paths import where_is

T = TypeVar("T")
# Annotated[float, SIGNED] may be negative. Annotated[str, PATTERN] must match a schema pattern.
SIGNED = "signed"
_MAX_NUMBER = 1e15  # far above any figure, and safe to square
_TYPE_NAMES = {str: "text", bool: "true or false", list: "a list", dict: "an object"}


class _WrongField(Exception):
    """Its text names the field and what is wrong with it."""


@dataclass(frozen=True)
class JsonFormat(Generic[T]):
    """A kind of file. Keys that `record` lacks are skipped, so a version can gain some."""

    record: type[T]  # a dataclass, a NamedTuple or a TypedDict
    title: str  # such as "a manifest"
    fix: str  # for a damaged file
    version: int = 1
    max_bytes: int = 64 * 2**20

    def read(self, path: Path) -> T:
        return self.parse(read_bytes(path, self.max_bytes), where_is(path))

    def parse(self, data: bytes | str, where: Where) -> T:
        return self.convert(self.decode(data, where), where)

    def decode(self, data: bytes | str, where: Where) -> dict[str, Any]:
        """The JSON object, of which only the version has been checked."""
        try:
            content = json.loads(data)  # given bytes, it knows UTF-16 and byte order marks
        except json.JSONDecodeError as error:
            cause = f"this is not JSON ({error.msg})" if error.doc.strip() else "the file is empty"
            self.refuse(cause, where._replace(line=error.lineno))
        except UnicodeDecodeError:
            fault = Fault("the text is neither UTF-8 nor UTF-16", "save the file as UTF-8", where)
            raise InputError(fault) from None
        except RecursionError:
            self.refuse(f"this is not {self.title}: it is nested too deeply", where)
        except ValueError:
            self.refuse(f"this is not {self.title}: a number is too long", where)
        if not isinstance(content, dict) or "version" not in content:
            self.refuse(f"this is not {self.title}: it has no version", where)
        if type(version := content["version"]) is int and version > self.version:
            cause = f"it has version {version}, and this edgeimg reads only version {self.version}"
            raise InputError(Fault(cause, "upgrade edgeimg", where))
        return content

    def convert(self, content: dict[str, Any], where: Where) -> T:
        try:
            if type(version := content["version"]) is not int or version != self.version:
                _wrong("version", str(self.version), version)
            record: T = _record(self.record, content, "")
        except _WrongField as wrong:
            self.refuse(f"this file is damaged: {wrong}", where)
        return record

    def refuse(self, cause: str, where: Where) -> NoReturn:
        raise InputError(Fault(cause, self.fix, where)) from None


@functools.cache
def _layout(record: Any) -> tuple[dict[str, Any], set[str]]:
    """The type of each field of a record, and the fields that have no default."""
    hints = typing.get_type_hints(record, include_extras=True)
    if is_dataclass(record):
        return hints, {f.name for f in fields(record) if f.default is f.default_factory is MISSING}
    if typing.is_typeddict(record):
        return hints, set(record.__required_keys__)
    return hints, hints.keys() - record._field_defaults.keys()


def _record(record: Any, content: Any, key: str) -> Any:
    _expect(dict, content, key)
    hints, required = _layout(record)
    values = {}
    for name, hint in hints.items():
        inner_key = f"{key}.{name}" if key else name
        if name in content:
            values[name] = _value(hint, content[name], inner_key)
        elif name in required:
            raise _WrongField(f"{inner_key} is missing")
    return record(**values)


def _value(hint: Any, value: Any, key: str) -> Any:
    if hint is Any:
        return value
    if hint in (str, bool):
        return _expect(hint, value, key)
    if hint in (int, float):
        return _number(hint, value, key, signed=False)
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in (Union, UnionType):
        return None if value is None else _value(inner[0], value, key)
    if origin in (tuple, list):
        items = enumerate(_expect(list, value, key))
        return origin(_value(inner[0], item, f"{key}[{number}]") for number, item in items)
    if origin is dict:
        pairs = _expect(dict, value, key).items()
        return {name: _value(inner[1], item, f"{key}[{quote(name)}]") for name, item in pairs}
    if origin is Literal:
        return value if value in inner else _wrong(key, f"one of {', '.join(inner)}", value)
    if origin is Annotated and inner[1] is SIGNED:
        return _number(inner[0], value, key, signed=True)
    if origin is Annotated:
        matches = inner[1].matches(_expect(str, value, key))
        return value if matches else _wrong(key, inner[1].expects, value)
    return _record(hint, value, key)


def _number(hint: type, value: Any, key: str, *, signed: bool) -> Any:
    if type(value) not in (int, float):
        _wrong(key, "a number", value)
    if not abs(value) < _MAX_NUMBER:  # NaN ends here too
        _wrong(key, f"a number below {_MAX_NUMBER:g}", value)
    if value < 0 and not signed:
        _wrong(key, "0 or more", value)
    if hint is int and value != int(value):
        _wrong(key, "a whole number", value)
    return hint(value)


def _expect(kind: type, value: Any, key: str) -> Any:
    return value if type(value) is kind else _wrong(key, _TYPE_NAMES[kind], value)


def _wrong(key: str, wanted: str, value: Any) -> NoReturn:
    if isinstance(value, list | dict):
        found = _TYPE_NAMES[type(value)]
    else:
        found = quote(value) if isinstance(value, str) else json.dumps(value)[:40]
    raise _WrongField(f"{key} must be {wanted}, and is {found}")
