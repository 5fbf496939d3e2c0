# What OE-Core and meta-oe offer on every release.
version: 1
always:
  local_conf:
    - why: kas does not start from poky's sample, so nothing else stops a build that fills the disk.
      lines: |
        BB_DISKMON_DIRS ??= "\
            STOPTASKS,${TMPDIR},1G,100K HALT,${TMPDIR},100M,1K \
            STOPTASKS,${DL_DIR},1G,100K HALT,${DL_DIR},100M,1K \
            STOPTASKS,${SSTATE_DIR},1G,100K HALT,${SSTATE_DIR},100M,1K"
bases:
  lean:
    title: core-image with the runtimes and the accelerator's stack
    local_conf:
      - why: >-
          Test suites, hypervisors, a modem stack and NFC would add many tasks, and NFS and mDNS
          two listening daemons, to an image that uses none of them. Set this variable to keep some.
        lines: |
          EDGEIMG_UNUSED_FEATURES ?= "3g jailhouse nfc nfs ptest xen zeroconf"
          DISTRO_FEATURES:remove = "${EDGEIMG_UNUSED_FEATURES}"
features:
  gtkmm3:
    title: GTK 3 for C++
    packages: [gtkmm3]
    features: [weston]
  weston:
    title: The Weston compositor, started at boot
    distro_features: [wayland]
    image_features: [weston]
    image_conf:
      - why: >-
          The stock package group would add Weston's demos. With x11 in the distro, weston.ini asks
          for Xwayland, which that group lacks.
        lines: |
          # nooelint: oelint.vars.mispell.unknown
          FEATURE_PACKAGES_weston = "\
              weston \
              weston-init \
              ${@bb.utils.contains('DISTRO_FEATURES', 'x11', 'weston-xwayland', '', d)} \
          "
  opencv:
    title: OpenCV with its Python module
    # The module brings the libraries. The package opencv adds the samples and applications.
    packages: [python3-opencv]
    tools: [opencv]
  python:
    title: Python 3 with pip, NumPy and Pillow
    packages: [python3-modules, python3-numpy, python3-pillow, python3-pip]
