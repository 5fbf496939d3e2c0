"""What `gen` tells the user about a plan that is valid but may not be what they expect."""

from collections.abc import Iterator

from edgeimg import package_index
from edgeimg.errors import Fault, quote
from edgeimg.layer.selection import Selection
from edgeimg.manifest import Manifest
from edgeimg.schema.document import where_of


def notes(selection: Selection, manifest: Manifest) -> Iterator[str]:
    for bundle in selection.bundles:
        yield from bundle.notes
    for accelerator in selection.accelerators.values():
        for name in selection.runtimes:
            if name not in accelerator.delegates:
                yield f"{name} gets no delegate for the {accelerator.title}; expect it on the CPU."
    for repo in manifest.repos:
        if repo.floating:
            yield (
                f"{repo.name} is floating on the branch {repo.branch}. The first checkout by "
                "'edgeimg check' or 'edgeimg build' locks it in kas.lock.yml."
            )


def warnings(selection: Selection, manifest: Manifest) -> Iterator[Fault]:
    last = manifest.images[-1]
    if last.login == "open":
        yield Fault(
            f"root logs in to {last.name} without a password, also over SSH",
            "set 'ssh_keys' for key-only log-in, and 'profile: production' for a product",
        )
    elif last.login == "none":
        yield Fault(f"nobody can log in to {last.name}", "set 'ssh_keys'")

    for id_, license_ in selection.licenses.items():
        if id_ not in selection.accepted:
            yield unaccepted(id_, license_.title, license_.text)

    packages = selection.settings.packages
    if packages and (index := package_index.recall(manifest)):
        for package in dict.fromkeys(packages):
            if not index.may_have(package):
                near = " or ".join(map(repr, index.near(package)))
                yield Fault(
                    f"the last check of these layers found no package {quote(package)}",
                    f"did you mean {near}?" if near else "run 'edgeimg check'",
                    where_of(package),
                )


def unaccepted(id_: str, title: str, text: str) -> Fault:
    return Fault(
        f"no build can start until you accept {id_}, the {title}",
        f"read it ({text}), then add 'accept_licenses: [{id_}]' to the project file "
        f"or pass --accept-license {id_}",
    )
