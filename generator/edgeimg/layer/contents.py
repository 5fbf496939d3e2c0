"""What goes into the images, which bbappends that takes, and what `check` must then find."""

from collections.abc import Iterable, Iterator

from edgeimg.catalog.formats import Snippet, Switch
from edgeimg.layer.plan import OVERRIDE, Append, Names, PackageGroup
from edgeimg.layer.selection import Selection
from edgeimg.manifest import Image, Setting
from edgeimg.templating import render_template

_SSH_SERVER = "packagegroup-core-ssh-openssh"
_SSH_DAEMONS = ("dropbear", "openssh-sshd")


def unique(words: Iterable[str]) -> Names:
    return tuple(dict.fromkeys(words))


def package_groups(name: str, selection: Selection) -> tuple[PackageGroup, ...]:
    """The packages of every image, each under the first thing that asked for it."""
    delegates = {
        accelerator.title: [
            delegate.package
            for runtime, delegate in accelerator.delegates.items()
            if runtime in selection.runtimes
        ]
        for accelerator in selection.accelerators.values()
    }
    wanted = [
        (bundle.title or "The BSP", [*bundle.packages, *delegates.get(bundle.title, ())])
        for bundle in selection.bundles
    ]
    wanted.append(("The project's packages", list(selection.settings.packages)))
    has_rules = any(accelerator.udev_match for accelerator in selection.accelerators.values())
    wanted.append(("This layer", [f"{name}-manifest", *[f"{name}-udev-rules"] * has_rules]))
    groups, seen = [], set[str]()
    for title, packages in wanted:
        if new := tuple(sorted(set(packages) - seen)):
            groups.append(PackageGroup(title, new))
            seen.update(new)
    return tuple(groups)


def _split_tools(selection: Selection) -> dict[str, Names]:
    """By recipe, the files that production moves to <recipe>-tools."""
    bundles = selection.bundles if selection.production else []
    return {recipe: files for bundle in bundles for recipe, files in bundle.bundled_tools.items()}


def tool_packages(selection: Selection) -> Names:
    named = {tool for bundle in selection.bundles for tool in bundle.tools}
    return tuple(sorted(named | {f"{recipe}-tools" for recipe in _split_tools(selection)}))


def demos(selection: Selection) -> Names:
    bundles = selection.bundles if selection.production else []
    named = unique(demo for bundle in bundles for demo in bundle.demos)
    return tuple(demo for demo in named if demo not in selection.settings.packages)


def image_conf(selection: Selection) -> tuple[Snippet, ...]:
    return tuple(
        snippet
        for bundle in selection.bundles
        for snippet in (
            *bundle.image_conf,
            *(bundle.production_conf if selection.production else ()),
        )
    )


def _switches(selection: Selection) -> Iterator[tuple[str, Switch, str, str]]:
    """For each XNNPACK switch that the project sets: the word wanted, and its opposite."""
    for name, runtime in selection.runtimes.items():
        if (switch := runtime.xnnpack) and name in selection.xnnpack:
            words = (switch.enabled, switch.disabled)
            yield name, switch, *(words if selection.xnnpack[name] else (words[1], words[0]))


def appends(selection: Selection) -> tuple[Append, ...]:
    snippets: dict[str, list[Snippet]] = {}
    files: dict[str, dict[str, str]] = {}

    def add(recipe: str, why: str, template: str, **values: object) -> None:
        lines = render_template(f"snippets/{template}.j2", override=OVERRIDE, **values)
        snippets.setdefault(recipe, []).append(Snippet(why=why, lines=lines))

    for bundle in selection.bundles:
        for recipe, repair in bundle.repairs.items():
            add(recipe, repair.why, "repair")
            files.setdefault(recipe, {}).update(repair.files)
    for name, switch, wanted, unwanted in _switches(selection):
        if selection.xnnpack[name] != switch.default:
            why = "The recipe has no PACKAGECONFIG for XNNPACK, so its fixed flag is replaced."
            for recipe in switch.recipes:
                add(recipe, why, "switch", switch=switch, wanted=wanted, unwanted=unwanted)
    for recipe, paths in _split_tools(selection).items():
        why = "The main package has tools and demos, which the production image must not."
        add(recipe, why, "split-tools", paths=paths)

    def path(recipe: str) -> str:
        group = selection.release.recipe_groups.get(recipe, "recipes-support")
        return f"{group}/{recipe}/{recipe}_%.bbappend"

    return tuple(
        Append(recipe, path(recipe), tuple(snippets[recipe]), files.get(recipe, {}))
        for recipe in sorted(snippets)
    )


def images(name: str, selection: Selection, groups: tuple[PackageGroup, ...]) -> tuple[Image, ...]:
    product = [package for group in groups for package in group.packages]
    has_keys = bool(selection.settings.ssh_keys)
    for_testing = [*tool_packages(selection), _SSH_SERVER, *[f"{name}-ssh-keys"] * has_keys]

    everything = unique(product + for_testing)
    if not selection.production:
        return (Image(f"{name}-image", "keys" if has_keys else "open", everything, ()),)
    wants_ssh = any("ssh" in package or "dropbear" in package for package in product)
    unwanted = (*for_testing, *demos(selection), *(() if wants_ssh else _SSH_DAEMONS))
    absent = tuple(package for package in unwanted if package not in product)
    return (
        Image(f"{name}-image", "none", tuple(product), absent),
        Image(f"{name}-image-test", "keys" if has_keys else "none", everything, ()),
    )


def settings(selection: Selection, machine: str, planned: tuple[Image, ...]) -> tuple[Setting, ...]:
    image, release = planned[0].name, selection.release
    claims = [
        Setting("machine", image, "MACHINE", (machine,)),
        Setting("distro", image, "DISTRO", (release.distro,)),
        Setting("override", image, "DISTROOVERRIDES", (OVERRIDE,)),
    ]
    for kind in ("distro_features", "image_features"):
        if words := unique(word for bundle in selection.bundles for word in getattr(bundle, kind)):
            claims.append(Setting(kind.replace("_", "-"), image, kind.upper(), words))
    for each in planned:
        has, lacks = (release.open_login, ()) if each.login == "open" else ((), opening(selection))
        claims.append(Setting(f"login:{each.name}", each.name, "IMAGE_FEATURES", has, lacks))
    for id_, license_ in selection.licenses.items():
        if id_ in selection.accepted:
            variable = license_.variable_for(machine)
            claims.append(Setting(f"license:{id_}", image, variable, (license_.value,)))
    for name, switch, wanted, _ in _switches(selection):
        for recipe in switch.recipes:
            label = f"xnnpack:{name}" + (f":{recipe}" if recipe != switch.recipes[0] else "")
            claims.append(Setting(label, recipe, switch.variable, (wanted,)))
    return tuple(claims)


def opening(selection: Selection) -> Names:
    """Every image feature of this release that lets root in without a key."""
    parts = ("allow-empty-password", "allow-root-login", "empty-root-password")
    return tuple(sorted({*selection.release.open_login, *parts}))
