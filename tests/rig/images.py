"""Small disk images with holes, in every format, and block maps for them."""

import bz2
import gzip
import hashlib
import lzma
import random
import struct
from itertools import pairwise
from pathlib import Path

import zstandard

from rig.loops import JUNK

MIB = 2**20
BLOCK = 4096
PACKERS = {
    "raw": bytes,
    "zst": zstandard.ZstdCompressor(write_checksum=True).compress,
    "gz": lambda data: gzip.compress(data, 1),
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
}


def mbr(sectors):
    entry = struct.pack("<B3xB3xII", 0x80, 0x83, 1, sectors - 1)
    return bytes(446) + entry + bytes(48) + b"\x55\xaa"


class Disk:
    """Seeded data in `ranges`, which are first and last blocks, and zeros elsewhere."""

    def __init__(
        self,
        size=4 * MIB,
        ranges=((0, 9), (250, 270), (600, 600), (1000, 1023)),
        seed=0,
        block=BLOCK,
    ):
        self.ranges, self.block = ranges, block
        self.spans = [(first * block, min((last + 1) * block, size)) for first, last in ranges]
        self.data, chance = bytearray(size), random.Random(seed)
        for start, end in self.spans:
            self.data[start:end] = chance.randbytes(end - start)
        self.data[:512] = mbr(size // 512)

    def save(self, packing="raw", *, bmap=True, name="a.wic"):
        if bmap:
            Path(f"{name}.bmap").write_text(self.bmap())
        file = Path(name if packing == "raw" else f"{name}.{packing}")
        file.write_bytes(self.sparse() if packing == "simg" else PACKERS[packing](self.data))
        return file

    def on_card(self, size):
        """What a card full of junk must hold afterwards: only the head and the ranges change."""
        card = bytearray(JUNK * size)
        for start, end in [(0, min(MIB, len(self.data))), *self.spans]:
            card[start:end] = self.data[start:end]
        return card

    def bmap(self, version="2.0"):
        algorithm, attribute, own = {
            "1.2": (None, None, None),
            "1.3": ("sha1", "sha1", "BmapFileSHA1"),
        }.get(version, ("sha256", "chksum", "BmapFileChecksum"))
        blank = "0" * 2 * hashlib.new(algorithm).digest_size if algorithm else ""
        fields = {
            "ImageSize": len(self.data),
            "BlockSize": self.block,
            "BlocksCount": -(-len(self.data) // self.block),
            "MappedBlocksCount": sum(last - first + 1 for first, last in self.ranges),
            **({"ChecksumType": algorithm} if attribute == "chksum" else {}),
            **({own: blank} if own else {}),
        }
        lines = [f"<{name}> {value} </{name}>" for name, value in fields.items()] + ["<BlockMap>"]
        for (first, last), (start, end) in zip(self.ranges, self.spans, strict=True):
            digest = algorithm and hashlib.new(algorithm, self.data[start:end]).hexdigest()
            checksum = f' {attribute}="{digest}"' if digest else ""
            blocks = f"{first}-{last}" if last > first else first
            lines.append(f"<Range{checksum}> {blocks} </Range>")
        text = "\n".join([f'<bmap version="{version}">', *lines, "</BlockMap></bmap>\n"])
        return (
            text.replace(blank, hashlib.new(algorithm, text.encode()).hexdigest(), 1)
            if own
            else text
        )

    def sparse(self, crc=None, *, zero_fill=True):
        """Android's format, with the gaps as "don't care", which Debian's img2simg cannot write.

        With `zero_fill`, block 10 is stored as zeros, so it must lie in a gap.
        """
        chunks, position = [], 0
        spans = sorted([*self.spans, *[(10 * self.block, 11 * self.block)] * zero_fill])
        for start, end in [*spans, (len(self.data), len(self.data))]:
            for kind, size, data in (
                (0xCAC3, start - position, b""),
                (0xCAC1, end - start, self.data[start:end])
                if (start, end) in self.spans
                else (0xCAC2, end - start, bytes(4)),
            ):
                if size:
                    chunks.append(
                        struct.pack("<HHII", kind, 0, size // self.block, 12 + len(data)) + data
                    )
            position = end
        if crc is not None:
            chunks.append(struct.pack("<HHIII", 0xCAC4, 0, 0, 16, crc))
        blocks = len(self.data) // self.block
        header = struct.pack(
            "<IHHHHIIII", 0xED26FF3A, 1, 0, 28, 12, self.block, blocks, len(chunks), 0
        )
        return header + b"".join(chunks)


def random_disk(seed):
    """Any block size, an odd length, and ranges that touch, straddle the head or end the image."""
    chance = random.Random(seed)
    block = chance.choice([512, 1024, 4096, 4096, 65536])
    size = chance.randrange(MIB // 2, 3 * MIB)
    size -= size % chance.choice([1, 512, block])
    blocks = -(-size // block)
    edges = {0, blocks, *(chance.randrange(blocks) for _ in range(chance.randrange(12)))}
    edges |= {MIB // block + chance.choice([-1, 0, 1])}
    edges = sorted(edge for edge in edges if edge <= blocks)
    ranges = [
        (first, end - 1) for first, end in pairwise(edges) if first == 0 or chance.random() < 0.6
    ]
    return Disk(size, ranges, seed, block)
