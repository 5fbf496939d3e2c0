"""Runs an accelerator's compiler, and judges it by the file that it writes."""

import contextlib
import hashlib
import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from edgeimg.artefacts.digests import digest
from edgeimg.catalog.model_rules import Compiler
from edgeimg.errors import Fault, HostError, InputError, Rejected
from edgeimg.models.fitting import Fit, fit_model
from edgeimg.models.formats import format_named
from edgeimg.models.graph import Model
from edgeimg.models.programs import log_tail, run_program
from edgeimg.models.reading import parse_model, refuse_external_data
from edgeimg.models.target import Target
from edgeimg.util import process
from edgeimg.util.exports import exported
from edgeimg.util.files import replace_bytes
from edgeimg.util.paths import cache_dir, where_is
from edgeimg.util.text import fill, unique

DEFAULT_SECONDS = 1800

_VERSION_SECONDS = 120
_DIGEST_BYTES = 32
_CANNOT_START = (126, 127)


class CompilerMissing(HostError):
    """The host does not have the compiler."""


class WrongVersion(HostError):
    """The host's compiler is not at the pinned version."""


@dataclass(frozen=True, kw_only=True)
class Compiled:
    """A compiled model that has not been written yet."""

    data: bytes
    model: Model
    fit: Fit  # of the compiled file; it does not fit if most of the work stayed on the CPU
    program: str
    version: str
    cached: bool
    note: str | None  # set if the version is not the release's

    @property
    def sha256(self) -> str:
        return digest(self.data)

    @property
    def suffix(self) -> str:
        return self.model.path.suffix


@exported
def compile_model(
    model: Model, target: Target, *, pin: str | None = None, seconds: float = DEFAULT_SECONDS
) -> Compiled:
    """Compile a model, or take the result from the cache. With a `pin`, that needs no compiler.

    Rejected means that the model does not fit. HostError means that the compiler is missing,
    broken or not at the pinned version.
    """
    refuse_external_data(model)
    fit = fit_model(model, target)
    compiler = fit.compiler
    if not compiler:
        message = f"it cannot be compiled for {target.board} ({fit.status})"
        raise Rejected(Fault(message, " ".join(fit.reasons), where_is(model.path)))

    source = model.path.read_bytes()
    if pin and (data := _cached(_cache_entry(source, compiler, pin))):
        return judge_compiled(model, data, target, compiler, pin, cached=True)
    program, version = _find(compiler, pin)
    entry = _cache_entry(source, compiler, version)
    cached = _cached(entry)
    data = cached or _run(program, compiler, source, model, target, seconds)
    if entry and not cached:
        with contextlib.suppress(OSError):  # the cache is optional
            replace_bytes(entry, hashlib.sha256(data).digest() + data)
    return judge_compiled(model, data, target, compiler, version, bool(cached))


def judge_compiled(
    original: Model, data: bytes, target: Target, compiler: Compiler, version: str, cached: bool
) -> Compiled:
    """Read and judge a compiler's output, with what only the original model tells."""
    output = parse_model(data, Path(original.path.stem + Path(compiler.output).suffix), [target])
    fit = fit_model(output.made_from(original), target)
    if warning := fit_model(original, target).cpu_note:
        # The operators may have been dropped, so that the compiled file shows no trace of them.
        fit = fit._replace(reasons=unique((*fit.reasons, warning)))
    note, shipped = None, target.compiler_versions.get(compiler.program)
    if shipped and not is_version(version, shipped):
        note = (
            f"The model was compiled with {compiler.program} {version}, and {target.release} comes "
            f"with {shipped}. Whether its firmware runs the result is not known. "
            f"To match it: {_how_to_get(compiler, shipped)}."
        )
    return Compiled(
        data=data,
        model=output,
        fit=fit,
        program=compiler.program,
        version=version,
        cached=cached,
        note=note,
    )


def _how_to_get(compiler: Compiler, pin: str | None) -> str:
    return fill(compiler.get_version, version=pin) if pin else compiler.get


def _find(compiler: Compiler, pin: str | None) -> tuple[str, str]:
    """The compiler's absolute path, since it runs in another directory, and its version."""
    try:
        own = process.find_program(compiler.program, _how_to_get(compiler, pin))
    except HostError as error:
        raise CompilerMissing(*error.faults) from None

    # An old compiler may need an environment of its own, which edgeimg's copy must not hide.
    for found in unique([own, shutil.which(compiler.program) or own]):
        program = str(Path(found).absolute())
        version = _version(program, compiler, pin)
        if not pin or is_version(version, pin):
            return program, version
    message = f"{compiler.program} is pinned to {pin}, and this host has {version}"
    raise WrongVersion(Fault(message, f"{_how_to_get(compiler, pin)}, or change the pin"))


def _version(program: str, compiler: Compiler, pin: str | None) -> str:
    code, log, _ = run_program([program, "--version"], _VERSION_SECONDS, {})
    # A warning may come first, with a path or another program's version in it.
    output = "\n".join(line for line in log if not re.search(r"(?i)warning|/", line))
    found = re.search(r"\d+(\.\d+)+([+-]\w+)?", output)
    if code or not found:
        message = f"'{compiler.program} --version' gave no version{log_tail(log)}"
        raise HostError(Fault(message, _how_to_get(compiler, pin)))
    return found[0]


def is_version(found: str, wanted: str) -> bool:
    """Whether `found` is the wanted version. One without a build suffix stands for any build."""
    return wanted in (found, re.split("[+-]", found)[0])


def _run(
    program: str, compiler: Compiler, source: bytes, model: Model, target: Target, seconds: float
) -> bytes:
    # One name for every input, since a compiler may write the name into its output.
    name = "model" + format_named(model.format).suffix
    command = [program, *(fill(argument, input=name) for argument in compiler.arguments)]
    code, log, data = run_program(command, seconds, {name: source}, compiler.output)
    if code in _CANNOT_START:
        raise HostError(Fault(f"{compiler.program} cannot run{log_tail(log)}", compiler.get))
    if flaw := _flaw(code, data, compiler, target):
        fix = "'edgeimg model inspect' lists the operators that are known not to fit"
        message = f"{compiler.program} {flaw}{log_tail(log)}"
        raise Rejected(Fault(message, fix, where_is(model.path)))
    return data


def _flaw(code: int, data: bytes, compiler: Compiler, target: Target) -> str | None:
    """What a compiler did wrong, going by its exit code and the file that it wrote."""
    if code:
        return f"was ended by signal {-code}" if code < 0 else f"failed with exit code {code}"
    if not data:
        return "wrote no model"
    try:
        chip = parse_model(data, Path(compiler.output), [target]).compiled_for
    except InputError as error:
        return f"wrote a file that cannot be read: {error.faults[0].message}"
    if not chip:
        return "put no operator on the accelerator"
    return None if compiler.is_for(chip) else f"compiled it for {chip}, not for {compiler.target}"


def _cache_entry(source: bytes, compiler: Compiler, version: str) -> Path | None:
    settings = [compiler.program, version, compiler.arguments, compiler.output, compiler.target]
    directory = cache_dir("models")
    return directory / digest(json.dumps(settings).encode() + source) if directory else None


def _cached(entry: Path | None) -> bytes | None:
    """The model in a cache entry. It follows its digest, so a damaged entry is just a miss."""
    try:
        stored = entry.read_bytes() if entry else b""
    except OSError:
        return None
    data = stored[_DIGEST_BYTES:]
    return data if hashlib.sha256(data).digest() == stored[:_DIGEST_BYTES] else None
