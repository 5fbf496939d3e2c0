"""Flashing a running board's other medium, through real dropbear and real OpenSSH."""

import subprocess
from pathlib import Path

import pytest

from edgeimg import HostError
from edgeimg.artefacts import last_build
from edgeimg.flash.image import disk_image as images
from edgeimg.flash.image.disk_image import open_image
from edgeimg.flash.media.remote import BoardMedium
from edgeimg.flash.media.writer import write_image
from edgeimg.ssh.connection import connect
from edgeimg.ssh.failures import ConnectionLost
from rig import deploy
from rig.board import PASSWORD, new_dropbear_key
from rig.images import MIB, PACKERS, Disk, random_disk
from rig.loops import JUNK
from rig.vendor import write

EMMC = "/dev/mmcblk0"


@pytest.fixture
def flash(edgeimg):
    def run(board, image, *flags, to=EMMC, user="root"):
        return edgeimg("flash", image, "--host", f"{user}@{board.host}", "--to", to, "-y", *flags)

    return run


def test_every_format_over_dropbear(flash, card, boot):
    board, disk = boot(), Disk()
    for packing in [*PACKERS, "simg"]:
        board.plug(loop := card())
        result = flash(board, disk.save(packing, bmap=packing != "simg"), "--json")
        assert (result.code, result.json["verified"]) == (0, True)
        assert loop.read() == disk.on_card(8 * MIB)
    assert (board.root / "run/drop_caches").read_text() == "1\n"
    assert not list((board.root / "tmp").iterdir())


def test_a_boards_ssh_route(flash, card, boot):
    board = boot()
    board.plug(loop := card())
    deploy.nxp()
    dry = flash(board, deploy.FOLDER, "-m", "imx8mp-evk", "--dry-run", "--reboot")
    assert (dry.code, set(loop.read())) == (0, set(JUNK))
    report = flash(board, deploy.FOLDER, "-m", "imx8mp-evk", "--json").json
    assert (report["route"], report["build_id"]) == ("ssh", "id-demo-image")
    assert loop.read() == Disk().on_card(8 * MIB)


def test_an_image_larger_than_the_boards_disk_without_a_bmap(flash, card, boot):
    board, disk = boot(), Disk(34 * MIB, [(0, 9), (4000, 4200), (8190, 8703)])
    board.plug(loop := card(34 * MIB))
    assert flash(board, disk.save("zst", bmap=False)).code == 0
    assert loop.read() == disk.data


def test_random_block_maps_with_the_dd_of_a_yocto_image(card, boot, monkeypatch):
    monkeypatch.setattr(images, "_GAP_STEP_BYTES", 100_000)
    board = boot(shell="dash")
    board.plug(loop := card(3 * MIB))
    with connect(board.host) as link:
        assert link.run("dd conv=notrunc").status == 1
        for seed in range(40, 48):
            loop.file.write_bytes(JUNK * 3 * MIB)
            disk = random_disk(seed)
            write_image(open_image(disk.save("zst")), BoardMedium(link, EMMC))
            assert loop.read() == disk.on_card(3 * MIB), seed


def test_openssh_with_sudo_and_coreutils(flash, card, boot, need, monkeypatch):
    board, disk = boot("sshd", "dash"), Disk()
    board.plug(loop := card())
    for name in ("dd", "sha256sum", "stat", "sync"):
        (program := board.root / "usr/bin" / name).unlink()
        subprocess.run(["cp", need(name), program], check=True)
    monkeypatch.setenv("EDGEIMG_SSH_PASSWORD", PASSWORD)
    result = flash(board, disk.save("zst"), "--json", user="tester")
    assert result.code == 0, result.err
    assert "w0rd" not in result.out + result.err
    assert loop.read() == disk.on_card(8 * MIB)


def test_refusals_leave_the_board_as_it_was(edgeimg, flash, card, boot, need):
    board, image = boot(shell="dash"), Disk().save()
    board.plug(small := card(2 * MIB), "mmcblk2")
    board.plug(used := card())
    subprocess.run([need("mke2fs"), "-qF", "-t", "ext4", used.file], check=True)
    with connect(board.host) as link:
        link.check(f"mount -o ro -t ext4 {EMMC} /tmp", "mount")
    (board.root / "dev/by-id").symlink_to("mmcblk1")

    def state():
        return small.read(), used.read(), sorted((board.root / "dev").iterdir())

    before = state()
    for device, cause in {
        "/dev/mmcblk1": "the system runs from this disk",
        "/dev/by-id": "the system runs from this disk",
        EMMC: "is mounted on /tmp",
        "/dev/mmcblk2": "too small",
        "/dev/mmcblk9": "no such disk",
        "/dev/null": "no such disk",
        "/dev/x; touch /dev/made": "no such disk",
    }.items():
        result = flash(board, image, "--fixed-disk", to=device)
        assert result.code == 2, result
        assert cause in result.err
    media = edgeimg("flash", "--list", "--host", board.host, "--json").json["media"]
    assert [disk["path"] for disk in media if disk["runs_system"] and disk["kind"] == "loop"] == [
        str(board.disk)
    ]
    (board.root / "usr/bin/sha256sum").unlink()
    assert "no sha256sum" in flash(board, image).err
    assert state() == before


@pytest.mark.parametrize(
    ("fault", "code", "cause"),
    [
        ("exec cat >/dev/null", 1, "read back differently"),
        ("echo 'dd: No space left on device' >&2; exit 1", 3, "cannot write /dev/mmcblk0: dd: No"),
        ("rm /dev/mmcblk0", 3, "the medium is gone"),
    ],
)
def test_a_medium_that_lies_fills_up_or_vanishes(flash, card, boot, fault, code, cause):
    board = boot(shell="dash")
    board.plug(loop := card())
    takes_data = "[ $# = 1 ]"
    board.program("dd", f'if {takes_data}; then {fault}; fi\nexec busybox dd "$@"')
    result = flash(board, Disk().save())
    assert result.code == code, result
    assert cause in result.err
    assert loop.read()[:MIB] == bytes(MIB)
    assert not (board.root / "dev/mmcblk0").is_file()


def test_a_dropped_connection_leaves_the_medium_unbootable(card, boot):
    board = boot()
    board.plug(loop := card())

    def reset(now):
        if now.done > 100_000:
            board.reset()

    with connect(board.host) as link, pytest.raises(ConnectionLost):
        write_image(open_image(Disk().save()), BoardMedium(link, EMMC), reset)
    assert loop.read()[:MIB] == bytes(MIB)


def test_a_medium_that_was_swapped_during_the_question_is_not_written(card, boot):
    board = boot()
    board.plug(card())
    with connect(board.host) as link:
        medium = BoardMedium(link, EMMC)
        board.plug(other := card())
        with pytest.raises(HostError, match="was changed"):
            write_image(open_image(Disk().save()), medium)
    assert other.read() == JUNK * 8 * MIB


def test_reboot_waits_for_the_board_and_takes_its_new_key(flash, card, boot, need):
    board, image = boot(), Disk().save()
    board.plug(card())
    before = (board.root / "run/boot_id").read_text()
    new_dropbear_key(board.root, need)
    write(board.root / "etc/at-boot", "sleep 1\n")
    result = flash(board, image, "--reboot", "--json")
    assert (result.code, result.json["rebooted"]) == (0, True)
    assert (board.root / "run/boot_id").read_text() != before
    assert "Replaced the host key" in result.err
    assert result.json["runs_from"] == str(board.disk)
    assert "does not run from the medium that was written" in result.err


def test_a_board_that_does_not_reboot_or_come_back(flash, card, boot):
    board, image = boot(), Disk().save()
    board.plug(card())
    write(board.root / "etc/at-boot", "sleep 600\n")
    for script, cause in {
        "echo denied >&2; exit 1": "cannot reboot: denied",
        "exit 0": "did not reboot within 1 s",
        "echo >/run/reboot; sleep 60": "did not come back within 1 s",
    }.items():
        board.program("reboot", script)
        result = flash(board, image, "--reboot", "--wait", 1)
        assert result.code == 3, result
        assert cause in result.err
        assert "Wrote and verified" in result.out


@pytest.mark.slow
def test_validate_holds_the_board_to_the_build_just_written(edgeimg, lab, card):
    board, work = lab(), Path("build/test-board")
    with Path("machines/test-board.yaml").open("a") as file:
        file.write("flash: [ssh]\n")
    image = Disk().save().rename(work / "a.wic")
    board.plug(card())

    def flash_build(build_id):
        last_build.write(work, last_build.LastBuild("edgeimg-image", build_id, work, image, ()))
        flags = ["--host", board.host, "--to", EMMC, "-y", "--validate", "--json"]
        return edgeimg("flash", "-m", "test-board", *flags)

    def image_check(result):
        return result.json["validation"]["boards"][0]["checks"][1]["detail"]

    result = flash_build("build-2")
    assert result.code == 1, result
    assert "runs build build-1" in image_check(result)
    result = flash_build("build-1")
    assert result.code == 1, result
    assert "not from the medium just written" in image_check(result)
    # This board cannot boot another medium, so its next boot only shows the new build's id.
    write(board.root / "etc/at-boot", "sed -i s/build-1/build-2/ /usr/share/edgeimg/build-id.json")
    result = flash_build("build-2")
    assert (result.code, result.json["validation"]["passed"]) == (0, True), result

    board.plug(loop := card())
    Path("net.tflite").write_bytes(Path("net.tflite").read_bytes() + b"\0")
    assert (flash_build("build-3").code, set(loop.read())) == (2, set(JUNK))
