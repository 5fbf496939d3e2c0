"""The board's governors, clocks and temperatures: reading them, and changing them for a while."""

import contextlib
from collections.abc import Iterator
from pathlib import PurePosixPath

from edgeimg.board.identity import tagged
from edgeimg.board.session import RUNNING, WATCHDOG_NAME, Session, in_background, stop_and_wait
from edgeimg.errors import EdgeimgError, Fault, HostError

_POLICIES = "/sys/devices/system/cpu/cpufreq/policy*"
_DEVFREQ = "/sys/class/devfreq/*"
_ZONES = "/sys/class/thermal/thermal_zone*"
# By file: how many of its unit make a megahertz.
_CLOCKS = {"scaling_cur_freq": 1e3, "cur_freq": 1e6}

# The old values stay in this process, so restoring needs neither the host nor a disk.
_RESTORER = f"""
{RUNNING}
work=$1 watchdog=$2 saved=
restore() {{
    trap '' HUP INT TERM
    kill $!
    for pair in $saved; do echo "${{pair##*=}}" >"${{pair%=*}}"; done
    exit
}}
change() {{
    read -r old 2>/dev/null <"$2" || return
    device=${{2%/*}}
    if [ "$old" = userspace ]; then
        read -r speed <"$device/scaling_setspeed" && saved="$device/scaling_setspeed=$speed $saved"
        read -r speed <"$device/cur_freq" && saved="$device/userspace/set_freq=$speed $saved"
    fi 2>/dev/null
    saved="$2=$old $saved"
    echo "$1" 2>/dev/null >"$2" && echo "set $2" || echo "refused $2"
}}
trap restore HUP INT TERM
trap '' PIPE
echo $$ >$work/restorer
if [ $3 = True ]; then
    for file in {_POLICIES}/scaling_governor; do change performance "$file"; done
    for node in {_DEVFREQ}; do
        grep -qs performance "$node/available_governors" && change performance "$node/governor"
    done
    for file in /sys/devices/system/cpu/cpu*/cpuidle/state*/disable; do change 1 "$file"; done
fi
if [ $4 = True ]; then
    for file in {_ZONES}/mode; do change disabled "$file"; done
fi
echo started $$
exec >/dev/null 2>&1
while [ -d $work ] && running {WATCHDOG_NAME} $watchdog; do sleep 1 & wait $!; done
restore
"""


@contextlib.contextmanager
def tuned(session: Session, performance: bool, no_thermal_protection: bool) -> Iterator[bool]:
    """Tune the board for the block, and yield whether a governor was set.

    The old state comes back afterwards, also if the connection drops.
    """
    if not (performance or no_thermal_protection):
        yield False
        return
    arguments = (session.directory, session.watchdog_pid, performance, no_thermal_protection)
    start = in_background(_RESTORER, "edgeimg-restorer", *map(str, arguments))
    done, where = session.run(start, root=True), session.board.where
    lines = list(tagged(done.stdout))
    if not (pid := dict(lines).get("started")):
        raise HostError(Fault(f"cannot set the governors: {done.stdout.strip()}", "", where))
    try:
        if refused := [file for word, file in lines if word == "refused"]:
            message = f"the kernel refused a change to {refused[0]}"
            raise HostError(Fault(message, "measure without that flag", where))
        yield any(word == "set" and file.endswith("governor") for word, file in lines)
    finally:
        with contextlib.suppress(EdgeimgError):  # then it ends by itself
            session.board.run(stop_and_wait("edgeimg-restorer", int(pid)), root=True)


def governors(session: Session) -> dict[str, str]:
    files = _read(session, f"{_POLICIES}/scaling_governor {_DEVFREQ}/governor")
    return {file.parent.name: value for file, value in files.items()}


def clocks_and_temperatures(session: Session) -> tuple[dict[str, float], dict[str, float]]:
    """The clocks in megahertz, and the temperatures in degrees Celsius."""
    patterns = f"{_ZONES}/temp {_ZONES}/type {_POLICIES}/scaling_cur_freq {_DEVFREQ}/cur_freq"
    files = _read(session, patterns)
    numbers = {file: int(text) for file, text in files.items() if text.lstrip("-").isdecimal()}
    clocks = {
        file.parent.name: round(number / _CLOCKS[file.name], 1)
        for file, number in numbers.items()
        if file.name in _CLOCKS
    }
    temperatures = {
        files.get(file.with_name("type"), file.parent.name): number / 1000
        for file, number in numbers.items()
        if file.name == "temp"
    }
    return clocks, temperatures


def _read(session: Session, patterns: str) -> dict[PurePosixPath, str]:
    script = f'for file in {patterns}; do read -r value <"$file" && echo "$file $value"; done'
    return {PurePosixPath(file): value for file, value in tagged(session.run(script).stdout)}
