"""Reads VeriSilicon's network binary graph.

The format is not published. The offsets were measured on the files in ST's X-LINUX-AI 6.1, and
compared with the TensorFlow Lite files that they were made from.
"""

import math
from pathlib import Path

from edgeimg.models.formats import ModelFormat
from edgeimg.models.formats.window import Corrupt, FileData, Window
from edgeimg.models.graph import Model, Tensor

_MEASURED_VERSION = 0x0001001E
_HEADER_BYTES = 92
_SECTION_TABLE = range(0x178, 0x250, 8)  # pairs of start and length; inputs and outputs come first
_TENSOR_BYTES, _MAX_RANK = 116, 6
_TYPES = {0: "float32", 1: "float16", 2: "uint8", 3: "int8"}
_AFFINE = 2


class NetworkBinaryGraph(ModelFormat):
    name, title, suffix = "nbg", "NBG", ".nb"
    runs_on_cpu = False

    def sniff(self, data: FileData) -> bool:
        return data[:4] == b"VPMN"

    def read(self, window: Window, path: Path) -> Model:
        window.check(0, _HEADER_BYTES)
        version, hardware = window.numbers("I", 4, 2)
        model = Model(path, window.size, self.name, (), (), compiled_for=f"nbg-{hardware:#x}")
        if version != _MEASURED_VERSION:
            return model
        sections = [window.numbers("I", entry, 2) for entry in _SECTION_TABLE]
        for start, length in sections:
            window.check(start, length)
        inputs = _tensors(window, sections[0], count=window.number("I", 84))
        outputs = _tensors(window, sections[1], count=window.number("I", 88))
        return model._replace(inputs=inputs, outputs=outputs)


FORMAT = NetworkBinaryGraph()


def _tensors(window: Window, section: tuple[int, ...], count: int) -> tuple[Tensor, ...]:
    start, length = section
    if length != count * _TENSOR_BYTES:
        raise Corrupt(f"its header counts {count} tensors in a table of {length} bytes")
    return tuple(_tensor(window, entry) for entry in range(start, start + length, _TENSOR_BYTES))


def _tensor(window: Window, start: int) -> Tensor:
    rank, *sizes, code, _, scheme = window.numbers("I", start, _MAX_RANK + 4)
    if rank > _MAX_RANK:
        raise Corrupt(f"a tensor has {rank} dimensions")
    name = window.text(start + 52, 64).strip()
    type_, shape = _TYPES.get(code, f"type-{code}"), tuple(reversed(sizes[:rank]))
    scale = window.number("f", start + 44)
    if scheme != _AFFINE or not math.isfinite(scale):
        return Tensor(name, type_, shape)
    return Tensor(name, type_, shape, False, 1, scale, window.number("i", start + 48))
