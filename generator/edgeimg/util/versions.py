"""Compares the versions that programs print, which need not follow PEP 440."""

import re


def version_key(version: str) -> tuple[int, ...]:
    """The leading dotted numbers of a version, for sorting. 2.16 and v2.16.0-rc1 are equal."""
    dotted = re.search(r"[0-9]{1,9}(\.[0-9]{1,9})*", version)
    numbers = [int(part) for part in dotted[0].split(".")] if dotted else []
    while numbers and not numbers[-1]:
        numbers.pop()
    return tuple(numbers)


def is_older(version: str, than: str) -> bool:
    return version_key(version) < version_key(than)
