"""Matches a board's settings against what its release offers."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from edgeimg.catalog import Accelerator, Catalog, License, Release
from edgeimg.catalog.formats import Base, Bundle, Runtime, Support
from edgeimg.catalog.loader import look_up
from edgeimg.errors import Fault, InputError, collecting, quote
from edgeimg.project import Settings
from edgeimg.project.merge import ALL_RUNTIMES, merge
from edgeimg.schema.document import where_of

T = TypeVar("T")


class Selection(NamedTuple):
    board_name: str
    release_name: str
    release: Release
    support: Support
    settings: Settings
    base_name: str
    base: Base
    runtimes: dict[str, Runtime]
    features: dict[str, Bundle]
    accelerators: dict[str, Accelerator]
    xnnpack: dict[str, bool]  # only where the project sets it
    licenses: dict[str, License]
    accepted: set[str]

    @property
    def production(self) -> bool:
        return self.settings.profile == "production"

    @property
    def bundles(self) -> list[Bundle]:
        chosen = (self.runtimes, self.accelerators, self.features)
        rest = [bundle for kind in chosen for bundle in kind.values()]
        return [self.release.always, self.support, self.base, *rest]


def select(
    catalog: Catalog,
    board_name: str,
    release_name: str,
    shared: Settings,
    own: Settings,
    faults: list[Fault],
) -> Selection:
    """What cannot be had goes to `faults` and is left out."""
    release = catalog.release(release_name, board_name)
    defaults = Settings(profile="development", base="lean", runtimes=release.default_runtimes)
    settings = merge(shared, own, defaults, faults)
    offers = _Offers(catalog, board_name, release_name, faults)

    bases = offers.pick([settings.base or ""], "base", release.bases) or {"lean": Base()}
    ((base_name, base),) = bases.items()
    if base.development_only and settings.profile == "production":
        message = f"base '{base_name}' has tools and demos that a production image must not have"
        fix = "use 'base: lean' with the features and packages that the product needs"
        faults.append(Fault(message, fix, where_of(settings.base)))

    board = catalog.board(board_name)
    selection = Selection(
        board_name=board_name,
        release_name=release_name,
        release=release,
        support=catalog.support(board_name, release_name),
        settings=settings,
        base_name=base_name,
        base=base,
        runtimes=offers.pick(settings.runtimes, "runtime", release.runtimes),
        features=offers.pick(settings.features, "feature", release.features),
        accelerators={name: catalog.accelerator(name) for name in board.accelerators},
        xnnpack={},
        licenses={},
        accepted=set(),
    )
    _add_implied(selection, (shared, own), faults)
    selection.xnnpack.update(_xnnpack(selection, own, offers, faults))
    _add_licenses(selection, catalog, own, faults)
    return selection


def _add_implied(selection: Selection, sources: Iterable[Settings], faults: list[Fault]) -> None:
    """Add the features and runtimes that the chosen ones bring, and what those bring in turn."""
    bundles = selection.bundles
    for bundle in bundles:  # grows as it goes
        for kind in ("features", "runtimes"):
            chosen, offered = getattr(selection, kind), getattr(selection.release, kind)
            for name in (name for name in getattr(bundle, kind) if name not in chosen):
                chosen[str(name)] = offered[
                    look_up(name, offered, kind[:-1], selection.release_name)
                ]
                bundles.append(chosen[name])
                faults += [
                    Fault(
                        f"cannot remove {name}: '{bundle.title}' needs it",
                        "keep it",
                        where_of(typed),
                    )
                    for source in sources
                    for typed in getattr(source.remove, kind)
                    if typed.lower() == name
                ]


class _Offers(NamedTuple):
    catalog: Catalog
    board_name: str
    release_name: str
    faults: list[Fault]

    def pick(self, wanted: Iterable[str], kind: str, offered: Mapping[str, T]) -> dict[str, T]:
        """The wanted entries, in the release's order, so that the file's order changes nothing."""
        found = set()
        for typed in wanted:
            try:
                found.add(
                    look_up(typed, offered, kind, f"{self.board_name} on {self.release_name}")
                )
            except InputError as error:
                (fault,) = error.faults
                self.faults.append(fault._replace(fix=self._elsewhere(typed, kind) or fault.fix))
        return {str(name): value for name, value in offered.items() if name in found}

    def _elsewhere(self, typed: str, kind: str) -> str | None:
        releases = self.catalog.board(self.board_name).releases
        having = [
            name
            for name in releases
            if typed.lower() in getattr(self.catalog.release(name, self.board_name), kind + "s")
        ]
        return f"use the release {' or '.join(having)}, or take it out" if having else None


def _xnnpack(
    selection: Selection, own: Settings, offers: _Offers, faults: list[Fault]
) -> dict[str, bool]:
    wanted = selection.settings.xnnpack
    assert isinstance(wanted, Mapping)
    switchable = [name for name, runtime in selection.runtimes.items() if runtime.xnnpack]
    owner = f"{selection.board_name} on {selection.release_name}"
    if isinstance(own.xnnpack, bool) and not switchable:
        message = f"no chosen runtime of {owner} has an XNNPACK switch"
        faults.append(Fault(message, "take 'xnnpack' out", own.places["xnnpack"]))

    result = dict.fromkeys(switchable, wanted[ALL_RUNTIMES]) if ALL_RUNTIMES in wanted else {}
    for typed, value in wanted.items():
        if typed.lower() in switchable:
            result[typed.lower()] = value
        elif isinstance(own.xnnpack, Mapping) and typed in own.xnnpack:
            with collecting(faults):
                look_up(typed, switchable, "chosen runtime with an XNNPACK switch called", owner)
        elif typed != ALL_RUNTIMES and typed.lower() not in selection.release.runtimes:
            # At the top it may be meant for another board, but it must be some board's runtime.
            with collecting(faults):
                look_up(typed, offers.catalog.runtime_names(), "runtime", "edgeimg")
    return result


def _add_licenses(
    selection: Selection, catalog: Catalog, own: Settings, faults: list[Fault]
) -> None:
    for bundle in selection.bundles:
        selection.licenses.update({str(id_): catalog.license(id_) for id_ in bundle.licenses})
    for typed in selection.settings.accept_licenses:
        with collecting(faults):
            id_ = look_up(typed, catalog.license_names(), "licence", "edgeimg")
            if id_ in selection.licenses or catalog.license(id_).on_every_release:
                selection.licenses[id_] = catalog.license(id_)
                selection.accepted.add(id_)
            elif typed in own.accept_licenses:
                message = f"{selection.board_name} has no use for the licence {quote(typed)}"
                faults.append(Fault(message, "take it out", where_of(typed)))
