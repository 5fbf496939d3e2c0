"""What holds for every export of the library."""

import dataclasses
import errno
import inspect
import typing
from pathlib import Path

import pytest

import edgeimg

EXPORTS = {name: getattr(edgeimg, name) for name in edgeimg.__all__}
FUNCTIONS = {name: export for name, export in EXPORTS.items() if inspect.isfunction(export)}
OPTIONS = ("BoardOptions", "Calibration", "Catalog", "FlashRequest", "RunOptions", "SshOptions")


def hints(function):
    return typing.get_type_hints(inspect.unwrap(function), localns=EXPORTS)


def classes_in(hint):
    if isinstance(hint, list):
        return {found for inner in hint for found in classes_in(inner)}
    own = {hint} if inspect.isclass(hint) and not typing.get_args(hint) else set()
    return own | classes_in(list(typing.get_args(hint)))


def test_dir_shows_the_exports():
    assert set(edgeimg.__all__) <= set(dir(edgeimg))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_type_that_a_function_returns_is_exported(name):
    returned = classes_in(hints(FUNCTIONS[name])["return"])
    ours = {kind for kind in returned if kind.__module__.startswith("edgeimg")}
    assert ours <= set(filter(inspect.isclass, EXPORTS.values()))


@pytest.mark.parametrize("name", [*FUNCTIONS, *OPTIONS])
def test_text_is_taken_wherever_a_path_is(name):
    export = EXPORTS[name]
    is_record = dataclasses.is_dataclass(export) or hasattr(export, "_fields")
    taken = hints(export if is_record or name in FUNCTIONS else export.__init__)
    taken.pop("return", None)
    assert [key for key, hint in taken.items() if Path in classes_in(hint)] == []


def test_a_whole_run_with_text_for_each_path(need):
    edgeimg.init_project("p.yaml", ["qemuarm64"])
    plans = edgeimg.make_plans("p.yaml", out="trees")
    edgeimg.generate(plans)
    assert edgeimg.Manifest.read("trees/qemuarm64/manifest.json") == plans[0].manifest
    (target,) = edgeimg.choose_targets("p.yaml", "qemuarm64", out="trees")
    (subject,) = edgeimg.choose_subjects("p.yaml", out="trees", work_dir="work")
    assert subject.target == target
    need("git")
    assert "work/qemuarm64" in edgeimg.build_command(plans[0], edgeimg.RunOptions(work_dir="work"))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_wraps_os_errors(name):
    assert inspect.getsource(FUNCTIONS[name]).startswith("@exported\n")


def test_an_os_error_is_edgeimgs_own_and_keeps_its_errno():
    with pytest.raises(edgeimg.HostError) as raised:
        edgeimg.init_project("n" * 300 + ".yaml", ["qemuarm64"])
    assert raised.value.exit_code == 3
    assert isinstance(raised.value, OSError)
    assert raised.value.errno == errno.ENAMETOOLONG


@pytest.mark.parametrize(
    ("name", "argument"),
    [
        ("make_plans", {"machines": "qemuarm64"}),
        ("make_plans", {"accept_licenses": "nxp-eula"}),
        ("SshOptions", {"identities": Path("key")}),
        ("BoardOptions", {"threads": 2}),
        ("RunOptions", {"ignore_host": "disk"}),
        ("FlashRequest", {"allow_unknown": "image"}),
    ],
)
def test_one_value_in_place_of_a_list_is_named(name, argument):
    with pytest.raises(edgeimg.InputError, match=f"give a list of {next(iter(argument))}"):
        EXPORTS[name](**argument)


@pytest.mark.parametrize("path", ["a\0b", Path("a\0b")])
@pytest.mark.parametrize(
    "name", ["read_model", "read_result", "make_plans", "open_image", "Calibration", "Catalog"]
)
def test_a_path_with_a_nul_is_an_input_error(name, path):
    with pytest.raises(edgeimg.InputError, match="NUL"):
        EXPORTS[name](path)


def test_a_manifests_path_with_a_nul_is_an_input_error():
    with pytest.raises(edgeimg.InputError, match="NUL"):
        edgeimg.Manifest.read("a\0b")
