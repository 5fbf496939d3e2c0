"""What a board is held to: its generated tree, or only the catalog for a vendor's stock image."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edgeimg.artefacts import manifest as manifests
from edgeimg.catalog.bundles import ENGINE, Runtime
from edgeimg.errors import Fault, InputError, quote, refuse_unknown, suggest
from edgeimg.models.formats import format_named
from edgeimg.models.reading import read_model
from edgeimg.models.target import Target
from edgeimg.plan.plan import Plan
from edgeimg.plan.planner import make_plans
from edgeimg.util.exports import exported
from edgeimg.util.files import read_bytes
from edgeimg.util.paths import StrPath, optional_path, where_is
from edgeimg.validation.backends import Backend, backends_of
from edgeimg.validation.models_under_test import BoardFile, ModelUnderTest, from_file, from_project

# A flag of `gen` may have set these, so the project file alone does not tell them.
_SET_BY_FLAGS = ("licenses", "settings")


@dataclass(frozen=True, kw_only=True)
class Subject:
    """One kind of board, with what it must have and the models to run on it."""

    plan: Plan
    target: Target
    manifest: Mapping[str, Any] | None  # the tree's; None for a stock image
    runtimes: Mapping[str, Runtime]  # those that may be on the board
    routes: tuple[Backend, ...]
    specimens: tuple[ModelUnderTest, ...]  # without any, the vendor's sample is used
    engine: str | None  # of a model that the project does not describe
    build_id: str | None
    build_folder: Path

    @property
    def machine(self) -> str:
        return self.plan.manifest.machine

    @property
    def is_stock(self) -> bool:
        return self.manifest is None


@exported
def choose_subjects(
    project_file: StrPath | None = None,
    machines: Sequence[str] = (),
    *,
    release: str | None = None,
    out: StrPath = Path("generated"),
    work_dir: StrPath = Path("build"),
    stock: bool = False,
    models: Sequence[StrPath] = (),
    engine: str | None = None,
    build_id: str | None = None,
) -> list[Subject]:
    """A Subject for each of `machines`, or for each of the project's boards.

    `models` are files, or names of the project's models, to run in place of all of those.
    """
    if engine is not None:
        refuse_unknown(engine, ENGINE.choices, "engine")
    file, subjects = optional_path(project_file), []
    for plan in make_plans(file, machines, release=release, out=Path(out), compile_models=stock):
        is_generated = plan.project_file or (plan.tree / manifests.FILE_NAME).exists()
        manifest = _current_manifest(plan) if is_generated and not stock else None
        if build_id and manifest is None:
            raise InputError(Fault("a stock image has no build id", "leave --build-id out"))
        names = plan.manifest.runtimes if manifest else plan.release.runtimes
        runtimes = {name: plan.release.runtimes[name] for name in names}
        subject = Subject(
            plan=plan,
            target=plan.target,
            manifest=manifest,
            runtimes=runtimes,
            routes=tuple(backends_of(plan, runtimes)),
            specimens=_choose_models(plan, [*map(str, models)], engine),
            engine=engine,
            build_id=build_id,
            build_folder=Path(work_dir, plan.manifest.machine),
        )
        subjects.append(subject)
    return subjects


def differences(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    """The keys in which two manifests describe different images. A budget is no part of one."""

    def compared(manifest: Mapping[str, Any], key: str) -> Any:
        value = manifest.get(key)
        if key == "models" and isinstance(value, list):
            return [{**item, "expect": None} if isinstance(item, dict) else item for item in value]
        return value or None  # a key that a later edgeimg adds starts out empty

    keys = (key for key in {**one, **other} if key != "evidence")
    return [key for key in keys if compared(one, key) != compared(other, key)]


def _current_manifest(plan: Plan) -> dict[str, Any]:
    where, again = where_is(plan.tree), "run 'edgeimg gen'"
    file = plan.tree / manifests.FILE_NAME
    if not file.exists():
        fix = f"{again}; or pass --stock if the board runs the vendor's image"
        raise InputError(Fault("there is no generated tree to hold the board to", fix, where))
    # Only decoded, since keys that another edgeimg wrote count as differences too.
    stored = manifests.FORMAT.decode(read_bytes(file, manifests.FORMAT.max_bytes), where_is(file))
    planned = json.loads(plan.manifest.to_json())
    if changed := [key for key in differences(stored, planned) if key not in _SET_BY_FLAGS]:
        message = f"the tree is older than the project, and differs in {', '.join(changed)}"
        raise InputError(Fault(message, again, where))
    return stored


def _choose_models(plan: Plan, wanted: list[str], engine: str | None) -> tuple[ModelUnderTest, ...]:
    own = {shipped.name.lower(): from_project(shipped, plan.target) for shipped in plan.models}
    chosen = {} if wanted else own
    for typed in wanted:
        if typed.lower() not in own and own and not Path(typed).exists():
            message = f"{quote(typed)} is neither a file nor a model of {plan.manifest.machine}"
            raise InputError(Fault(message, suggest(typed, own)))
        model = own.get(typed.lower()) or _read_model(Path(typed), plan.target, engine)
        if chosen.setdefault(model.name.lower(), model) != model:
            message = f"two different models are called {quote(model.name)}"
            raise InputError(Fault(message, "rename one of the files"))
    for model in chosen.values():
        if engine and model.engine != engine:
            message = f"the project puts {model.name} on the {model.engine.upper()}"
            raise InputError(Fault(message, "leave --expect out, or change the model's 'expect'"))
    return tuple(chosen.values())


def _read_model(path: Path, target: Target, engine: str | None) -> ModelUnderTest:
    graph = read_model(path, [target])
    name = re.sub(r"[^\w.+-]+", "_", path.stem, flags=re.ASCII)
    # Some tools go by a file's suffix.
    file = BoardFile(name + format_named(graph.format).suffix, path.read_bytes(), None, (target,))
    return from_file(name, graph, file, target, engine)
