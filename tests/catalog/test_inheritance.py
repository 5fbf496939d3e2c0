"""What a catalog file gets from `extends`, and how it replaces or removes that."""

from pathlib import Path

import pytest

from edgeimg import Catalog, InputError
from edgeimg.board.identity import Identity
from helpers import manifest
from rig.vendor import write


def own(file, text):
    write(Path(f"machines/{file}.yaml"), text)
    return Catalog("machines")


def acme(text):
    return own("acme", f"extends: imx93-evk\n{text}").board("acme")


def test_a_stock_board_does_not_pass_for_one_that_extends_it():
    def running(*device_tree):
        return Identity(device_tree, None, None, None, None, None)

    board, stock = acme('compatible: ["acme,cam"]'), running("fsl,imx93-11x11-evk", "fsl,imx93")
    assert not stock.is_a(board)
    assert running("acme,cam", "fsl,imx93").is_a(board)
    assert stock.is_a(acme("title: The same hardware"))


@pytest.mark.parametrize(
    ("text", "routes"),
    [
        ("flash: [ssh, qemu]", "card uuu-sd uuu-emmc ssh qemu"),
        ("flash:replace: [ssh, card]", "ssh card"),
        ("flash:remove: [card, ssh]", "uuu-sd uuu-emmc"),
        ("flash:remove: [card]\nflash: [qemu]", "uuu-sd uuu-emmc ssh qemu"),
        ("flash:remove: [card]\nflash:replace: [ssh, card]", "ssh"),
        ("flash: []", "card uuu-sd uuu-emmc ssh"),
        ("flash:replace: []", ""),
        ("flash:", ""),
    ],
)
def test_a_list(text, routes):
    assert acme(text).flash == tuple(routes.split())


@pytest.mark.parametrize(
    ("text", "modes"),
    [
        ("boot_modes: {sd: Press it.}", "download sd emmc"),
        ("boot_modes:replace: {sd: Press it.}", "sd"),
        ("boot_modes:remove: [sd]", "download emmc"),
        ("boot_modes:", ""),
    ],
)
def test_a_map(text, modes):
    assert list(acme(text).boot_modes) == modes.split()


def test_an_empty_entry_of_a_map_stays_and_a_removed_one_goes():
    def features(text):
        name = "scarthgap-6.6.36"
        return own(f"bsp/{name}", f"extends: {name}\n{text}").release(name, "imx93-evk").features

    assert features("")["opencv"].packages
    assert not features("features: {opencv: }")["opencv"].packages
    assert "opencv" not in features("features:remove: [opencv]")


@pytest.mark.parametrize("text", ["accelerators: []", "accelerators:remove: [ethos-u65]"])
def test_a_board_without_its_parents_accelerator(edgeimg, text):
    acme(text)
    result = edgeimg("gen", "-m", "acme")
    assert result.code == 0, result.err
    assert manifest("generated/acme")["accelerators"] == {}


def test_an_empty_list_adds_nothing_except_to_a_boards_accelerators_and_compatible():
    name = "mickledore-x-linux-ai-5.1"
    release = own(f"bsp/{name}", f"extends: {name}\naccelerators: []").release(name)
    assert release.accelerators == ("coral",)
    own("parent", "extends: imx93-evk\nalways: {packages: [htop]}")
    text = "extends: parent\nalways: {packages: []}\naccelerators: []\ncompatible: []"
    board = own("acme", text).board("acme")
    assert (board.always.packages, board.accelerators, board.compatible) == (("htop",), (), ())


def test_a_device_tree_stands_once():
    own("parent", "extends: imx93-evk\ndevice_trees: [a.dtb]")
    catalog = own("acme", "extends: parent\ndevice_trees: [b.dtb, a.dtb]")
    assert catalog.board("acme").device_trees == ("a.dtb", "b.dtb")


@pytest.mark.parametrize("key", ["version_regex", "version_sign", "version_sign:replace"])
def test_a_route_changes_the_version_regex_by_either_name(key):
    catalog = own("routes/mine", f"extends: uuu-sd\ntool:\n  {key}: v.")
    assert catalog.route("mine").tool.version_regex == "v."


def test_formats_and_methods_are_read_in_any_letter_case():
    own("routes/mine", "extends: card\nmethod: By-Hand")
    own("accelerators/mine", "extends: vp6\noffers_runtimes: {rt: {formats: [TFLite]}}")
    text = "extends: ethos-u65\nformats:replace: [ONNX]\ncompiler: {format: NBG}"
    catalog = own("accelerators/models/mine", text)
    assert catalog.route("mine").method == "by-hand"
    assert catalog.accelerator("mine").offers_runtimes["rt"].formats == ("tflite",)
    rules = catalog.model_rules("mine")
    assert (rules.formats, rules.compiler.format) == (("onnx",), "nbg")


def test_edits_work_at_any_depth_and_in_every_kind_of_file():
    own("routes/mine", "extends: card\ntitle:replace: Mine")
    own("accelerators/vp6", "extends: vp6\ndelegates: {tflite: {flags:replace: [-v, -v]}}")
    catalog = own("bsp/mine", "extends: walnascar-community\nrepos: {poky: {tag:replace: v1}}")
    assert catalog.route("mine").title == "Mine"
    assert catalog.accelerator("vp6").delegates["tflite"].flags == ("-v", "-v")
    poky = catalog.release("mine").repos["poky"]
    assert (poky.commit, poky.tag) == (None, "v1")


def test_an_edit_covers_all_parents_and_changes_none():
    own("extra", "flash: [qemu]")
    own("child", "extends: acme\nflash: [card]")
    catalog = own("acme", "extends: [imx93-evk, extra]\nflash:remove: [card, qemu, ssh]")
    assert catalog.board("acme").flash == ("uuu-sd", "uuu-emmc")
    assert catalog.board("child").flash == ("uuu-sd", "uuu-emmc", "card")
    assert catalog.board("imx93-evk") == Catalog().board("imx93-evk")


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        ("flash:remove: [crad]", "cannot remove 'crad': it is not in 'flash'", "mean 'card'?"),
        ("releases:remove: [x]", "cannot remove 'x': it is not in 'releases'", "use one of"),
        ("flash:remove: card", "'flash:remove' must be a list", "flash:remove: [a, b]"),
        ("flash:remove: []", "'flash:remove' must be a list", "flash:remove: [a, b]"),
        ("flash:remove: [[card]]", "entries that are plain text", "under 'flash:replace'"),
        ("flahs:remove: [card]", "there is no list or map 'flahs'", "check the key's name"),
        ("title:remove: [NXP]", "there is no list or map 'title'", "write 'title:' alone"),
        ("flash:remvoe: [card]", "unknown key 'flash:remvoe'", "mean 'flash:remove'?"),
        ("flahs:replace: [card]", "unknown key 'flahs'", "mean 'flash'?"),
        ("flash:replace: card", "'flash' must be a list", "flash: [a, b]"),
        ("flash:replace: [ssh]\nflash: [card]", "would undo 'flash'", "keep one of the two"),
    ],
)
def test_a_faulty_edit(edgeimg, text, cause, fix):
    own("acme", f"extends: imx93-evk\n{text}")
    result = edgeimg("gen", "-m", "acme", "--json")
    assert result.code == 2, result.err
    (error,) = result.json["errors"]
    assert (error["file"], error["line"]) == ("machines/acme.yaml", 2)
    assert cause in error["message"]
    assert fix in error["fix"]


@pytest.mark.parametrize(
    ("part", "routes"),
    [
        ("flash:replace: [ssh]", "ssh"),
        ("flash:remove: [ssh]", "card uuu-sd uuu-emmc"),
        ("extends: imx93-evk\nflash:remove: [uuu-sd]", "card uuu-emmc ssh"),
    ],
)
def test_a_later_parent_changes_what_an_earlier_one_gave(part, routes):
    own("include/sealed", part)
    board = own("acme", "extends: [imx93-evk, include/sealed]").board("acme")
    assert board.flash == tuple(routes.split())


def test_removing_the_default_release_names_the_key():
    with pytest.raises(InputError, match="community', which is its 'default_release'"):
        acme("releases:remove: [walnascar-community]")


def test_a_tools_version_pattern_has_both_names():
    tool = Catalog().route("uuu-sd").tool
    assert tool.version_sign == tool.version_regex == r"\d+\.\d+\.\d+"
