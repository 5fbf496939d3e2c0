"""The digits example: its model, its Python program and its four trees."""

import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest

from helpers import REPOSITORY, manifest
from model_builder import need_module

EXAMPLE = REPOSITORY / "examples/digits"


def test_the_python_program_reads_the_samples_as_pictures(capsys, monkeypatch):
    need_module("ai_edge_litert")
    numpy, image = need_module("numpy"), need_module("PIL.Image")
    samples = numpy.load(EXAMPLE / "models/samples.npz")
    names = [f"{number}.png" for number in range(len(samples["labels"]))]
    for name, digit in zip(names, samples["image"], strict=True):
        image.fromarray((255 - 255 * digit[..., 0]).astype("uint8")).resize((140, 140)).save(name)
    sideways = image.Exif()
    sideways[0x0112] = 6  # the orientation, as a phone notes it
    image.open("10.png").rotate(90).save("photo.jpg", exif=sideways)
    model = str(EXAMPLE / "models/digits.tflite")
    monkeypatch.setattr(sys, "argv", ["", "-m", model, *names, "photo.jpg"])
    runpy.run_path(str(EXAMPLE / "classify/digits_classify.py"), run_name="__main__")
    *answers, photo = map(int, re.findall(r"g: (\d)", capsys.readouterr().out))
    assert (sum(answers == samples["labels"]), photo) == (49, samples["labels"][10])


@pytest.mark.slow
def test_one_file_for_four_boards(edgeimg, need):
    need("vela")
    output = shutil.ignore_patterns("build", "generated", "edgeimg.lock")
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True, ignore=output)
    assert (edgeimg("gen").code, edgeimg("gen", "--check").code) == (0, 0)
    found = {
        tree.name: (
            manifest(tree)["models"][0]["placement"]["engine"],
            [app["name"] for app in manifest(tree)["apps"]],
        )
        for tree in Path("generated").iterdir()
    }
    assert found == {
        "imx93-frdm": ("npu", ["draw", "classify"]),
        "genio-350-evk": ("gpu", ["draw", "classify"]),
        "stm32mp257f-dk": ("npu", ["draw", "classify"]),
        "verdin-imx95": ("npu", ["classify"]),
    }
    assert manifest()["models"][0]["placement"]["cpu_operators"] == {}
    units = list(Path("generated").glob("*/*/recipes-apps/*/files/*.service"))
    assert len(units) == 3
    for unit in units:
        facts = manifest(unit.parents[4])
        (model,) = facts["models"]
        delegate = facts["accelerators"][model["placement"]["accelerator"]]["delegates"]["tflite"]
        named = re.search(r"-m (\S+) -d (\S+)", unit.read_text())
        installed = [each["path"] for each in (model["file"], *facts.get("files", ()))]
        assert named[1] in installed
        assert named[2] == delegate
