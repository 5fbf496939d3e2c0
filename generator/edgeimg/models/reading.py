"""Reads a model file, and tells by its content its format and what it was compiled for."""

import functools
import mmap
import re
import stat
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from edgeimg.catalog import Catalog
from edgeimg.catalog.model_rules import CompiledOperator, Compiler
from edgeimg.errors import Fault, InputError
from edgeimg.models.formats import FORMAT_MODULES, foreign, format_named
from edgeimg.models.formats.window import MAX_ENDS, Corrupt, FileData, TooLarge, Window
from edgeimg.models.graph import Model, Operator, model_quantization, total_macs
from edgeimg.models.target import Target
from edgeimg.util.exports import exported
from edgeimg.util.paths import MACHINES, StrPath, where_is
from edgeimg.util.text import fill

_BUILT_IN = Catalog()


@exported
def read_model(path: StrPath, targets: Sequence[Target] = ()) -> Model:
    """The model in a file. Its weights are never loaded, and nothing in it is run.

    `targets` are needed only to recognize the output of a compiler that is not built in.
    """
    path = Path(path)
    where = where_is(path)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(foreign.directory_fault(path))
        if not stat.S_ISREG(status.st_mode):
            raise InputError(Fault("this is not a regular file", "name a model file", where))
        if not status.st_size:
            raise InputError(Fault("the file is empty", "export or copy it again", where))
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return parse_model(data, path, targets)
    except OSError as error:
        message = f"cannot read it: {error.strerror}"
        raise InputError(Fault(message, "check the path", where)) from None


def parse_model(data: FileData, path: Path, targets: Sequence[Target] = ()) -> Model:
    """The model in `data`, which goes by the name `path`."""
    for format_ in map(format_named, FORMAT_MODULES):
        if format_.sniff(data):
            break
    else:
        raise InputError(foreign.file_fault(data, path))

    try:
        model = format_.read(Window(data), path)
        if len(model.inputs) + len(model.outputs) > MAX_ENDS:
            raise TooLarge(f"more than {MAX_ENDS} inputs and outputs")
        model = _mark_compiled(model, targets)
        if model.compiled_for:  # it hides its layers
            return model
        quantization, macs = model_quantization(model.operators), total_macs(model.operators)
        return model._replace(quantization=quantization, macs=macs)
    except Corrupt as error:
        message = f"this {format_.title} file is damaged or cut short: {error}"
        fix = "export or copy it again"
    except TooLarge as error:
        message = f"this {format_.title} file has {error}, which is the limit"
        fix = "check that the file is whole, or split the model"
    raise InputError(Fault(message, fix, where_is(path)))


def refuse_external_data(model: Model) -> None:
    """Refuse a model of several files, since only one goes to a compiler or into an image."""
    if model.external_data:
        fix = format_named(model.format).external_data_fix
        raise InputError(Fault("its weights are in other files", fix, where_is(model.path)))


def _mark_compiled(model: Model, targets: Sequence[Target]) -> Model:
    """The model with `compiled_for` set, if any graph that it runs has a compiler's operator."""
    compiler_of = functools.cache(lambda name: _compiler_of(name, targets))
    operators, chips = [], set()
    for operator in model.operators:
        compiler = compiler_of(operator.name) if operator.header is not None else None
        if compiler and compiler.operator:
            chip, version = _chip_and_version(compiler.operator, operator)
            chips.add((str(chip or compiler.family or compiler.target), version))
            operator = replace(operator, compiled=True, macs=None)
        operators.append(operator)
    if not chips:
        return model
    if len(chips) > 1:
        raise Corrupt("its parts are compiled for different accelerators")
    chip, version = chips.pop()
    return model._replace(operators=tuple(operators), compiled_for=chip, compiler_version=version)


def _compiler_of(name: str, targets: Sequence[Target]) -> Compiler | None:
    """The compiler that makes a custom operator. Built-in rules are read only as far as needed."""
    own = (compiler for target in targets for compiler in target.compilers())
    files = sorted(MACHINES.glob("accelerators/models/*.yaml"))
    for compiler in chain(own, (_BUILT_IN.model_rules(file.stem).compiler for file in files)):
        if compiler and compiler.operator and compiler.operator.name == name:
            return compiler
    return None


def _chip_and_version(rules: CompiledOperator, operator: Operator) -> tuple[str, str | None]:
    """The chip that an operator is for and its compiler's version, each if the file says it."""
    header = (operator.header or b"").hex()
    matches = [re.search(pattern, operator.description) for pattern in rules.in_description]
    matches += [re.search(pattern, header) for pattern in rules.in_header]
    groups = dict(group for match in matches if match for group in match.groupdict("").items())
    words = {
        name: rules.meanings.get(name, {}).get(text) or re.sub(r"\W", "", text).lower()
        for name, text in groups.items()
    }
    chip = fill(rules.compiled_for, **{name: word for name, word in words.items() if word})
    return "" if "{" in chip else chip, groups.get("version") or None
