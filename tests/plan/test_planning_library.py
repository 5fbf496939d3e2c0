"""The exported functions of the catalog, the project file, planning and writing."""

from pathlib import Path

import pytest

import edgeimg
import model_builder
from edgeimg import Catalog, HostError, InputError

TOO_LONG = "x" * 5000


def test_a_path_may_be_text():
    model_builder.classifier().save("net.tflite")
    file, _ = edgeimg.init_project("a/edgeimg.yaml", ["qemuarm64"], models=["net.tflite"])
    plans = edgeimg.make_plans(str(file), out="a/trees")
    (changes,) = edgeimg.generate(plans)
    assert changes.tree == Path("a/trees/qemuarm64").absolute()
    assert isinstance(changes.files[0], edgeimg.FileChange)
    assert edgeimg.choose_targets(str(file), "qemuarm64", out="a/trees") == [plans[0].target]
    assert Catalog.beside(str(file)).board_names() == Catalog("a/machines").board_names()


def test_the_catalogs_types_are_exported():
    catalog = Catalog()
    assert isinstance(catalog.board("imx93-frdm"), edgeimg.Board)
    assert isinstance(catalog.release("scarthgap-poky"), edgeimg.Release)
    assert isinstance(catalog.support("qemuarm64", "scarthgap-poky"), edgeimg.Support)
    assert isinstance(catalog.accelerator("vp6"), edgeimg.Accelerator)
    assert isinstance(catalog.model_rules("vp6"), edgeimg.ModelRules)
    assert isinstance(catalog.license("st-eula"), edgeimg.License)
    assert isinstance(catalog.route("card"), edgeimg.Route)


@pytest.mark.parametrize("name", ["nothing", "", "a\0b", "../README", TOO_LONG], ids=len)
@pytest.mark.parametrize(
    "method", ["board_name", "board", "release", "route", "accelerator", "model_rules", "license"]
)
def test_the_catalog_refuses_an_unknown_name(method, name):
    with pytest.raises(InputError) as error:
        getattr(Catalog(), method)(name)
    assert error.value.faults[0].fix


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Catalog().release("scarthgap-poky", "imx93-frdm"), "imx93-frdm has no release"),
        (lambda: Catalog().support("imx93-frdm", "scarthgap-poky"), "imx93-frdm has no release"),
        (lambda: Catalog().host_file(str, "debian"), "no file under hosts/"),
        (lambda: Catalog().host_file_names(edgeimg.Board), "no file under hosts/"),
        (lambda: edgeimg.choose_targets(release="scarthgap-pocky"), "mean 'scarthgap-poky'"),
        (lambda: edgeimg.make_plans(machines=["qemuarm46"]), "mean 'qemuarm64'"),
    ],
)
def test_a_bad_argument(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: Catalog(TOO_LONG),
        lambda: edgeimg.init_project(TOO_LONG),
        lambda: edgeimg.choose_targets(machine="qemuarm64", out=TOO_LONG),
        lambda: edgeimg.generate(edgeimg.make_plans(machines=["qemuarm64"], out=TOO_LONG)),
    ],
)
def test_an_error_of_the_system_is_ours(call):
    with pytest.raises(HostError, match="too long"):
        call()
