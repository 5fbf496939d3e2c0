"""A model format that edgeimg does not have, with a board, an accelerator and a compiler for it.

Like RKNN, it is a vendor's own container, which only that vendor's runtime loads.
"""

import os
import sys
from pathlib import Path

from edgeimg.models.formats import FORMAT_MODULES, ModelFormat
from edgeimg.models.graph import Model
from edgeimg.models.reading import parse_model
from rig.vendor import write

BOARD = "toy-board"
MAGIC, CHIP_BYTES = b"TOYN", 12
HEADER_BYTES = len(MAGIC) + CHIP_BYTES


class Toy(ModelFormat):
    """The magic number, the chip's name, and then the model that the file was made from."""

    name, title, suffix = "toy", "Toy Network", ".toynn"
    runs_on_cpu = False

    def sniff(self, data):
        return data[: len(MAGIC)] == MAGIC

    def read(self, window, path):
        chip = window.text(len(MAGIC), CHIP_BYTES).strip()
        inner = parse_model(window.take(HEADER_BYTES, window.size - HEADER_BYTES), path)
        return Model(path, window.size, self.name, inner.inputs, inner.outputs, compiled_for=chip)


FORMAT = Toy()

FILES = {
    f"machines/{BOARD}.yaml": """\
extends: qemuarm64
title: Toy board
accelerators: [toy-npu]
""",
    "machines/accelerators/toy-npu.yaml": """\
version: 1
title: Toy NPU
engine: npu
model_rules: toy-npu
runtimes: [toy-runtime]
offers_runtimes:
  toy-runtime:
    title: Toy runtime
    version: "1.0"
    formats: [toy]
    packages: [toy-runtime]
delegates:
  toy-runtime: {}
""",
    "machines/accelerators/models/toy-npu.yaml": """\
version: 1
formats: [tflite, onnx]
quantize: per-channel
runs:
  - {quantizations: [8bit-per-tensor, 8bit-per-channel], source: the toy's manual}
compiler:
  program: toy-compile
  arguments: ["{input}", toy-3588, compiled.bin]
  output: compiled.bin
  format: toy
  target: toy-3588
  get: install the toy toolkit
  source: the toy's manual
""",
}
COMPILER = f"""#!{sys.executable}
import pathlib, sys
if sys.argv[1:] == ["--version"]:
    print("toy-compile 2.3.0")
else:
    source, chip, output = sys.argv[1:]
    header = {MAGIC!r} + chip.encode().ljust({CHIP_BYTES})
    pathlib.Path(output).write_bytes(header + pathlib.Path(source).read_bytes())
"""


def compiled(original, chip="toy-3588"):
    """What the compiler makes of a model's bytes."""
    return MAGIC + chip.encode().ljust(CHIP_BYTES) + original


def write_files(monkeypatch):
    """Write the YAML into the project's machines/, and put the compiler on PATH."""
    for name, text in FILES.items():
        write(Path(name), text)
    compiler = write(Path("toy-bin/toy-compile").absolute(), COMPILER)
    compiler.chmod(0o755)
    monkeypatch.setenv("PATH", str(compiler.parent), prepend=os.pathsep)


def register(monkeypatch):
    """The one line that edgeimg's own source would gain."""
    monkeypatch.setitem(FORMAT_MODULES, "toy", __name__)
