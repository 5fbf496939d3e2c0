"""Names the files that no board runs, and says how to export them. None of them is loaded."""

import shlex
from pathlib import Path

from edgeimg.errors import Fault
from edgeimg.models.formats import FORMAT_MODULES, format_named
from edgeimg.models.formats.window import FileData
from edgeimg.util.paths import display_path, where_is

_LOOK_BYTES = 1 << 20
_ZIP, _HDF5 = b"PK\x03\x04", b"\x89HDF\r\n\x1a\n"
_PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_SAVED_MODEL_START = b"\x08\x01\x12"  # schema version 1, then a graph; ONNX is at 3 or later

_SAVED_MODEL = "a TensorFlow SavedModel"
_KERAS = "a Keras model"
_FROZEN = "a frozen TensorFlow graph"
_ULTRALYTICS = "an Ultralytics checkpoint"
_PYTORCH = "a PyTorch checkpoint or another pickle"
_BY_SUFFIX = {".pb": _FROZEN, ".h5": _KERAS, ".keras": _KERAS, ".pt": _PYTORCH, ".pth": _PYTORCH}
_CONVERTERS = {
    _SAVED_MODEL: "lite.TFLiteConverter.from_saved_model(sys.argv[1])",
    _KERAS: "lite.TFLiteConverter.from_keras_model(tf.keras.models.load_model(sys.argv[1]))",
    _FROZEN: "compat.v1.lite.TFLiteConverter.from_frozen_graph(sys.argv[1], ['INPUT'], ['OUTPUT'])",
}


def directory_fault(path: Path) -> Fault:
    if any((path / name).is_file() for name in ("saved_model.pb", "saved_model.pbtxt")):
        return Fault(*_advice(_SAVED_MODEL, path), where_is(path))
    return Fault("this is a directory", "name a model file", where_is(path))


def file_fault(data: FileData, path: Path) -> Fault:
    where = where_is(path)
    if data[:64].startswith(b"version https://git-lfs.github.com/spec/"):
        return Fault("this is a git-LFS pointer, not the model itself", "run 'git lfs pull'", where)
    if kind := _kind(data[:_LOOK_BYTES], data[-_LOOK_BYTES:]):
        return Fault(*_advice(kind, path.parent if kind == _SAVED_MODEL else path), where)
    fix = "check that it was exported and copied whole"
    if kind := _BY_SUFFIX.get(path.suffix.lower()):
        fix = "going by its name, " + "; ".join(_advice(kind, path))
    *others, last = (format_named(name).title for name in FORMAT_MODULES)
    return Fault(f"this is not a {', '.join(others)} or {last} model", fix, where)


def _kind(head: bytes, tail: bytes) -> str | None:
    is_zip = head.startswith(_ZIP)
    if head.startswith(_HDF5) or (is_zip and b"model.weights.h5" in tail):
        return _KERAS
    if head.startswith(_PICKLES) or (is_zip and b"data.pkl" in head):
        return _ULTRALYTICS if b"ultralytics" in head else _PYTORCH
    if head.startswith(_SAVED_MODEL_START):
        return _SAVED_MODEL
    return _FROZEN if head.startswith(b"\n") and b"\x12\x0bPlaceholder" in head else None


def _advice(kind: str, path: Path) -> tuple[str, str]:
    """What a file of a kind is, and how to export it."""
    cause, file = f"this is {kind}, which no board runs as it is", shlex.quote(display_path(path))
    yolo = f"yolo export model={file} format=tflite"
    if kind in _CONVERTERS:
        script = f"open('model.tflite', 'wb').write(tf.{_CONVERTERS[kind]}.convert())"
        return cause, f'export it: python -c "import sys, tensorflow as tf; {script}" {file}'
    if kind == _ULTRALYTICS:
        return cause, f"export it: {yolo} int8=True data=DATASET.yaml"
    return cause, (
        "export it from the code that defines the network: "
        "ai_edge_torch.convert(net.eval(), (example,)).export('model.tflite'), or "
        f"torch.onnx.export(net.eval(), (example,), 'model.onnx'). For Ultralytics: {yolo}"
    )
