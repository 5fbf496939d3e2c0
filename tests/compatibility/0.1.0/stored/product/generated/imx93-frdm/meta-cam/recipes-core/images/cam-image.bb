# nooelint: oelint.var.suggestedvar - no upstream project, only this layer
SUMMARY = "cam development image"
DESCRIPTION = "Runs neural networks on the NXP FRDM-IMX93."
HOMEPAGE = "https://example.com/cam"
SECTION = "base"
LICENSE = "MIT"

inherit core-image edgeimg_build_id features_check

REQUIRED_DISTRO_FEATURES += "wayland rauc"

IMAGE_FEATURES += "splash ssh-server-openssh weston"

# Root stays closed even if local.conf or the base image opens its log-in.
IMAGE_FEATURES:remove = "allow-empty-password allow-root-login empty-root-password"

CORE_IMAGE_EXTRA_INSTALL += "\
    cam-ssh-keys \
    packagegroup-cam \
    packagegroup-cam-tools \
"

# The runtimes' headers, for the SDK.
TOOLCHAIN_TARGET_TASK:append = " flatbuffers-dev tensorflow-lite-dev"

# What the applications build against. Not every recipe has such a package.
TOOLCHAIN_TARGET_TASK_ATTEMPTONLY:append = " zlib-dev"

# Not WKS_FILE, which a distro may set from Python after this recipe is read.
WKS_FILES = "cam-layout.wks"

# Two packages cannot own one path, so these take their places here. First,
# because the image's features go on to edit files such as fstab and sshd_config.
# nooelint: oelint.var.rootfspostcmd - a prepend needs its blank
ROOTFS_POSTPROCESS_COMMAND:prepend = "edgeimg_replace_files "

edgeimg_replace_files[doc] = "Moves the files that replace those of other packages"
edgeimg_replace_files() {
    mkdir -p $(dirname ${IMAGE_ROOTFS}${sysconfdir}/issue)
    mv -T ${IMAGE_ROOTFS}${datadir}/cam-replacements/etc/issue \
        ${IMAGE_ROOTFS}${sysconfdir}/issue
    rm -r ${IMAGE_ROOTFS}${datadir}/cam-replacements
}

# meta-imx adds this group to every image, and with it OP-TEE's test suite.
# OP-TEE itself stays in the boot container.
IMAGE_INSTALL:remove = "packagegroup-fsl-optee-imx"

# The stock package group would add Weston's demos. With x11 in the distro,
# weston.ini asks for Xwayland, which that group lacks.
# nooelint: oelint.vars.mispell.unknown
FEATURE_PACKAGES_weston = "\
    weston \
    weston-init \
    ${@bb.utils.contains('DISTRO_FEATURES', 'x11', 'weston-xwayland', '', d)} \
"
