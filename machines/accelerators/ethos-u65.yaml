# Sources: the ethos-u-* and *-ethosu-delegate recipes of meta-imx-ml and meta-freescale-ml, and
# nxp-imx/ethos-u-driver-stack-imx. The kernel driver is part of the BSP's kernel.
version: 1
title: Arm Ethos-U65 NPU
engine: npu
device: /dev/ethosu0
udev_match: KERNEL=="ethosu[0-9]*"
firmware: [/lib/firmware/ethosu_firmware]
packages: [ethos-u-driver-stack, ethos-u-firmware]
bundled_tools:
  ethos-u-driver-stack: ["${bindir}/ethosu"]
delegates:
  tflite:
    package: tensorflow-lite-ethosu-delegate
    library: /usr/lib/libethosu_delegate.so
  litert:
    package: litert-ethosu-delegate
    library: /usr/lib/liblitert_ethosu_delegate.so
notes:
  - >-
    The Ethos-U65 runs only models that Vela has compiled. Compile them on the host, or add the
    feature 'vela' to have the delegate do it on the board.
# The Cortex-M33 drives the NPU, and the BSP ships demos for it.
demos: [imx-m33-demos]
production_conf:
  - why: The boot partition would have the Cortex-M33 demos too, under one of two names.
    lines: |
      M33_DEMOS = "\
          imx93-11x11-evk_m33_TCM_low_power_wakeword.bin \
          imx93-11x11-evk_m33_TCM_power_mode_switch.bin \
          imx93-11x11-evk_m33_TCM_rpmsg_lite_pingpong_rtos_linux_remote.bin \
          imx93-11x11-evk_m33_TCM_rpmsg_lite_str_echo_rtos.bin \
          imx93-11x11-evk_m33_TCM_sai_low_power_audio.bin \
      "
      IMAGE_BOOT_FILES:remove = "${M33_DEMOS} ${@' '.join('mcore-demos/' + demo for demo in d.getVar('M33_DEMOS').split())}"
