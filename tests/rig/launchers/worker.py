"""The process that runs tasks for `RunQueue` in bb/runqueue.py.

Requests arrive on stdin as `<name>`, a 4-byte length, a pickle and `</name>`. Replies leave on
stdout in the same form without the length. The main process only reads, so it cannot deadlock
against the server; each task gets a supervisor process that reports how it ended.
"""

import contextlib
import fcntl
import logging
import os
import pickle
import signal
import sys
import tempfile

import bb
import bb.build
import bb.cookerdata
import bb.data
import bb.event
import bb.parse

logger = logging.getLogger("BitBake.Worker")


def requests(stream):
    while stream.read(1) == b"<":
        name = b""
        while (byte := stream.read(1)) not in (b">", b""):
            name += byte
        payload = stream.read(int.from_bytes(stream.read(4), "big"))
        if stream.read(len(name) + 3) != b"</" + name + b">":
            return
        yield name.decode(), pickle.loads(payload)


def fork(function, *args):
    """Run `function` in a child whose exit status is the function's result."""
    pid = os.fork()
    if pid:
        return pid
    status = 1
    try:
        status = function(*args) or 0
    except bb.BBHandledException:
        pass
    except Exception:
        logger.exception("The task could not be run")
    finally:
        os._exit(status)


class Worker:
    def __init__(self, replies, lock):
        self.replies = replies
        self.lock = lock
        self.supervisors = set()
        self.builder = None
        self.dry_run = False
        self.settings = {}
        self.variables = {}

    def reply(self, name, value):
        message = b"<%b>%b</%b>" % (name, pickle.dumps(value), name)
        # All tasks share one pipe, and long writes to a pipe are not atomic.
        fcntl.lockf(self.lock, fcntl.LOCK_EX)
        try:
            self.replies.write(message)
            self.replies.flush()
        finally:
            fcntl.lockf(self.lock, fcntl.LOCK_UN)

    def handle(self, name, value):
        if name == "cookerconfig":
            self.dry_run = value.dry_run
            self.builder = bb.cookerdata.CookerDataBuilder(value, worker=True)
            self.builder.parseBaseConfiguration(worker=True)
        elif name == "extraconfigdata":
            self.variables.update(value)
        elif name == "workerdata":
            self.configure(value)
        elif name == "newtaskhashes":
            bb.parse.siggen.set_taskhashes(value)
        elif name == "runtask":
            self.start(value)
        elif name in ("finishnow", "quit"):
            self.kill_tasks()
        else:
            raise ValueError(f"unknown request {name!r}")

    def configure(self, settings):
        self.settings = settings
        self.variables.update({key.upper(): settings[key] for key in ("buildname", "date", "time")})
        bb.parse.siggen.set_taskdata(settings["sigdata"])
        bb.msg.loggerDefaultLogLevel = settings["logdefaultlevel"]
        bb.msg.loggerDefaultDomains = settings["logdefaultdomain"]
        bb.build.verboseShellLogging = settings["build_verbose_shell"]
        bb.build.verboseStdoutLogging = settings["build_verbose_stdout"]

    def start(self, task):
        self.supervisors = {pid for pid in self.supervisors if not os.waitpid(pid, os.WNOHANG)[0]}
        pid = fork(self.supervise, task)
        # Set on both sides of the fork, so the group exists whichever side runs first.
        with contextlib.suppress(ProcessLookupError):
            os.setpgid(pid, pid)
        self.supervisors.add(pid)

    def kill_tasks(self):
        while self.supervisors:
            pid = self.supervisors.pop()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
            os.waitpid(pid, 0)

    def supervise(self, task):
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        _, status = os.waitpid(fork(self.execute, task), 0)
        self.reply(b"exitcode", (task["task"], os.waitstatus_to_exitcode(status)))

    def execute(self, task):
        name, recipe = task["taskname"], task["fn"]
        bb.event.worker_pid = os.getpid()
        for config in self.builder.mcdata.values():
            for key, value in self.variables.items():
                config.setVar(key, value)
            config.setVar("BB_TASKDEPDATA", task["taskdepdata"])
            config.setVar("BB_CURRENTTASK", name.removeprefix("do_"))

        d = self.builder.parseRecipe(recipe, task["appends"], task["layername"])
        d.setVar("BB_TASKHASH", task["taskhash"])
        d.setVar("BB_UNIHASH", task["unihash"])
        bb.parse.siggen.setup_datacache_from_datastore(recipe, d)
        if task["quieterrors"]:
            d.setVarFlag(name, "quieterrors", "1")
        if task["dry_run"] or self.dry_run:
            return 0

        os.umask(int(d.getVarFlag(name, "umask") or self.settings["umask"], 8))
        exported = dict(bb.data.exported_vars(d))
        os.environ.clear()
        os.environ.update(exported)
        return bb.build.exec_task(recipe, name, d)


def main():
    with os.fdopen(os.dup(1), "wb") as replies, tempfile.TemporaryFile() as lock:
        os.dup2(2, 1)  # a stray print must not corrupt the replies
        worker = Worker(replies, lock)
        bb.event.worker_fire = lambda event, _d: worker.reply(b"event", event)
        bb.logger.addHandler(bb.event.LogHandler())
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
        try:
            for name, value in requests(sys.stdin.buffer):
                worker.handle(name, value)
        finally:
            worker.kill_tasks()
