"""`explain`: the first real error of a build log, and its cause where a known pattern matches."""

import contextlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from edgeimg.bitbake.logs.errors import ROUTINE, LogError, errors_in, plain_lines, shortened
from edgeimg.catalog import Catalog
from edgeimg.catalog.hosts import Cause, Failures
from edgeimg.errors import without_credentials
from edgeimg.util.exports import exported
from edgeimg.util.paths import StrPath
from edgeimg.util.text import Names, fill, unique

_UNKNOWN = "the cause is not one that is known"
_MAX_LINES = 15
_MAX_WIDTH = 400
_TASK_LOG_BYTES = 4 * 2**20
_ERROR_LINE = re.compile(
    r"(?i)\berror\b ?:|\bfatal\b|undefined reference|\*\*\*|^CMake Error|^FAILED|Error: "
)
# A warning, or source code that a compiler quotes, may match a pattern though nothing failed.
_HARMLESS_LINE = re.compile(r"(?i)(warning|note|debug):|\S+: (warning|note):| *\d+ \| ")


@dataclass(frozen=True, kw_only=True)
class Explanation:
    status: str  # "explained", "unknown", or "succeeded" for a build that did not fail
    summary: str
    cause: str | None = None  # its name in hosts/failures.yaml
    fix: str = ""
    recipe: str | None = None
    task: str | None = None
    task_log: str | None = None
    lines: Names = ()
    surroundings: bool = False  # the host or the network failed, not the project
    to_clean: Names = ()  # recipes whose work directory may hold half-written files
    other_failures: Names = ()  # as RECIPE:TASK


@exported
def explain_log(
    log: str, catalog: Catalog | None = None, *, on_host: Callable[[str], StrPath] = Path
) -> Explanation:
    """Explain the output of kas or BitBake, or one task's log.

    Where the log names a task's log without showing it, that is read from `on_host(path)`.
    """
    causes = (catalog or Catalog()).host_file(Failures, "failures").causes
    lines = plain_lines(log)
    errors = errors_in(lines)
    if not errors:
        if has_succeeded(lines):
            return Explanation(status="succeeded", summary="BitBake says that all tasks succeeded")
        errors = [LogError(output=[line for line in lines if not ROUTINE.match(line)])]
    for error in errors:
        if error.task_log:
            error.task_log = str(Path(on_host(error.task_log)))
            error.output = error.output or _tail(Path(error.task_log))

    first, tasks = errors[0], [error for error in errors if error.recipe]
    interrupting = {name: cause for name, cause in causes.items() if cause.needs_clean}
    name, match = _cause_of(first, causes) or (None, None)
    cause = causes[name] if name else None
    values = {"recipe": first.recipe or "the recipe", "task": first.task or "the task"}
    values.update(match.groupdict("") if match else {})
    return Explanation(
        status="explained" if cause else "unknown",
        summary=without_credentials(fill(cause.summary, **values)) if cause else _UNKNOWN,
        cause=str(name) if name else None,
        fix=without_credentials(fill(cause.fix, **values)) if cause else "",
        recipe=first.recipe,
        task=first.task,
        task_log=first.task_log,
        lines=_excerpt(first, match.string if match else None),
        surroundings=bool(cause and cause.host_fault),
        to_clean=unique(str(error.recipe) for error in tasks if _cause_of(error, interrupting)),
        other_failures=tuple(f"{task.recipe}:{task.task}" for task in tasks if task is not first),
    )


def has_succeeded(lines: list[str]) -> bool:
    """Whether BitBake's last summary says that all tasks succeeded, and none started after it."""
    marks = (line for line in reversed(lines) if re.search("Tasks Summary:|NOTE: Running", line))
    return "all succeeded" in next(marks, "")


def _cause_of(error: LogError, causes: Mapping[str, Cause]) -> tuple[str, re.Match[str]] | None:
    lines = [*error.lines, *(line for line in error.output if not _HARMLESS_LINE.match(line))]
    for name, cause in causes.items():
        if re.fullmatch(cause.tasks, error.task or "none"):
            for pattern in map(re.compile, cause.patterns):
                if match := next(filter(None, map(pattern.search, lines)), None):
                    return name, match
    return None


def _tail(task_log: Path) -> list[str]:
    with contextlib.suppress(OSError, ValueError):
        if task_log.is_file():
            with task_log.open("rb") as file:
                file.seek(max(task_log.stat().st_size - _TASK_LOG_BYTES, 0))
                return plain_lines(file.read(_TASK_LOG_BYTES).decode(errors="replace"))
    return []


def _excerpt(error: LogError, matched: str | None) -> Names:
    """The lines to show: BitBake's error, and the part of the task's output with the cause."""
    own = error.lines[: _MAX_LINES // 3 if error.output else _MAX_LINES]
    output = [line for line in error.output if line and not line.startswith(("DEBUG:", "NOTE:"))]
    room = _MAX_LINES - len(own)
    errors = (number for number, line in enumerate(output) if _ERROR_LINE.search(line))
    focus = output.index(matched) if matched in output else next(errors, None)
    start = max(len(output) - room if focus is None else focus - 2, 0)
    chosen = [*own, *output[start : start + room], matched]
    return unique(shortened(without_credentials(line), _MAX_WIDTH) for line in chosen if line)
