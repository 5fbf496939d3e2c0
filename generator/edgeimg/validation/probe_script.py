"""Runs on the board: times a model in a Python runtime, or compares its outputs with the CPU's.

It is the main module of a zip archive that also holds the runners, and its one argument is a JSON
request. It needs only NumPy and the runtime. Its findings are a last line of JSON; the lines
before are for people and for `edgeimg verdict`.
"""

from __future__ import annotations  # a board may have Python 3.9

import json
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from edgeimg.validation.runners import Facts, Port, Runner, Setup, runner_for

# Of each seeded input, as parts of its type's range. Some models answer little but brightness.
SEEDED_RANGES = ((0, 1), (0, 0.3), (0, 1), (0.7, 1), (0, 1), (0, 0.6), (0, 1), (0.4, 1))
SEEDED_SAMPLES = len(SEEDED_RANGES)
# Below this many steps of its quantization, an output's range is mostly rounding.
LEAST_STEPS = 8
LEAST_CHANGE = 0.01  # of an output's largest value; 16-bit floats may lose less


def dequantized(port: Port, values: Any) -> Any:
    if port.scale and values.dtype.kind != "f":
        return (values.astype(np.float64) - port.zero_point) * port.scale
    return values.astype(np.float64)


def quantized(port: Port, values: Any) -> Any:
    if port.scale and values.dtype.kind == "f" and np.dtype(port.dtype).kind != "f":
        limits = np.iinfo(port.dtype)
        values = np.clip(np.rint(values / port.scale) + port.zero_point, limits.min, limits.max)
    return values.astype(port.dtype).reshape(port.shape)


def import_runtime(setup: Setup) -> tuple[type[Runner], Any]:
    runner = runner_for(setup.format) or sys.exit(f"error: no runner loads {setup.format}")
    return runner, import_module(setup.module + runner.submodule)


def load(setup: Setup) -> Runner:
    runner, runtime = import_runtime(setup)
    return runner(runtime, setup)


def report_placement(runner: Runner, setup: Setup) -> Facts:
    found = runner.placement()
    if "delegated" in found and (setup.library or setup.provider):
        line = "{delegated} nodes delegated out of {total} nodes with {partitions} partitions"
        print(line.format(**found))
    return found


def seeded_samples(ports: list[Port]) -> Iterator[list[Any]]:
    """Inputs of coarse patches and fine noise. On noise alone, a classifier's answer is fixed."""
    random = np.random.RandomState(0)
    for number in range(SEEDED_SAMPLES):
        sample = []
        for port in ports:
            coarse = [min(size, 2 + 2 * number) for size in port.shape]
            cells = random.rand(*coarse)
            spread = [np.arange(n) * m // n for n, m in zip(port.shape, coarse, strict=True)]
            unit = 0.8 * (cells[np.ix_(*spread)] if spread else cells)
            unit = np.asarray(unit + 0.2 * random.rand(*port.shape))
            darkest, brightest = SEEDED_RANGES[number]
            unit = darkest + (brightest - darkest) * unit
            kind = np.dtype(port.dtype)
            # Wider whole numbers may be indices, for which only small values are safe.
            is_level = kind.kind in "iu" and kind.itemsize <= 2
            low, high = (np.iinfo(kind).min, np.iinfo(kind).max) if is_level else (0, 2)
            values = 2 * unit - 1 if kind.kind == "f" else np.floor(low + unit * (high - low))
            sample.append(np.asarray(values).astype(kind))
        yield sample


def read_samples(file: str, ports: list[Port]) -> tuple[Iterator[list[Any]], Any]:
    loaded = np.load(file)
    arrays = dict(loaded) if hasattr(loaded, "files") else {"": loaded}
    labels = arrays.pop("labels", None)
    columns = [*arrays.values()] if len(ports) == 1 else [arrays[port.name] for port in ports]
    samples = (
        [quantized(port, np.asarray(value)) for port, value in zip(ports, row, strict=True)]
        for row in zip(*columns, strict=True)
    )
    return samples, labels


def megabytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def timed(runner: Runner, count: int, seconds: float) -> list[float]:
    """The microseconds of each of `count` inferences, or of as many as fit into `seconds`."""
    times, deadline = [], time.perf_counter() + seconds
    for _ in range(count):
        started = time.perf_counter()
        runner.invoke()
        ended = time.perf_counter()
        times.append(1e6 * (ended - started))
        if ended > deadline:
            break
    return times


def measure(setup: Setup, warmup: int, runs: int, seconds: float) -> Facts:
    import_runtime(setup)  # which is no part of the model's time or memory
    before, started = megabytes("VmRSS"), time.perf_counter()
    runner = load(setup)
    facts = {"init_us": 1e6 * (time.perf_counter() - started)}
    runner.feed(next(seeded_samples(runner.inputs)))
    (facts["first_us"],) = timed(runner, 1, 0)
    if warmup:
        facts["warmup_us"] = float(np.mean(timed(runner, warmup, seconds)))
    times = timed(runner, runs, seconds)
    for name, rank in {"min": 0, "median": 50, "p95": 95, "p99": 99, "max": 100}.items():
        facts[f"{name}_us"] = float(np.percentile(times, rank))
    facts["avg_us"], facts["std_us"] = float(np.mean(times)), float(np.std(times))
    facts["memory_mb"] = megabytes("VmHWM") - before
    found = report_placement(runner, setup)
    print(f"First inference: {facts['first_us'] / 1000:.4f} ms")
    print(f"Mean inference time: {facts['avg_us'] / 1000:.4f} ms")
    timings = {name: round(value, 2) for name, value in facts.items()}
    return {**found, "timings": {**timings, "count": len(times)}}


class Response:
    """How one output changes from sample to sample.

    Where that is little beside the output's spread, a fixed answer is within any tolerance.
    """

    def __init__(self, port: Port) -> None:
        self._step = port.scale
        self._last: Any = None
        self._wanted = self._missed = 0.0
        self._cpu_moves = self._tested_moves = False

    def add(self, expected: Any, got: Any) -> None:
        usable = np.isfinite(expected) & np.isfinite(got)
        last, self._last = self._last, (np.where(usable, expected, 0), np.where(usable, got, 0))
        if last is None or not expected.size or last[0].shape != expected.shape:
            return
        wanted, change = (now - before for now, before in zip(self._last, last, strict=True))
        least = max(LEAST_STEPS * self._step, LEAST_CHANGE * np.abs(self._last[0]).max())
        self._cpu_moves |= bool(np.abs(wanted).max() > least)
        self._tested_moves |= bool(change.any())
        self._wanted += squares_beyond(wanted, 2 * self._step)
        self._missed += squares_beyond(change - wanted, 2 * self._step)

    def facts(self) -> Facts:
        """`missed` is 0 if it changes as the CPU's does, and 1 if it does not change."""
        missed = float(np.sqrt(self._missed / self._wanted)) if self._cpu_moves else None
        return {"missed": missed, "stuck": self._cpu_moves and not self._tested_moves}


def squares_beyond(values: Any, free: float) -> float:
    return float((np.maximum(np.abs(values) - free, 0) ** 2).sum())


class Difference:
    """How far one output is from the CPU's, over all samples."""

    def __init__(self, port: Port) -> None:
        self._port, self._count = port, 0
        self._errors = self._mean = self._squares = 0.0
        self._low, self._high = np.inf, -np.inf

    def add(self, expected: Any, got: Any) -> None:
        usable = np.isfinite(expected)
        expected, got = expected[usable], got[usable]
        if not expected.size:
            return
        # Engines round differently, so one step of the quantization is free.
        self._errors += squares_beyond(got - expected, self._port.scale)
        shift, total = expected.mean() - self._mean, self._count + expected.size
        self._squares += expected.var() * expected.size
        self._squares += shift**2 * self._count * expected.size / total
        self._mean += shift * expected.size / total
        self._count = total
        self._low, self._high = min(self._low, expected.min()), max(self._high, expected.max())

    def facts(self) -> Facts:
        is_flat = self._high - self._low <= LEAST_STEPS * self._port.scale
        # Of an output that never varies, all that can be said is how far it moved from itself.
        level = self._mean**2 + (2 * LEAST_STEPS * self._port.scale) ** 2
        size = self._squares + (self._count * level if is_flat else 0)
        error = float(np.sqrt(self._errors / (size or max(self._count, 1))))
        finite = error if np.isfinite(error) else None
        return {"name": self._port.name, "error": finite, "flat": bool(is_flat)}


def paired(wanted: list[Port], ports: list[Port]) -> list[int]:
    """For each wanted port, its number in `ports`. A compiler may rename and reorder them."""
    free, numbers = dict(enumerate(ports)), []
    for port in wanted:
        same_size = [n for n, other in free.items() if np.prod(other.shape) == np.prod(port.shape)]
        if not same_size:
            sys.exit(f"error: the compiled model has no match for the tensor {port.name}")
        numbers.append(next((n for n in same_size if free[n].name == port.name), same_size[0]))
        del free[numbers[-1]]
    return numbers


def converted(values: Any, source: Port, port: Port) -> Any:
    """An input of the original, as the compiled model's port takes it."""
    quantizations = ((0, 0), (source.scale, source.zero_point))
    if values.dtype == port.dtype and (port.scale, port.zero_point) in quantizations:
        return values.reshape(port.shape)
    return quantized(port, dequantized(source, values))


def compare(setup: Setup, on_cpu: Setup, inputs: str | None) -> Facts:
    reference = load(on_cpu)
    samples, labels = seeded_samples(reference.inputs), None
    if inputs:
        samples, labels = read_samples(inputs, reference.inputs)
    tested = load(setup)
    sources = [*zip(paired(tested.inputs, reference.inputs), tested.inputs, strict=True)]
    partners = paired(reference.outputs, tested.outputs)
    differences = [Difference(port) for port in reference.outputs]
    responses = [Response(port) for port in reference.outputs]
    count, right = 0, {"reference": 0, "tested": 0}
    most = SEEDED_SAMPLES if setup.reference_kernels else None  # those are slow
    for count, sample in enumerate(islice(samples, most), 1):
        reference.feed(sample)
        reference.invoke()
        tested.feed([converted(sample[n], reference.inputs[n], port) for n, port in sources])
        (microseconds,) = timed(tested, 1, 0)
        wanted, results = reference.results(), tested.results()
        for number, port in enumerate(reference.outputs):
            # A runtime that does not give its quantization has the original's.
            own, result = tested.outputs[partners[number]], np.asarray(results[partners[number]])
            got = dequantized(own if own.scale else port, result).ravel()
            expected = dequantized(port, wanted[number]).ravel()
            differences[number].add(expected, got)
            responses[number].add(expected, got)
            if labels is not None and number == 0:
                right["reference"] += int(expected.argmax() == labels[count - 1])
                right["tested"] += int(got.argmax() == labels[count - 1])
    found = report_placement(tested, setup)
    print(f"Inference time: {microseconds / 1000:.4f} ms")
    pairs = zip(differences, responses, strict=True)
    outputs = [difference.facts() | response.facts() for difference, response in pairs]
    scores = None if labels is None else right
    return {**found, "samples": count, "outputs": outputs, "right": scores}


def main() -> None:
    request = json.loads(sys.argv[1])
    # A delegate that fails to load raises once more while it is collected.
    sys.unraisablehook = lambda _: None
    setup = Setup(**request["run"])
    print("Running on", setup.device, setup.options or "")
    if "reference" in request:
        facts = compare(setup, Setup(**request["reference"]), request["inputs"])
    else:
        facts = measure(setup, request["warmup"], request["runs"], request["seconds"])
    print("\nedgeimg-facts", json.dumps(facts))


if __name__ == "__main__":
    main()
