"""Each command, flag, exported name, key and board of each release is still there.

Additions pass. If one of these fails, change the code and not the record.
"""

import ast
import dataclasses
import functools
import inspect
import sys
import typing

import click
import pytest

import edgeimg
from compatibility import surface
from compatibility.releases import RELEASES, entries, recorded
from edgeimg.cli import main

JSON_TYPES = {str: "string", bool: "boolean", int: "integer", type(None): "null"}
CALLS = [entry for entry in entries("library.json") if entry[1].endswith("()")]
CLASSES = [entry for entry in entries("library.json") if entry not in CALLS]


def exported(name):
    first, *rest = name.removesuffix("()").split(".")
    assert first in edgeimg.__all__
    return functools.reduce(getattr, rest, getattr(edgeimg, first))


def has(kind, name):
    declared = (inspect.get_annotations(base) for base in kind.__mro__)
    return name in surface.attributes_of(kind) or any(name in each for each in declared)


def test_the_first_release_is_recorded():
    assert "0.1.0" in RELEASES


def test_the_program_exits_with_the_commands_code(monkeypatch):
    for name in ("signal.signal", "gc.freeze", "gc.set_threshold"):
        monkeypatch.setattr(name, lambda *_: None)
    monkeypatch.setenv("GIT_PYTHON_REFRESH", "quiet")
    monkeypatch.setattr(sys, "argv", ["edgeimg", "no-such-command"])
    with pytest.raises(SystemExit) as ending:
        main()
    assert ending.value.code == 2


@pytest.mark.parametrize(("release", "line"), entries("commands.json"))
def test_a_command_takes_what_it_took(release, line):
    command = surface.find_command(line)
    assert command, "the command is gone"
    inputs, known = surface.inputs_of(command), set()
    for spellings, old in recorded(release, "commands.json")[line].items():
        names = spellings.split() if spellings.startswith("-") else [spellings]
        known.update(names)
        for name in names:
            assert name in inputs, f"{name} is gone"
            assert inputs[name] is inputs[names[0]], f"{name} is no longer {names[0]}"
        name, parameter = names[-1], inputs[names[-1]]
        new = surface.describe_input(parameter)
        assert new["values"] == old["values"], f"{name} takes another number of values"
        assert new.get("default") == old.get("default"), f"{name} has another default"
        assert "multiple" in new or "multiple" not in old, f"{name} can no longer be repeated"
        assert "required" in old or "required" not in new, f"{name} is now required"
        for variable in old.get("variables", ()):
            assert variable in new.get("variables", ()), f"{name} no longer reads {variable}"
        for value in old.get("accepts", ()):
            try:
                parameter.type.convert(value, parameter, click.Context(command))
            except click.BadParameter:
                pytest.fail(f"{name} no longer takes {value}")
    for name, parameter in inputs.items():
        if not known & {name, *parameter.opts}:
            assert not parameter.required, f"{name} is new, and required"


@pytest.mark.parametrize(("release", "name"), CALLS)
def test_a_call_takes_what_it_took(release, name):
    before, now = recorded(release, "library.json")[name], surface.parameters_of(exported(name))
    for parameter, old in before.items():
        if old["kind"].startswith("var_"):
            assert old in now.values(), f"*{parameter} is gone, or has moved"
            continue
        assert parameter in now, f"{parameter} is gone"
        new = now[parameter]
        assert new["kind"] in (old["kind"], "positional_or_keyword"), f"{parameter} is passed anew"
        if "position" in old:
            assert new["position"] == old["position"], f"{parameter} has moved"
        if "default" in old:
            assert "default" in new, f"{parameter} is now required"
            assert old["default"] in (new["default"], surface.OPAQUE), f"{parameter}'s default"
    for parameter, new in now.items():
        if parameter not in before and not new["kind"].startswith("var_"):
            assert "default" in new, f"{parameter} is new, and required"


@pytest.mark.parametrize(("release", "name"), CLASSES)
def test_a_class_has_what_it_had(release, name):
    old, kind = recorded(release, "library.json")[name], exported(name)
    assert inspect.isclass(kind)
    for attribute in old["attributes"]:
        assert has(kind, attribute), f"{attribute} is gone, or is now a method"
    if "tuple" in old:
        assert issubclass(kind, tuple)
        assert surface.fields_of(kind) == old["tuple"], "programs unpack it"
    if "dataclass" in old:
        assert dataclasses.is_dataclass(kind), "programs use replace() and asdict() on it"
        kept = [field for field in surface.fields_of(kind) if field in old["dataclass"]]
        assert kept == old["dataclass"]
    for base in old.get("bases", ()):
        assert base in [each.__name__ for each in kind.__mro__]
    if old.get("exit_code"):
        assert kind.exit_code == old["exit_code"]


@pytest.mark.parametrize("name", ["path", "model", "size", "uses"])
def test_a_medium_has_what_the_manual_promises(name):
    # Most computers that run the tests have no removable disk, so this goes by the type.
    (medium,) = typing.get_args(typing.get_type_hints(edgeimg.list_media)["return"])
    assert has(medium, name)


@pytest.mark.parametrize("release", RELEASES)
def test_the_schema_allows_what_it_allowed(release):
    now = surface.project_keys()
    for path, old in recorded(release, "project-keys.json").items():
        assert path in now, f"{path} is gone"
        allowed = {*now[path], *(["integer"] if "number" in now[path] else [])}
        is_free = not any(each.startswith("=") for each in allowed)
        for each in old:
            if is_free and each.startswith("="):
                each = JSON_TYPES[type(ast.literal_eval(each[1:]))]
            assert each in allowed, f"{path} refuses {each}"


@pytest.mark.parametrize("release", RELEASES)
def test_each_board_keeps_its_names_and_releases(release):
    catalog = edgeimg.Catalog()
    for name, old in recorded(release, "boards.json").items():
        assert name in catalog.board_names()
        for alias in old["aliases"]:
            assert catalog.board_name(alias) == name, f"{alias} names another board"
        board = catalog.board(name)
        assert board.default_release == old["default_release"], f"{name} has another default"
        for each in old["releases"]:
            assert each in board.releases, f"{name} has lost {each}"
