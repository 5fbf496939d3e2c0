"""The files under machines/: each class is the format of one file or of a part of it."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from edgeimg.schema.fields import Choice, Flag, ListOf, MapOf, Record, Version, key
from edgeimg.schema.patterns import (
    COMMIT,
    GIT_REF,
    GIT_URL,
    ID,
    LINE,
    LINES,
    PACKAGE,
    PROVIDED,
    SUBFOLDER,
    TITLE,
    WEB_URL,
)

Names = tuple[str, ...]

_IDS = ListOf(ID)
_PACKAGES = ListOf(PACKAGE)
_TEXTS = ListOf(LINE)


@dataclass(frozen=True, kw_only=True)
class Snippet:
    why: str = key(LINE, "The reason, written above the lines as a comment.")
    lines: str = key(LINES, "BitBake syntax.")


_SNIPPETS = ListOf(Record(Snippet))


@dataclass(frozen=True, kw_only=True)
class Repair:
    why: str = key(LINE, "What is broken upstream.")
    files: Mapping[str, str] = key(MapOf(ID, LINES), "The missing files, with their text.")


@dataclass(frozen=True, kw_only=True)
class Bundle:
    """What a runtime, feature, accelerator, base image or release adds to a project."""

    title: str = key(TITLE, "A few words for listings and comments.", "")
    packages: Names = key(_PACKAGES, "Packages for every image.", ())
    tools: Names = key(_PACKAGES, "Packages that a production image leaves out.", ())
    demos: Names = key(_PACKAGES, "Packages that the BSP recommends and production refuses.", ())
    bundled_tools: Mapping[str, Names] = key(
        MapOf(PACKAGE, _TEXTS),
        "By recipe, the tools and demos in its main package. Production splits them off.",
        {},
    )
    layers: Names = key(_IDS, "Optional layers to turn on, by collection.", ())
    runtimes: Names = key(_IDS, "Runtimes that come with this.", ())
    features: Names = key(_IDS, "Features that come with this.", ())
    licenses: Names = key(_IDS, "Licences that must be accepted to build this.", ())
    distro_features: Names = key(_IDS, "DISTRO_FEATURES that this needs.", ())
    image_features: Names = key(_IDS, "IMAGE_FEATURES that this needs.", ())
    providers: Mapping[str, str] = key(
        MapOf(PROVIDED, PACKAGE), "Providers that the BSP picks and `check` confirms.", {}
    )
    repairs: Mapping[str, Repair] = key(
        MapOf(PACKAGE, Record(Repair)), "By recipe, files that its layer forgot.", {}
    )
    local_conf: tuple[Snippet, ...] = key(_SNIPPETS, "Lines for local.conf.", ())
    image_conf: tuple[Snippet, ...] = key(_SNIPPETS, "Lines for the image recipe.", ())
    production_conf: tuple[Snippet, ...] = key(_SNIPPETS, "The same, for production only.", ())
    notes: Names = key(_TEXTS, "What `gen` tells the user.", ())


@dataclass(frozen=True, kw_only=True)
class Switch:
    recipes: Names = key(_PACKAGES, "The recipes that have the switch.")
    variable: str = key(ID, "The variable that holds it.")
    enabled: str = key(LINE, "The word that turns it on, as NAME=VALUE.")
    disabled: str = key(LINE, "The word that turns it off, as NAME=VALUE.")
    default: bool = key(Flag(), "Which of the two the recipe has.")


@dataclass(frozen=True, kw_only=True)
class Runtime(Bundle):
    python_module: str | None = key(ID, "Its Python module on the board.", None)
    benchmark: str | None = key(LINE, "Its benchmark tool on the board, as a pattern.", None)
    xnnpack: Switch | None = key(Record(Switch), "How XNNPACK is turned on and off.", None)


@dataclass(frozen=True, kw_only=True)
class Base(Bundle):
    recipe: str | None = key(LINE, "The image recipe to build on; without one, core-image.", None)
    development_only: bool = key(Flag(), "It has tools and demos that cannot be left out.", False)


@dataclass(frozen=True, kw_only=True)
class Repository:
    url: str = key(GIT_URL, "Upstream's URL.")
    commit: str | None = key(COMMIT, "The pin.", None)
    tag: str | None = key(GIT_REF, "The pin, where no commit is known.", None)
    branch: str | None = key(GIT_REF, "The commit's branch. Alone, it makes this floating.", None)


@dataclass(frozen=True, kw_only=True)
class Layer:
    repo: str = key(ID, "The repository that holds it.")
    path: str = key(SUBFOLDER, "Its folder there.", ".")
    optional: bool = key(Flag(), "It is used only when something asks for it.", False)
    needs: Names = key(_IDS, "The optional layers that it depends on.", ())
    in_vendor_setup: bool = key(Flag(), "The vendor's set-up script already adds it.", True)


@dataclass(frozen=True, kw_only=True)
class Release:
    version: int = key(Version(1), "The format's version.")
    title: str = key(TITLE, "The vendor's name for the release.")
    homepage: str = key(WEB_URL, "Where the release is published.")
    evidence_note: str = key(LINE, "The note of each board that has none of its own.", "")
    series: str = key(ID, "The Yocto release's code name.")
    distro: str = key(ID, "DISTRO.")
    distro_features: Names = key(_IDS, "Those that the distro has and a bundle asks for.", ())
    open_login: Names = key(_IDS, "The IMAGE_FEATURES that let root in without a password.")
    has_unpackdir: bool = key(Flag(), "Local files unpack to UNPACKDIR, not WORKDIR.")
    vendor_checkout: str = key(LINES, "The vendor's own way to get the layers, as commands.")
    vendor_setup: str = key(LINES, "The vendor's own way from there to a build folder.")
    vendor_sources: str = key(LINE, "Where bblayers.conf finds the checkouts after that.")
    disk_image: str | None = key(LINE, "The ending of the image that the board boots.", None)
    next_step: str | None = key(
        LINE, "What to do with it. May hold {file}, {image}, {kas_shell}.", None
    )
    boot_files: Names = key(_TEXTS, "Further artefacts, as patterns in the deploy folder.", ())
    repos: Mapping[str, Repository] = key(
        MapOf(ID, Record(Repository)), "By upstream's folder name, which BBMASKs rely on."
    )
    layers: Mapping[str, Layer] = key(
        MapOf(ID, Record(Layer)), "By collection, in the vendor's order."
    )
    recipe_groups: Mapping[str, str] = key(
        MapOf(PACKAGE, ID), "By recipe, upstream's recipes-* folder, which bbappends mirror.", {}
    )
    always: Bundle = key(Record(Bundle), "What every project on this release gets.", Bundle())
    bases: Mapping[str, Base] = key(MapOf(ID, Record(Base)), "The choices for `base`.")
    default_runtimes: Names = key(_IDS, "The runtimes of a project that names none.")
    runtimes: Mapping[str, Runtime] = key(MapOf(ID, Record(Runtime)), "The choices for `runtimes`.")
    features: Mapping[str, Bundle] = key(
        MapOf(ID, Record(Bundle)), "The choices for `features`.", {}
    )

    def next_command(self, file: str, image: str, kas_shell: str) -> str | None:
        """`next_step` with its placeholders filled in."""
        values = {"{file}": shlex.quote(file), "{image}": image, "{kas_shell}": kas_shell}
        return self.next_step and re.sub("|".join(values), lambda at: values[at[0]], self.next_step)


@dataclass(frozen=True, kw_only=True)
class Delegate:
    package: str = key(PACKAGE, "The package that connects the runtime to the accelerator.")
    library: str = key(LINE, "Its library on the board.")


@dataclass(frozen=True, kw_only=True)
class Accelerator(Bundle):
    version: int = key(Version(1), "The format's version.")
    engine: str = key(Choice("npu", "gpu"), "The kind of engine.")
    device: str | None = key(LINE, "Its node on the board.", None)
    udev_match: str | None = key(LINE, "The udev condition that finds the node.", None)
    group: str = key(ID, "The group that may open the node.", "video")
    firmware: Names = key(_TEXTS, "Its firmware files on the board.", ())
    delegates: Mapping[str, Delegate] = key(MapOf(ID, Record(Delegate)), "By runtime.", {})
    offers: Mapping[str, Bundle] = key(MapOf(ID, Record(Bundle)), "Further `features`.", {})


@dataclass(frozen=True, kw_only=True)
class Support(Bundle):
    """One board on one release."""

    evidence: str = key(
        Choice("documented", "resolved", "built", "booted"), "How far this pair is proven."
    )
    evidence_note: str = key(LINE, "What the level rests on, or what the next one lacks.", "")
    vendor_setup: str | None = key(LINES, "The board's own, in place of the release's.", None)


@dataclass(frozen=True, kw_only=True)
class Board:
    version: int = key(Version(1), "The format's version.")
    title: str = key(TITLE, "The vendor's name for the board.")
    yocto_machine: str = key(ID, "MACHINE, which also works as the board's name.")
    aliases: Names = key(_IDS, "The vendor's other names for the board.", ())
    accelerators: Names = key(_IDS, "Files under accelerators/.", ())
    default_release: str = key(ID, "The release of a new project.")
    releases: Mapping[str, Support] = key(MapOf(ID, Record(Support)), "Files under bsp/.")


@dataclass(frozen=True, kw_only=True)
class License:
    version: int = key(Version(1), "The format's version.")
    title: str = key(TITLE, "The licence's name.")
    text: str = key(LINE, "Where to read it.")
    variable: str = key(LINE, "The BitBake variable that records acceptance.")
    value: str = key(ID, "The word that it then holds.")
    is_list: bool = key(Flag(), "The variable holds other words too.", False)
    on_every_release: bool = key(Flag(), "Any project may accept it, asked or not.", False)

    def variable_for(self, yocto_machine: str) -> str:
        return self.variable.replace("${MACHINE}", yocto_machine)
