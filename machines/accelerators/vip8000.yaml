# Sources: imx-gpu-viv-6.inc and udev-rules-imx in meta-freescale, and the *-vx-delegate recipes.
# The libraries' names are from Toradex's guide and users' reports.
version: 1
title: VeriSilicon VIP8000 NPU
engine: npu
model_rules: vip8000
# udev-rules-imx already gives the node, which the GPU shares, to the group video.
device: /dev/galcore
device_number: "199:0"
kernel_log: galcore
# Printed at each boot, for the units that the chip does not have.
harmless_lines: ['clk_get (vg|2d core) clock failed']
# With 1 the same delegate would use the GPU.
environment: {USE_GPU_INFERENCE: "0"}
# libnn-imx is loaded at run time, and from walnascar on nothing depends on it.
packages: [libnn-imx, libopenvx-imx, udev-rules-imx]
delegates:
  tflite:
    packages: [tensorflow-lite-vx-delegate]
    library: /usr/lib/libvx_delegate.so
    verbose_environment: &verbose {VSI_NN_LOG_LEVEL: "5", VIV_VX_DEBUG_LEVEL: "1"}
  litert:
    packages: [litert-vx-delegate]
    library: /usr/lib/liblitert_vx_delegate.so
    verbose_environment: *verbose
notes:
  - The VIP8000 wants 8-bit models, and compiles each at its first inference, which takes long.
log:
  delegates:
    vx:
      match: (?i)\bvx delegate|vx_delegate|Delegate::Invoke node
      rank: 30
      engine: npu
      engine_if: {gpu: [USE_GPU_INFERENCE=1\b, "(?i)vx[ _]delegate"]}
  failures: {failed: Failed to (verify|run) graph}
  unsupported: Fallback unsupported op (\d+) to TfLite
  invoked: Delegate::Invoke
  setting: \bUSE_GPU_INFERENCE=
