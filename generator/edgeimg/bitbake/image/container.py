"""Builds the container that has the runtime, on a release that keeps it in one."""

import os
import shutil
from pathlib import Path

from edgeimg.artefacts import container_archive
from edgeimg.bitbake import failures, tree
from edgeimg.bitbake.checking import refuse_unless_passed, run_claims
from edgeimg.bitbake.image.preparation import refuse_unaccepted
from edgeimg.bitbake.workspace import Command, RunOptions, Workspace
from edgeimg.errors import Fault, HostError, InputError, Rejected
from edgeimg.plan.plan import Plan
from edgeimg.util.exports import exported
from edgeimg.util.files import replacing
from edgeimg.util.process import find_program

_SHOWN_LINES, _SEARCHED_LINES = 6, 50
# What an engine prints when the host is at fault, and the fix.
_HOST_FAULTS = {
    "exec format error": "install qemu-user-static, so that this host can run the board's programs",
    "cannot connect to": "start the engine, and let this user reach it",
    "permission denied while trying to connect": "add this user to the group docker",
    "no space left on device": "free some of the engine's disk",
}


def includes_container(plan: Plan, only: str | None, sdk: bool, fetch: bool) -> bool:
    """Whether a build with these flags makes the container."""
    return only == "container" or bool(plan.manifest.container and not (only or sdk or fetch))


def container_command(plan: Plan, options: RunOptions) -> str:
    """The shell command that `build_container` would run."""
    archive = Path(options.work_dir, plan.manifest.machine, container_archive.FILE_NAME)
    return " && ".join(map(str, _commands(plan, archive)))


def _commands(plan: Plan, archive: Path) -> list[Command]:
    found = filter(shutil.which, ("docker", "podman"))
    engine = os.environ.get("KAS_CONTAINER_ENGINE") or next(found, "docker")
    name, source = str(plan.manifest.container), str(plan.tree / "container")
    return [
        Command({}, [engine, "build", "--platform", _platform(plan), "--tag", name, source]),
        Command({}, [engine, "save", "--output", str(archive), name]),
    ]


@exported
def build_container(plan: Plan, options: RunOptions | None = None) -> Path:
    """Build the runtime's container on the host, and give the archive that `deploy` takes."""
    refuse_unaccepted(plan)
    workspace = Workspace(plan, options, "container")
    archive = workspace.paths.work / container_archive.FILE_NAME
    engine = _commands(plan, archive)[0].argv[0]
    find_program(engine, "install docker or podman, or pass '--only image'")
    with workspace.opened(), replacing(archive) as draft:
        refuse_unless_passed(run_claims(tree.CLAIMS, plan))
        for command in _commands(plan, draft):
            _run(command, workspace)
        _refuse_other_platform(draft, _platform(plan))
    return archive


def _platform(plan: Plan) -> str:
    if not plan.release.container:
        raise InputError(Fault(f"{plan.manifest.machine} keeps its runtime in no container"))
    return plan.release.container.platform


def _run(command: Command, workspace: Workspace) -> None:
    exit_code, lines = workspace.run(command, Path.cwd(), os.environ, workspace.seconds)
    if exit_code:
        engine, action = command.argv[:2]
        message = failures.with_lines(f"'{engine} {action}' failed", lines[-_SHOWN_LINES:])
        for phrase, fix in _HOST_FAULTS.items():
            if phrase in "\n".join(lines[-_SEARCHED_LINES:]).lower():
                raise HostError(Fault(message, fix))
        raise Rejected(Fault(message, workspace.see_log))


def _refuse_other_platform(archive: Path, wanted: str) -> None:
    """Refuse another platform. An old engine ignores --platform if it has another base image."""
    try:
        found = container_archive.read(archive).platform
    except InputError:
        raise Rejected(Fault("the engine succeeded, but saved no image")) from None
    if not f"{wanted}/".startswith(f"{found}/"):
        message = f"the container was built for {found}, not {wanted}"
        raise Rejected(Fault(message, "remove the base image from the engine, or use BuildKit"))
