version: 1
formats: [tflite]
quantize: per-channel
runs:
  - quantizations: [8bit-per-tensor, 8bit-per-channel]
    source: &toradex Toradex's guide to the i.MX 95's NPU, and the reports in its forum
compiler:
  program: neutron-converter
  arguments: [--input, "{input}", --output, converted.tflite, --target, imx95]
  output: converted.tflite
  target: neutron-imx95
  family: neutron
  operator:
    name: NeutronGraph
    compiled_for: neutron-{chip}
    # Converter 1.2 writes "1.2.0+HASH for NXP i.MX RT700 MCU target", and 3.0 writes
    # "Version: 3.0.1+HASH" and "Target: mcxn94x".
    in_description:
      - 'neutron-converter.*?(?P<version>\d+\.\d+\.\d+(\+\w+)?)'
      - 'neutron-converter.*?for NXP (?P<chip>.{1,40}?)( M[CP]U)? target'
      - 'neutron-converter.*?Target: (?P<chip>\w+)'
  get: download the eIQ Neutron SDK from nxp.com, which needs a login, and put its bin on PATH
  get_version: download the eIQ Neutron SDK {version} from nxp.com, and put its bin on PATH
  source: *toradex
limits:
  - measure: origin
    one_of: [builtin]
    why: the delegate takes only what the converter made
    source: nxp-imx/tflite-neutron-delegate f6ed0fc8, neutron_delegate.cc
  - measure: type
    none_of: [float32, float16]
    why: the NPU computes only in integers
    source: the QUANTIZE and DEQUANTIZE that remain in NXP's converted models
  - measure: weights
    none_of: [int2, int4, uint4]
    certain: false
    why: the rules have no source on weights of fewer than 8 bits
    source: none
notes:
  - The converter must come from the same SDK version as the board's driver and firmware.
not_known:
  - Which operators neutron-converter takes. It is closed, and its choice depends on the shapes.
