"""`lab:` and `--lab`: switching a board around its flashing, and keeping its host key apart."""

import os
import re
from pathlib import Path

import pytest

from edgeimg.artefacts import last_build
from edgeimg.flash.methods import installer
from edgeimg.lab import holding
from edgeimg.lab.holding import hold_station
from edgeimg.lab.stations import find_station
from edgeimg.util import process
from rig import deploy
from rig.board import count_uptime_from_next_boot, new_dropbear_key
from rig.board_ends import EasyInstaller, running
from rig.images import MIB, Disk
from rig.loops import JUNK
from rig.vendor import write

STEPS = ("power_off", "power_on", "flash_mode", "prepare", "run_mode")
CARD = "machine: imx93-frdm, host: 127.0.0.1:1, route: card, to: card.img"
AROUND_USB = "power_off flash_mode power_on prepare WRITE power_off run_mode power_on"


def entry(keys, name="a", **commands):
    """Each command notes its name in the file `steps`."""
    lines = [f"    {key}" for key in keys.split(", ")]
    for step in STEPS:
        if (more := commands.get(step, "")) is not None:
            lines.append(f"    {step}: |\n      echo {step} >>steps\n      {more}")
    return f"lab:\n  {name}:\n" + "\n".join(lines) + "\n"


def steps():
    return " ".join(Path("steps").read_text().split()) if Path("steps").exists() else ""


def test_a_card_is_handed_over_written_and_booted(edgeimg, project, card, tmp_path, monkeypatch):
    medium = card()
    image = deploy.nxp("imx93-11x11-lpddr4x-frdm", "zst").absolute()
    # As with a multiplexer, the card is there only in the flash mode.
    mux = {"flash_mode": f"ln -s {medium} card.img", "run_mode": "rm card.img; echo $EDGEIMG_LAB"}
    flash = ("flash", image, "--lab", "A", "-c", project(entry(CARD, **mux)))
    monkeypatch.chdir(write(tmp_path / "elsewhere/file", "").parent)

    dry = edgeimg(*flash, "--dry-run", "--json")
    assert "power_off, flash_mode, prepare, card, run_mode, power_on" in dry.err
    assert "pass --yes" in edgeimg(*flash).err
    assert not (tmp_path / "steps").exists()
    result = edgeimg(*flash, "--yes", "--json")
    monkeypatch.chdir(tmp_path)
    assert (result.code, result.json["verified"]) == (0, True), result.err
    assert result.json.keys() == dry.json.keys()
    assert steps() == "power_off flash_mode prepare run_mode power_on"
    assert medium.read() == Disk().on_card(8 * MIB)
    assert "a: a\n" in result.err


def test_the_vendors_tool_gets_the_boards_usb_path(edgeimg, project, tmp_path, monkeypatch):
    deploy.st()
    done = "Flashing service completed successfully"
    script = f"""#!/bin/sh
case $1 in -h|--version) echo 2.99.0; exit;; esac
echo WRITE >>{tmp_path}/steps; echo "$*" >{tmp_path}/called; echo {done}
"""
    write(tmp_path / "bin/STM32_Programmer_CLI", script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    project(entry("machine: stm32mp257f-dk, host: h, route: stm32-programmer, usb: usb7"))
    result = edgeimg("flash", deploy.FOLDER, "--lab", "a", "--yes")
    assert (result.code, steps()) == (0, AROUND_USB), result.err
    with holding.hold_shared("USB", print):
        monkeypatch.setattr(holding, "SHARED_WAIT_SECONDS", 0)
        assert "is using USB" in edgeimg("flash", deploy.FOLDER, "--lab", "a", "--yes").err
    assert "port=usb7" in Path("called").read_text()


def test_an_installer_has_an_address_of_its_own(edgeimg, project, monkeypatch):
    deploy.toradex()
    monkeypatch.setattr(installer, "POLL_SECONDS", 0.01)
    with running(EasyInstaller()) as module:
        module.meanwhile = lambda _: write(Path("steps"), f"{steps()} WRITE\n")
        keys = "machine: verdin-imx95, host: h, route: easy-installer"
        project(entry(f"{keys}, installer_host: {module.address}"))
        flash = ("flash", deploy.FOLDER, "--lab", "a", "--yes")
        assert (edgeimg(*flash).code, steps()) == (2, "")
        result = edgeimg(*flash, "--accept-license", "nxp-eula")
    assert (result.code, steps()) == (0, AROUND_USB), result.err


@pytest.mark.parametrize(
    ("to", "flash_mode", "cause"),
    [
        ("card.img", "false hunter2; true", "edgeimg.yaml:16: 'flash_mode' of a exited with 1"),
        ("card.img", "sleep 60 # hunter2", "'flash_mode' of a did not end within 1 s"),
        ("/dev/disk/by-id/edgeimg-test-no-such-card", "", "no card appeared within 1 s"),
    ],
)
def test_a_failed_step_stops_the_flashing(edgeimg, project, to, flash_mode, cause):
    project(entry(CARD.replace("card.img", to) + ", seconds: 1", flash_mode=flash_mode))
    result = edgeimg("flash", Disk().save(), "--lab", "a", "--yes")
    assert result.code == 3, result
    assert cause in result.err
    assert "hunter2" not in result.err
    assert "run_mode" not in steps()
    assert not Path(to).exists()


def test_the_debug_log_names_each_command_by_its_key(edgeimg, project):
    project(entry(CARD, **dict.fromkeys(STEPS, ": curl -u admin:hunter2")))
    result = edgeimg("flash", Disk().save(), "--lab", "a", "--yes", "--debug")
    assert result.code == 0, result.err
    assert "hunter2" not in result.out + result.err
    for step in STEPS:
        assert re.search(rf"status 0 after .* s: '{step}' of a", result.err), result.err


def test_a_damaged_image_switches_nothing(edgeimg, project):
    project(entry(CARD))
    os.truncate(Disk().save("zst"), 2000)
    result = edgeimg("flash", "a.wic.zst", "--lab", "a", "--yes")
    assert result.code == 2, result.err
    assert "truncated" in result.err
    assert steps() == ""


def test_a_card_that_nothing_boots_is_not_validated(edgeimg, project):
    project(f"lab: {{a: {{{CARD}}}}}")
    result = edgeimg("flash", Disk().save(), "--lab", "a", "--yes", "--validate")
    assert result.code == 2, result.err
    assert "nothing would boot the card" in result.err
    result = edgeimg("ci", "gitlab", "--json")
    assert result.json["lab"] == []
    assert "has no 'power_on'" in result.err


def test_one_command_at_a_time_has_a_board(edgeimg, project):
    project(entry(CARD))
    with hold_station(find_station(None, "a"), print):
        result = edgeimg("flash", Disk().save(), "--lab", "a", "--yes")
    assert result.code == 3, result.err
    assert "is using the board a" in result.err
    assert steps() == ""
    assert edgeimg("flash", "a.wic", "--lab", "a", "--yes").code == 0


@pytest.mark.parametrize(
    ("other", "shared"),
    [
        ("host: me@127.0.0.1:1, route: card, to: other.img", "the address 127.0.0.1:1"),
        ("host: 127.0.0.1:2, route: card, to: card.img", "the card card.img"),
        ("host: 127.0.0.1:2, route: card, to: other.img", None),
    ],
)
def test_boards_wait_for_what_they_share(edgeimg, project, monkeypatch, other, shared):
    """While `a` is being switched, another edgeimg flashes `b`."""
    other = f"machine: imx93-frdm, {other}, prepare: exit 7"
    project(f"lab: {{a: {{{CARD}, prepare: x}}, b: {{{other}}}}}")
    monkeypatch.setattr(holding, "SHARED_WAIT_SECONDS", 0)
    flash, stream, seen = ("flash", Disk().save(), "--yes", "--lab"), process.stream, []

    def meanwhile(*_, **__):
        monkeypatch.setattr(process, "stream", stream)
        seen.append(edgeimg(*flash, "b").err)

    monkeypatch.setattr(process, "stream", meanwhile)
    edgeimg(*flash, "a")
    assert (f"another edgeimg is using {shared}" if shared else "exited with 7") in seen[0]


@pytest.mark.slow
@pytest.mark.parametrize("route", ["card", "ssh"])
def test_a_board_that_was_not_switched_does_not_stand_in(edgeimg, lab, card, home, route):
    """It runs the very build, and would pass."""
    board, work, medium = lab(), Path("build/test-board"), card()
    with Path("machines/test-board.yaml").open("a") as file:
        file.write(f"flash: [{route}]\n")
    image = Disk().save().rename(work / "a.wic")
    last_build.write(work, last_build.LastBuild("edgeimg-image", "build-1", work, image, ()))
    to = board.plug(medium) if route == "ssh" else "card.img"
    with Path("edgeimg.yaml").open("a") as file:
        file.write(entry(f"machine: test-board, host: {board.host}, route: {route}, to: {to}"))
    result = edgeimg("flash", "--lab", "a", "--yes", "--validate")
    assert result.code == 3, result
    assert "since before a was switched" in result.err
    assert set(medium.read()) == set(JUNK)
    assert "edgeimg-lab.a " not in (home / "known_hosts").read_text()


@pytest.mark.slow
def test_boards_that_share_an_address_keep_their_own_keys(edgeimg, lab, home, need):
    board = lab()
    keys = f"{{machine: test-board, host: '{board.host}'}}"
    with Path("edgeimg.yaml").open("a") as file:
        file.write(f"lab: {{a: {keys}, b: {keys}}}\n")
    assert edgeimg("validate", "--lab", "a").code == 0

    new_dropbear_key(board.root, need)
    board.reset()
    result = edgeimg("bench", "--lab", "b", "--wait", 30, "--engine", "npu", "--runs", 1)
    assert result.code == 0, result
    assert "has changed" in edgeimg("validate", "--lab", "a").out
    names = [line.split()[0] for line in (home / "known_hosts").read_text().splitlines()]
    assert names == ["edgeimg-lab.a", "edgeimg-lab.b"]
    assert "named twice" in edgeimg("validate", "--lab", "a", "--lab", "b").err


@pytest.mark.slow
@pytest.mark.parametrize("is_switched", [False, True])
def test_over_ssh_the_board_must_boot_what_was_written(edgeimg, lab, card, home, is_switched):
    board, work = lab(), Path("build/test-board")
    with Path("machines/test-board.yaml").open("a") as file:
        file.write("flash: [ssh]\n")
    image, to = Disk().save().rename(work / "a.wic"), board.plug(medium := card())
    last_build.write(work, last_build.LastBuild("edgeimg-image", "build-1", work, image, ()))
    count_uptime_from_next_boot(board)
    reset = f"echo >{board.root}/run/reboot; sleep 0.3"
    commands = {"power_on": reset} if is_switched else dict.fromkeys(STEPS)
    with Path("edgeimg.yaml").open("a") as file:
        keys = f"machine: test-board, host: {board.host}, route: ssh, to: {to}"
        file.write(entry(keys, **commands))

    result = edgeimg("flash", "--lab", "a", "--yes", "--validate", "--json")
    assert set(medium.read()) != set(JUNK)
    assert (result.code, result.json["runs_from_written"]) == (1, False), result
    failed = [c for c in result.json["validation"]["boards"][0]["checks"] if c["status"] == "fail"]
    assert ["not from the medium just written" in check["detail"] for check in failed] == [True]
    assert steps() == (AROUND_USB.replace("WRITE ", "") if is_switched else "")
    assert ("edgeimg-lab.a.flash " in (home / "known_hosts").read_text()) == is_switched


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("host: h", "'machine' is missing"),
        ("machine: imx93-frdm", "no address"),
        ("machine: imx93-fdrm, host: h", "did you mean 'imx93-frdm'"),
        ("machine: imx93-frdm, host: 'me:hunter2@h'", "EDGEIMG_SSH_PASSWORD"),
        ("machine: imx93-frdm, host: h", "cannot be flashed"),
        ("machine: imx93-frdm, host: h, route: genio-flash", "has no route 'genio-flash'"),
        ("machine: imx93-frdm, host: h, route: card", "needs 'to'"),
        ("machine: imx93-frdm, host: h, route: uuu-sd, to: x", "takes no 'to'"),
        ("machine: verdin-imx95, host: h, route: easy-installer", "needs 'installer_host'"),
        ("machine: verdin-imx95, host: h, route: easy-installer-stick", "needs a person"),
        (f"{CARD}, usb: '1:2'", "takes no 'usb'"),
        (f"{CARD}, power_off: x", "'power_off' needs 'power_on'"),
        (f"{CARD}, flash_mode: x", "'flash_mode' needs 'run_mode'"),
        (f"{CARD}, secrets: [hunter2]", "not a variable's name"),
        (f"{CARD}}}, A: {{{CARD}", "the boards 'a' and 'A' are one name"),
    ],
)
def test_a_bad_entry(edgeimg, project, keys, cause):
    project(f"lab: {{a: {{{keys}}}}}")
    result = edgeimg("flash", Disk().save(), "--lab", "a", "--yes")
    assert result.code == 2, result.err
    assert cause in result.err
    assert "edgeimg.yaml:3" in result.err
    assert "hunter2" not in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("validate", "give either --host, --lab or --labgrid-place"),
        ("bench --lab a --host h", "give either"),
        ("validate --lab a --lab A", "named twice"),
        ("validate --lab a -m imx93-frdm", "--lab takes no --machine"),
        ("validate --lab aa", "did you mean 'a'"),
        ("flash a.wic -y --lab a --to other.img", "--lab takes no --to"),
        ("flash a.wic -y --lab a --lab b", "takes one board"),
        ("flash a.wic -y --lab a --validate", "build id is not known"),
        ("flash b.wic -y --lab a", "no such file"),
        ("flash --list --lab a", "do not go together"),
    ],
)
def test_misuse_switches_nothing(edgeimg, project, arguments, cause):
    project(entry(CARD))
    Disk().save()
    result = edgeimg(*arguments.split())
    assert result.code == 2, result.err
    assert cause in result.err
    assert steps() == "", result.err
