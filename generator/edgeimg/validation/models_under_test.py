"""The models to run on a board, each with its files and what is expected of it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from edgeimg.artefacts.manifest import InstalledFile
from edgeimg.errors import Fault, Rejected
from edgeimg.models.compiling import compile_model
from edgeimg.models.fitting import fit_model
from edgeimg.models.graph import Model
from edgeimg.models.reading import parse_model
from edgeimg.models.target import Target
from edgeimg.plan.models.engine_choice import choose_engine, refusal
from edgeimg.plan.plan import ShippedModel


@dataclass(frozen=True)
class BoardFile:
    """A model or its inputs, which the board has or is sent."""

    name: str
    data: bytes = field(repr=False)
    installed: str | None = None  # where the board should have it
    targets: tuple[Target, ...] = field(default=(), repr=False)  # whose compilers may have made it

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def graph(self) -> Model:
        return parse_model(self.data, Path(self.name), self.targets)


@dataclass(frozen=True, kw_only=True)
class ModelUnderTest:
    name: str
    original: BoardFile
    to_run: BoardFile  # the compiled model, or the original again
    engine: str
    accelerator: str | None = None
    runtime: str | None = None
    inputs: BoardFile | None = None
    expect: Mapping[str, Any] = field(default_factory=dict)
    obstacle: Fault | None = None  # why it cannot run on that engine


def from_project(shipped: ShippedModel, target: Target) -> ModelUnderTest:
    facts, files = shipped.facts, {**shipped.files, **shipped.test_files}

    def file(installed: InstalledFile) -> BoardFile:
        name = PurePosixPath(installed["path"]).name
        return BoardFile(name, files[name], installed["path"], (target,))

    fix = "install the board's model compiler, run 'edgeimg gen', and build again"
    uncompiled = Fault("It was shipped uncompiled, so the accelerator cannot run it.", fix)
    return ModelUnderTest(
        name=shipped.name,
        original=file(facts["original"]),
        to_run=file(facts["file"]),
        inputs=file(facts["inputs"]) if facts["inputs"] else None,
        engine=facts["placement"]["engine"],
        accelerator=facts["placement"]["accelerator"],
        runtime=facts["placement"]["runtime"],
        expect=facts["expect"],
        obstacle=uncompiled if facts["uncompiled"] else None,
    )


def from_file(
    name: str,
    graph: Model,
    original: BoardFile,
    target: Target,
    engine: str | None,
    precompiled: Mapping[str, BoardFile] | None = None,
) -> ModelUnderTest:
    """A model that no project describes, compiled if need be, for `engine` or else the best one.

    `precompiled` has the same model by format, to use in place of a compiler.
    """
    engines = (accelerator.engine for accelerator in target.accelerators if not accelerator.idle)
    engine = engine or next(engines, "cpu")
    model = ModelUnderTest(name=name, original=original, to_run=original, engine=engine)
    refuse = refusal(name, target, engine, None)
    try:
        target = choose_engine(graph, target, engine, refuse)
        fit = fit_model(graph, target)
        if fit.status == "needs-compile" and fit.compiler:
            to_run = (precompiled or {}).get(fit.compiler.format)
            if not to_run:
                compiled = compile_model(graph, target)
                if not compiled.fit.fits:
                    raise refuse(compiled.fit)
                to_run = BoardFile(f"compiled{compiled.suffix}", compiled.data, None, (target,))
            model = replace(model, to_run=to_run)
    except Rejected as error:
        return replace(model, obstacle=error.faults[0])
    return replace(model, accelerator=fit.accelerator.name if fit.accelerator else None)
