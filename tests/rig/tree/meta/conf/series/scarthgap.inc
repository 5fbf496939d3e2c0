# UNPACKDIR does not exist yet in this release: sources land in WORKDIR.
SERIES_UNPACK_TO = "${WORKDIR}"
SERIES_IMAGE_FEATURES = "debug-tweaks"
