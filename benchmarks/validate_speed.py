"""Times `validate` against one `ssh` call for each of its commands, and ten boards against one.

The boards are the tests' own, on loopback. Their benchmark tool only waits and prints, so no
inference is in the figures. It needs root and what the tests need:
    python benchmarks/validate_speed.py
It exits with 1 if a target is missed.
"""

import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from unittest import mock

import edgeimg
from edgeimg.board.session import open_session
from edgeimg.ssh.connection import Connection, connect

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from rig import lab
from rig.board import running_board
from rig.vendor import write

ROUNDS = 7
BOARDS = 10
MAX_SHARE, MAX_GROWTH = 1 / 3, 1.5
WAIT_SECONDS = 1.5  # the least that benchmark_model takes, with its defaults
TOOL = """#!/bin/sh
sleep {}
echo STARTING!
case "$*" in *external*) kind=EXTERNAL ;; *) kind=XNNPACK ;; esac
echo "Explicitly applied $kind delegate, and the model graph will be completely executed by it."
echo "Inference timings in us: Init: 1, First inference: 2, Warmup (avg): 2, Inference (avg): 2"
"""


def start_board(stack, plan, server):
    directory = Path(tempfile.mkdtemp(dir=Path.cwd()))
    board = stack.enter_context(running_board(directory, shutil.which, server, python=True))
    lab.equip(board)
    lab.install(board, plan, Path(os.devnull))
    (board.root / "usr/bin/python3").unlink()
    set_wait(board, plan, 0)
    return board


def set_wait(board, plan, seconds):
    tool = board.root / plan.manifest.runtimes["tflite"]["benchmark"].lstrip("/")
    write(tool, TOOL.format(seconds)).chmod(0o755)


def timed(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def as_command(boards):
    words = [word for board in boards for word in ("--host", board.host)]
    program = Path(sysconfig.get_path("scripts"), "edgeimg")
    command = [program, "validate", *words, "-i", boards[0].key, "--allow-unknown", "outputs"]
    subprocess.run(command, check=True, capture_output=True)


def as_function(board):
    options = edgeimg.BoardOptions(ssh=edgeimg.SshOptions(identities=(board.key,)))
    subjects = edgeimg.choose_subjects()
    assert edgeimg.validate([board.host], subjects, options, allow_unknown=["outputs"]).passed


def scripts_of(board):
    with mock.patch.object(Connection, "run", autospec=True, side_effect=Connection.run) as run:
        as_function(board)
    return [call.args[1] for call in run.call_args_list]


def through_ssh(board, scripts):
    """Seconds. The commands need a work directory, which is made outside that time."""
    ssh = ["ssh", "-F", "none", "-o", f"UserKnownHostsFile={Path.home()}/.ssh/known_hosts"]
    ssh += ["-o", "BatchMode=yes", "-i", board.key, "-p", str(board.port), "root@127.0.0.1", "sh"]
    with (
        connect(board.host, edgeimg.SshOptions(identities=(board.key,))) as connection,
        open_session(connection, 0, print) as session,
    ):
        started = time.perf_counter()
        for script in scripts:
            script = re.sub(r"/tmp/edgeimg\.\d+", session.directory, script)
            done = subprocess.run(ssh, input=script, text=True, capture_output=True)
            assert done.returncode != 255, done.stderr
        return time.perf_counter() - started


def main():
    met = True
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        os.chdir(name)
        os.environ["HOME"] = name
        plan = lab.write_project()
        for server in ("dropbear", "sshd"):
            board = start_board(stack, plan, server)
            scripts = scripts_of(board)
            rounds = [
                (timed(as_function, board), timed(as_command, [board]), through_ssh(board, scripts))
                for _ in range(ROUNDS)
            ]
            function, command = (statistics.median(r[n] / r[2] for r in rounds) for n in (0, 1))
            peer = statistics.median(times[2] for times in rounds)
            print(f"{server}: {len(scripts)} ssh calls take {1000 * peer:.0f} ms")
            print(f"  validate takes {function:.2f} of that, and {command:.2f} with its start-up")
            met &= function < MAX_SHARE

        boards = [start_board(stack, plan, "dropbear") for _ in range(BOARDS)]
        for board in boards:
            set_wait(board, plan, WAIT_SECONDS)
        pairs = [(timed(as_command, boards[:1]), timed(as_command, boards)) for _ in range(3)]
        growth = statistics.median(many / one for one, many in pairs)
        print(f"One board takes {pairs[-1][0]:.1f} s, and {BOARDS} take {growth:.2f} times as long")
    met &= growth <= MAX_GROWTH
    print(f"Targets, {MAX_SHARE:.2f} and {MAX_GROWTH}: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
