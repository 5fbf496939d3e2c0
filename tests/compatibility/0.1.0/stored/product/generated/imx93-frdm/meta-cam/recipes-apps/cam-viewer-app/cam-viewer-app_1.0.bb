# nooelint: oelint.var.suggestedvar,oelint.var.bbclassextend - the project's own program
SUMMARY = "The application viewer"
DESCRIPTION = "viewer is one of the programs of cam, and starts at boot."
HOMEPAGE = "https://example.com/cam"
SECTION = "base"
LICENSE = "MIT"
LIC_FILES_CHKSUM = "file://LICENSE;md5=b7e33b4fffb03efeb5f00fdff8edd4f6"

DEPENDS = "\
    flatbuffers \
    tensorflow-lite \
    zlib \
"

SRC_URI = "\
    file://source \
    file://cam-viewer.service \
"

S = "${UNPACKDIR}/source"

# Made for this board, with its runtime and its settings.
PACKAGE_ARCH = "${MACHINE_ARCH}"

inherit cmake features_check pkgconfig systemd useradd

EXTRA_OECMAKE += "-DWITH_ZOOM=ON"

REQUIRED_DISTRO_FEATURES = "systemd"
SYSTEMD_SERVICE:${PN} = "cam-viewer.service"

USERADD_PACKAGES = "${PN}"
# A group that exists is left as it is, where --user-group would fail on it.
GROUPADD_PARAM:${PN} = "--system watcher; --system dialout; --system render; --system video; --system wayland"
USERADD_PARAM:${PN} = "\
    --system --gid watcher --shell /bin/false \
    --no-create-home --home-dir ${localstatedir}/lib/cam-viewer \
    --groups dialout,render,video,wayland \
    watcher \
"

do_install:append() {
    install -D -m 0644 ${UNPACKDIR}/cam-viewer.service \
        ${D}${systemd_system_unitdir}/cam-viewer.service
    for program in ${bindir}/cam-viewer; do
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

RDEPENDS:${PN} += "\
    bash \
    weston-init \
"

# Other machines may lack what this needs, and "bitbake world" must still resolve.
COMPATIBLE_MACHINE = "^imx93-11x11-lpddr4x-frdm$"
