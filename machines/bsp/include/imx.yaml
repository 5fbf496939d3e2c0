# What NXP's releases and the community BSP share.
# Sources: the recipes of meta-imx-ml and meta-freescale-ml.
extends: include/openembedded
vendor_sources: ${BSPDIR}/sources
next_step: sudo bmaptool copy {file} /dev/CARD
boot_files: [imx-boot]
distro_features: [wayland]
default_runtimes: [tflite]
recipe_groups:
  ethos-u-driver-stack: recipes-libraries
  flatbuffers: recipes-devtools
  litert: recipes-libraries
  onnxruntime: recipes-libraries
  tensorflow-lite: recipes-libraries
always:
  licenses: [nxp-eula]
  demos: [imx-m33-demos, imx-m7-demos]
  production_conf:
    - why: The Cortex-M demos would be on the boot partition too. All have _TCM_ in their names.
      lines: |
        # nooelint: oelint.task.noanonpython - :remove cannot take a pattern
        python () {
            files = (d.getVar("IMAGE_BOOT_FILES") or "").split()
            d.setVar("IMAGE_BOOT_FILES", " ".join(name for name in files if "_TCM_" not in name))
        }
runtimes:
  tflite:
    title: TensorFlow Lite
    packages: [tensorflow-lite]
    bundled_tools:
      tensorflow-lite: ["${bindir}/${BP}"]
    python_module: tflite_runtime
    benchmark: /usr/bin/tensorflow-lite-*/examples/benchmark_model
    xnnpack:
      recipes: [tensorflow-lite]
      variable: EXTRA_OECMAKE
      enabled: -DTFLITE_ENABLE_XNNPACK=on
      disabled: -DTFLITE_ENABLE_XNNPACK=OFF
      default: true
  onnxruntime:
    title: ONNX Runtime
    packages: [onnxruntime]
    bundled_tools:
      # Not the whole folder: onnxruntime-tests lives in it too.
      onnxruntime:
        - ${bindir}/${BP}/onnx_test_runner
        - ${bindir}/${BP}/onnxruntime_perf_test
        - ${bindir}/${BP}/squeezenet
    python_module: onnxruntime
    benchmark: /usr/bin/onnxruntime-*/onnxruntime_perf_test
features:
  nnstreamer:
    title: NNStreamer, for models in GStreamer pipelines
    runtimes: [tflite]
    packages:
      - gstreamer1.0-plugins-base-meta
      - gstreamer1.0-plugins-good-meta
      - nnstreamer
      - nnstreamer-protobuf
      - nnstreamer-python3
      - nnstreamer-query
      - nnstreamer-tensorflow-lite
