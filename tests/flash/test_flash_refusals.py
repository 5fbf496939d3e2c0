"""What `flash` must not overwrite. Every disk here is a loop device, at most in disguise."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from edgeimg.flash.image.disk_image import open_image
from edgeimg.flash.media import disks
from edgeimg.flash.media.local import open_medium
from rig.images import MIB, Disk
from rig.loops import attached
from rig.vendor import write


@pytest.fixture
def refused(edgeimg):
    def run(destination, unchanged, *flags):
        if not Path("a.wic").exists():
            Disk().save()
        before = unchanged.read_bytes()
        result = edgeimg("flash", "a.wic", "--to", destination, "--yes", *flags)
        assert result.code == 2, result
        assert unchanged.read_bytes() == before
        return result.err

    return run


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Stands in for /sys and /proc."""
    monkeypatch.setattr(disks, "ROOT", tmp_path / "system")

    def add(files):
        for name, text in files.items():
            write(disks.ROOT / name, text + "\n")

    return add


def as_disk(name, number, removable=0):
    files = {"dev": number, "size": "16384", "ro": "0", "removable": str(removable)}
    files |= {"device/vendor": "ACME  ", "device/model": "Disk 9"}
    part = f"{name}p1" if name[-1].isdigit() else f"{name}1"
    files |= {f"{part}/partition": "1", f"{part}/dev": f"900:{len(name)}", f"{part}/size": "4096"}
    return {f"sys/block/{name}/{file}": text for file, text in files.items()}


def number_of(loop):
    number = loop.path.stat().st_rdev
    return f"{os.major(number)}:{os.minor(number)}"


def mounted(number, point, source):
    return {"proc/self/mountinfo": f"30 1 {number} / {point} rw shared:1 - fs {source} rw"}


@contextlib.contextmanager
def between(start, stop):
    subprocess.run(start, check=True)
    try:
        yield
    finally:
        subprocess.run(stop, check=True)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (mounted("900:3", "/", "/dev/root"), "the system runs from this disk"),
        (mounted("0:33", "/", "/dev/sdz1"), "the system runs from this disk"),
        (mounted("900:3", r"/media/my\040card", "/dev/sdz1"), "sdz1 is mounted on /media/my card"),
        ({"proc/cmdline": "quiet root=/dev/sdz1"}, "the system runs from this disk"),
        ({"sys/fs/ext4/sdz1/x": ""}, "sdz1 is mounted"),
        ({"proc/swaps": "Filename Type\n/dev/sdz1 partition"}, "sdz1 is swap"),
        ({"sys/block/sdz/sdz1/holders/dm-0": ""}, "sdz1 is held by dm-0 (LVM"),
        ({"sys/block/sdz/holders/md127": ""}, "sdz is held by md127 (RAID)"),
        (
            {
                "sys/block/sdz/sdz1/holders/dm-0": "",
                "sys/block/dm-0/dev": "901:0",
                **mounted("901:0", "/", "/dev/mapper/root"),
            },
            "the system runs from this disk",
        ),
        ({"sys/block/sdz/size": "0"}, "no medium"),
        ({"sys/block/sdz/dev": "902:0"}, "no such disk"),
    ],
)
def test_no_flag_overwrites_a_disk_in_use(refused, card, system, files, cause):
    loop = card()
    system(as_disk("sdz", number_of(loop), removable=1) | files)
    assert cause in refused(loop, loop.file, "--fixed-disk")


def test_a_fixed_disk_needs_its_flag(edgeimg, refused, card, system):
    loop = card()
    system(as_disk("sdz", number_of(loop)))
    assert "fixed disk (ACME Disk 9, 8.0 MiB)" in refused(loop, loop.file)
    result = edgeimg("flash", "a.wic", "--to", loop, "--yes", "--fixed-disk")
    assert "ACME Disk 9, 8.0 MiB, fixed\n  sdz1  2.0 MiB" in result.err
    assert loop.read() == Disk().on_card(8 * MIB)


def test_list_shows_cards_and_sticks_only(edgeimg, system):
    assert edgeimg("flash", "--list").out == "No removable medium was found.\n"
    system(as_disk("sda", "8:0") | as_disk("sdb", "8:16", removable=1))
    system(as_disk("sdc", "8:32", removable=1) | {"sys/block/sdc/size": "0"})
    system(as_disk("mmcblk0", "179:0") | {"sys/block/mmcblk0/device/type": "MMC"})
    system(as_disk("mmcblk1", "179:8") | {"sys/block/mmcblk1/device/type": "SD"})
    system(mounted("900:3", "/media/boot", "/dev/sdb1"))
    media = edgeimg("flash", "--list", "--json").json["media"]
    assert [each["path"] for each in media] == ["/dev/mmcblk1", "/dev/sdb"]
    assert media[0]["partitions"] == [{"name": "mmcblk1p1", "bytes": 2 * MIB}]
    assert "in use: sdb1 is mounted on /media/boot" in edgeimg("flash", "--list").out


def test_a_real_partition_and_a_real_mount(refused, card, need):
    loop = card(8 * MIB, "--partscan")
    partition = Path(f"{loop}p1")
    subprocess.run([need("addpart"), loop.path, "1", "2048", "8192"], check=True)
    assert f"a whole disk, as {loop} is" in refused(partition, loop.file)
    subprocess.run([need("mke2fs"), "-q", "-t", "ext4", partition], check=True)
    Path("mnt").mkdir()
    with between([need("mount"), "-o", "ro", partition, "mnt"], ["umount", "--lazy", "mnt"]):
        assert f"{partition.name} is mounted on" in refused(loop, loop.file)


def test_another_way_to_a_mounted_disk(refused, card, need):
    loop = card()
    subprocess.run([need("mke2fs"), "-qF", loop.path], check=True)
    Path("at").mkdir()
    with between(["mount", "-o", "ro", loop.path, "at"], ["umount", "at"]):
        for backing in (loop.file, loop.path):
            with attached(backing) as other:
                assert f"{loop.path.name} is mounted on" in refused(other, loop.file)


def test_a_loop_device_on_an_idle_one_may_be_written(edgeimg, card):
    with attached((loop := card()).path) as upper:
        assert edgeimg("flash", Disk().save(), "--to", upper, "--yes").code == 0
    assert loop.read() == Disk().on_card(8 * MIB)


def test_a_typing_error_makes_no_stray_file(refused, card):
    loop = card()
    assert f"write {loop} for the disk" in refused(loop.path.name, loop.file)
    for typed in ("stick/", "-"):
        assert "neither a disk nor a file" in refused(typed, loop.file)
    assert not any(map(os.path.lexists, (loop.path.name, "stick", "-")))


def test_real_swap(refused, card, need):
    loop = card()
    subprocess.run([need("mkswap"), "-q", loop.path], check=True)
    with between([need("swapon"), loop.path], [need("swapoff"), loop.path]):
        assert "is swap" in refused(loop, loop.file)


def test_the_disk_is_held_exclusively(refused, card):
    loop = card()
    with open_medium(loop.path, open_image(Disk().save())):
        assert "this disk is in use" in refused(loop, loop.file)


def test_a_small_or_locked_card(refused, card):
    small, locked = card(4 * MIB - 512), card(8 * MIB, "--read-only")
    assert "too small" in refused(small, small.file)
    assert "read-only" in refused(locked, locked.file)


def test_a_loop_device_of_the_image_and_the_file_of_a_loop_device(refused, card):
    loop = card()
    assert f"in use as {loop}" in refused(loop.file, loop.file)
    with attached(Path("a.wic").absolute()) as of_image:
        assert "the image itself" in refused(of_image, of_image.file)


def test_files_that_must_not_be_written(refused):
    image = Disk().save()
    Path("link").symlink_to(image)
    Path("hard").hardlink_to(image)
    for name in (image, "link", "hard"):
        assert "the image itself" in refused(name, image)
    assert "the image's bmap" in refused("a.wic.bmap", Path("a.wic.bmap"))
    os.mkfifo("pipe")
    Path("circle").symlink_to("circle")
    for name in ("pipe", ".", "circle"):
        assert "neither a disk nor a regular file" in refused(name, image)
    assert "directory does not exist" in refused("no/folder", image)


def test_a_mistyped_device_is_not_created(refused):
    typo = Path("/dev/edgeimg-no-such-card")
    Path("link").symlink_to(typo)
    for name in (typo, "link"):
        assert "no such device" in refused(name, Path("a.wic"))
    assert not typo.exists()


def test_nothing_is_overwritten_without_yes_or_a_terminal(edgeimg):
    out = write(Path("out"), "old")
    out.chmod(0o600)
    result = edgeimg("flash", Disk().save(), "--to", out)
    assert result.code == 2, result.err
    assert "pass --yes" in result.err
    assert out.read_text() == "old"
    assert edgeimg("flash", "a.wic", "--to", out, "--yes").code == 0
    assert (out.read_bytes(), out.stat().st_mode & 0o777) == (Disk().data, 0o600)
