# nooelint: oelint.var.suggestedvar,oelint.var.bbclassextend - the project's own program
SUMMARY = "The application tool"
DESCRIPTION = "tool is one of the programs of cam."
HOMEPAGE = "https://example.com/cam"
SECTION = "base"
LICENSE = "MIT"
LIC_FILES_CHKSUM = "file://LICENSE;md5=b7e33b4fffb03efeb5f00fdff8edd4f6"

PV = "1.0+git"

SRC_URI = "git://git.example.invalid/tool.git;protocol=https;branch=main"
SRCREV = "a6638a265b30fdb4e28bd130192cd97e10be34ba"

S = "${UNPACKDIR}/git"

# Made for this board, with its runtime and its settings.
PACKAGE_ARCH = "${MACHINE_ARCH}"

inherit meson pkgconfig

MESON_SOURCEPATH = "${S}/src"

do_install:append() {
    for program in ${bindir}/tool; do
        if [ ! -x ${D}$program ] && [ ! -L ${D}$program ]; then
            bbfatal "The build installed no $program. Correct 'programs' in edgeimg.yaml."
        fi
    done
}

# A library without a version is the program's own. In -dev it would be a QA error.
FILES_SOLIBSDEV = ""
# nooelint: oelint.vars.insaneskip
INSANE_SKIP:${PN} += "dev-so"

# The main package comes last, and takes what -dev, -doc and the others leave.
FILES:${PN} += "/"

# Other machines may lack what this needs, and "bitbake world" must still resolve.
COMPATIBLE_MACHINE = "^imx93-11x11-lpddr4x-frdm$"
