"""Where edgeimg's own data and its per-user cache are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the data inside the package; a checkout has it at the top.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent.parent

MACHINES = _DATA / "machines"
TEMPLATES = _DATA / "templates"


def cache_dir(purpose: str) -> Path | None:
    """A cache folder, or None where there can be none. Nothing in it affects generated files."""
    try:
        base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        folder = base / "edgeimg" / purpose
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder


def real(path: Path) -> Path:
    """Path.resolve(), but a loop of links is left for the first use to report as an OSError."""
    return Path(os.path.realpath(path))


def shown(path: Path) -> str:
    """A path as a user would type it: relative where it lies under the current folder."""
    path = path.absolute()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
