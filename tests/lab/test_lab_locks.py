"""The locks that keep two commands from one board, whoever runs them and in what environment."""

import contextlib
import errno
import fcntl
import os
import tempfile
from pathlib import Path

import pytest

from edgeimg import HostError
from edgeimg.lab import holding
from edgeimg.lab.stations import find_station
from helpers import run_forked
from rig.loops import need_root
from rig.vendor import write


@pytest.fixture(params=["board", "shared resource"])
def hold(request, project, monkeypatch):
    """Makes a context manager for one kind of lock, which does not wait."""
    monkeypatch.setattr(holding, "SHARED_WAIT_SECONDS", 0)
    project("lab: {a: {machine: imx93-frdm, host: 127.0.0.1:1}}")
    station = find_station(None, "a")
    if request.param == "board":
        return lambda: holding.hold_station(station, print)
    return lambda: holding.hold_shared("USB", print)


@pytest.fixture
def locks(monkeypatch):
    """Stands in for /tmp: it is the default, is sticky, and lets every user in."""
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        Path(directory).chmod(0o1777)
        monkeypatch.delenv(holding.LOCK_VARIABLE)
        monkeypatch.setattr(holding, "LOCK_DIRECTORY", directory)
        yield Path(directory)


@pytest.mark.parametrize("variable", ["XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "HOME", "TMPDIR"])
@pytest.mark.parametrize("value", ["other", "file/unwritable"])
def test_a_lock_does_not_depend_on_the_users_directories(hold, locks, monkeypatch, variable, value):
    write(Path("file"), "")
    Path("other").mkdir()
    with hold():
        monkeypatch.setenv(variable, str(Path(value).absolute()))
        with pytest.raises(HostError, match="another edgeimg is using"), hold():
            pass
    with hold(), pytest.raises(HostError, match="another edgeimg is using"), hold():
        pass


def test_a_lock_that_is_held_says_how_to_find_the_holder(hold, locks):
    with hold(), pytest.raises(HostError) as raised, hold():
        pass
    (fault,), (lock,) = raised.value.faults, locks.iterdir()
    assert (fault.where.file, "fuser -v" in fault.fix) == (str(lock), True), fault


def test_a_lock_holds_between_users(hold, locks):
    need_root("other users")

    def take_as(user):
        def take():
            os.umask(0o077)
            os.setgroups([])
            os.setgid(user)
            os.setuid(user)
            with hold():
                pass

        return run_forked(take).stderr

    assert take_as(4321) == ""
    with hold():
        assert "another edgeimg is using" in take_as(4321)
        assert "another edgeimg is using" in take_as(4322)
    assert take_as(4322) == ""


@pytest.mark.parametrize("obstacle", ["no directory", "relative", "link", "file", "no flock"])
def test_a_lock_that_cannot_be_had_is_an_error(hold, locks, tmp_path, monkeypatch, obstacle):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    with hold():
        (lock,) = locks.iterdir()
    lock.rmdir()
    mode = tmp_path.stat().st_mode
    if obstacle == "no directory":
        monkeypatch.setenv(holding.LOCK_VARIABLE, str(tmp_path / "nowhere"))
    elif obstacle == "relative":
        monkeypatch.setenv(holding.LOCK_VARIABLE, ".")
    elif obstacle == "link":
        lock.symlink_to(tmp_path)
    elif obstacle == "file":
        lock.touch()
    else:
        monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(HostError, match=r"cannot lock .*\n  fix: set EDGEIMG_LOCK_DIR"), hold():
        pass
    assert tmp_path.stat().st_mode == mode


def test_a_shared_resource_is_waited_for():
    with contextlib.ExitStack() as first:
        first.enter_context(holding.hold_shared("USB", print))
        notices = []
        with holding.hold_shared("USB", lambda text: (notices.append(text), first.close())):
            assert notices == ["Waiting, since another edgeimg is using USB."]
