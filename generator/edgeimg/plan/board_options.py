"""Chooses the values of the project keys that the catalog declares under `options`."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from edgeimg.catalog.bundles import Alternative, Option
from edgeimg.catalog.loader import look_up
from edgeimg.errors import Fault, InputError, collecting
from edgeimg.project import Settings
from edgeimg.project.formats import FIXED_KEYS
from edgeimg.schema.document import where_of


class Chosen(NamedTuple):
    value: str
    alternative: Alternative


def choose(
    options: Mapping[str, Option],
    settings: Settings,
    own: Settings,
    owner: str,
    faults: list[Fault],
) -> dict[str, Chosen]:
    """A value for each of a board's options. An option can need only those before it."""
    for name in own.options:
        if name not in map(str.lower, options):
            message = f"{owner} has no use for '{name}'"
            faults.append(Fault(message, "take it out", own.places[name]))

    chosen: dict[str, Chosen] = {}
    for name, option in options.items():
        value, typed = _default(name, option, chosen), settings.options.get(name.lower())
        if typed is not None:
            with collecting(faults):
                text = str(typed).lower() if isinstance(typed, bool) else typed
                value = look_up(text, option.values, name, owner)
        alternative = option.values[value]
        if unmet := _unmet(alternative, chosen):
            message = f"{name}: {value} needs {unmet}. {alternative.needs_because}".strip()
            possible = " or ".join(_possible(option, chosen))
            fix = f"set {unmet}, or choose {possible}" if possible else f"set {unmet}"
            faults.append(Fault(message, fix, settings.places.get(name)))
        chosen[str(name)] = Chosen(value, alternative)
        for provided in settings.providers:
            if provided in alternative.providers:
                message = f"'{name}' picks the provider of {provided}"
                faults.append(Fault(message, f"set '{name}' instead", where_of(provided)))
    return chosen


def _default(name: str, option: Option, chosen: Mapping[str, Chosen]) -> str:
    if name.lower() in FIXED_KEYS:
        message = f"the project file already has a key '{name}'"
        raise InputError(Fault(message, "give the option another name", where_of(name)))
    defaults = [look_up(value, option.values, "value", name) for value in option.default]
    if not defaults:
        message = f"the option '{name}' has no default"
        raise InputError(Fault(message, "list a value under 'default'", where_of(name)))
    return next((value for value in defaults if value in _possible(option, chosen)), defaults[-1])


def _possible(option: Option, chosen: Mapping[str, Chosen]) -> list[str]:
    return [value for value in option.values if not _unmet(option.values[value], chosen)]


def _unmet(alternative: Alternative, chosen: Mapping[str, Chosen]) -> str:
    return " and ".join(
        f"'{name}: {value}'"
        for name, value in alternative.needs.items()
        if name not in chosen or chosen[name].value != value
    )


def wrong_machine(chosen: Mapping[str, Chosen], machine: str) -> Iterator[Fault]:
    for name, (value, alternative) in chosen.items():
        if (starts := alternative.machine_starts) and not machine.startswith(starts):
            message = f"{name}: {value} builds for {machine}, but leaves its firmware out"
            fix = f"give the MACHINE a name that starts with {' or '.join(starts)}"
            yield Fault(message, fix, where_of(machine))


def how_to_enable(accelerator: str, name: str, option: Option) -> str:
    """The settings under which an option leaves an accelerator in use."""
    for value, alternative in option.values.items():
        if accelerator not in alternative.idles:
            wanted = {**alternative.needs, name: value}
            return "set " + " and ".join(f"'{key}: {text}'" for key, text in wanted.items())
    return ""
