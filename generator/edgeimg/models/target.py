"""A board on a release, as far as models are concerned."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from edgeimg.catalog.model_rules import Compiler, ModelRules


class TargetAccelerator(NamedTuple):
    name: str
    title: str
    engine: str
    rules: ModelRules
    idle: str | None = None  # why the project's settings leave it unused, and the fix


class AddOn(NamedTuple):
    """An accelerator that the board could have."""

    accelerator: TargetAccelerator
    how: str  # such as "use the release X with 'accelerators: [coral]'"


class TargetRuntime(NamedTuple):
    name: str
    version: str | None
    formats: tuple[str, ...]


class Target(NamedTuple):
    board: str
    release: str
    accelerators: tuple[TargetAccelerator, ...] = ()  # the preferred one first
    without_rules: tuple[str, ...] = ()  # the titles of accelerators that have none
    add_ons: tuple[AddOn, ...] = ()
    runtimes: tuple[TargetRuntime, ...] = ()
    compiler_versions: Mapping[str, str] = MappingProxyType({})  # the release's, by program

    def compilers(self) -> list[Compiler]:
        found = (accelerator.rules.compiler for accelerator in self.accelerators)
        return [compiler for compiler in found if compiler]

    def scheme(self) -> str:
        """The 8-bit scheme that suits the board. The CPU runs both, so it gets the more exact."""
        wanted = (accelerator.rules.quantize for accelerator in self.accelerators)
        return next(filter(None, wanted), "per-channel")
