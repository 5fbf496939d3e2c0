"""Checks of where the build goes, and of whether it fits: directories, disk and memory."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from edgeimg.bitbake.checking import failed, passed, warning
from edgeimg.bitbake.host.context import Context, Inconclusive
from edgeimg.bitbake.host.limits import GIB_PER_JOB, choose_limits
from edgeimg.checks import Check
from edgeimg.util.paths import display_path

_MOVE = "give --work-dir a short, plain path on a local Linux file system such as ext4"
_STOPS_BELOW_GB = 1  # where the disk monitor of poky's sample local.conf stops a build


def _existing(path: Path) -> Path:
    """The path itself if it exists, or else its nearest parent that does."""
    return next(filter(os.path.lexists, (path, *path.parents)))


def directories(context: Context) -> Check:
    series, tmp = context.series, context.paths.build / "tmp"
    for directory in (tmp, *context.paths.shared.values()):
        existing = _existing(directory)
        if not (existing.is_dir() and os.access(existing, os.W_OK | os.X_OK)):
            fix = "give it to this user, or name another; a run with sudo leaves files of root's"
            return failed(f"{existing} is not a directory that this user may write to", fix)

    if not context.container:  # there the paths are the container's
        for path in (tmp, context.paths.checkouts) if series.refused_in_path else ():
            if found := re.search(str(series.refused_in_path), str(path)):
                return failed(f"BitBake refuses {found[0]!r} in the path {path}", _MOVE)
        if series.max_path and len(str(tmp)) > series.max_path:
            detail = f"TMPDIR would have {len(str(tmp))} characters; {series.max_path} is the most"
            return failed(detail, _MOVE)
        system_tmp = context.host.mount_of(Path("/tmp"))
        if series.runs_from_tmp and system_tmp and "noexec" in system_tmp.options:
            return failed("/tmp is mounted noexec", "sudo mount -o remount,exec /tmp")
        umask = re.search(r"Umask:\s*([0-7]+)", context.host.read("/proc/self/status"))
        if umask and int(umask[1], 8) & 0o755 and series.needs_open_umask:
            return failed(f"the umask {umask[1]} hides new files", "run 'umask 022'")
    return _file_system(context, _existing(tmp))


def _file_system(context: Context, directory: Path) -> Check:
    mount = context.host.mount_of(directory)
    on = f"{directory} is on {mount.file_system if mount else 'a file system'}"
    if mount and mount.file_system in context.series.refused_file_systems:
        return failed(f"{on}, which BitBake refuses", _MOVE)
    if mount and "noexec" in mount.options:
        return failed(f"{on}, mounted noexec", _MOVE)
    if (longest := os.statvfs(directory).f_namemax) < context.series.max_name:
        return failed(f"{on}, whose names end at {longest} characters", _MOVE)
    with tempfile.NamedTemporaryFile(prefix=".EDGEIMG-", dir=directory) as probe:
        if (directory / Path(probe.name).name.lower()).exists():
            return failed(f"{on}, which ignores letter case", _MOVE)
    return passed(on)


def disk(context: Context) -> Check:
    """The free space. With a cache or rm_work the need is unknown, so a shortage may only warn."""
    plan, series = context.plan, context.series
    fix = "free some space, move the build with --work-dir, or set 'build: {rm_work: true}'"
    for directory in (context.paths.build, *context.paths.shared.values()):
        if series.disk_gb and (free := _free_gb(directory)) < _STOPS_BELOW_GB:
            return failed(f"{free:.1f} GB is free for {display_path(directory)}", fix)

    local_conf = "\n".join(plan.settings.local_conf) if plan else ""
    removes_work = bool(plan and plan.settings.build.rm_work) or "rm_work" in local_conf
    least = series.disk_gb_rm_work
    wanted, source = least if removes_work else series.disk_gb, "Yocto's figure for a sample image"
    for bsp in context.bsp:
        if plan and (stated := bsp.disk.get(plan.manifest.base)):
            wanted, source = stated.gb, stated.source
            least = least if removes_work else stated.gb

    free = _free_gb(context.paths.build)
    detail = f"{free:.0f} GB is free for {display_path(context.paths.build)}"
    detail += f"; a first build wants {wanted} GB ({source})" if wanted else ""
    if free >= wanted:
        return passed(detail)
    has_mirror = context.host.environment.get("SSTATE_MIRRORS") or "SSTATE_MIRRORS" in local_conf
    cache = context.paths.shared.get("SSTATE_DIR")
    if has_mirror or (cache and any(cache.glob("??/??/*"))):
        return warning(f"{detail}, and this one has a cache to start from", fix)
    return failed(detail, fix) if free < least else warning(detail, fix)


def _free_gb(directory: Path) -> float:
    return shutil.disk_usage(_existing(directory)).free / 10**9


def memory(context: Context) -> Check:
    limits = choose_limits(context.host, context.plan, context.paths.build)
    if (gib := limits.resources.memory_gib) is None:
        raise Inconclusive("/proc/meminfo cannot be read")
    jobs, threads = limits.number("PARALLEL_MAKE"), limits.number("BB_NUMBER_THREADS")
    at_once = max(jobs or 1, threads or 1)
    found = f"{limits.resources}, for {threads or '?'} threads of {jobs or '?'} jobs"
    if at_once > 1 and at_once * GIB_PER_JOB > gib * 1.05:
        detail = f"{found}; {at_once} compilers can take {at_once * GIB_PER_JOB} GiB"
        fix = "lower them, or leave them unset so that 'edgeimg build' picks them"
        return warning(detail, fix)
    if gib * 1.05 < context.series.memory_gb:
        detail = f"{found}; Yocto asks for {context.series.memory_gb} GB"
        return warning(detail, "add memory or swap if a compiler gets killed")
    return passed(found)
