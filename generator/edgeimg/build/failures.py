"""Reads the cause out of a failed kas or BitBake run."""

import re

from edgeimg.build.workspace import Outcome, Workspace
from edgeimg.errors import Fault, HostError
from edgeimg.locations import shown

_MAX_LINES = 15
_ROUTINE = re.compile(
    r"(NOTE|WARNING|Summary|DEBUG|Loading cache|Loaded \d|Parsing |Shell returned)"
)

# From OE-Core's sanity.bbclass and base.bbclass, bb/utils.py, kas-container and the C library.
_HOST_SIGNS = {
    "Do not use Bitbake as root": "run as an ordinary user",
    "Running as root": "run as an ordinary user",
    "as specified by HOSTTOOLS": "install the programs that it names",
    "locale 'en_US.UTF-8'": "generate the en_US.UTF-8 locale",
    "User namespaces are not usable": "allow unprivileged user namespaces for BitBake",
    "Fetcher failure for URL: 'https://www.yoctoproject.org": "check the network and proxies",
    "Fetcher failure for URL: 'https://yoctoproject.org": "check the network and proxies",
    "no container engine found": "install docker or podman, or leave --container out",
    "No space left on device": "free some disk space",
    "disk space monitor action": "free some disk space",
}


def error_lines(lines: list[str]) -> list[str]:
    """The first error with the lines that continue it, or else the last lines."""
    for number, line in enumerate(lines):
        if line.startswith("ERROR:"):
            found = [line]
            for following in lines[number + 1 :]:
                if _ROUTINE.match(following) or following.startswith("Traceback"):
                    break
                found.append(following)
            return [each for each in found if each.strip()][:_MAX_LINES]
    return [line for line in lines if line.strip() and not _ROUTINE.match(line)][-_MAX_LINES:]


def describe(what: str, lines: list[str]) -> str:
    return "\n    ".join([f"{what}:", *lines]) if lines else what


def raise_if_host_failed(outcome: Outcome, workspace: Workspace) -> None:
    for sign, fix in _HOST_SIGNS.items():
        for line in (line for line in outcome.lines if sign in line):
            cause = error_lines(outcome.lines)
            cause = cause if line in cause else [line]
            message = describe("this host cannot run the build", cause)
            raise HostError(Fault(message, f"{fix}; the log is {shown(workspace.log)}"))
