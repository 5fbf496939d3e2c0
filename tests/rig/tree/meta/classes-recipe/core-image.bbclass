FEATURE_PACKAGES_ssh-server-dropbear = "packagegroup-core-ssh-dropbear"
FEATURE_PACKAGES_ssh-server-openssh = "packagegroup-core-ssh-openssh"
FEATURE_PACKAGES_weston = "packagegroup-core-weston"
IMAGE_FEATURES_REPLACES_ssh-server-openssh = "ssh-server-dropbear"

CORE_IMAGE_EXTRA_INSTALL ?= ""
CORE_IMAGE_BASE_INSTALL = "packagegroup-core-boot packagegroup-base-extended ${CORE_IMAGE_EXTRA_INSTALL}"
IMAGE_INSTALL ?= "${CORE_IMAGE_BASE_INSTALL}"

inherit image
