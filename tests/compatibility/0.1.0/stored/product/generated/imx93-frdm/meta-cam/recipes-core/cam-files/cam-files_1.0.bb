# nooelint: oelint.var.suggestedvar,oelint.var.bbclassextend - no upstream project, only this layer
SUMMARY = "The files of cam"
DESCRIPTION = "The project's own files for the root file system."
HOMEPAGE = "https://example.com/cam"
SECTION = "base"
LICENSE = "CLOSED"

# Nothing is compiled, so no toolchain is needed.
INHIBIT_DEFAULT_DEPS = "1"

SRC_URI = "file://rootfs"

S = "${UNPACKDIR}"

# Made for this board.
PACKAGE_ARCH = "${MACHINE_ARCH}"

do_configure[noexec] = "1"
do_compile[noexec] = "1"

do_install() {
    install -D -m 0644 ${S}/rootfs/etc/cam/cam.conf \
        ${D}${sysconfdir}/cam/cam.conf
    install -D -m 0600 ${S}/rootfs/etc/issue \
        ${D}${datadir}/cam-replacements/etc/issue
}

# Or -dev and -doc, which no image gets, would take some of the files.
PACKAGES = "${PN}"

FILES:${PN} += "\
    ${sysconfdir}/cam/cam.conf \
    ${datadir}/cam-replacements/etc/issue \
"
