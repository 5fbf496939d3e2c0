# From mfgtools' uuu/uuu.cpp, uuu/buildincmd.cpp and built-in scripts.
version: 1
method: tool
before: download
minutes: 30
tool:
  program: uuu
  get_it: get it from https://github.com/nxp-imx/mfgtools/releases
  version_arguments: [-h]
  version_regex: '\d+\.\d+\.\d+'
  least_version: 1.4.149
  # Only with -v does it print a line for each step. -t is its wait for a board, in seconds.
  arguments: [-v, -t, "120", "{usb}", -b]
  usb:
    arguments: [-m, "{device}"]
    shape: '[0-9]+:[0-9]+'
    listed_by: uuu -lsusb
    # It starts on every board, and exits as soon as the first is done.
    listed_as: '(?<=\t)[0-9]+:[0-9]+(?=\t)'
  takes: the one i.MX board that is in download mode
  packings:
    raw: {}
    bz2: {ending: .bz2, least_version: 1.5.201}  # 1.4.193 crashes; none between was tried
    # It adds this suffix itself for the other two. Without it, it writes the packed bytes.
    gz: {ending: .gz, suffix: /*}
    zst: {ending: .zst, least_version: 1.5.4}
  files: [imx-boot]
  success:
    - '>Start Cmd:FB: flash -raw2sparse all '
    - '>Okay \('
    - '>Start Cmd:FB: flash .*bootloader '
    - '>Okay \('
    - '>Start Cmd:FB: done'
    - '>Okay \('
  failure: ['>Fail ', '^Error: ']
  no_board: ['Timeout: Wait for Known USB Device']
