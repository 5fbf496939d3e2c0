"""bmaptool's block map: which parts of an image matter, and their checksums."""

import hashlib
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from edgeimg.errors import Fault, InputError
from edgeimg.flash.image.content import SECTOR
from edgeimg.util.files import read_text
from edgeimg.util.paths import display_path, real_path, where_is
from edgeimg.util.text import fill
from edgeimg.util.versions import version_key

MAX_BYTES = 16 * 2**20
_FIX = "use the bmap that was built with this image, or pass --no-bmap"


class BmapError(InputError):
    """The bmap cannot be read, or does not match its image."""


class Range(NamedTuple):
    start: int
    end: int
    checksum: str | None


class BlockMap(NamedTuple):
    file: Path
    image: Path
    image_size: int
    algorithm: str | None  # versions before 1.3 have no checksums
    ranges: tuple[Range, ...]

    @property
    def mapped_bytes(self) -> int:
        return sum(end - start for start, end, _ in self.ranges)

    def mismatch(self, finding: str, cause: str) -> BmapError:
        """The error for an image that differs from this map. `finding` holds {bmap}."""
        finding = fill(finding, bmap=display_path(self.file))
        message = f"{finding}: {cause}, or the bmap is of another image"
        return BmapError(Fault(message, _FIX, where_is(self.image)))

    def check_size(self, size: int) -> None:
        if size != self.image_size:
            finding = f"the image has {size} bytes, but {{bmap}} says {self.image_size}"
            raise self.mismatch(finding, "the image is truncated")


def beside(image: Path) -> Path | None:
    """For a.wic.zst, the first of a.wic.zst.bmap, a.wic.bmap and a.bmap; also behind a link."""
    for path in (image, real_path(image)):
        for name in (path.name, path.stem, Path(path.stem).stem):
            if (candidate := path.with_name(f"{name}.bmap")).is_file():
                return candidate
    return None


def read(file: Path, image: Path) -> BlockMap:
    try:
        return _parse(file, image, read_text(file, MAX_BYTES))
    except InputError as error:
        message = error.faults[0].message
    except (ValueError, ElementTree.ParseError) as error:
        message = f"this is not a usable bmap: {str(error)[:200]}"
    raise BmapError(Fault(message, _FIX, where_is(file)))


def _parse(file: Path, image: Path, text: str) -> BlockMap:
    if "<!DOCTYPE" in text:  # its entities could swell without limit
        raise ValueError("it has a DOCTYPE")
    root = ElementTree.fromstring(text)

    def field(name: str) -> str:
        if value := root.findtext(name, "").strip():
            return value
        raise ValueError(f"{name} is missing")

    size, block = int(field("ImageSize")), int(field("BlockSize"))
    version = version_key(root.get("version", "0"))
    if not (1,) <= version < (3,):
        raise ValueError("only versions 1 and 2 of the format are known")
    # 1.4 is 2.0, released under the wrong number.
    algorithm, attribute, own = None, "", ""
    if version >= (1, 4):
        algorithm, attribute, own = field("ChecksumType"), "chksum", field("BmapFileChecksum")
    elif version == (1, 3):
        algorithm, attribute, own = "sha1", "sha1", field("BmapFileSHA1")
    if algorithm:
        blanked = text.replace(own, "0" * len(own), 1).encode()
        if algorithm.startswith("shake") or hashlib.new(algorithm, blanked).hexdigest() != own:
            raise ValueError("its own checksum is wrong, so it was damaged or edited")
    if size <= 0 or block <= 0 or block % SECTOR or int(field("BlocksCount")) != -(-size // block):
        raise ValueError("its sizes do not fit together")

    ranges: list[Range] = []
    for element in root.iterfind("BlockMap/Range"):
        first, _, last = (element.text or "").partition("-")
        start, final = int(first) * block, int(last or first) * block
        if not (ranges[-1].end if ranges else 0) <= start <= final < size:
            raise ValueError(f"the range at block {int(first)} is out of order or out of bounds")
        ranges.append(Range(start, min(final + block, size), element.get(attribute)))
    mapped_blocks = sum(-((start - end) // block) for start, end, _ in ranges)
    if mapped_blocks != int(field("MappedBlocksCount")):
        raise ValueError("its ranges do not add up to MappedBlocksCount")
    if not ranges:
        raise ValueError("it maps nothing")
    return BlockMap(file, image, size, algorithm, tuple(ranges))
