"""Verifies the checkouts and the kas lock against the pins. kas would at most warn."""

import contextlib
import json
from pathlib import Path
from typing import NamedTuple

from edgeimg.artefacts.manifest import Repo
from edgeimg.bitbake import failures
from edgeimg.bitbake.checking import failed, named, passed, refuse_unless_passed, unknown
from edgeimg.bitbake.workspace import CommandResult, Workspace
from edgeimg.checks import Check
from edgeimg.errors import Fault, HostError, InputError, Rejected, Where
from edgeimg.plan.plan import Plan
from edgeimg.schema import document
from edgeimg.schema.document import Node, Table, Text
from edgeimg.util.files import replace_text
from edgeimg.util.json_files import JsonFormat
from edgeimg.util.paths import display_path, where_is
from edgeimg.util.process import find_program

CLAIM_KIND = "pin"
LOCK_FILE = "kas.lock.yml"  # kas keeps the commits of floating repositories in it
_GIT_LIMIT = {"kill_after_timeout": 300}
# What kas prints for a pin that the repository does not have.
_BAD_PIN = ("does not contain commit", "does not match", "cannot be found")


class _Record(NamedTuple):
    commits: dict[str, str]  # by repository, where the last run left its checkout


_RECORD_FILE = "edgeimg-checkouts.json"
_RECORD_FORMAT = JsonFormat(_Record, "a record of checkouts", "delete it")


def _locked_commits(plan: Plan) -> dict[str, str]:
    """The commits in the kas lock file. A lock that overrides a pin is refused."""
    path = plan.tree / LOCK_FILE
    if not path.exists():
        return {}
    faults: list[Fault] = []
    entries = _child(_child(document.load(path, faults), "overrides"), "repos")
    repos = {repo.name: repo for repo in plan.manifest.repos}
    commits = {}
    for name, entry in entries.items() if isinstance(entries, Table) else ():
        if name not in repos:
            continue  # kas ignores it too
        for key in ("commit", "branch", "url"):
            locked, pinned = _child(entry, key), getattr(repos[name], key)
            if isinstance(locked, Text) and pinned and locked != pinned:
                cause = f"kas would use its {key} of {name}, not {pinned}"
                faults.append(_stale_lock(cause, locked.where))
        if isinstance(commit := _child(entry, "commit"), Text):
            commits[str(name)] = str(commit)
    if faults:
        raise Rejected(*faults)
    return commits


def _stale_lock(cause: str, where: Where | None) -> Fault:
    return Fault(f"this lock is stale: {cause}", "delete the entry or the file", where)


def _child(node: Node | None, key: str) -> Node | None:
    return node.get(Text(key)) if isinstance(node, Table) else None


def _inspect(directory: Path, repo: Repo, locked: str | None) -> tuple[Check, str | None]:
    """Whether a checkout is clean and at its pin, and its commit if it is clean."""
    find_program("git", "install git")  # without it, GitPython cannot be imported
    from git import GitError

    from edgeimg.util import git

    where = display_path(directory)
    floating = f"refs/tags/{repo.tag}" if repo.tag else f"origin/{repo.branch}"
    pin = repo.commit or locked or floating
    try:
        with git.Repo(directory) as checkout:
            head = checkout.git.rev_parse("HEAD", **_GIT_LIMIT)
            # BitBake reads untracked files too, but writes its own byte code among them.
            status = checkout.git(no_optional_locks=True).status(
                "--porcelain", "--untracked-files=all", "--", ":!*.pyc", **_GIT_LIMIT
            )
            wanted = None
            with contextlib.suppress(GitError):  # the pin may not have been fetched yet
                wanted = checkout.git.rev_parse("--verify", f"{pin}^{{commit}}", **_GIT_LIMIT)
    except GitError as error:
        cause = str(getattr(error, "stderr", "")).strip().split("\n")[0]
        return unknown(f"cannot read {where}: {cause or 'it is not a git checkout'}"), None

    if status:
        changed = [line[3:] for line in status.split("\n")]
        more = f" and {len(changed) - 3} more" if len(changed) > 3 else ""
        fix = f"move the change to a layer of your own, or run 'git -C {where} stash -u'"
        return failed(f"{where} is dirty: {', '.join(changed[:3])}{more}", fix), None
    if head != wanted:
        fix = f"save what you need of it, then run 'git -C {where} checkout --detach {pin}'"
        return failed(f"{where} is at {head[:12]}, not at its pin {pin}", fix), head
    return passed(f"clean at {head[:12]}"), head


def _inspect_all(workspace: Workspace) -> tuple[list[Check], dict[str, str]]:
    """The claim of each repository, and the commits of those that pass."""
    locks, claims, commits = _locked_commits(workspace.plan), [], {}
    for repo in workspace.plan.manifest.repos:
        claim, head = _inspect(workspace.paths.checkouts / repo.name, repo, locks.get(repo.name))
        claims.append(named(claim, CLAIM_KIND, repo.name))
        if head and claim.passed:
            commits[repo.name] = head
    return claims, commits


def refuse_local_changes(workspace: Workspace) -> None:
    """Refuse checkouts that kas would build as they are, or move away from someone's work."""
    if workspace.options.layers:
        refuse_unless_passed(_inspect_all(workspace)[0])
        return
    locks, recorded, claims = _locked_commits(workspace.plan), _recorded(workspace), []
    for repo in workspace.plan.manifest.repos:
        directory = workspace.paths.checkouts / repo.name
        if directory.exists():
            claim, head = _inspect(directory, repo, locks.get(repo.name))
            # A clean checkout may move from where the last run, or its clone, left it.
            last = recorded.get(repo.name)
            is_untouched = head == last if last else _is_fresh_clone(directory)
            if head is None or not is_untouched:
                claims.append(claim)
    refuse_unless_passed(claims)


def _is_fresh_clone(directory: Path) -> bool:
    with contextlib.suppress(OSError):
        return len((directory / ".git/logs/HEAD").read_bytes().splitlines()) == 1
    return False


def _recorded(workspace: Workspace) -> dict[str, str]:
    with contextlib.suppress(InputError):
        return _RECORD_FORMAT.read(workspace.paths.work / _RECORD_FILE).commits
    return {}


def check_out(workspace: Workspace) -> list[Check]:
    """Have kas check out each pin and lock what has no commit. Gives each repository's claim."""
    if workspace.options.layers:
        return _inspect_all(workspace)[0]
    refuse_local_changes(workspace)
    repos, locks = workspace.plan.manifest.repos, _locked_commits(workspace.plan)
    is_locked = all(repo.commit or repo.name in locks for repo in repos)
    result = workspace.run_kas("checkout" if is_locked else "lock")

    claims, commits = _inspect_all(workspace)
    record = {"version": _RECORD_FORMAT.version, "commits": _recorded(workspace) | commits}
    replace_text(workspace.paths.work / _RECORD_FILE, json.dumps(record))
    if result.exit_code:
        failures.raise_if_host_failed(failures.explain(result, workspace), workspace)
        raise _checkout_error(workspace, result)
    return claims


def _checkout_error(workspace: Workspace, result: CommandResult) -> Rejected | HostError:
    lines = list(filter(str.strip, result.lines))
    last = lines[-1] if lines else ""
    if any(phrase in last for phrase in _BAD_PIN):
        if any(commit in last for commit in _locked_commits(workspace.plan).values()):
            return Rejected(_stale_lock(last, where_is(workspace.plan.tree / LOCK_FILE)))
        return Rejected(Fault(last, "correct the pin"))
    cause = [line for line in lines if "Repository " not in line][-8:]
    fix = f"check the network, or use KAS_PREMIRRORS or --layers; {workspace.see_log}"
    return HostError(Fault(failures.with_lines("kas could not check the layers out", cause), fix))
