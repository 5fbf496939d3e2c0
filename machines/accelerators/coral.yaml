# Source: recipes-frameworks/libedgetpu in meta-st-x-linux-ai v5.1.0. Its package has a udev rule.
version: 1
title: Coral Edge TPU on USB
engine: npu
model_rules: coral
plugs_in: true
# Before and after its firmware is loaded, by users' reports.
usb_ids: ["1a6e:089a", "18d1:9302"]
runtimes: [tflite]
tools: [coral-edgetpu-benchmark]
delegates:
  tflite:
    packages: [libedgetpu, python3-pycoral]
    library: /usr/lib/libedgetpu.so.2
    benchmark: /usr/local/bin/coral-edgetpu-*/tools/coral_edgetpu_benchmark
    benchmark_arguments: [-m, "{model}", -l, "{runs}"]
  stai-mpu: {}  # through its TensorFlow Lite plug-in
notes:
  - The Edge TPU runs only models from edgetpu_compiler.
log:
  delegates:
    edgetpu:
      match: '(?i)libedgetpu\.so|edge ?tpu ?delegate|inference time: min='
      rank: 60
      engine: npu
  failures:
    other-runtime: Unsupported data type in custom op handler
    no-device: Edge TPU not connected
  figures: {avg: "inference time: min=.*avg={us}us", min: "time: min={us}us", max: "us +max={us}us"}
