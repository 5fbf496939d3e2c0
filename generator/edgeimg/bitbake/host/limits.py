"""Threads, jobs and pressure limits for one host. They never go in the generated tree."""

import contextlib
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from edgeimg.bitbake.host.facts import Host
from edgeimg.plan.plan import Plan
from edgeimg.util.files import replace_text

# Rules of thumb. One C++ file of an ML runtime can take a compiler this much.
GIB_PER_JOB = 2
_GIB_PER_THREAD = 4
_MAX_PARALLEL = 20  # the Yocto manual advises against more
# Microseconds of stall in a second, above which BitBake starts no further task.
_HIGH_PRESSURE, _MEDIUM_PRESSURE, _LOW_PRESSURE = "500000", "100000", "10000"

_FILE = "conf/edgeimg-host.conf"
_FROM_ENVIRONMENT = ("BB_NUMBER_THREADS", "PARALLEL_MAKE")  # kas hands these on


class Resources(NamedTuple):
    cores: int
    memory_gib: float | None  # None where it cannot be read
    shares_cpus: bool  # a cgroup gives it only a part of the CPUs' time
    has_pressure: bool  # the kernel reports stalls

    def __str__(self) -> str:
        memory = "unknown memory" if self.memory_gib is None else f"{self.memory_gib:.1f} GiB"
        return f"{self.cores} {'core' if self.cores == 1 else 'cores'} and {memory}"


def resources_of(host: Host) -> Resources:
    total = re.search(r"MemTotal:\s*(\d+) kB", host.read("/proc/meminfo"))
    # A cgroup without a limit gives "max", or in v1 a number far above any machine's memory.
    sizes = [int(total[1]) * 1024] if total else []
    for cgroup in _cgroups(host, "memory") if total else ():
        names = ("memory.max", "memory.high", "memory.limit_in_bytes")
        sizes += [int(text) for name in names if (text := host.read(cgroup / name)).isdecimal()]

    quotas = []
    for cgroup in _cgroups(host, "cpu"):
        v1 = " ".join(host.read(cgroup / f"cpu.cfs_{name}_us") for name in ("quota", "period"))
        if found := re.fullmatch(r"(\d+) ([1-9]\d*)", host.read(cgroup / "cpu.max") or v1):
            quotas.append(math.ceil(int(found[1]) / int(found[2])))

    cores = max(min([host.cpus, *quotas]), 1)
    return Resources(
        cores=cores,
        memory_gib=min(sizes) / 2**30 if sizes else None,
        shares_cpus=cores < host.cpus,
        has_pressure=all(host.read(f"/proc/pressure/{kind}") for kind in ("cpu", "io", "memory")),
    )


def _cgroups(host: Host, controller: str) -> Iterator[Path]:
    """The directories of this process's cgroup and of those above it, whose limits hold too."""
    mounts = host.mounts()
    for controllers, path in re.findall(r"(?m)^\d+:([^:]*):(.*)$", host.read("/proc/self/cgroup")):
        group = PurePosixPath(path)
        for mount in mounts:
            is_v1 = mount.file_system == "cgroup" and controller in controllers.split(",")
            is_v2 = mount.file_system == "cgroup2" and not controllers
            if is_v2 or (is_v1 and controller in mount.options):
                # A container may see its own cgroup as the top, under the host's name for it.
                is_below = group.is_relative_to(mount.root) and ".." not in group.parts
                inside = group.relative_to(mount.root) if is_below else PurePosixPath()
                yield from (mount.point / level for level in (inside, *inside.parents))


class Limits(NamedTuple):
    resources: Resources
    picked: dict[str, str]
    given: dict[str, str]  # by the project, the environment or site.conf

    def number(self, variable: str) -> int | None:
        value = {**self.picked, **self.given}[variable]
        found = re.fullmatch(r"(?:.*-j ?)?(\d{1,9})(?: .*)?", value)
        return int(found[1]) if found else None

    def __str__(self) -> str:
        values = [f"{name}={value}" for name, value in self.picked.items()]
        values += [f"{name}={value} (your setting)" for name, value in self.given.items()]
        return f"{self.resources}: {', '.join(values)}"


def choose_limits(host: Host, plan: Plan | None, build_dir: Path) -> Limits:
    resources, given = resources_of(host), _user_limits(host, plan, build_dir)
    picked = {name: value for name, value in _limits_for(resources).items() if name not in given}
    return Limits(resources, picked, given)


def _limits_for(resources: Resources) -> dict[str, str]:
    cores = min(resources.cores, _MAX_PARALLEL)
    # The kernel keeps some, so a machine with 16 GiB shows a little less.
    memory = None if resources.memory_gib is None else resources.memory_gib * 1.05

    def at_most(gib: int) -> int:
        return cores if memory is None else max(min(cores, int(memory / gib)), 1)

    threads, jobs = at_most(_GIB_PER_THREAD), at_most(GIB_PER_JOB)
    values = {"BB_NUMBER_THREADS": str(threads), "PARALLEL_MAKE": f"-j {jobs}"}
    if resources.has_pressure:
        # Under a CPU quota, waiting for a CPU is the normal state.
        if not resources.shares_cpus:
            values["BB_PRESSURE_MAX_CPU"] = _HIGH_PRESSURE
        values["BB_PRESSURE_MAX_IO"] = _HIGH_PRESSURE
        can_run_out = memory is None or threads * jobs * GIB_PER_JOB > memory
        values["BB_PRESSURE_MAX_MEMORY"] = _LOW_PRESSURE if can_run_out else _MEDIUM_PRESSURE
    return values


def _user_limits(host: Host, plan: Plan | None, build_dir: Path) -> dict[str, str]:
    """The limits that the user set, in the environment, site.conf, auto.conf or the project."""
    given = {name: value for name in _FROM_ENVIRONMENT if (value := host.environment.get(name))}
    text = "\n".join(_text_of(build_dir / "conf" / name) for name in ("site.conf", "auto.conf"))
    if plan:
        build = plan.settings.build
        stated = {
            "BB_NUMBER_THREADS": build.threads,
            "PARALLEL_MAKE": f"-j {build.make_jobs}" if build.make_jobs else None,
            "BB_PRESSURE_MAX_CPU": build.pressure_cpu,
            "BB_PRESSURE_MAX_IO": build.pressure_io,
            "BB_PRESSURE_MAX_MEMORY": build.pressure_memory,
        }
        weak = [f'{name} ?= "{value}"' for name, value in stated.items() if value]
        text = "\n".join([text, *weak, *plan.settings.local_conf])
    names = r"BB_NUMBER_THREADS|PARALLEL_MAKE|BB_PRESSURE_MAX_\w+"
    for name, operator, value in re.findall(rf"""(?m)^({names})\s*(\?*|:)=\s*["'](.*)["']""", text):
        if "?" not in operator or name not in given:
            given[name] = value
    return given


def _text_of(path: Path) -> str:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        return path.read_text(errors="surrogateescape")
    return ""


def write_limits(limits: Limits, build_dir: Path, more: Sequence[str] = ()) -> None:
    """Set the limits through auto.conf: kas leaves that alone, and passes no pressure limit on."""
    lines = ["# Written by each 'edgeimg build'. Set your own in site.conf."]
    lines += [f'{name} ?= "{value}"' for name, value in limits.picked.items()]
    text = "\n".join([*lines, *more]) + "\n"
    file, auto = build_dir / _FILE, build_dir / "conf/auto.conf"
    file.parent.mkdir(parents=True, exist_ok=True)
    if _text_of(file) != text:  # a newer file would make BitBake parse everything again
        replace_text(file, text)
    if f"include {_FILE}" not in _text_of(auto).splitlines():
        with auto.open("a") as appended:
            appended.write(f"\ninclude {_FILE}\n")
