"""What the first sectors of an image say about it."""

import struct
from typing import NamedTuple

from edgeimg.flash.image.content import SECTOR

GPT_SIGNATURE = b"EFI PART"
SECTOR_SIZES = (SECTOR, 4096)
_MBR_ENTRY = struct.Struct("<B3xB3xII")
_PROTECTIVE = 0xEE
_EXT_64_BIT = 0x80


class DiskLayout(NamedTuple):
    partitioned: bool  # or else one bare file system
    least_size: int  # an image that is shorter was cut


def recognise(start: bytes) -> DiskLayout | None:
    start = start.ljust(2 * max(SECTOR_SIZES), b"\0")

    def number(offset: int, size: int = 4) -> int:
        return int.from_bytes(start[offset : offset + size], "little")

    for sector in SECTOR_SIZES:
        if start.startswith(GPT_SIGNATURE, sector):
            return DiskLayout(True, (number(sector + 32, 8) + 1) * sector)  # to the backup header
    if start[510:512] == b"\x55\xaa":
        entries = list(_MBR_ENTRY.iter_unpack(start[446:510]))
        # A FAT boot sector has the same mark, with code or zeros in place of the table.
        if any(flag & 0x7F for flag, *_ in entries):
            return DiskLayout(False, 0)
        ends = [first + count for _, kind, first, count in entries if kind not in (0, _PROTECTIVE)]
        return DiskLayout(bool(ends), max(ends, default=0) * SECTOR)
    if number(1080, 2) == 0xEF53 and number(1048) <= 6:  # ext2, 3 or 4
        high = number(1360) if number(1120) & _EXT_64_BIT else 0
        return DiskLayout(False, (high << 32 | number(1028)) * (1024 << number(1048)))
    return None
