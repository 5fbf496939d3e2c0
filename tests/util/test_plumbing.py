"""Versions, placeholders, escape sequences, mounts and the atomic write."""

from pathlib import Path

import pytest

from edgeimg.util.files import replacing
from edgeimg.util.mounts import Mount, parse_mountinfo
from edgeimg.util.text import fill, printable
from edgeimg.util.versions import is_older, version_key


@pytest.mark.parametrize(
    ("older", "newer"),
    [("2.9", "2.10"), ("1.5.21", "1.5.201"), ("3", "3.0.1"), ("v2.16.2", "2.17"), ("", "0.1")],
)
def test_versions_are_ordered_by_their_numbers(older, newer):
    assert is_older(older, newer)
    assert not is_older(newer, older)


@pytest.mark.parametrize("same", ["2.16", "2.16.0", "v2.16.0-rc1", "2.16+git4"])
def test_trailing_zeros_and_suffixes_do_not_count(same):
    assert version_key(same) == (2, 16)


def test_a_value_is_not_filled_again():
    assert fill("{a} {b} {other} {}", a="{b}", b="x") == "{b} x {other} {}"


def test_only_text_is_left_of_a_terminals_output():
    assert printable("\x1b[1;31mred\x1b[0m\x1b]0;title\x07\t\x00ok\r\n") == "red\tok\n"


def test_a_mount_point_with_a_blank():
    text = r"36 35 8:1 / /media/my\040card rw,noexec shared:1 - vfat /dev/sda1 ro" + "\ncut 1\n"
    expected = Mount(
        "8:1", "/", Path("/media/my card"), "vfat", "/dev/sda1", ["rw", "noexec", "ro"]
    )
    assert parse_mountinfo(text) == [expected]


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else():
    file = Path("n" * 255)
    file.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(file) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert list(Path().iterdir()) == [file]
    assert file.read_text() == "old"
