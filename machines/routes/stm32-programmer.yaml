# The program is closed, so the patterns are from published logs.
version: 1
title: The SD card in the board, over USB with ST's STM32CubeProgrammer
method: tool
before: download
after: sd
minutes: 60
layout_device: mmc0
tool:
  program: STM32_Programmer_CLI
  get_it: install STM32CubeProgrammer from st.com, and put its bin directory on the PATH
  version_arguments: [--version]
  arguments: ["{usb}", -w, "{file}"]
  usb:
    arguments: [-c, "port={device}"]
    shape: '(?i)usb[0-9]+'
    listed_by: STM32_Programmer_CLI -l usb
    default: usb1
  takes: the board at usb1
  success: [Flashing service completed successfully]
  failure: ['^\s*Error: ']
