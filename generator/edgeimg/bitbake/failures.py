"""Turns a failed kas or BitBake run into an error that names the cause."""

from collections.abc import Sequence
from pathlib import Path

from edgeimg.bitbake.logs.explain import Explanation, explain_log
from edgeimg.bitbake.workspace import CommandResult, Workspace
from edgeimg.catalog import Catalog
from edgeimg.errors import EdgeimgError, Fault, HostError, Rejected
from edgeimg.util.paths import display_path

_CONTAINER_WORK_DIR = "/work/"  # where kas-container mounts the board's work directory


class ExplainedError(EdgeimgError):
    """An error that carries the explanation of the failed run's log."""

    explanation: Explanation


class _BuildFailed(Rejected, ExplainedError):
    pass


class _HostFailed(HostError, ExplainedError):
    pass


def with_lines(message: str, lines: Sequence[str]) -> str:
    return "\n    ".join([f"{message}:", *lines]) if lines else message


def explain(result: CommandResult, workspace: Workspace) -> Explanation:
    def on_host(path: str) -> Path:
        if workspace.options.container and path.startswith(_CONTAINER_WORK_DIR):
            return workspace.paths.work / path.removeprefix(_CONTAINER_WORK_DIR)
        return Path(path)

    catalog = Catalog.beside(workspace.plan.lock_file)
    return explain_log("\n".join(result.lines), catalog, on_host=on_host)


def as_error(message: str, explanation: Explanation, workspace: Workspace) -> ExplainedError:
    if explanation.recipe:
        message += f" in {explanation.task} of {explanation.recipe}"
    if explanation.cause:
        message += f": {explanation.summary}"
    advice = [explanation.fix] if explanation.fix else []
    if explanation.task_log:
        advice.append(f"see the task's log, {display_path(Path(explanation.task_log))}")
    others = len(explanation.other_failures)
    advice.append(workspace.see_log + (f", where {others} more failed" if others else ""))
    fault = Fault(with_lines(message, explanation.lines), "\n  ".join(advice))
    error = _HostFailed(fault) if explanation.surroundings else _BuildFailed(fault)
    error.explanation = explanation
    return error


def raise_if_host_failed(explanation: Explanation, workspace: Workspace) -> None:
    if explanation.surroundings:
        raise as_error("this host cannot run the build", explanation, workspace)
