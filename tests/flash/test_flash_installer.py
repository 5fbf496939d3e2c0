"""Toradex Easy Installer, as a stand-in on loopback."""

import json
import os
import re
import subprocess
import tarfile
from pathlib import Path

import pytest

from edgeimg.flash.methods import installer, installer_stick
from edgeimg.flash.methods.installer.feed import is_supported
from helpers import snapshot, wait_until
from rig import deploy
from rig.board_ends import EasyInstaller, download, running
from rig.deploy import FOLDER
from rig.images import PACKERS, Disk

ACCEPT = ("--accept-license", "nxp-eula")


@pytest.fixture
def module(monkeypatch, need):
    need("curl")
    monkeypatch.setattr(installer, "POLL_SECONDS", 0.01)
    with running(EasyInstaller()) as server:
        yield server


@pytest.fixture
def flash(edgeimg, module):
    return lambda *flags: edgeimg(
        "flash", FOLDER, "-m", "verdin-imx95", "--host", module.address, *flags
    )


def entry(name, kind=tarfile.REGTYPE, link=""):
    made = tarfile.TarInfo(name)
    made.type, made.linkname = kind, link
    return made


def test_only_the_named_module_gets_the_image_and_nothing_else(flash, module):
    _, files = deploy.toradex()
    seen = {}

    def look_around(folder):
        seen["folder"], top = folder, folder.rsplit("/", 2)[0]
        seen["others"] = [download(f"{top}/image.json"), download(f"{folder}../deploy")]
        try:
            seen["stranger"] = download(f"{folder}image.json", source="127.0.0.2")
        except ConnectionError:
            seen["stranger"] = None

    module.meanwhile = look_around
    result = flash(*ACCEPT, "--yes", "--json")
    assert (result.code, result.json["tool_version"]) == (0, "6.8.0")
    assert "product ids '0089'" in result.err
    request = {"image_url": seen["folder"] + "image.json", "accept_all_licenses": True}
    assert module.posted == [("/images", request)]
    described = json.loads(module.fetched.pop("image.json"))
    assert described == json.loads(files["image.json"]) | {
        "autoinstall": False,
        "prepare_script": "edgeimg-prepare.sh",
    }
    assert module.fetched == {name: files[name] for name in ("root.tar.zst", "imx-boot")}
    assert (seen["others"], seen["stranger"]) == ([404, 404], None)
    with pytest.raises(ConnectionRefusedError):
        download(request["image_url"])


def test_the_debug_log_has_each_request_but_not_the_feeds_address(flash, module):
    deploy.toradex()
    result = flash(*ACCEPT, "--yes", "--debug")
    assert result.code == 0, result.err
    for request in ("GET /", "GET /status", "POST /images"):
        line = rf"{module.address}: status 200 after .* s: {request}\n"
        assert re.search(line, result.err), result.err
    assert module.posted[0][1]["image_url"].split("/")[-2] not in result.err


@pytest.mark.parametrize("script", [None, "prepare.sh"])
def test_a_module_that_the_image_does_not_list_is_not_written(flash, module, script):
    deploy.toradex(prepare_script=script, contents={"prepare.sh": b'#!/bin/sh\necho "$3"\nexit 0'})
    module.identity = ["0058", "V1.1#26", "7"]
    result = flash(*ACCEPT, "--yes")
    cause = "this module is '0058 V1.1#26', and the image is for the ids '0089'"
    assert result.code == 2, result.err
    assert cause in result.err
    assert list(module.fetched) == ["image.json"]

    wait_until(lambda: module.status == "installing")  # its prepare script has ended
    module.identity[0], module.status = "0089", "idle"
    result = flash(*ACCEPT, "--yes", "--json")
    assert (result.code, result.json["product_id"]) == (0, "0089")
    assert module.script_said == ("7\n" if script else "")


@pytest.mark.parametrize(
    ("ids", "supported"),
    [
        ("0058 0089", True),
        ("0058", False),
        ("", False),
        ("00891101", True),
        ("0089 00891100", False),  # beside a long id, the installer ignores the short ones
        ("00891000-00891101", True),
        ("00891000-00891100", False),
        ("00891101-", True),
        ("00891102-", False),
        ("00581000-", False),
    ],
)
def test_product_ids_are_matched_as_the_installers_menu_does(ids, supported):
    assert is_supported("0089 V1.1B", ids.split()) == supported


@pytest.mark.parametrize("packing", ["zst", "gz", "xz", "bz2"])
def test_a_damaged_root_file_system_is_found_before_the_module_is_erased(flash, module, packing):
    whole = PACKERS[packing](Disk().data)
    flipped = whole[:9000] + bytes([whole[9000] ^ 1]) + whole[9001:]
    for damaged in (whole[:9000], whole[:9000].ljust(len(whole), b"\0"), flipped):
        deploy.toradex(contents={"root.tar.zst": damaged})
        result = flash(*ACCEPT, "--yes")
        assert result.code == 2, result.err
        assert "truncated or corrupt" in result.err
        assert module.posted == []
    deploy.toradex(contents={"root.tar.zst": whole})
    assert (flash(*ACCEPT, "--yes").code, module.fetched["root.tar.zst"]) == (0, whole)


def test_the_licence_is_never_skipped(flash, module, edgeimg):
    deploy.toradex()
    for flags in ((), ("--accept-license", "st-eula"), ("--dry-run",)):
        result = flash("--yes", *flags)
        assert result.code == 2, result.err
        assert "pass --accept-license nxp-eula" in result.err
    edgeimg("gen", "-m", "verdin-imx95")
    assert (flash("--yes").code, module.posted) == (2, [])
    edgeimg("gen", "-m", "verdin-imx95", *ACCEPT)
    assert flash("--yes").code == 0


def test_nothing_starts_without_a_yes(flash, module):
    deploy.toradex(license=None)
    assert "pass --yes" in flash().err
    assert flash("--dry-run").out.startswith(f"POST http://{module.address}/images {{")
    assert module.posted == []


@pytest.mark.parametrize(
    ("state", "limit", "code", "cause"),
    [
        ({"banner": "Welcome"}, None, 3, "is not Toradex Easy Installer"),
        ({"status": "installed"}, None, 3, "takes no image now"),
        ({"status": "silent"}, None, 3, "does not answer"),
        ({"ends": "failed"}, None, 1, "ended as 'failed'"),
        ({"ends": "aborted"}, None, 1, "ended as 'aborted'"),
        ({"wants": ["image.json"]}, None, 1, "never fetched all of root.tar.zst"),
        ({"wants": [], "ends": "idle"}, "START_SECONDS", 3, "firewall"),
        ({"ends": "idle"}, "START_SECONDS", 1, "did not take the image"),
        ({"ends": "installing"}, "STALL_SECONDS", 1, "stalled"),
        ({"ends": "silent"}, "SILENCE_SECONDS", 3, "is not known"),
    ],
)
def test_only_a_finished_installation_passes(flash, module, monkeypatch, state, limit, code, cause):
    deploy.toradex()
    vars(module).update(state)
    if limit:
        monkeypatch.setattr(installer, limit, 0.5)
    result = flash(*ACCEPT, "--yes")
    assert result.code == code, result.err
    assert cause in result.err
    assert bool(module.posted) == state.keys().isdisjoint({"banner", "status"})


def test_the_time_limit_and_a_taken_port(flash, module):
    deploy.toradex()
    taken = flash(*ACCEPT, "--yes", "--serve-port", module.server_address[1])
    assert taken.code == 3, taken.err
    assert "cannot serve" in taken.err
    assert module.posted == []
    module.ends = "installing"
    late = flash(*ACCEPT, "--yes", "--timeout", "0.002")
    assert late.code == 3, late.err
    assert "time limit" in late.err


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: deploy.toradex([entry("../out")]), "leads out of it"),
        (lambda: deploy.toradex([entry(f"{Path.cwd()}/out")]), "leads out of it"),
        (lambda: deploy.toradex([entry("a/l", tarfile.SYMTYPE, "../out")]), "not a plain file"),
        (lambda: deploy.toradex([entry("a/l", tarfile.LNKTYPE, "../out")]), "not a plain file"),
        (lambda: deploy.toradex([entry("b/image.json")]), "2 files named image.json"),
        (lambda: deploy.toradex([entry(f"a/{n}") for n in range(1000)]), "limit of 1000"),
        (lambda: deploy.toradex(without=["imx-boot"]), "names 'imx-boot', which is not in it"),
        (lambda: deploy.toradex(without=["LA_OPT_NXP_SW.html"]), "which is not in it"),
        (lambda: deploy.toradex(blockdevs=[]), "names no file to write"),
        (lambda: os.truncate(deploy.toradex()[0], 300_000), "truncated"),
        (lambda: deploy.toradex()[0].write_text("text"), "no plain tar"),
    ],
)
def test_a_bad_archive_never_reaches_the_module(flash, module, make, cause):
    make()
    result = flash(*ACCEPT, "--yes")
    assert result.code == 2, result.err
    assert cause in result.err
    assert module.posted == [], result.err
    assert list(Path().iterdir()) == [FOLDER]


@pytest.mark.parametrize("host", ["root:secret@127.0.0.1", "127.0.0.1:0", "127.0.0.1/x", "a b"])
def test_a_bad_address(edgeimg, host):
    result = edgeimg(
        "flash", deploy.toradex()[0], "-m", "verdin-imx95", "--host", host, "--dry-run"
    )
    assert result.code == 2, result.err
    assert "HOST[:PORT]" in result.err
    assert "secret" not in result.err


STICK = ("flash", FOLDER, "-m", "verdin-imx95", "--route", "easy-installer-stick", "--to")
ON_STICK = Path("stick/demo-image-verdin-imx95-Tezi")


@pytest.fixture
def stick(card, need):
    """A mounted file system with room for one copy of the image, and not for three."""
    loop = card(2 * 2**20)
    subprocess.run([need("mke2fs"), "-qF", loop.path], check=True)
    ON_STICK.parent.mkdir()
    subprocess.run(["mount", loop.path, ON_STICK.parent], check=True)
    yield (folder := ON_STICK.parent.absolute())
    subprocess.run(["umount", folder], check=True)


def test_a_stick_gets_the_files_and_installs_nothing_by_itself(edgeimg, stick):
    _, files = deploy.toradex()
    assert edgeimg(*STICK, stick, "--dry-run").code == 0
    assert not ON_STICK.exists()
    result = edgeimg(*STICK, stick, "--json")
    assert result.code == 0, result.err
    assert result.json["verified"] is True
    assert "warning" not in result.err
    found = snapshot(ON_STICK)
    described = json.loads(files.pop("image.json")) | {"autoinstall": False}
    assert (json.loads(found.pop("image.json")), found) == (described, files)

    deploy.toradex(contents={"imx-boot": b"new"})
    assert "pass --yes" in edgeimg(*STICK, stick).err
    assert edgeimg(*STICK, stick, "--yes").code == 0
    before = snapshot(stick)
    assert before[f"{ON_STICK.name}/imx-boot"] == b"new"
    deploy.toradex(contents={"imx-boot": bytes(2**21)})
    result = edgeimg(*STICK, stick, "--yes")
    assert result.code == 3, result.err
    assert "is free" in result.err
    assert snapshot(stick) == before


def test_a_stick_that_fails_keeps_the_earlier_copy(edgeimg, monkeypatch):
    deploy.toradex()
    ON_STICK.parent.mkdir()
    assert "may not be a stick" in edgeimg(*STICK, "stick/").err
    before = snapshot(ON_STICK.parent)
    deploy.toradex(contents={"imx-boot": b"new"})
    assert edgeimg(*STICK, "stick", "--yes", "--timeout", "1e-9").code == 3

    def wear_out(medium):
        os.pwrite(medium._descriptor, b"worn", 0)

    monkeypatch.setattr(installer_stick.DirectIo, "flush", wear_out)
    result = edgeimg(*STICK, "stick", "--yes")
    assert result.code == 1, result.err
    assert "read back differently" in result.err
    assert snapshot(ON_STICK.parent) == before


def test_only_an_earlier_copy_on_a_stick_is_replaced(edgeimg, card):
    deploy.toradex()
    ON_STICK.mkdir(parents=True)
    (ON_STICK / "notes").write_text("mine")
    for to, cause in {"stick": "in the way", "none": "mount the", card(): "mount the"}.items():
        result = edgeimg(*STICK, to, "--yes")
        assert result.code == 2, result.err
        assert cause in result.err
    assert snapshot(ON_STICK) == {"notes": b"mine"}
