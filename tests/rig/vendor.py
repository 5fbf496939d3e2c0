"""Local git repositories in the shape of a BSP release, with stand-ins for its recipes."""

import os
import subprocess
from pathlib import Path

import yaml

from edgeimg import Catalog
from rig.poky import make_poky

EMPTY = 'LICENSE = "MIT"\nALLOW_EMPTY:${PN} = "1"\n'

OFF_THEN_ON = """
EXTRA_OECMAKE = "-DTFLITE_ENABLE_XNNPACK=OFF"
EXTRA_OECMAKE:append = " -DTFLITE_ENABLE_XNNPACK=ON"
"""

# Written out, not taken from the catalog, so that a wrong flag or path there fails a test.
RECIPES = {
    "tensorflow-lite": """
DEPENDS = "flatbuffers"
EXTRA_OECMAKE = "-DTFLITE_ENABLE_RUY=on -DTFLITE_ENABLE_XNNPACK=on"
do_install() {
    install -d ${D}${bindir}/${PN}-${PV}/examples ${D}${libdir}
    touch ${D}${bindir}/${PN}-${PV}/examples/benchmark_model
    echo "${EXTRA_OECMAKE}" > ${D}${libdir}/libtensorflow-lite.so.2
}
""",
    "ethos-u-driver-stack": """
do_install() {
    install -d ${D}${bindir}/ethosu/examples
    touch ${D}${bindir}/ethosu/examples/inference_runner ${D}${bindir}/ethosu_logd
}
""",
    "litert": 'EXTRA_OECMAKE = "-DTFLITE_ENABLE_XNNPACK=on"\n',
    "python3-tensorflow-lite": OFF_THEN_ON,
    "tensorflow-lite-benchmark": OFF_THEN_ON,
    "flatbuffers": "",
    "htop": "",
    "rival-of-udev": 'RCONFLICTS:${PN} = "udev"\n',
    "dropbear": "",
    "weston": "",
    "weston-init": "",
    "linux-acme": 'PROVIDES = "virtual/kernel"\n',
    "plugins": 'PACKAGES_DYNAMIC = "^plugin-.*"\n',
    "other-board-only": 'COMPATIBLE_MACHINE = "other-board"\n',
    "broken": 'do_compile() {\n    bbfatal "no such header"\n}\n',
    "slow": "do_compile() {\n    touch ${TOPDIR}/started\n    sleep 120\n}\n",
}


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(
        ["git", *identity, *arguments],
        cwd=folder,
        env={**os.environ, "GIT_CONFIG_GLOBAL": os.devnull},
        text=True,
    ).strip()


def commit_all(folder, branch="main"):
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", branch)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Add files", "--allow-empty")
    return git(folder, "rev-parse", "HEAD")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def make_layer(folder, collection, series="scarthgap walnascar"):
    write(
        folder / "conf/layer.conf",
        'BBPATH .= ":${LAYERDIR}"\n'
        'BBFILES += "${LAYERDIR}/recipes-*/*/*.bb ${LAYERDIR}/recipes-*/*/*.bbappend"\n'
        f'BBFILE_COLLECTIONS += "{collection}"\n'
        f'BBFILE_PATTERN_{collection} = "^${{LAYERDIR}}/"\n'
        f'BBFILE_PATTERN_IGNORE_EMPTY_{collection} = "1"\n'
        f'LAYERSERIES_COMPAT_{collection} = "{series}"\n',
    )
    return folder


def add_recipe(layer, name, body=""):
    write(layer / f"recipes-stand-in/{name}/{name}_1.0.bb", EMPTY + body)


def make_vendor(dest: Path, release_name: str) -> str:
    """Create the repositories, and return a release file that points the release at them."""
    catalog = Catalog()
    release = catalog.release(release_name)
    for collection, layer in release.layers.items():
        if collection == "core":
            make_poky(dest / layer.repo, release.series)
        else:
            make_layer(dest / layer.repo / layer.path, collection, release.series)
    bsp = [layer for layer in release.layers.values() if not layer.optional][-1]
    _fill_bsp(dest / bsp.repo / bsp.path, catalog, release_name)
    unused = make_layer(dest / "meta-openembedded/meta-webserver", "webserver")
    add_recipe(unused, "nginx")

    pins = {}
    for name, repo in release.repos.items():
        commit = commit_all(dest / name, repo.branch or "main")
        pins[str(name)] = {"url": (dest / name).as_uri()}
        if repo.tag:
            git(dest / name, "tag", "-am", "Release", repo.tag)
        if repo.commit:
            pins[name]["commit"] = commit
    return yaml.safe_dump({"extends": release_name, "repos": pins})


def _fill_bsp(layer, catalog, release_name):
    release = catalog.release(release_name)
    bundles = [release.always, *release.bases.values(), *release.runtimes.values()]
    bundles += release.features.values()
    recipes = {}
    for board in map(catalog.board, catalog.board_names()):
        if release_name in board.releases:
            write(layer / f"conf/machine/{board.yocto_machine}.conf", "")
            for accelerator in map(catalog.accelerator, board.accelerators):
                bundles += [accelerator, *accelerator.offers.values()]
                recipes.update({each.package: "" for each in accelerator.delegates.values()})
    recipes.update({name: "" for each in bundles for name in each.packages + each.tools})
    recipes.update(RECIPES)

    distro = f'DISTRO_FEATURES = "ptest {" ".join(release.distro_features)}"\n'
    for provided, recipe in release.always.providers.items():
        recipes[recipe] = f'PROVIDES = "{provided}"\n'
        distro += f'PREFERRED_PROVIDER_{provided} = "{recipe}"\n'
        if provided != "virtual/kernel":
            distro += f'DEPENDS:append:pn-packagegroup-core-boot = " {provided}"\n'
    write(layer / f"conf/distro/{release.distro}.conf", distro)

    for recipe, repair in release.always.repairs.items():
        recipes[recipe] += "".join(f'SRC_URI += "file://{file}"\n' for file in repair.files)
    for name, body in recipes.items():
        add_recipe(layer, name, body)
    for base in release.bases.values():
        if base.recipe:
            image = f'IMAGE_FEATURES += "{" ".join(release.open_login)}"\nIMAGE_INSTALL += "htop"\n'
            write(layer / base.recipe, "inherit core-image\n" + image)
