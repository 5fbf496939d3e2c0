"""Times `edgeimg model inspect` against Vela, and measures its memory on a 200 MB model.

Run it with the Python of an environment that has edgeimg[vela,quantize] installed:
    python benchmarks/model_inspect.py [MODEL.tflite ...]
The target is held on the models given, or else on a MobileNet v1 of the size that the BSPs ship as
their example. A quarter-width one is timed too: there, start-up is most of both times.
It exits with 1 if a target is missed.
"""

import compileall
import multiprocessing
import statistics
import sys
import sysconfig
import tempfile
from pathlib import Path

from gen_speed import measure

import edgeimg

BOARD = "imx93-frdm"
ROUNDS = 11
MIN_SPEEDUP = 3
MAX_MEGABYTES = 100
# MobileNet v1: each block's channels, in 64s, and its stride.
BLOCKS = [(1, 1), (2, 2), (2, 1), (4, 2), (4, 1), (8, 2), *[(8, 1)] * 5, (16, 2), (16, 1)]
FULL, SMALL = "mobilenet_1.0_224.tflite", "mobilenet_0.25_128.tflite"


def build_models(directory):
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from model_builder import Net

    for name, width, side in ((FULL, 64, 224), (SMALL, 16, 128)):
        net = Net()
        x = net.conv(net.input((1, side, side, 3)), channels=width // 2, stride=2)
        for channels, stride in BLOCKS:
            x = net.conv(net.depthwise(x, stride), channels * width, kernel=1)
        x = net.op("MEAN", [x, net.integers([1, 2])], [1, 16 * width], options="Reducer")
        net.dense(x, units=1000)
        net.save(directory / name)

    # Many layers, so that their tables lie all over the file.
    net = Net()
    x = net.input((1, 8, 8, 256))
    for _ in range(340):
        x = net.conv(x, channels=256)
    net.save(directory / "large.tflite")


def main():
    # pip did this for Vela, and does not for an editable install.
    compileall.compile_dir(Path(edgeimg.__file__).parent, quiet=1)
    scripts = Path(sysconfig.get_path("scripts"))
    catalog = edgeimg.Catalog()
    accelerator = catalog.accelerator(catalog.board(BOARD).accelerators[0])
    compiler = catalog.model_rules(accelerator.model_rules).compiler

    def inspect(model):
        return [scripts / "edgeimg", "model", "inspect", model, "--machine", BOARD]

    def vela(model):
        arguments = [argument.replace("{input}", str(model)) for argument in compiler.arguments]
        return [scripts / "vela", "--show-cpu-operations", *arguments]

    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        # In its own process, since a child's peak memory starts at its parent's.
        builder = multiprocessing.Process(target=build_models, args=(directory,))
        builder.start()
        builder.join()

        print(f"{'':40}{'inspect ms':>11}{'Vela ms':>9}{'speed-up':>10}")
        models = [Path(argument).absolute() for argument in sys.argv[1:]] or [directory / FULL]
        speedups = {}
        for model in [*models, directory / SMALL]:
            runs = [
                [measure(command(model), directory)[0] for command in (inspect, vela)]
                for _ in range(ROUNDS)
            ]
            ours, theirs = (1000 * statistics.median(times) for times in zip(*runs, strict=True))
            speedups[model] = statistics.median(peer / own for own, peer in runs)
            print(f"{model.name:40}{ours:11.0f}{theirs:9.0f}{speedups[model]:10.1f}")

        large = directory / "large.tflite"
        seconds, megabytes = measure(inspect(large), directory)
        size = large.stat().st_size / 1e6
        print(f"A model of {size:.0f} MB: {1000 * seconds:.0f} ms, peak {megabytes:.1f} MB")
    met = min(map(speedups.get, models)) >= MIN_SPEEDUP and megabytes < MAX_MEGABYTES
    print(f"Targets, {MIN_SPEEDUP} times and {MAX_MEGABYTES} MB: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
