"""The user's calibration samples, as arrays in the shapes of a model's inputs."""

import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from PIL import Image, ImageOps

from edgeimg.errors import Fault, InputError, Where
from edgeimg.models.graph import Tensor, shape_text
from edgeimg.models.input_files import LABELS
from edgeimg.models.quantizing import Calibration

MAX_ARCHIVE_BYTES = 4 << 30  # unpacked

Array = np.ndarray[Any, Any]
Sample = list[Array]  # one for each input, or for each output

_MAP_FROM_BYTES = 4 << 20
_IMAGES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".webp")
_ARRAYS = (".npy", ".npz")
_MODES = {1: "L", 3: "RGB"}


def _refuse(path: Path, message: str, fix: str) -> NoReturn:
    raise InputError(Fault(message, fix, Where(str(path))))


def _spread(count: int, limit: int) -> list[int]:
    """Up to `limit` indices, evenly spaced, since samples are often sorted by class."""
    return [index * count // min(count, limit) for index in range(min(count, limit))]


class Samples:
    """The calibration samples. Each pass over them loads them again, one at a time."""

    def __init__(self, calibration: Calibration, inputs: Sequence[Tensor]) -> None:
        self._calibration, self._inputs, self._path = calibration, inputs, Path(calibration.path)
        files = self._files(self._path)
        self.from_images = any(file.suffix.lower() in _IMAGES for file in files)
        loaders: list[Callable[[], Sample]] = []
        for file in (files[index] for index in _spread(len(files), calibration.limit)):
            is_image = file.suffix.lower() in _IMAGES
            loaders += [partial(self._image, file)] if is_image else self._rows(file)
        self._loaders = [loaders[index] for index in _spread(len(loaders), calibration.limit)]

    def __len__(self) -> int:
        return len(self._loaders)

    def __iter__(self) -> Iterator[Sample]:
        return (load() for load in self._loaders)

    def check(self) -> tuple[float, float]:
        """Load every sample before the slow work, and give their lowest and highest value."""
        arrays = (array for sample in self for array in sample)
        ends = [float(end) for array in arrays for end in (array.min(), array.max())]
        if min(ends) == max(ends):
            fix = "use real inputs, prepared as in training"
            _refuse(self._path, f"every value in the samples is {ends[0]:g}", fix)
        return min(ends), max(ends)

    @staticmethod
    def _files(path: Path) -> list[Path]:
        if path.is_file():
            return [path]
        fix = "name a .npy or .npz file, or a directory of images"
        if not path.is_dir():
            _refuse(path, "there is no such file or directory", fix)
        found = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in _IMAGES + _ARRAYS and file.is_file()
            if not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        return found or _refuse(path, "the directory has no images or arrays", fix)

    def _arrays(self, file: Path) -> list[Array]:
        try:
            # A mapped file stays open, and a directory may hold thousands of small ones.
            mapped = file.stat().st_size > _MAP_FROM_BYTES
            loaded = np.load(file, mmap_mode="r" if mapped else None, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return self._by_input(file, {"": loaded})
            with loaded:
                if sum(info.file_size for info in loaded.zip.infolist()) > MAX_ARCHIVE_BYTES:
                    message = f"unpacked, it is past the limit of {MAX_ARCHIVE_BYTES >> 30} GiB"
                    _refuse(file, message, "save fewer samples, or use a .npy file")
                return self._by_input(file, loaded)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
            fix = "save plain arrays with numpy.save or numpy.savez; pickles are never loaded"
            _refuse(file, "this is not a whole, readable NumPy file of numbers", fix)

    def _by_input(self, file: Path, arrays: Mapping[str, Any]) -> list[Array]:
        names = [tensor.name for tensor in self._inputs]
        unlabelled = [key for key in arrays if key != LABELS]
        if len(unlabelled) == len(names) == 1:
            names = unlabelled
        elif not set(names) <= set(arrays):
            fix = f"save a .npz file with an array named after each input: {', '.join(names)}"
            _refuse(file, "its arrays do not match the model's inputs", fix)
        return [np.asanyarray(arrays[name]) for name in names]

    def _rows(self, file: Path) -> list[Callable[[], Sample]]:
        pairs = zip(self._arrays(file), self._inputs, strict=True)
        stacks = [_stacked(file, array, tensor) for array, tensor in pairs]
        if len({len(stack) for stack in stacks}) != 1:
            _refuse(file, "its arrays hold different numbers of samples", "make them equal")
        rows = _spread(len(stacks[0]), self._calibration.limit)
        return [partial(self._row, file, stacks, row) for row in rows]

    def _row(self, file: Path, stacks: list[Array], row: int) -> Sample:
        pairs = zip(stacks, self._inputs, strict=True)
        with np.errstate(all="ignore"):
            sample = [np.array(stack[row], dtype=tensor.type) for stack, tensor in pairs]
        if not all(np.isfinite(array).all() for array in sample):
            _refuse(file, f"sample {row} holds NaN or infinity", "take it out")
        return sample

    def _image(self, file: Path) -> Sample:
        dims = self._inputs[0].dims if len(self._inputs) == 1 else None
        if not dims or len(dims) != 4 or not {dims[1], dims[3]} & _MODES.keys():
            fix = "give the samples as a .npy or .npz file"
            _refuse(file, "the model's input is not one image of a fixed size", fix)
        channels_last = dims[3] in _MODES
        height, width, channels = dims[1:] if channels_last else (*dims[2:], dims[1])
        mean, std = self._calibration.mean, self._calibration.std
        if not {len(mean), len(std)} <= {1, channels}:
            fix = f"give one value, or {channels} for each"
            _refuse(file, f"--mean and --std do not suit an input of {channels} channels", fix)
        try:
            with Image.open(file) as image:
                if image.mode.startswith(("I", "F")):  # converting would clip it at 255
                    fix = "give the samples as a .npy or .npz file, scaled as in training"
                    _refuse(file, "the image has more than 8 bits a pixel", fix)
                upright = ImageOps.exif_transpose(image).convert(_MODES[channels])
                pixels = np.asarray(upright.resize((width, height), Image.Resampling.BILINEAR))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            _refuse(file, f"cannot read the image: {error}", "take it out")
        values = pixels.reshape(height, width, channels)
        if self._inputs[0].type.startswith("float"):
            values = (values - np.array(mean)) / np.array(std)
        values = values if channels_last else values.transpose(2, 0, 1)
        return [np.ascontiguousarray(np.broadcast_to(values, dims), dtype=self._inputs[0].type)]


def _stacked(file: Path, array: Array, tensor: Tensor) -> Array:
    """The array as a row of whole inputs, from one or many, with the batch axis or without."""
    if array.dtype.kind not in "fiub" or not array.size:
        _refuse(file, "it holds no numbers", "save an array of float32")
    if (shape := tensor.shape) is None:
        return array[:, np.newaxis]
    wanted = (shape[0] or 1, *shape[1:]) if shape else ()
    forms = [array, array[np.newaxis], array[np.newaxis, np.newaxis]]
    forms += [array[:, np.newaxis]] if array.ndim else []
    for form in forms:
        if form.ndim == len(wanted) + 1 and all(
            size in (None, found) for size, found in zip(wanted, form.shape[1:], strict=True)
        ):
            return form
    cause = f"its shape is {shape_text(array.shape)}, and '{tensor.name}' takes {shape_text(shape)}"
    _refuse(file, cause, "stack the samples along the first axis, each in the input's shape")
