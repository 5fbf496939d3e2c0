# A package is a folder ${PKGDATA_DIR}/${PN}/<package>, described in index.json beside it.

PACKAGE_VARIABLES = "FILES RDEPENDS RRECOMMENDS RPROVIDES ALLOW_EMPTY"

def tree_entries(root):
    """Everything under root as sorted relative paths, without following links."""
    return sorted(
        os.path.relpath(os.path.join(folder, name), root)
        for folder, folders, files in os.walk(root)
        for name in folders + files
    )

def is_folder(path):
    return os.path.isdir(path) and not os.path.islink(path)

def copy_entry(source_root, target_root, entry):
    import shutil

    source, target = os.path.join(source_root, entry), os.path.join(target_root, entry)
    bb.utils.mkdirhier(os.path.dirname(target))
    if is_folder(source):
        bb.utils.mkdirhier(target)
        shutil.copymode(source, target)
    else:
        if os.path.lexists(target):
            os.unlink(target)
        shutil.copy2(source, target, follow_symlinks=False)

def package_setting(d, name, package):
    return d.getVar(f"{name}:{package}") or d.getVar(name) or ""

def matched_entries(root, patterns, entries):
    """The entries that a FILES value names, directly or through a parent folder."""
    import glob

    hits = {
        os.path.relpath(hit, root)
        for pattern in patterns.split()
        for hit in glob.glob(glob.escape(root) + "/" + pattern)
    }
    return {e for e in entries if any(hit in (e, ".") or e.startswith(hit + "/") for hit in hits)}

python do_package() {
    import json

    root, out = d.getVar("D"), d.expand("${PKGDATA_DIR}/${PN}")
    packages = d.getVar("PACKAGES").split()
    if len(packages) != len(set(packages)):
        bb.fatal("PACKAGES names a package twice: %s" % " ".join(packages))

    # Without do_install, D can only hold leftovers from an earlier version of the recipe.
    left = set() if d.getVarFlag("do_install", "noexec") else set(tree_entries(root))
    parents = set()
    index = {}
    for package in packages:
        taken = matched_entries(root, package_setting(d, "FILES", package), left)
        left -= taken
        for entry in sorted(taken):
            copy_entry(root, os.path.join(out, package), entry)
            while entry := os.path.dirname(entry):
                parents.add(entry)
        if taken or package_setting(d, "ALLOW_EMPTY", package) == "1":
            index[package] = {
                name: bb.utils.explode_deps(package_setting(d, name, package))
                for name in ("RDEPENDS", "RRECOMMENDS", "RPROVIDES")
            }

    if left - parents:
        bb.fatal("Installed but in no package: /%s [installed-vs-shipped]" % " /".join(sorted(left - parents)))

    with open(os.path.join(out, "index.json"), "w") as file:
        json.dump({
            "arch": d.getVar("PACKAGE_ARCH"),
            "version": d.getVar("PV"),
            "dynamic": (d.getVar("PACKAGES_DYNAMIC") or "").split(),
            "packages": index,
        }, file)
}
do_package[cleandirs] = "${PKGDATA_DIR}/${PN}"
do_package[vardeps] += "PKGDATA_DIR ${PACKAGE_VARIABLES} \
    ${@' '.join(v + ':' + p for v in d.getVar('PACKAGE_VARIABLES').split() for p in d.getVar('PACKAGES').split())}"
addtask package after do_install

# recrdeptask only follows existing edges. This task adds the runtime ones, and allows cycles in RDEPENDS.
do_package_write[noexec] = "1"
do_package_write[rdeptask] = "do_package"
addtask package_write after do_package
