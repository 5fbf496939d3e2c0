"""A new flash method needs one module, one line in the registry, and a route's file.

This file is that module: it has a `METHOD`.
"""

import shutil
from pathlib import Path

import pytest

from edgeimg import Catalog, FlashReport, FlashRequest, HostError, InputError, run_flash
from edgeimg.flash.methods import MODULES, FlashMethod, load_method
from edgeimg.lab import holding
from rig import deploy
from rig.vendor import write


def prepare(job, request, callbacks):
    return job.artefact.file


def copy_to_server(file, request, callbacks):
    report = FlashReport(command=f"cp {file.name} {request.destination}")
    if not request.dry_run:
        callbacks.require_yes("Replace the image that the board boots?", None)
        shutil.copyfile(file, Path(request.destination, "boot.img"))
        with Path("steps").open("a") as steps:
            steps.write("WRITE\n")
    return report


METHOD = FlashMethod(
    prepare=prepare,
    write=copy_to_server,
    takes=("serve_port",),
    needs={"to": "{route} needs --to, the server's directory"},
    board_state="off",
    shared_resource="the server {to}",
)
ROUTE = """version: 1
title: Boot over the network
method: netboot
destination_flags: [--to, /srv/tftp]
after: sd
"""
LAB = """
lab:
  a:
    machine: cam
    host: 127.0.0.1:1
    route: tftp
    power_off: echo power_off >>steps
    power_on: echo power_on >>steps
"""
FLASH = ("flash", deploy.FOLDER, "-m", "cam", "--route", "tftp")
IN_LAB = ("flash", deploy.FOLDER, "--lab", "a", "--yes")
SERVED = Path("server/boot.img")


@pytest.fixture
def image(monkeypatch):
    monkeypatch.setitem(MODULES, "netboot", __name__)
    write(Path("machines/routes/tftp.yaml"), ROUTE)
    write(Path("machines/cam.yaml"), "extends: imx8mp-evk\nflash: [tftp]")
    SERVED.parent.mkdir()
    return deploy.nxp()


def test_a_new_method_through_the_command(edgeimg, image):
    dry = edgeimg(*FLASH, "--to", "server", "--dry-run")
    assert (dry.code, dry.out) == (0, f"cp {image.name} server\n"), dry.err
    assert "pass --yes" in edgeimg(*FLASH, "--to", "server").err
    assert not SERVED.exists()

    result = edgeimg(*FLASH, "--to", "server", "--serve-port", 69, "--yes", "--json")
    assert result.code == 0, result.err
    assert (result.json["route"], result.json["build_id"]) == ("tftp", "id-demo-image")
    assert "Then: " in result.err
    assert SERVED.read_bytes() == image.read_bytes()
    assert "--route tftp --to /srv/tftp" in edgeimg(*FLASH[:-1], "other").err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "the route tftp needs --to, the server's directory"),
        ("--to server --usb 1:2", "the route tftp takes no --usb"),
        ("--to server --no-bmap", "the route tftp takes no --no-bmap"),
        ("--to server --fixed-disk", "the route tftp takes no --fixed-disk"),
        ("--to server --host 127.0.0.1:1", "the route tftp takes no --host"),
    ],
)
def test_a_new_method_gets_only_its_own_flags(edgeimg, image, flags, cause):
    result = edgeimg(*FLASH, "--yes", *flags.split())
    assert result.code == 2, result.err
    assert cause in result.err
    assert not SERVED.exists()


def test_a_new_method_through_the_library(image):
    fields = {"image": str(image), "machine": "cam", "route": "tftp", "to": "server"}
    with pytest.raises(InputError, match="the route tftp takes no --usb"):
        run_flash(FlashRequest(**fields, usb="1:2"))
    report = run_flash(FlashRequest(**fields))
    assert (report.machine, report.destination, report.image) == ("cam", "server", str(image))
    assert SERVED.read_bytes() == image.read_bytes()


def test_a_new_method_in_the_lab(edgeimg, project, image, monkeypatch):
    project(LAB)
    assert "the route tftp needs 'to'" in edgeimg(*IN_LAB).err
    project(LAB + "    to: server\n    usb: '1:2'")
    assert "the route tftp takes no 'usb'" in edgeimg(*IN_LAB).err
    project(LAB + "    to: server")
    assert "the route tftp takes no --no-bmap" in edgeimg(*IN_LAB, "--no-bmap").err
    assert "through: power_off, tftp, power_on." in edgeimg(*IN_LAB, "--dry-run").err
    monkeypatch.setattr(holding, "SHARED_WAIT_SECONDS", 0)
    in_use = pytest.raises(HostError, match="is using the server server")
    with holding.hold_shared("the server server", print), in_use:
        run_flash(FlashRequest(image=image, lab="a"))
    assert not Path("steps").exists()

    result = edgeimg(*IN_LAB)
    assert result.code == 0, result.err
    assert Path("steps").read_text().split() == ["power_off", "WRITE", "power_on"]
    assert SERVED.read_bytes() == image.read_bytes()


def test_a_method_that_is_not_registered_is_an_error_in_its_route(edgeimg, project, image):
    project(LAB)
    write(Path("machines/routes/tftp.yaml"), ROUTE.replace("netboot", "netbot"))
    for result in (edgeimg(*FLASH), edgeimg(*IN_LAB)):
        assert result.code == 2, result.err
        assert "tftp.yaml:3: 'method' cannot be 'netbot'" in result.err
        assert "did you mean 'netboot'?" in result.err


@pytest.mark.parametrize(
    ("keys", "destination"),
    [
        ("method: Card", "--to /dev/CARD"),
        ("method: ssh", "--host BOARD --to /dev/DISK"),
        ("method: tool", ""),
        ("method: assembled-card", "--to /dev/CARD"),
        ("method: installer", "--host MODULE"),
        ("method: installer-stick", "--to /media/STICK"),
        ("method: card\ndestination_flags: [--to, /dev/mux]", "--to /dev/mux"),
        ("method: by-hand", None),
        ("", None),
    ],
)
def test_the_hint_for_a_route_has_the_flags_that_its_method_needs(keys, destination):
    write(Path("machines/routes/mine.yaml"), f"version: 1\ntitle: Mine\n{keys}")
    route = Catalog(Path("machines")).route("mine")
    assert (" ".join(route.destination) if route.is_runnable else None) == destination
    if route.is_runnable:
        assert set(route.destination[::2]) == {
            f"--{name}" for name in load_method(route.method).needs
        }
