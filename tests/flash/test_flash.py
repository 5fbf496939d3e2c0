"""Flashing to files and to real loop devices: every format, and every fault of an image."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import tarfile
import zlib
from pathlib import Path

import pytest
import zstandard

from edgeimg import EdgeimgError, HostError, InputError, Rejected
from edgeimg.artefacts import last_build
from edgeimg.cli.common import progress
from edgeimg.flash.image import disk_image as images
from edgeimg.flash.image.disk_image import open_image
from edgeimg.flash.media.local import open_medium
from edgeimg.flash.media.writer import write_image
from edgeimg.flash.methods import MODULES
from edgeimg.flash.progress import Progress
from rig.images import BLOCK, MIB, PACKERS, Disk, random_disk
from rig.loops import JUNK, attached, need_root

FORMATS = [*PACKERS, "simg"]


def flash(file, destination, on_progress=lambda _: None):
    image = open_image(Path(file))
    with open_medium(Path(destination), image) as medium:
        return write_image(image, medium, on_progress)


def flip(file, offset):
    with Path(file).open("r+b") as opened:
        opened.seek(offset)
        byte = opened.read(1)[0]
        opened.seek(offset)
        opened.write(bytes([byte ^ 1]))


def once(step, action):
    """An `on_progress` that acts when a step first reports from beyond the head."""
    actions = [action]
    return lambda now: now.step == step and now.done > 100_000 and actions and actions.pop()()


@pytest.fixture
def refused(edgeimg):
    """The error for an image that must be refused before anything is written."""

    def run(image, *flags):
        Path("out").write_bytes(b"old")
        result = edgeimg("flash", image, "--to", "out", "--yes", *flags)
        assert (result.code, Path("out").read_bytes()) == (2, b"old"), result
        assert "to write" not in result.err
        return result.err

    return run


@pytest.mark.parametrize("bmap", [True, False])
@pytest.mark.parametrize("packing", FORMATS)
def test_every_format_to_a_file_by_its_content(edgeimg, packing, bmap):
    disk = Disk()
    file = disk.save(packing, bmap=bmap).rename("a.wic.misleading")
    result = edgeimg("flash", file, "--to", "out", "--json")
    assert result.code == 0
    assert Path("out").read_bytes() == disk.data
    assert result.json["format"] == packing.replace("simg", "sparse")
    mapped = 56 * BLOCK if bmap else 57 * BLOCK if packing == "simg" else len(disk.data)
    assert (result.json["written_bytes"], result.json["verified"]) == (mapped, True)


@pytest.mark.parametrize("bmap", [True, False])
@pytest.mark.parametrize("packing", FORMATS)
def test_every_format_to_a_card(edgeimg, card, packing, bmap):
    disk, loop = Disk(), card(5 * MIB)
    result = edgeimg("flash", disk.save(packing, bmap=bmap), "--to", loop, "--yes")
    assert result.code == 0, result
    assert "Wrote and verified" in result.out
    whole = disk.data + JUNK * MIB
    assert loop.read() == (disk.on_card(5 * MIB) if bmap or packing == "simg" else whole)


def test_holes_are_zeroed_where_they_may_stand_for_zeros(edgeimg, card):
    disk = Disk()
    for zero_fill, flags in ((False, []), (True, ["--no-bmap"])):
        Path("a.img").write_bytes(disk.sparse(zero_fill=zero_fill))
        loop = card(4 * MIB)
        assert edgeimg("flash", "a.img", "--to", loop, "--yes", *flags).code == 0
        assert loop.read() == disk.data


@pytest.mark.parametrize("seed", range(20))
def test_random_block_maps_to_a_file(seed):
    disk = random_disk(seed)
    flash(disk.save(["raw", "zst", "gz"][seed % 3]), "out")
    assert Path("out").read_bytes() == disk.data


@pytest.mark.parametrize("seed", range(20, 40))
def test_random_block_maps_to_a_card(card, monkeypatch, seed):
    monkeypatch.setattr(images, "_GAP_STEP_BYTES", 100_000)
    disk, loop = random_disk(seed), card(3 * MIB, "--sector-size", ["512", "4096"][seed % 2])
    flash(disk.save("zst"), loop.path)
    assert loop.read() == disk.on_card(3 * MIB)


def test_what_the_real_tools_make(need):
    tree = Path("tree")
    tree.mkdir()
    (tree / "file").write_bytes(Disk().data + b"\1\2\3\4" * 9000)
    subprocess.run([need("mke2fs"), "-q", "-t", "ext4", "-d", tree, "a.ext4", "16M"], check=True)
    subprocess.run([need("bmaptool"), "-q", "create", "-o", "a.ext4.bmap", "a.ext4"], check=True)
    subprocess.run([need("img2simg"), "a.ext4", "b.img"], check=True)
    subprocess.run([need("zstd"), "-q", "a.ext4", "b.img"], check=True)
    subprocess.run([need("pzstd"), "-q", "-1", "a.ext4", "-o", "c.zst"], check=True)
    Path("a.ext4.img").hardlink_to("b.img")  # sparse, and with the bmap beside it
    for name in ("a.ext4.zst", "b.img", "b.img.zst", "c.zst", "a.ext4.img"):
        flash(name, "out")
        assert Path("out").read_bytes() == Path("a.ext4").read_bytes()
    image = open_image(Path("a.ext4.zst"))
    assert image.mapped_bytes < image.size / 2
    assert "no partition table" in str(image.warnings[0])
    os.truncate("a.ext4", 8 * MIB)
    with pytest.raises(InputError, match="truncated"):
        open_image(Path("a.ext4"), bmap=False)


@pytest.mark.parametrize("packing", ["zst", "gz", "bz2", "xz"])
def test_a_file_of_several_streams(packing):
    disk = Disk()
    disk.save().write_bytes(b"".join(map(PACKERS[packing], (disk.data[:999], disk.data[999:]))))
    flash("a.wic", "out")
    assert Path("out").read_bytes() == disk.data


@pytest.mark.parametrize("version", ["1.2", "1.3", "1.4"])
def test_older_bmap_versions(version):
    disk = Disk()
    Path("a.wic.bmap").write_text(disk.bmap(version))
    assert flash(disk.save(bmap=False), "out").written_bytes == 56 * BLOCK
    assert Path("out").read_bytes() == disk.data


def test_the_bmap_can_be_named_left_out_or_behind_a_link(edgeimg):
    def bmap_of(*arguments):
        return edgeimg("flash", *arguments, "--to", "out", "-y", "--json").json["bmap"]

    Path("latest").symlink_to(Disk().save("zst"))
    assert bmap_of("latest") == "a.wic.bmap"
    assert bmap_of("latest", "--no-bmap") is None
    assert bmap_of("latest", "--bmap", Path("a.wic.bmap").rename("other")) == "other"


@pytest.mark.parametrize("bmap", [True, False])
@pytest.mark.parametrize("packing", FORMATS)
def test_a_truncated_image_is_refused_before_the_first_write(refused, monkeypatch, packing, bmap):
    monkeypatch.setattr(images, "LOOK_AHEAD_BYTES", 0)  # as if the image were large
    file = Disk(8 * MIB, [(0, 9), (300, 400), (1800, 2047)]).save(packing, bmap=bmap)
    for size in (file.stat().st_size - 1, file.stat().st_size * 2 // 3, 2000):
        os.truncate(file, size)
        assert "truncated" in refused(file)


@pytest.mark.parametrize(
    ("packing", "bmap"),
    [*((name, True) for name in FORMATS), *((name, False) for name in FORMATS[1:5])],
)
def test_a_corrupt_image_is_refused(refused, packing, bmap):
    file = Disk().save(packing, bmap=bmap)
    flip(file, file.stat().st_size - 20_000)
    assert "corrupt" in refused(file)


def test_a_sparse_image_is_held_to_its_crc_and_its_structure(refused):
    disk, file = Disk(), Path("a.simg")
    file.write_bytes(disk.sparse(zlib.crc32(disk.data)))
    flash(file, "good")
    assert Path("good").read_bytes() == disk.data
    for offset, cause in {
        4: "version",
        16: "add up",
        28: "not valid",
        36: "not valid",
        5000: "CRC",
    }.items():
        flip(file, offset)
        assert cause in refused(file)
        flip(file, offset)


@pytest.mark.parametrize(
    ("bmap", "cause"),
    [
        (Disk(seed=1).bmap(), "the bmap is of another image"),
        (Disk(5 * MIB).bmap(), "the bmap is of another image"),
        (Disk(3 * MIB, [(0, 9)]).bmap(), "the bmap is of another image"),
        (Disk().bmap().replace("250-270", "250-271"), "its own checksum is wrong"),
        (Disk().bmap()[:300], "not a usable bmap"),
        (Disk().bmap("3.0"), "only versions 1 and 2"),
        (Disk().bmap().replace("sha256", "rot13"), "rot13"),
        (Disk().bmap("1.2").replace("250-270", "5-25"), "out of order"),
        (Disk().bmap("1.2").replace("1000-1023", "1001-1024"), "out of bounds"),
        (Disk().bmap("1.2").replace("<Range> 600 </Range>", ""), "do not add up"),
        (Disk().bmap("1.2").replace(" 4096 ", " 0 "), "do not fit"),
        ('<!DOCTYPE bmap [<!ENTITY a "b">]><bmap/>', "DOCTYPE"),
        (" " * (16 * MIB + 1), "limit of 16 MiB"),
    ],
    ids=lambda value: value[-20:].strip(),
)
def test_a_wrong_bmap_is_refused(refused, bmap, cause):
    Path("a.wic.bmap").write_text(bmap)
    assert cause in refused(Disk().save("gz", bmap=False))


@pytest.mark.parametrize("packing", ["raw", "zst", "gz"])
def test_data_that_the_bmap_leaves_out_is_not_dropped(refused, monkeypatch, packing):
    disk = Disk()
    disk.data[64 * 1024] = 1  # as a boot loader that dd put there after the build
    assert "has data at byte 65536, which a.wic.bmap leaves out" in refused(disk.save(packing))
    monkeypatch.setattr(images, "LOOK_AHEAD_BYTES", 0)
    assert "has data at byte 65536" in refused(disk.save(packing), "--check-first")


def test_a_download_that_ends_in_zeros_is_refused_at_once(refused):
    file = Disk(ranges=[(0, 1023)]).save("zst")
    os.truncate(file, 2 * MIB)
    os.truncate(file, 2**33)  # hours of work, if each three bytes were read as a block
    assert "truncated" in refused(file)


def test_what_is_no_disk_image_is_refused(refused):
    Path("empty").touch()
    Path("text.wic").write_text("<html>404</html>" * 99)
    with tarfile.open("rootfs.tar.gz", "w:gz") as archive:
        archive.add("text.wic")
    os.mkfifo("pipe")
    assert "it is empty" in refused("empty")
    assert "not a disk image" in refused("text.wic")
    assert "a tar archive" in refused("rootfs.tar.gz")
    assert "not a regular file" in refused("pipe")
    assert "cannot read it" in refused("nowhere")
    assert "cannot read it" in refused(Disk().save(), "--bmap", "nowhere")
    assert "this is a bmap" in refused("a.wic.bmap")


def test_an_image_past_the_limit_is_refused(refused, monkeypatch):
    monkeypatch.setattr(images, "MAX_BYTES", 2 * MIB)
    unsized = zstandard.ZstdCompressor(write_content_size=False).compress(Disk().data)
    Path("unsized").write_bytes(unsized)
    for file in ("unsized", Disk().save("simg", bmap=False), Disk().save(bmap=False)):
        assert "more than the limit" in refused(file)


def test_a_late_fault_leaves_a_card_unbootable_and_a_file_as_it_was(edgeimg, card, monkeypatch):
    monkeypatch.setattr(images, "LOOK_AHEAD_BYTES", 0)
    file, loop = Disk().save(), card()
    flash(file, loop.path)
    flip(file, 4 * MIB - 1)
    before = loop.read()
    assert edgeimg("flash", file, "--to", loop, "-y", "--check-first").code == 2
    assert loop.read() == before

    result = edgeimg("flash", file, "--to", loop, "-y")
    assert result.code == 2, result.err
    assert "half written" in result.err
    assert "corrupt" in result.err
    assert loop.read()[:MIB] == bytes(MIB)
    Path("out").write_bytes(b"old")
    assert edgeimg("flash", file, "--to", "out", "-y").code == 2
    assert (Path("out").read_bytes(), list(Path().glob(".out*"))) == (b"old", [])


def test_a_fault_past_the_last_range_is_found_before_the_head_is_written(card, monkeypatch):
    monkeypatch.setattr(images, "LOOK_AHEAD_BYTES", 0)
    file, loop = Disk(ranges=[(0, 9), (300, 310)]).save("zst"), card()
    flip(file, file.stat().st_size - 1)  # the frame's checksum
    image = open_image(file)
    with open_medium(loop.path, image) as medium, pytest.raises(InputError, match="corrupt"):
        write_image(image, medium)
    assert loop.read()[:MIB] == bytes(MIB)


@pytest.mark.parametrize("offset", [600 * BLOCK, 100])
def test_the_read_back_sees_the_medium_and_not_the_cache(card, offset):
    loop, image = card(), open_image(Disk().save())
    with open_medium(loop.path, image) as medium:
        write, decayed = medium.write, []

        def write_and_decay(pieces):
            write(pieces)
            if not decayed and loop.read()[offset : offset + 400] not in (bytes(400), JUNK * 400):
                with loop.path.open("rb") as cached:
                    cached.read()  # the right bytes are now in the cache
                decayed.append(flip(loop.file, offset))

        medium.write = write_and_decay
        with pytest.raises(Rejected, match="read back differently"):
            write_image(image, medium)
    assert loop.read()[:MIB] == bytes(MIB)


def test_a_medium_that_vanishes(card, need):
    loop = card()

    def pull_out():
        os.truncate(loop.file, MIB)
        subprocess.run([need("losetup"), "--set-capacity", loop.path], check=True)

    with pytest.raises(HostError, match="was removed"):
        flash(Disk().save(), loop.path, once("Writing", pull_out))
    assert loop.read() == bytes(MIB)


@pytest.fixture
def small_directory(need, tmp_path):
    need_root("a full disk")
    (folder := tmp_path / "small").mkdir()
    subprocess.run([need("mount"), "-t", "tmpfs", "-o", "size=2m", "none", folder], check=True)
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_medium_or_directory_that_fills_up(edgeimg, small_directory):
    file, out = Disk(ranges=[(0, 1023)]).save(), small_directory / "out"
    assert "2.0 MiB is free" in edgeimg("flash", file, "--to", out).err
    result = edgeimg("flash", file, "--no-bmap", "--to", out)
    assert result.code == 3, result.err
    assert "No space left" in result.err
    assert not list(small_directory.iterdir())

    out.touch()
    os.truncate(out, 4 * MIB)
    with attached(out) as loop:
        result = edgeimg("flash", file, "--to", loop, "--yes")
    assert result.code == 3, result.err
    assert "the medium is full" in result.err
    assert out.read_bytes()[:MIB] == bytes(MIB)


def test_ctrl_c_leaves_the_card_unbootable(edgeimg, card, monkeypatch):
    loop, file, show = card(), Disk().save("zst"), progress.ProgressLine.__call__
    flash(file, loop.path)
    interrupt = once("Writing", lambda: signal.raise_signal(signal.SIGINT))
    monkeypatch.setattr(
        progress.ProgressLine, "__call__", lambda line, now: (show(line, now), interrupt(now))
    )
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = edgeimg("flash", file, "--to", loop, "--yes")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert result.code == 130, result.err
    assert "half written" in result.err
    assert loop.read()[:MIB] == bytes(MIB)
    assert edgeimg("flash", file, "--to", loop, "--yes").code == 0


def test_an_old_backup_gpt_does_not_survive(card, need):
    loop = card()
    subprocess.run([need("sfdisk"), "-q", loop.file], input=b"label: gpt\n,\n", check=True)
    Path("gpt.img").write_bytes(loop.read())
    assert not open_image(Path("gpt.img")).warnings
    os.truncate("gpt.img", 7 * MIB)
    with pytest.raises(InputError, match="truncated"):
        open_image(Path("gpt.img"))
    flash(Disk().save(), loop.path)
    assert b"EFI PART" not in loop.read()


def test_an_image_that_is_gone_after_the_question_changes_nothing(card):
    loop, image = card(), open_image(Disk().save())
    with open_medium(loop.path, image) as medium, pytest.raises(EdgeimgError, match="cannot read"):
        image.file.unlink()
        write_image(image, medium)
    assert loop.read() == JUNK * 8 * MIB


@pytest.mark.parametrize(("answer", "code"), [(b"y\n", 0), (b"\n", 1)])
def test_it_shows_the_card_and_asks_on_a_terminal(card, answer, code):
    loop, file = card(), Disk().save()
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "wb", 0) as keyboard, os.fdopen(theirs) as terminal:
        keyboard.write(answer)
        command = [sys.executable, "-m", "edgeimg", "flash", file, "--to", loop.path]
        done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60)
    assert done.returncode == code
    assert re.search(r"card0.bin, 8.0 MiB, loop\n  no partitions\nOverwrite", done.stderr)
    assert (loop.read() == JUNK * 8 * MIB) == bool(code)


def test_progress_gives_the_time_left(monkeypatch, capsys):
    clock = iter([100, 101, 120, 121])
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    line = progress.ProgressLine()
    for done in (0, 1, 20, 100):
        line(Progress("Writing", done * MIB, 100 * MIB))
    lines = capsys.readouterr().err.splitlines()
    assert (len(lines), lines[1]) == (
        3,
        "Writing 20.0 MiB of 100.0 MiB (20%), 1.0 MiB/s, 1:20 left",
    )


def test_machine_finds_the_last_build_in_a_moved_work_directory(edgeimg):
    def flash_last():
        arguments = ["--machine", "imx93-11x11-lpddr4x-frdm", "--work-dir", "moved", "--to", "out"]
        return edgeimg("flash", *arguments, "--yes", "--json")

    assert "run 'edgeimg build --machine imx93-frdm'" in flash_last().err
    disk, deploy = Disk(), Path("build/imx93-frdm/deploy")
    deploy.mkdir(parents=True)
    file = disk.save("zst", name=deploy / "a.wic")
    last_build.write(deploy.parent, last_build.LastBuild("a", "id1", deploy, file, (file,)))
    record = Path("build").rename("moved") / "imx93-frdm/last-build.json"
    content = json.loads(record.read_text())
    assert content == {
        "version": 1,
        "image": "a",
        "build_id": "id1",
        "deploy_folder": "deploy",
        "disk_image": "deploy/a.wic.zst",
        "artefacts": ["deploy/a.wic.zst"],
    }
    assert flash_last().json["build_id"] == "id1"
    assert Path("out").read_bytes() == disk.data

    for change, cause in [
        ({"disk_image": None}, "made no disk image"),
        ({"disk_image": "other"}, "image is gone"),
        ({"disk_image": 3}, "damaged"),
        ({"version": 2}, "only version 1"),
    ]:
        record.write_text(json.dumps(content | change))
        result = flash_last()
        assert result.code == 2, result.err
        assert cause in result.err


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "a.wic",
        "a.wic --route card --to out",
        "a.wic --to out --usb 1:2",
        "a.wic --to out --timeout nan",
        "a.wic --machine imx93-frdm",
        "a.wic --machine imx93-frdm --route uuu-sd --to out",
        "a.wic --machine imx93-frdm --route ssh --to out",
        "a.wic --machine imx93-frdm --route card --to out --host 127.0.0.1:1",
        "a.wic --machine verdin-imx95",
        "a.wic --list",
        "a.wic --to out --bmap a.wic.bmap --no-bmap",
        "a.wic --to out --reboot",
        "a.wic --to out --new-host-key",
        "a.wic --to out --host=",
        "--list --wait nan",
    ],
)
def test_flags_that_do_not_go_together(edgeimg, arguments):
    Disk().save()
    result = edgeimg("flash", *arguments.split())
    assert result.code == 2, result.err
    assert "flash --help" in result.err
    assert not Path("out").exists()


def test_a_card_loads_no_other_method_and_no_heavy_library():
    code = (
        "import sys; from edgeimg import cli; assert not cli.run(sys.argv[1:]); print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, "flash", Disk().save(), "--to", "out"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert not loaded & {"paramiko", "yaml", "jinja2"}
    assert loaded & set(MODULES.values()) == {MODULES["card"]}
