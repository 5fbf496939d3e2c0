# The reasons for which a recipe withdraws from a build.
python () {
    import re

    pn = d.getVar("PN")
    pattern = d.getVar("COMPATIBLE_MACHINE")
    if pattern and not any(re.match(pattern, name) for name in d.getVar("MACHINEOVERRIDES").split(":")):
        raise bb.parse.SkipRecipe("incompatible with machine %s (not in COMPATIBLE_MACHINE)" % d.getVar("MACHINE"))

    # "commercial" and "commercial_foo" both accept the flag "commercial" in the recipe foo.
    accepted = (d.getVar("LICENSE_FLAGS_ACCEPTED") or "").split()
    for flag in (d.getVar("LICENSE_FLAGS") or "").split():
        if not any(f"{flag}_{pn}_".startswith(entry + "_") for entry in accepted):
            raise bb.parse.SkipRecipe("its license flag '%s' is not in LICENSE_FLAGS_ACCEPTED" % flag)
}
