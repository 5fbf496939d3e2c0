# The package manager: resolves PACKAGE_INSTALL and copies the packages into IMAGE_ROOTFS.

def built_recipes(d):
    """Only this image's dependencies count: PKGDATA_DIR also holds those of earlier builds."""
    import json

    recipes = []
    for pn in sorted({task.pn for task in d.getVar("BB_TASKDEPDATA", False).values() if task.taskname == "do_package"}):
        folder = os.path.join(d.getVar("PKGDATA_DIR"), pn)
        if pn != d.getVar("PN"):
            with open(os.path.join(folder, "index.json")) as file:
                recipes.append(dict(json.load(file), folder=folder))
    return recipes

def find_package(recipes, name):
    """Return (package, recipe), trying real names, then RPROVIDES, then PACKAGES_DYNAMIC."""
    import re

    found = [(name, r) for r in recipes if name in r["packages"]]
    found += [(p, r) for r in recipes for p, info in r["packages"].items() if name in info["RPROVIDES"]]
    found += [(name, r) for r in recipes if any(re.match(pattern, name) for pattern in r["dynamic"])]
    return found[0] if found else (None, None)

def runtime_closure(d):
    recipes = built_recipes(d)
    excluded = d.getVar("PACKAGE_EXCLUDE").split()
    unwanted = d.getVar("BAD_RECOMMENDATIONS").split()
    chosen = {}
    # Each item is a name and what requires it, or None if it is only recommended.
    queue = [(name, d.getVar("PN")) for name in d.getVar("PACKAGE_INSTALL").split()]
    while queue:
        name, required_by = queue.pop()
        package, recipe = find_package(recipes, name)
        if package is None or package in excluded:
            if required_by:
                why = "it is in PACKAGE_EXCLUDE" if package else "it is empty and lacks ALLOW_EMPTY"
                bb.fatal("Cannot install %s, which %s requires: %s" % (name, required_by, why))
        elif package not in chosen:
            chosen[package] = recipe
            info = recipe["packages"].get(package, {})
            queue += [(dep, package) for dep in info.get("RDEPENDS", [])]
            queue += [(dep, None) for dep in info.get("RRECOMMENDS", []) if dep not in unwanted]
    return dict(sorted(chosen.items()))

def install_packages(d, packages):
    owners = {}
    for package, recipe in packages.items():
        root = os.path.join(recipe["folder"], package)
        for entry in tree_entries(root):
            if not is_folder(os.path.join(root, entry)) and owners.setdefault(entry, package) != package:
                bb.fatal("/%s is in both %s and %s" % (entry, owners[entry], package))
            copy_entry(root, d.getVar("IMAGE_ROOTFS"), entry)
