"""What each export of the library does with its arguments and its errors."""

import functools
import inspect
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import ParamSpec, TypeVar, get_args, get_origin

from edgeimg.errors import Fault, InputError, wrap_os_errors

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")
_LISTS = (Collection, Iterable, Sequence, tuple)


def exported(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Check a function's arguments against its annotations, and wrap its OSErrors."""

    @functools.wraps(function)
    def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        given = inspect.signature(function).bind(*args, **kwargs).arguments
        check_arguments(function.__annotations__, given)
        with wrap_os_errors():
            return function(*args, **kwargs)

    return call


def check_arguments(hints: Mapping[str, object], given: Mapping[str, object]) -> None:
    """Refuse a path with a NUL, and one value for a list, since text would be read as letters."""
    for name, value in given.items():
        hint, is_one = hints.get(name), isinstance(value, str) or not isinstance(value, Iterable)
        if get_origin(hint) in _LISTS and is_one and value:
            raise InputError(Fault(f"'{name}' is a single value", f"give a list of {name}"))
        if os.PathLike[str] in get_args(hint) and "\0" in str(value):
            raise InputError(Fault(f"the path in '{name}' holds a NUL character", "take it out"))
