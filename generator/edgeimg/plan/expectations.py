"""The values that `check` must find in BitBake's variables."""

from collections.abc import Iterator

from edgeimg.artefacts.manifest import ImageContents, VariableCheck
from edgeimg.plan.appends import set_switches
from edgeimg.plan.plan import OVERRIDE
from edgeimg.plan.selection import Selection


def variable_checks(
    selection: Selection, images: tuple[ImageContents, ...]
) -> Iterator[VariableCheck]:
    image, machine = images[0].name, selection.board.yocto_machine
    yield VariableCheck("machine", image, "MACHINE", (machine,))
    yield VariableCheck("distro", image, "DISTRO", (selection.release.distro,))
    yield VariableCheck("override", image, "DISTROOVERRIDES", (OVERRIDE,))
    for kind in ("distro_features", "image_features"):
        if words := getattr(selection, kind):
            yield VariableCheck(kind.replace("_", "-"), image, kind.upper(), words)
    for id_, license_ in selection.licenses.items():
        if id_ in selection.accepted:
            variable = license_.variable_for(machine)
            yield VariableCheck(f"license:{id_}", image, variable, (license_.value,))
    for bundle in selection.bundles:
        for name, value in bundle.expects.items():
            yield VariableCheck(name, value.recipe or image, value.variable, value.has, value.lacks)
    yield from _logins(selection, images)
    yield from _switches(selection)
    yield from _device_trees(selection, image)


def _logins(selection: Selection, images: tuple[ImageContents, ...]) -> Iterator[VariableCheck]:
    open_login, opening = selection.release.open_login, selection.open_login_features
    for image in images:
        has, lacks = (open_login, ()) if image.login == "open" and open_login else ((), opening)
        yield VariableCheck(f"login:{image.name}", image.name, "IMAGE_FEATURES", has, lacks)


def _switches(selection: Selection) -> Iterator[VariableCheck]:
    for name, switch, wanted, *_ in set_switches(selection):
        words_in = dict.fromkeys(switch.variables, wanted)
        if switch.used_in:
            words_in[switch.used_in] = switch.used_as + wanted
        for recipe in switch.recipes:
            for variable, words in words_in.items():
                label = f"xnnpack:{name}"
                if recipe != switch.recipes[0]:
                    label += f":{recipe}"
                if variable != switch.variables[0]:
                    label += f":{variable}"
                yield VariableCheck(label, recipe, variable, tuple(words.split()))


def _device_trees(selection: Selection, image: str) -> Iterator[VariableCheck]:
    if trees := selection.board.device_trees:
        yield VariableCheck("device-trees", image, selection.release.device_tree_variable, trees)
    if (loader := selection.release.overlay_loader) and (overlays := selection.overlays):
        loaded = tuple(f"{name}.dtbo" for name in overlays)
        yield VariableCheck("overlays", loader.loaded_by, loader.variable, loaded)
        # BitBake does not notice an overlay that is loaded and never built.
        sources = tuple(f"file://{name}.dts" for name in overlays)
        yield VariableCheck("overlays-built", loader.built_by, "SRC_URI", sources)
