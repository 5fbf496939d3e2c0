"""A new format needs a module and one line, and a new accelerator or compiler needs only YAML."""

from pathlib import Path

import pytest

import model_builder as build
import toy_format
from edgeimg import Calibration, InputError, quantize_model, read_model
from edgeimg.models.formats import FORMAT_MODULES, format_named
from helpers import manifest
from rig.vendor import write
from toy_format import BOARD

RULES = Path("machines/accelerators/models/toy-npu.yaml")


@pytest.fixture(autouse=True)
def net(isolated, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    toy_format.write_files(monkeypatch)
    toy_format.register(monkeypatch)
    return build.classifier().save()


def inspect(edgeimg, file, board=BOARD):
    found = edgeimg("model", "inspect", file, "--machine", board, "--json").json
    assert "errors" not in found, found
    return found["format"], found["compiled_for"], found["fit"]["status"], found["fit"]["engine"]


def test_it_is_inspected_and_compiled(edgeimg, net):
    assert inspect(edgeimg, net) == ("tflite", None, "needs-compile", "npu")
    result = edgeimg("model", "compile", net, "--machine", BOARD, "-o", "net.toynn")
    assert result.code == 0, result
    assert "net.toynn: toy-3588, by toy-compile 2.3.0" in result.out
    assert Path("net.toynn").read_bytes() == toy_format.compiled(net.read_bytes())
    assert inspect(edgeimg, "net.toynn") == ("toy", "toy-3588", "ready", "npu")
    assert inspect(edgeimg, "net.toynn", "imx93-frdm") == ("toy", "toy-3588", "wrong-target", None)
    assert "net.toynn: Toy Network" in edgeimg("model", "inspect", "net.toynn").out


def test_gen_compiles_it_once_and_ships_it(edgeimg, project, net):
    project("models: [{path: net.tflite, expect: {engine: npu}}]", f"[{BOARD}]")
    result = edgeimg("gen")
    assert result.code == 0, result
    (model,) = manifest(f"generated/{BOARD}")["models"]
    assert model["file"]["path"] == "/usr/share/edgeimg/models/net/net.toynn"
    assert (model["format"], model["original_format"]) == ("toy", "tflite")
    assert model["compiler"] == {"program": "toy-compile", "version": "2.3.0"}
    assert list(model["placement"].values())[:3] == ["npu", "toy-npu", "toy-runtime"]
    (shipped,) = Path("generated").rglob("net.toynn")
    assert shipped.read_bytes() == toy_format.compiled(net.read_bytes())
    result = edgeimg("gen", "--check")
    assert result.code == 0, result


def test_other_files_are_told_from_it(edgeimg):
    Path("cut").write_bytes(toy_format.MAGIC)
    assert "this Toy Network file is damaged" in edgeimg("model", "inspect", "cut").err
    assert "ONNX, NBG or Toy Network model" in edgeimg("model", "inspect", RULES).err


def test_a_format_may_have_no_quantizer(net):
    model = read_model(net)._replace(format="toy", quantization="float32")
    with pytest.raises(InputError, match="there is no quantizer for Toy Network"):
        quantize_model(model, "per-tensor", Calibration("x.npy"))


@pytest.mark.parametrize(
    ("file", "old", "typed", "line", "meant"),
    [
        (RULES, "onnx", "onx", 2, "onnx"),
        (RULES, "format: toy", "format: toi", 10, "toy"),
        (Path("machines/accelerators/toy-npu.yaml"), "[toy]", "[toi]", 10, "toy"),
    ],
)
def test_an_unknown_format_is_named_at_its_line(
    edgeimg, project, net, file, old, typed, line, meant
):
    file.write_text(file.read_text().replace(old, typed))
    project("models: [net.tflite]", f"[{BOARD}]")
    for command in (["model", "inspect", net, "-m", BOARD], ["gen"]):
        result = edgeimg(*command, "--json")
        assert result.code == 2, result
        (error,) = result.json["errors"]
        assert (error["file"], error["line"]) == (str(file), line)
        assert error["fix"] == f"did you mean '{meant}'?"


def test_the_rules_name_a_format_in_any_letter_case(edgeimg, net):
    RULES.write_text(RULES.read_text().replace("[tflite,", "[TFLite,"))
    assert inspect(edgeimg, net) == ("tflite", None, "needs-compile", "npu")


def test_each_format_is_registered_under_its_name():
    assert [format_named(name).name for name in FORMAT_MODULES] == list(FORMAT_MODULES)


OPERATOR = r"""
  family: toy
  operator:
    name: ToyGraph
    compiled_for: toy-{chip}{cores}
    in_description: ['toy-compile (?P<version>[\d.]+) for (?P<chip>[\w.]+)']
    in_header: ['^(?P<cores>..)']
    meanings: {cores: {"00": s, "01": m}}
"""


@pytest.mark.parametrize(
    ("description", "header", "compiled_for", "version", "status"),
    [
        ("toy-compile 2.3 for R.K", b"\1", "toy-rkm", "2.3", "ready"),
        ("toy-compile 2.3 for R.K", b"\0", "toy-rks", "2.3", "wrong-target"),
        (None, b"\1", "toy", None, "ready"),
    ],
)
def test_a_compilers_custom_operator_is_declared_in_yaml(
    edgeimg, description, header, compiled_for, version, status
):
    text = RULES.read_text().replace("  format: toy\n", "").replace("toy-3588", "toy-rkm")
    write(RULES, text + OPERATOR)
    path = build.compiled("ToyGraph", header, description).save()
    found = edgeimg("model", "inspect", path, "-m", BOARD, "--json").json
    assert (found["compiled_for"], found["compiler_version"]) == (compiled_for, version)
    assert found["fit"]["status"] == status
    assert read_model(path).compiled_for is None
