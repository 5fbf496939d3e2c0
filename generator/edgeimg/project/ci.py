"""The keys of `ci:`."""

from dataclasses import dataclass, replace

from edgeimg.schema.common import Located
from edgeimg.schema.fields import Flag, ListOf, Pattern, key
from edgeimg.schema.patterns import ID
from edgeimg.util.text import Names

# A CI server expands $ and ${{ }} before any shell does, so quoting would not keep these text.
LABEL = Pattern(
    "a runner's label", r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", "use letters, digits and . _ -"
)
NAMES = ListOf(
    Pattern(
        "the name of a check",
        r"[A-Za-z0-9][A-Za-z0-9:+._/-]{0,199}",
        "write it as the report does, like package:kernel-module-uvcvideo",
    )
)
_REQUIREMENT = Pattern(
    "a URL or path to install edgeimg from",
    r"(edgeimg(\[[a-z,]+\])? @ )?((git\+)?(https|file)://|git\+ssh://([A-Za-z0-9._-]+@)?)"
    r"([A-Za-z0-9.-]+(:[0-9]+)?)?/[A-Za-z0-9_.~+%/@#=-]{1,400}|\.?/[A-Za-z0-9_.+/-]{0,400}",
    "write it like git+https://example.com/edgeimg.git@TAG or ./tools/edgeimg, never as a bare "
    "name; one with a password goes in the CI's secret EDGEIMG_REQUIREMENT",
    secret=True,
)


@dataclass(frozen=True, kw_only=True)
class CiSettings(Located):
    install: str | None = key(_REQUIREMENT, "Where pip gets edgeimg: a URL or a path.", None)
    build_runner: str = key(LABEL, "The label of the runners that build.", "yocto")
    lab_runner: str = key(LABEL, "The label of the runner that the boards are attached to.", "lab")
    container: bool = key(Flag(), "Check and build through kas-container.", False)
    allow_unknown: Names = key(NAMES, "Claims of `check` that may be unknown.", ())
    ignore_host: Names = key(ListOf(ID), "Checks of the host that the build leaves out.", ())


def merged(below: CiSettings, above: CiSettings) -> CiSettings:
    """A board's settings over the project's. Only the keys that the board sets count."""
    given = {name: getattr(above, name) for name in above.places}
    for name in given.keys() & {"allow_unknown", "ignore_host"}:
        given[name] = getattr(below, name) + given[name]
    return replace(below, **{name: value for name, value in given.items() if value is not None})
