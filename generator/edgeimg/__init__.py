"""edgeimg as a library. The commands are thin wrappers around the names exported here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from edgeimg.build.check import CheckReport, check
    from edgeimg.build.claims import Claim
    from edgeimg.build.images import BuildResult, build_command, build_image
    from edgeimg.build.workspace import RunOptions
    from edgeimg.catalog import Catalog
    from edgeimg.errors import EdgeimgError, Fault, HostError, InputError, Rejected
    from edgeimg.layer.changes import Changes, compare
    from edgeimg.layer.plan import Plan
    from edgeimg.layer.planner import make_plans
    from edgeimg.layer.render import render
    from edgeimg.layer.writer import generate
    from edgeimg.project import json_schema
    from edgeimg.project.starter import init_project

__all__ = [
    "BuildResult",
    "Catalog",
    "Changes",
    "CheckReport",
    "Claim",
    "EdgeimgError",
    "Fault",
    "HostError",
    "InputError",
    "Plan",
    "Rejected",
    "RunOptions",
    "build_command",
    "build_image",
    "check",
    "compare",
    "generate",
    "init_project",
    "json_schema",
    "make_plans",
    "render",
]

_HOMES = {
    "build.check": ("CheckReport", "check"),
    "build.claims": ("Claim",),
    "build.images": ("BuildResult", "build_command", "build_image"),
    "build.workspace": ("RunOptions",),
    "catalog": ("Catalog",),
    "errors": ("EdgeimgError", "Fault", "HostError", "InputError", "Rejected"),
    "layer.changes": ("Changes", "compare"),
    "layer.plan": ("Plan",),
    "layer.planner": ("make_plans",),
    "layer.render": ("render",),
    "layer.writer": ("generate",),
    "project": ("json_schema",),
    "project.starter": ("init_project",),
}


def __getattr__(name: str) -> Any:
    # On first use, so that no command pays for another's imports.
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"edgeimg.{module}"), name)
    raise AttributeError(f"module 'edgeimg' has no attribute {name!r}")
