python () {
    for kind in ("DISTRO_FEATURES", "MACHINE_FEATURES"):
        present = d.getVar(kind).split()
        for feature in (d.getVar("REQUIRED_" + kind) or "").split():
            if feature not in present:
                raise bb.parse.SkipRecipe("it requires '%s', which is not in %s" % (feature, kind))
}
