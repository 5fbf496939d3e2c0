"""Places of labgrid's real coordinator and exporter, on loopback."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from edgeimg import FlashRequest, InputError, run_flash
from helpers import wait_until
from rig.board import free_port
from rig.images import Disk
from rig.vendor import write

pytestmark = pytest.mark.slow


@pytest.fixture
def labgrid(need, tmp_path, monkeypatch):
    """Exports a board as the place frdm-1, and gives labgrid's client."""
    address = f"127.0.0.1:{free_port()}"
    for name in [name for name in os.environ if name.startswith("LG_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("LG_COORDINATOR", address)
    monkeypatch.setenv("LG_HOSTNAME", "bench")
    monkeypatch.setenv("LG_USERNAME", "me")
    (folder := tmp_path / "labgrid").mkdir()
    log = folder / "log"

    def client(*arguments, user="me"):
        command = [need("labgrid-client"), "-x", address, "-p", "frdm-1", *arguments]
        return subprocess.check_output(command, env={**os.environ, "LG_USERNAME": user}, text=True)

    with contextlib.ExitStack() as stack:

        def start(program, *arguments, ready):
            output = stack.enter_context(log.open("ab"))
            command = [need(program), *arguments]
            process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
            stack.enter_context(process)
            stack.callback(process.kill)
            wait_until(lambda: process.poll() is not None or ready in log.read_text(), 60)
            assert process.poll() is None, log.read_text()

        def export(port):
            service = f"address: 127.0.0.1, port: {port}, username: root, password: hunter2"
            write(folder / "exporter.yaml", f"frdm:\n  NetworkService: {{{service}}}\n")
            match = "{exporter: '*', group: frdm, cls: '*'}"
            write(folder / "places.yaml", f"frdm-1: {{aliases: [evk], matches: [{match}]}}\n")
            start("labgrid-coordinator", "-l", address, ready="Coordinator ready")
            names = ("-n", "rack", "--hostname", "127.0.0.1")
            start(
                "labgrid-exporter", "-c", address, *names, "exporter.yaml", ready="NetworkService"
            )
            return client

        monkeypatch.setenv("PYTHONUNBUFFERED", "1")
        yield export


def test_a_place_gives_the_address_and_its_holder_is_respected(edgeimg, lab, labgrid, home):
    board = lab()
    client = labgrid(board.port)
    result = edgeimg("validate", "--labgrid-place", "evk", "--json")
    assert (result.code, result.json["boards"][0]["host"]) == (0, f"root@{board.host}"), result
    assert "hunter2" not in result.out + result.err
    assert (home / "known_hosts").read_text().startswith("edgeimg-labgrid.frdm-1 ")

    result = edgeimg("bench", "--labgrid-place", "frdm")
    assert result.code == 2, result.err
    assert "did you mean 'frdm-1'" in result.err

    with Path("machines/test-board.yaml").open("a") as file:
        file.write("flash: [card]\n")
    with Path("edgeimg.yaml").open("a") as file:
        keys = "machine: test-board, labgrid_place: frdm-1, route: card, to: card.img"
        prepare = "echo $LG_PLACE $EDGEIMG_HOST >told; exit 9"
        file.write(f"lab: {{a: {{{keys}, prepare: '{prepare}'}}}}\n")
    flash = ("flash", Disk().save(), "--lab", "a", "--yes")
    assert "exited with 9" in edgeimg(*flash).err
    assert Path("told").read_text() == f"frdm-1 root@{board.host}\n"
    Path("told").unlink()

    client("acquire", user="other")  # so it was released, also after that failure
    result = edgeimg(*flash)
    assert result.code == 3, result.err
    assert "acquired by other" in result.err
    assert not Path("told").exists()

    client("allow", "bench/me", user="other")
    assert edgeimg("flash", "--list", "--labgrid-place", "frdm-1").code == 0
    assert "acquired: bench/other" in client("show")


def test_flash_takes_a_place_from_the_library_too(edgeimg, boot, labgrid, home):
    board = boot()
    client = labgrid(board.port)
    fields = {"image": Disk().save(), "to": "/dev/absent", "labgrid_place": "evk"}
    with pytest.raises(InputError, match=f"root@{board.host}.*/dev/absent"):
        run_flash(FlashRequest(**fields))
    assert (home / "known_hosts").read_text().startswith("edgeimg-labgrid.frdm-1 ")
    for other in ("host", "lab"):
        with pytest.raises(InputError, match="--labgrid-place"):
            run_flash(FlashRequest(**fields, **{other: "a"}))

    client("acquire", user="other")  # so it was released
    result = edgeimg("flash", fields["image"], "--to", "/dev/absent", "--labgrid-place", "evk")
    assert result.code == 3, result.err
    assert "acquired by other" in result.err


def test_without_a_coordinator(edgeimg, labgrid, monkeypatch):
    result = edgeimg("validate", "--labgrid-place", "frdm-1")
    assert result.code == 3, result.err
    assert "Could not connect" in result.err
    monkeypatch.delenv("LG_COORDINATOR")
    result = edgeimg("validate", "--labgrid-place", "frdm-1")
    assert result.code == 2, result.err
    assert "set LG_COORDINATOR" in result.err
