"""The container of Torizon OS 7: its files under real linters, and its runner on real LiteRT."""

import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

import flatbuffers
import pytest
import yaml
from ai_edge_litert import schema_py_generated as schema
from PIL import Image

from helpers import manifest

TREE = Path("generated/verdin-imx8mp")
COLOURS = ["red", "lime", "blue"]
# The tensor's type, and the zero point at which 0 to 255 stands for 0 to 1.
KINDS = {"float32": (0, None), "uint8": (3, 0), "int8": (9, -128)}

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("board", ["verdin-imx8mp", "smarc-imx8mp"])
@pytest.mark.parametrize("licenses", ["", "nxp-eula"])
def test_the_linters_find_nothing(edgeimg, project, need, board, licenses):
    project(f"name: on\naccept_licenses: [{licenses}]", f"[{board}]")
    assert edgeimg("gen").code == 0
    folder = Path("generated", board, "container")
    strictest = ["--failure-threshold", "style"]
    subprocess.run([need("hadolint"), *strictest, folder / "Dockerfile"], check=True)
    compose = ["--builtin-schema", "vendor.compose-spec", folder / "docker-compose.yml"]
    subprocess.run([need("check-jsonschema"), *compose], check=True)
    assert ("exit 1" in (folder / "Dockerfile").read_text()) == (not licenses)


def test_the_npu_is_the_containers_and_not_the_images(edgeimg):
    edgeimg("gen", "-m", "verdin-imx8mp")
    dockerfile = (TREE / "container/Dockerfile").read_text()
    assert "\nFROM torizon/debian-imx8:4\n" in dockerfile
    assert {"libtim-vx", "tflite-vx-delegate-imx", "imx-gpu-viv-wayland"} <= set(dockerfile.split())
    (service,) = yaml.safe_load((TREE / "container/docker-compose.yml").read_text())[
        "services"
    ].values()
    assert service["device_cgroup_rules"] == ["c 199:0 rmw"]
    assert service["devices"] == ["/dev/galcore:/dev/galcore"]
    assert service["environment"] == {
        "USE_GPU_INFERENCE": "0",
        "EDGEIMG_DELEGATE": "/usr/lib/libvx_delegate.so",
    }
    assert manifest(TREE)["images"][0]["packages"] == [
        "kernel-module-imx-gpu-viv",
        "edgeimg-manifest",
        "packagegroup-core-ssh-openssh",
    ]


def colour_model(kind):
    """Scores a 4 x 4 picture's red, green and blue by their means."""
    tensor_type, zero = KINDS[kind]
    quantization = None
    if zero is not None:
        quantization = schema.QuantizationParametersT(scale=[1 / 255], zeroPoint=[zero])
    pool = schema.OperatorT(
        inputs=[0],
        outputs=[1],
        builtinOptionsType=schema.BuiltinOptions.Pool2DOptions,
        builtinOptions=schema.Pool2DOptionsT(1, 4, 4, 4, 4),
    )
    tensors = [
        schema.TensorT(shape=shape, type=tensor_type, name=str(shape), quantization=quantization)
        for shape in ([1, 4, 4, 3], [1, 1, 1, 3])
    ]
    code = schema.BuiltinOperator.AVERAGE_POOL_2D
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code)],
        subgraphs=[schema.SubGraphT(tensors=tensors, inputs=[0], outputs=[1], operators=[pool])],
        buffers=[schema.BufferT()],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return builder.Output()


@pytest.fixture
def runner(edgeimg):
    """Runs the generated runner as the container does, in a folder with its three inputs."""
    edgeimg("gen", "-m", "verdin-imx8mp")
    Path("model.tflite").write_bytes(colour_model("uint8"))
    Path("labels.txt").write_text("\n".join(COLOURS) + "\n")
    Path("images").mkdir()
    for name, colour in [("a.png", "blue"), ("b.JPG", "red"), ("c.bmp", "lime"), ("d.gif", "red")]:
        Image.new("RGB", (30, 20), colour).save(Path("images", name))
    Path("images/notes.txt").write_text("not a picture")

    def run(*arguments, **environment):
        command = [sys.executable, TREE / "container/run_model.py", *arguments]
        done = subprocess.run(
            command, capture_output=True, text=True, env={**os.environ, **environment}
        )
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_results_and_statistics_without_the_first_inference(runner, kind):
    Path("model.tflite").write_bytes(colour_model(kind))
    done = runner("--cpu")
    assert done.returncode == 0
    results = re.findall(r"(?m)^(\S+): (\w+) \(([\d.]+)\) in ([\d.]+) ms$", done.stdout)
    assert [row[:2] for row in results] == [
        ("a.png", "blue"),
        ("b.JPG", "red"),
        ("c.bmp", "lime"),
        ("d.gif", "red"),
    ]
    assert all(float(row[2]) == pytest.approx(1, abs=0.02) for row in results)

    def figure(label):
        return float(re.search(rf"{label}: ([\d.]+)", done.stdout)[1])

    later = [float(row[3]) for row in results[1:]]
    assert figure("Images processed") == 3
    assert figure("Mean inference time") == pytest.approx(statistics.mean(later), abs=0.002)
    assert figure("Standard deviation") == pytest.approx(statistics.stdev(later), abs=0.002)
    assert 1000 / figure("Images per second") == pytest.approx(statistics.mean(later), abs=0.002)


def test_it_runs_on_the_delegate_that_the_compose_file_names(runner, delegate):
    done = runner(EDGEIMG_DELEGATE=str(delegate), TEST_DELEGATE="all")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, f"Running on {delegate}")


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("none", "took no part of model.tflite"),
        ("no-device", "cannot open the device"),
        ("no-memory", "did not load"),
        ("missing", "No such file"),
    ],
)
@pytest.mark.parametrize("kind", ["float32", "uint8"])
def test_it_never_falls_back_to_the_cpu(runner, delegate, mode, cause, kind):
    Path("model.tflite").write_bytes(colour_model(kind))
    library = "/nowhere/libvx_delegate.so" if mode == "missing" else str(delegate)
    done = runner(EDGEIMG_DELEGATE=library, TEST_DELEGATE=mode)
    assert done.returncode == 1, done
    assert done.stdout == ""
    assert cause in done.stderr
    assert runner("--cpu", EDGEIMG_DELEGATE=library, TEST_DELEGATE=mode).returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_labels_as_windows_saves_them(runner, encoding):
    Path("labels.txt").write_bytes("\r\n".join([*COLOURS, "", ""]).encode(encoding))
    assert "b.JPG: red (" in runner("--cpu").stdout


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("model.tflite", b"version https://git-lfs", "cannot load model.tflite"),
        ("labels.txt", b"red\nblue\n", "2 labels for 3 classes"),
        ("images/e.png", b"<html>", "cannot read images/e.png"),
    ],
)
def test_bad_input(runner, delegate, file, content, cause):
    Path(file).write_bytes(content)
    for route in (["--cpu"], ["--delegate", delegate]):
        done = runner(*route, TEST_DELEGATE="all")
        assert done.returncode == 2, done
        assert cause in done.stderr


def test_one_picture_measures_nothing_and_none_is_an_error(runner):
    Path("one").mkdir()
    assert runner("--cpu", "--images", "one").returncode == 2
    Path("images/a.png").rename("one/a.png")
    assert "at least two pictures" in runner("--cpu", "--images", "one").stdout
