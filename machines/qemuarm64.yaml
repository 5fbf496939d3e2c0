version: 1
title: QEMU Arm64 virtual board
yocto_machine: qemuarm64
default_release: walnascar-poky
releases:
  walnascar-poky:
    evidence: resolved
