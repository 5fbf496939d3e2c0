"""No name of a board, a vendor or an accelerator steers Python or a template.

Such a name may stand in text for people: a docstring, a comment, a help text or a message.
Anywhere else it is a finding, since a table or a pattern steers as much as an `if` does.
"""

import ast
import re

import jinja2
import pytest
from jinja2 import nodes

from edgeimg import Catalog
from helpers import REPOSITORY

# What the catalog does not give as the name of a board, an accelerator or a licence.
BRANDS = """nxp freescale imx i.mx eiq toradex torizon tezi mediatek mtk genio rity neuron
    neuropilot xtensa stm32 stai x-linux-ai openstlinux ethos neutron vivante verisilicon vsi
    vx_delegate edgetpu hexagon rockchip rknn teflon hailo tidl uuu"""
# The module of a flash method or of a format may speak its vendor's own protocol or API.
OWN_PROTOCOL = {
    "generator/edgeimg/flash/methods/installer/__init__.py": {"toradex"},
    "generator/edgeimg/flash/methods/installer/archive.py": {"tezi"},
    "generator/edgeimg/validation/runners/nbg.py": {"stai"},
}
# The calls whose arguments are text for people, with the positions of those that are not.
PROSE_CALLS = {
    "Fault": (),
    "Check": (0, 1),
    "Pattern": (1,),
    "key": (0, 2),
    "option": (0, 1),
    "flag": (0, 2),
    "repeated_flag": (0, 2),
    "command": (0,),
    "group": (0,),
}
PROSE_VARIABLES = re.compile(r"(?i)(^|_)(fix|message|detail)$")


def vendor_names():
    catalog = Catalog()
    boards = catalog.board_names()
    names = {*boards, *catalog.license_names(), *catalog.compiler_names()}
    names |= {catalog.board(board).yocto_machine for board in boards}
    names |= {release for board in boards for release in catalog.board(board).releases}
    names |= {file.stem for file in REPOSITORY.glob("machines/accelerators/*.yaml")}
    # A short name counts only at the start of a word: "rity" is also in "priority".
    patterns = (
        re.escape(name) if len(name) > 5 or name == "ethos" else f"(?<![a-z]){re.escape(name)}"
        for name in sorted(names.union(BRANDS.split()))
    )
    option_keys = (rf"\b{key}\b" for key in catalog.options())
    return re.compile("|".join([*patterns, *option_keys]), re.IGNORECASE)


NAMES = vendor_names()


def prose_in(node):
    """The parts of a node that are only shown to people."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return [node.value]
    if isinstance(node, ast.Assign) and PROSE_VARIABLES.search(ast.unparse(node.targets[0])):
        return [node.value]
    if isinstance(node, ast.Call):
        steering = PROSE_CALLS.get(ast.unparse(node.func).rpartition(".")[2])
        if steering is not None:
            texts = [value for at, value in enumerate(node.args) if at not in steering]
            return texts + [word.value for word in node.keywords if word.arg != "default"]
    return []


def literal_parts(node):
    """The literals that make up a text, without those in its conditions or its calls."""
    if isinstance(node, ast.Constant):
        yield node
    elif isinstance(node, ast.IfExp):
        yield from (*literal_parts(node.body), *literal_parts(node.orelse))
    elif isinstance(node, ast.JoinedStr | ast.BinOp):
        for child in ast.iter_child_nodes(node):
            yield from literal_parts(child)


def in_python(source):
    everything = list(ast.walk(ast.parse(source)))
    prose = {part for node in everything for text in prose_in(node) for part in literal_parts(text)}
    for node in set(everything) - prose:
        for field in ("value", "id", "attr", "name", "arg"):
            if isinstance(text := getattr(node, field, None), str | bytes):
                yield from NAMES.findall(str(text))


def in_template(source):
    for node in jinja2.Environment().parse(source).find_all(nodes.Node):
        if not isinstance(node, nodes.TemplateData):
            for text in (getattr(node, field, None) for field in ("value", "attr", "name")):
                yield from NAMES.findall(text) if isinstance(text, str) else ()


def test_no_name_of_a_board_or_vendor_steers_code():
    found = {}
    for pattern, finder in (("generator/**/*.py", in_python), ("templates/**/*.j2", in_template)):
        for file in REPOSITORY.glob(pattern):
            if names := set(map(str.lower, finder(file.read_text()))):
                found[str(file.relative_to(REPOSITORY))] = names
    assert found == OWN_PROTOCOL


@pytest.mark.parametrize(
    "code",
    [
        'if board.startswith("imx93"): pass',
        'ENGINES = {"mdla": "npu"}',
        'BANNER = re.compile(r"INFO: (Ethos|Other)Delegate loaded")',
        'KEYS = ("nda", "prebuilt")',
        'found = b"libethosu" in data',
        'match name:\n    case "coral": pass',
        "def is_torizon(release): pass",
        "needs = settings.nn_hal",
        'fix = "a" if release == "scarthgap-6.6.36" else "b"',
        'fault = Fault(TEXTS["nxp-eula"])',
        'value = key(Choice("vela"), "The compiler.")',
    ],
)
def test_a_name_that_steers_python_is_found(code):
    assert list(in_python(code))


@pytest.mark.parametrize(
    "code",
    [
        '{% if "genio" in machine %}a{% endif %}',
        '{{ {"qemuarm64": 1}[machine] }}',
        "{% if release.is_rity %}a{% endif %}",
    ],
)
def test_a_name_that_steers_a_template_is_found(code):
    assert list(in_template(code))


def test_text_for_people_may_name_a_vendor():
    code = 'def f():\n    """As NXP does."""\n    raise Fault("no priority", f"ask Toradex {x}")'
    assert not list(in_python(code))
    assert not list(in_template("{# Genio #}Ask MediaTek about {{ machine }}."))
