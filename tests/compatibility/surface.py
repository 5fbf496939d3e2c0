"""Describes the commands, the library, the project file's keys and the boards as plain data."""

import dataclasses
import inspect
from pathlib import PurePath

import click

import edgeimg
from edgeimg.cli import cli

OPAQUE = "<any>"  # a default that plain data cannot hold, such as a function
PLAN = ["manifest", "tree", "kas_file", "notes", "warnings"]
# Programs get these from one function and hand them to the next, and never construct them.
RECEIVED = {
    "Changes",
    "FlashJob",
    "Image",
    "Installation",
    "Pipeline",
    "Plan",
    "Stick",
    "Subject",
    "Target",
    "ToolCall",
}


def plain(value):
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, tuple | list):
        return [plain(each) for each in value]
    return value if isinstance(value, str | int | float | None) else OPAQUE


def find_command(line):
    """The command that a line such as 'edgeimg model inspect' names, or None."""
    command = cli
    for word in line.split()[1:]:
        if not isinstance(command, click.Group):
            return None
        command = command.get_command(click.Context(command), word)
    return command


def inputs_of(command):
    """Its flags by each spelling, and its arguments by position."""
    context = click.Context(command, parent=click.Context(cli, **cli.context_settings))
    parameters = command.get_params(context)
    arguments = (each for each in parameters if isinstance(each, click.Argument))
    found = {f"argument {number}": each for number, each in enumerate(arguments, 1)}
    for each in parameters:
        if isinstance(each, click.Option):
            found |= dict.fromkeys([*each.opts, *each.secondary_opts], each)
    return found


def describe_input(parameter):
    is_switch = isinstance(parameter, click.Option) and (parameter.is_flag or parameter.count)
    default = plain(parameter.to_info_dict()["default"])
    is_unset = default is False or default in (None, [], OPAQUE)
    names = parameter.envvar or []
    facts = {
        "values": 0 if is_switch else max(parameter.nargs, 1),
        "multiple": parameter.multiple or parameter.nargs == -1,
        "required": parameter.required,
        "default": None if is_unset else default,
        "variables": [names] if isinstance(names, str) else list(names),
        "accepts": _choices_and_limits(parameter.type),
    }
    return {name: fact for name, fact in facts.items() if not (fact is False or fact in (None, []))}


def _choices_and_limits(kind):
    if isinstance(kind, click.Choice):
        return [*kind.choices, *([] if kind.case_sensitive else [kind.choices[0].upper()])]
    if isinstance(kind, click.IntRange | click.FloatRange):
        ends = [(kind.min, kind.min_open), (kind.max, kind.max_open)]
        return [str(end) for end, is_open in ends if end is not None and not is_open]
    return []


def commands(line="edgeimg"):
    command, described = find_command(line), {}
    for name, each in inputs_of(command).items():
        spellings = " ".join(sorted(each.opts, key=len)) if name in each.opts else name
        described[spellings] = describe_input(each)
    found = {line: described}
    if isinstance(command, click.Group):
        for name in command.list_commands(click.Context(command)):
            found |= commands(f"{line} {name}")
    return found


def parameters_of(function):
    found = {}
    for number, each in enumerate(inspect.signature(function).parameters.values()):
        facts = {"kind": each.kind.name.lower()}
        if each.kind is not each.KEYWORD_ONLY:
            facts["position"] = number
        if each.default is not each.empty:
            facts["default"] = plain(each.default)
        found[each.name] = facts
    return found


def fields_of(kind):
    if dataclasses.is_dataclass(kind):
        return [each.name for each in dataclasses.fields(kind)]
    return list(getattr(kind, "_fields", ()))


def attributes_of(kind):
    """The public fields in order, then the properties and constants."""
    inherited = dir(Exception) if issubclass(kind, Exception) else ()
    others = (name for name in dir(kind) if name not in inherited and not is_method(kind, name))
    names = dict.fromkeys([*fields_of(kind), *others])
    return [name for name in names if not name.startswith("_")]


def is_method(kind, name):
    return name not in fields_of(kind) and inspect.isroutine(getattr(kind, name, None))


def _describe_class(name, kind):
    facts = {"kind": "class", "attributes": PLAN if name == "Plan" else attributes_of(kind)}
    if issubclass(kind, Exception):
        bases = [base.__name__ for base in kind.__mro__[1:-2]]
        facts |= {"bases": bases, "exit_code": getattr(kind, "exit_code", None)}
    if issubclass(kind, tuple):
        facts["tuple"] = fields_of(kind)
    elif dataclasses.is_dataclass(kind) and name not in RECEIVED:
        facts["dataclass"] = fields_of(kind)
    return facts


def library():
    """Each exported name. `Name()` is a class's constructor, and `Name.method` a method."""
    found = {}
    for name in edgeimg.__all__:
        value = getattr(edgeimg, name)
        if not inspect.isclass(value):
            found[f"{name}()"] = parameters_of(value)
            continue
        found[name] = _describe_class(name, value)
        if name not in RECEIVED:
            found[f"{name}()"] = parameters_of(value)
        for method in () if name == "Plan" else vars(value):
            if not method.startswith("_") and is_method(value, method):
                found[f"{name}.{method}()"] = parameters_of(getattr(value, method))
    return found


def project_keys():
    """By key path, the types and the fixed values that the JSON Schema allows."""
    schema, found = edgeimg.json_schema(), {}

    def walk(node, path):
        if not isinstance(node, dict):
            return
        if "$ref" in node:
            target = schema
            for step in node["$ref"].split("/")[1:]:
                target = target[step]
            walk(target, path)
        kinds = node.get("type", [])
        allowed = found.setdefault(path, set())
        allowed.update([kinds] if isinstance(kinds, str) else kinds)
        values = [node["const"]] if "const" in node else node.get("enum", [])
        allowed.update(f"={value!r}" for value in values)
        for each in (*node.get("anyOf", ()), *node.get("oneOf", ()), *node.get("allOf", ())):
            walk(each, path)
        for key, each in node.get("properties", {}).items():
            walk(each, f"{path}.{key}")
        for each in (node.get("additionalProperties"), *node.get("patternProperties", {}).values()):
            walk(each, f"{path}.*")
        walk(node.get("items"), f"{path}[]")

    walk(schema, "")
    return {path[1:]: sorted(allowed) for path, allowed in found.items() if path}


def boards():
    catalog, found = edgeimg.Catalog(), {}
    for name in catalog.board_names():
        board = catalog.board(name)
        found[name] = {
            "aliases": [board.yocto_machine, *board.aliases],
            "default_release": board.default_release,
            "releases": list(board.releases),
        }
    return found
