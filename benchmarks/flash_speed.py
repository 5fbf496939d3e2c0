"""Times `edgeimg flash` against `bmaptool copy` and `zstdcat | dd`, interleaved in one run.

The image is 2 GiB of ext4, a quarter full, as .zst; the card is a loop device with direct I/O.
It then compares peak memory with that for an image ten times the size. It needs root, bmaptool,
zstd, mke2fs and 13 GB in TMPDIR. Run it with the Python that has edgeimg installed:
    python benchmarks/flash_speed.py [--rounds N] [--no-large]
It exits with 1 if a target is missed.
"""

import argparse
import contextlib
import os
import random
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from itertools import cycle, islice, permutations
from pathlib import Path

MIB = 2**20
SIZE = 2048 * MIB
MAX_RATIOS = {"bmaptool copy": 0.6, "zstdcat | dd": 0.5}
MAX_MEGABYTES = 150
MAX_GROWTH = 1.1
OURS = "edgeimg flash"


def make_image(directory, size):
    """Its files shrink to about a third under zstd, as a root file system does."""
    tree, image, chance = directory / "tree", directory / "image.ext4", random.Random(0)
    tree.mkdir(parents=True)
    words = [chance.randbytes(chance.randint(4, 20)) for _ in range(4096)]
    contents = [b"".join(chance.choices(words, k=MIB // 10))[:MIB] for _ in range(16)]
    for number in range(size // 4 // MIB):
        (tree / str(number)).write_bytes(contents[number % len(contents)])
    subprocess.run(
        ["mke2fs", "-q", "-t", "ext4", "-d", tree, image, f"{size // MIB}M"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    shutil.rmtree(tree)
    subprocess.run(["bmaptool", "-q", "create", "-o", f"{image}.bmap", image], check=True)
    subprocess.run(["zstd", "-q", "-T0", image], check=True)
    return image


@contextlib.contextmanager
def card(directory, size):
    with (file := directory / "card").open("wb") as opened:
        opened.truncate(size)
    attach = ["losetup", "--find", "--show", "--direct-io=on", file]
    device = subprocess.check_output(attach, text=True).strip()
    try:
        yield device
    finally:
        subprocess.run(["losetup", "--detach", device], check=True)


def measure(command):
    """Wall seconds, CPU seconds and peak megabytes of one run, its children included."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} exited with {process.returncode}")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def commands(image, device):
    packed, edgeimg = f"{image}.zst", Path(sysconfig.get_path("scripts"), "edgeimg")
    pipeline = 'zstdcat "$0" | dd of="$1" bs=1M conv=fsync'
    return {
        OURS: [edgeimg, "flash", packed, "--to", device, "--yes"],
        "bmaptool copy": ["bmaptool", "copy", packed, device],
        "zstdcat | dd": ["sh", "-c", pipeline, packed, device],
    }


def flash_and_compare(image, device):
    """On a new card, whose holes read as zeros, every byte must be the image's."""
    megabytes = measure(commands(image, device)[OURS])[2]
    subprocess.run(["cmp", image, device], check=True)
    image.unlink()
    return megabytes


def compare_speed(directory, rounds):
    image = make_image(directory, SIZE)
    print(f"Image: {SIZE // MIB} MiB, {Path(f'{image}.zst').stat().st_size // MIB} MiB as .zst")
    with card(directory, SIZE) as device:
        flash_and_compare(image, device)
        cases = commands(image, device)
        measure(cases["zstdcat | dd"])  # so that no case pays for allocating the card's file
        # Every order in turn, since a disk is slower for a while after a long write.
        orders = islice(cycle(permutations(cases)), rounds)
        samples = [{name: measure(cases[name]) for name in order} for order in orders]

    print(
        f"{'':16}{'median s':>9}{'CPU s':>7}{'peak MB':>9}{'ours/it':>9}{'by CPU':>8}{'target':>8}"
    )
    met = True
    for name in cases:
        seconds, cpu, _ = map(
            statistics.median, zip(*(sample[name] for sample in samples), strict=True)
        )
        ratio, cpu_ratio = (
            statistics.median(sample[OURS][column] / sample[name][column] for sample in samples)
            for column in (0, 1)
        )
        peak, target = max(sample[name][2] for sample in samples), MAX_RATIOS.get(name, "")
        print(
            f"{name:16}{seconds:9.2f}{cpu:7.2f}{peak:9.1f}{ratio:9.2f}{cpu_ratio:8.2f}{target:>8}"
        )
        met &= ratio <= MAX_RATIOS.get(name, 1)
    return met, max(sample[OURS][2] for sample in samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--no-large", action="store_true", help="leave out the 20 GiB image")
    arguments = parser.parse_args()
    if os.geteuid() or not all(map(shutil.which, ("bmaptool", "zstd", "mke2fs", "losetup"))):
        sys.exit("This needs root, bmaptool, zstd, mke2fs and losetup.")

    with tempfile.TemporaryDirectory() as name:
        met, megabytes = compare_speed(Path(name), arguments.rounds)
    met &= megabytes < MAX_MEGABYTES
    if not arguments.no_large:
        with tempfile.TemporaryDirectory() as name, card(Path(name), 10 * SIZE) as device:
            large = flash_and_compare(make_image(Path(name), 10 * SIZE), device)
        print(f"Peak memory at ten times the size: {large:.1f} MB, against {megabytes:.1f}")
        met &= large < min(MAX_MEGABYTES, MAX_GROWTH * megabytes)
    print(f"Targets: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
