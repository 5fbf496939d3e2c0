"""The daemon that `BitBakeServer._startServer` in bb/server/process.py executes."""

import ast
import select
import sys
from types import SimpleNamespace

import bb
import bb.event
import bb.server.process

POLL_SECONDS = 0.02


def _short_select(readers, writers, errors, timeout):
    return select.select(readers, writers, errors, min(timeout, POLL_SECONDS))


def main():
    lock_fd, ready_fd, _log, lock_name, socket_name, timeout, profile, host, port = sys.argv[2:]
    # The server sleeps up to a second before each command and before it exits.
    bb.server.process.select = SimpleNamespace(select=_short_select)
    bb.logger.addHandler(bb.event.LogHandler())
    bb.server.process.execServer(
        lockfd=int(lock_fd),
        readypipeinfd=int(ready_fd),
        lockname=lock_name,
        sockname=socket_name,
        server_timeout=float(timeout),
        xmlrpcinterface=(None, 0) if host == "None" else (host, int(port)),
        profile=ast.literal_eval(profile),
    )
