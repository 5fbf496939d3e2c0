"""The debug log: each local program and remote command, and never a password."""

import contextlib
import logging
import os
import re
from pathlib import Path

import pytest

from edgeimg import HostError, SshOptions
from edgeimg.ssh import dial
from edgeimg.ssh.connection import connect
from edgeimg.util import process
from rig.board import PASSWORD

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.DEBUG, "edgeimg")

    def lines():
        ours = (record.getMessage() for record in caplog.records if record.name == "edgeimg")
        return [re.sub(r"after \d+\.\d{3} s", "after T", line) for line in ours]

    return lines


def test_each_way_to_run_a_program_logs_its_status_and_time(log):
    process.output_of(["sh", "-c", "exit 3"], Path())
    process.status_and_output(["sleep", "9"], os.environ, 0.1)
    process.stream(["true"], cwd=Path(), env=os.environ, seconds=30, on_line=print)
    with pytest.raises(HostError):
        process.stream(["./absent"], cwd=Path(), env={}, seconds=30, on_line=print)
    assert log() == [
        "local: run: sh -c 'exit 3'",
        "local: status 3 after T: sh -c 'exit 3'",
        "local: run: sleep 9",
        "local: status -9 after T: sleep 9",
        "local: run: true",
        "local: status 0 after T: true",
        "local: run: ./absent",
        "local: status not started after T: ./absent",
    ]


def test_gitpythons_commands_are_logged_without_a_urls_password(log, need):
    need("git")
    from edgeimg.util.git import Git, git

    with pytest.raises(git.GitCommandError):
        Git().rev_parse("--verify", "https://me:w0rd@example.com/a")
    command = "git rev-parse --verify https://***@example.com/a"
    assert log() == [f"local: run: {command}", f"local: status 128 after T: {command}"]


def test_remote_commands_are_logged_and_no_password_is(log, boot, monkeypatch):
    host = f"tester@{boot('sshd').host}"
    monkeypatch.setenv("EDGEIMG_SSH_PASSWORD", PASSWORD)
    with connect(host, SshOptions()) as link:
        link.run("exit 7", root=True)
        link.run(": w0rd", log_as="command:mine")
        with contextlib.suppress(HostError):
            link.run("sleep 9", seconds=0.5)
    assert [line for line in log() if "status" in line] == [
        f"{host}: status 0 after T: connect and log in",
        f"{host}: status 0 after T: id -u",
        f"{host} (sudo): status 7 after T: exit 7",
        f"{host}: status 0 after T: command:mine",
        f"{host}: status TimedOut after T: sleep 9",
    ]
    assert "w0rd" not in "".join(log())


def test_a_proxy_command_that_ends_is_quoted_nowhere(log, home, monkeypatch):
    (home / "config").write_text("Host board\n  ProxyCommand false -p w0rd\n")
    send = dial._Proxy.send

    def send_late(proxy, content):
        proxy.process.wait()
        return send(proxy, content)

    monkeypatch.setattr(dial._Proxy, "send", send_late)
    with (
        pytest.raises(HostError, match="cannot reach SSH") as raised,
        connect("board", SshOptions()),
    ):
        pass
    assert "w0rd" not in f"{raised.value}{log()}"


@pytest.mark.parametrize("how", ["--debug doctor", "doctor --debug", "EDGEIMG_DEBUG"])
def test_the_flag_or_the_variable_prints_it_on_stderr(edgeimg, monkeypatch, how):
    with monkeypatch.context() as patch:
        if how == "EDGEIMG_DEBUG":
            patch.setenv(how, "1")
            how = "doctor"
        ran = edgeimg(*how.split(), "--json")
    assert ran.json["version"] == 1
    assert re.search(r"(?m)^debug: .* local: status -?\d+ after [\d.]+ s: ", ran.err), ran.err
    assert "debug:" not in edgeimg("doctor").err


def test_a_wrong_value_of_the_variable_is_named(edgeimg, monkeypatch):
    monkeypatch.setenv("EDGEIMG_DEBUG", "2")
    ran = edgeimg("machines")
    assert ran.code == 2, ran.out
    assert "EDGEIMG_DEBUG" in ran.err
