# The known causes of a failed build. The first that fits is named, so the narrow ones come first.
version: 1
causes:
  # The host
  inotify-watches:
    patterns: ['exceeds fs\.inotify\.max_user_watches']
    summary: BitBake could not watch every file of the layers
    fix: raise fs.inotify.max_user_watches with sysctl; if it is high already, look for a full disk
    host_fault: true
    source: BitBake's cooker.py in kirkstone
  image-or-disk-full:
    patterns: [No space left on device]
    tasks: do_image_.*
    summary: the host's disk or a partition of the image is full
    fix: >-
      'edgeimg doctor' shows the host's free space. If there is room, make the partition larger in
      the wks file, or the image smaller
    source: the C library's text for ENOSPC, which tools also give for a file system in a file
  disk-full:
    patterns: [No space left on device, Disk quota exceeded, disk space monitor action is]
    summary: a disk is full, or out of inodes
    fix: >-
      free some space, or move the build with --work-dir. 'build: {rm_work: true}' needs far less
    host_fault: true
    needs_clean: true
    source: the C library, and BitBake's monitordisk.py
  out-of-memory:
    patterns:
      - Killed signal terminated program
      - 'internal compiler error: Killed'
      - terminated with signal 9
      - 'unable to execute command: Killed'
      - 'signal: 9, SIGKILL'
      - virtual memory exhausted
      - 'cc1\w*: out of memory allocating'
      - 'LLVM ERROR: out of memory'
      - failed with exit code '(137|-9)'
    summary: >-
      the compiler or its task was killed or refused memory, as happens when memory runs out
    fix: >-
      lower 'make_jobs' and 'threads' under 'build:', or add memory or swap. 'sudo dmesg' shows
      whether the kernel did it
    host_fault: true
    needs_clean: true
    source: >-
      GCC, Clang and Cargo; https://github.com/feranick/TFlite-builds/issues/1 and
      https://github.com/openembedded/meta-openembedded/issues/410
  root:
    patterns: [Do not use Bitbake as root, Running as root]
    tasks: none
    summary: BitBake and kas-container do not run as root
    fix: run as an ordinary user who owns the work directory
    host_fault: true
    source: sanity.bbclass and kas-container; https://github.com/siemens/meta-iot2050/issues/93
  host-programs:
    patterns:
      - as specified by HOSTTOOLS
      - Please install the following missing utilities
      - Required perl module\(s\) not found
      - Your version of \w+ is older than
    tasks: none
    summary: the host lacks programs that BitBake needs, or has them too old
    fix: "'edgeimg doctor' prints the install command for this distribution"
    host_fault: true
    source: base.bbclass and sanity.bbclass
  locale:
    patterns: ["locale 'en_US.UTF-8' is available", needs to support the en_US.UTF-8 locale]
    tasks: none
    summary: the host lacks the en_US.UTF-8 locale
    fix: "'edgeimg doctor' prints the command that adds it"
    host_fault: true
    source: BitBake's utils.py, and sanity.bbclass
  user-namespaces:
    patterns: [User namespaces are not usable, "(Operation not permitted|Permission denied): '/proc/self/(uid_map|gid_map|setgroups)'"]
    summary: BitBake may not use the user namespaces that keep its tasks off the network
    fix: >-
      on Ubuntu 23.10 and later, give BitBake an AppArmor profile, or run 'sudo sysctl
      kernel.apparmor_restrict_unprivileged_userns=0', which lifts the limit for every program.
      In a container, that is a setting of its host
    host_fault: true
    source: >-
      sanity.bbclass, and disable_network in BitBake's utils.py;
      https://github.com/89luca89/distrobox/issues/1670
  python:
    patterns:
      - python [\d.]+ or later is required for this version of bitbake
      - requires at least Python [\d.]+ to run
      - module 'ast' has no attribute 'Str'
    summary: this Yocto series cannot run on the host's Python
    fix: "'edgeimg doctor' names the versions that work; --container brings its own Python"
    host_fault: true
    source: BitBake's __init__.py and codeparser.py, sanity.bbclass and lib/oe/license.py
  build-folder:
    patterns:
      - can't be located on nfs
      - can't be on a case-insensitive file system
      - Failed to create a file with a long name
      - The length of TMPDIR is longer than
      - you have (an invalid character|a space) .*directory path
      - Non-ASCII character\(s\) in \w+ path
    tasks: none
    summary: BitBake cannot work in this directory
    fix: give --work-dir a short, plain path on a local Linux file system such as ext4
    host_fault: true
    source: sanity.bbclass
  no-container-engine:
    patterns: [no container engine found]
    tasks: none
    summary: there is no container engine
    fix: install docker or podman, or leave --container out
    host_fault: true
    source: kas-container
  not-writable:
    patterns:
      - "\\[Errno 13\\] Permission denied: '(?P<path>[^']+)'"
      - "DL_DIR: (?P<path>\\S+) exists but you do not appear to have write access"
    tasks: none
    summary: the build's user may not use {path}
    fix: >-
      give the directory to that user; a run with sudo leaves files of root's. Rootless Docker maps
      user ids, so give it a work directory of its own
    host_fault: true
    source: >-
      sanity.bbclass; https://github.com/siemens/meta-iot2050/issues/93 and
      https://github.com/siemens/kas/issues/124
  no-network:
    patterns: [Please ensure your host's network is configured correctly]
    tasks: none
    summary: BitBake's test of the network failed
    fix: >-
      check the network and the proxies ('edgeimg doctor'). To build offline after 'build --fetch',
      add BB_NO_NETWORK = "1" to local_conf
    host_fault: true
    source: sanity.bbclass

  # Licences
  licence:
    patterns: ['The licence (?P<id>\S+) \(.*\) is not accepted']
    summary: the licence {id} is not accepted
    fix: read it, then add {id} to accept_licenses, or pass --accept-license {id}
    source: edgeimg_license_gate.bbclass of the generated layer
  nxp-eula:
    patterns: [you need to accept the Freescale EULA]
    summary: NXP's licence is not accepted
    fix: read it, then add nxp-eula to accept_licenses, or pass --accept-license nxp-eula
    source: fsl-eula-unpack.bbclass of meta-freescale
  st-eula:
    patterns: [you need to accept the STMicroelectronics EULA]
    summary: ST's licence is not accepted
    fix: read it, then add st-eula to accept_licenses, or pass --accept-license st-eula
    source: gcnano-userland-binary.inc of meta-st-stm32mp
  licence-flag:
    patterns: ["was skipped: .*?'(?P<flag>[^']+)'.* LICENSE_FLAGS_ACCEPTED"]
    summary: a recipe that is needed has the licence flag {flag}, which is not accepted
    fix: >-
      if you may ship it, add commercial to accept_licenses, or another flag to
      LICENSE_FLAGS_ACCEPTED in local_conf; else take the package out
    source: base.bbclass
  licence-text-changed:
    patterns: [The LIC_FILES_CHKSUM does not match for (?P<file>\S+)]
    summary: the licence text {file} is not the one that the recipe knows
    fix: read what changed, then put the new checksum in the recipe
    source: insane.bbclass

  licence-name:
    patterns:
      - Cannot find any text for license (?P<name>\S+)
      - 'No generic license file exists for: (?P<name>\S+)'
      - includes obsolete licenses (?P<name>\S+)
    summary: Yocto does not take {name} for a licence's name
    fix: give a name from OE-Core's meta/files/common-licenses, or LicenseRef-NAME for your own
    source: license.bbclass, insane.bbclass and create-spdx-2.2.bbclass

  # The product's own parts
  program-not-installed:
    patterns: ['The build installed no (?P<program>/\S+)\. ']
    summary: "{recipe} was built, but did not install {program}"
    fix: >-
      correct 'programs', or add CMake's install(), Meson's 'install: true' or Python's script
      entry. The setuptools of kirkstone does not read a [project] table
    source: an application's recipe in the generated layer
  kernel-option-lost:
    patterns: [The kernel did not take these lines]
    summary: the kernel's final configuration lacks a line of the project's fragments
    fix: >-
      look the option up with 'bitbake -c menuconfig virtual/kernel' in 'kas shell', and add those
      that it depends on. One that a built-in driver selects cannot be m or off
    source: the kernel's bbappend in the generated layer
  runtime-dependency:
    patterns: ['contained in package (?P<package>\S+) requires (?P<needed>\S+), but no providers found']
    summary: a file of {package} needs {needed}, which that package does not depend on
    fix: >-
      name a script's interpreter under the application's 'packages', and a library's recipe under
      its 'depends'. In a recipe of your own these are RDEPENDS and DEPENDS
    source: insane.bbclass; https://github.com/mirzak/meta-coral/issues/19
  file-clash:
    patterns:
      - 'file (?P<path>/\S+) +conflicts between attempted installs of'
      - 'check_data_file_clashes: Package \S+ wants to install file \S*?/rootfs(?P<path>/\S+)'
    tasks: do_rootfs|do_populate_sdk
    summary: two packages both have {path}
    fix: "if it is one of 'files', add 'replaces: true'; else take one of the packages out"
    source: >-
      rpm and opkg; https://github.com/superna9999/meta-meson/issues/30 and
      https://github.com/ros/meta-ros/issues/351

  # Layers
  layer-series:
    patterns:
      - 'Layer (?P<layer>\S+) is not compatible with the core layer which only supports these series: (?P<series>[^(]+) \('
    summary: the layer {layer} is not made for {series}
    fix: >-
      pin that layer to its branch for {series}. Forcing LAYERSERIES_COMPAT only moves the failure
      to a missing recipe
    source: >-
      BitBake's cookerdata.py; https://github.com/NobuoTsukamoto/meta-tensorflow-lite/issues/9
  layer-missing:
    patterns: ["Layer '(?P<layer>[^']+)' depends on layer '(?P<needed>[^']+)', but this layer is not"]
    summary: the layer {layer} needs the layer {needed}
    fix: add the layer whose BBFILE_COLLECTIONS is {needed} under 'layers:'
    source: BitBake's cooker.py
  dangling-bbappend:
    patterns: ['No recipes (in \S+ )?available for:']
    summary: a bbappend has no recipe of its name and version
    fix: >-
      rename it to the recipe's version or to NAME_%.bbappend, add the layer that has the recipe,
      or remove it
    source: BitBake's cooker.py
  recipe-skipped:
    patterns: [' was skipped: (?P<why>.+)']
    tasks: none
    summary: "a recipe that is needed was skipped: {why}"
    fix: give the build what that asks for, or take out what needs the recipe
    source: BitBake's taskdata.py
  nothing-provides:
    patterns: ["Nothing R?PROVIDES '(?P<name>[^']+)'"]
    summary: no layer in use provides {name}
    fix: >-
      correct the name, which may differ between releases, or add its layer under 'layers:'.
      'edgeimg check' gives near names, and the unused layer that has it
    source: >-
      BitBake's event.py; https://github.com/varigit/variscite-bsp-platform/issues/2
  package-not-made:
    patterns:
      - 'No match for argument: (?P<name>\S+)'
      - 'E: Unable to locate package (?P<name>\S+)'
      - "Couldn't find anything to satisfy '(?P<name>[^']+)'"
    tasks: do_rootfs|do_populate_sdk
    summary: the recipes were built, but none made the package {name}
    fix: >-
      a package without files is not made. Look up the names with 'oe-pkgdata-util list-pkgs' in
      'kas shell'; a kernel module needs its option set to m
    source: dnf, apt and opkg
  syntax:
    patterns: ['ParseError at (?P<place>\S+:\d+): ']
    summary: BitBake cannot read {place}
    fix: correct that line; if it names a missing file or class, add the layer that has it
    source: BitBake's parse/__init__.py

  # Downloads
  checksum:
    patterns: ["has \\w+ checksum '?\\w+'? when '?\\w+'? was expected", Checksum mismatch!]
    summary: a download does not have the checksum that its recipe gives
    fix: >-
      look at the file, which a proxy may have cut or replaced, and run 'edgeimg build --fetch'
      again. Change the recipe's checksum only once you know why the source changed
    source: >-
      BitBake's fetch2; https://github.com/STMicroelectronics/meta-st-x-linux-ai/issues/1
  local-file-missing:
    patterns:
      - 'Unable to get checksum for \S+ SRC_URI entry (?P<file>\S+): file could not be found'
      - 'Unable to find file file://(?P<file>\S+) anywhere'
    summary: the file {file} of a recipe's SRC_URI is missing
    fix: put it in one of the directories that were searched, or add its own to FILESEXTRAPATHS
    source: BitBake's fetch2
  revision-missing:
    patterns: ['Unable to find revision (?P<revision>\w+) .*even from upstream']
    summary: the repository does not have the commit {revision} on that branch
    fix: correct the branch or the commit, in the recipe or in a bbappend that changes its SRC_URI
    source: BitBake's fetch2/git.py
  offline:
    patterns: [Network access disabled through BB_NO_NETWORK, 'Bitbake Fetcher Error: NetworkAccess']
    summary: a source is not among the downloads, and BB_NO_NETWORK forbids fetching it
    fix: run 'edgeimg build --fetch' with the network, and without BB_NO_NETWORK
    host_fault: true
    source: BitBake's fetch2, and base.bbclass
  fetch:
    patterns: [Fetcher failure, 'Bitbake Fetcher Error: FetchError']
    tasks: do_fetch|none
    summary: a source could not be downloaded
    fix: >-
      check the network and the proxies ('edgeimg doctor'), then run 'edgeimg build --fetch'. If the
      address is wrong, a bbappend may have set it: see 'bitbake-layers show-appends' in 'kas shell'
    host_fault: true
    source: BitBake's fetch2; https://github.com/Freescale/meta-freescale/issues/2110
  download-in-task:
    patterns:
      - Failed to clone repository
      - "fatal: unable to access '(https?|ftp)://"
      - Each download failed
      - "error: downloading '[^']+' failed"
      - 'java\.io\.IOException: Error downloading'
      - Failed to establish a new connection
      - Could not resolve host
    tasks: do_configure|do_compile|do_install
    summary: "{recipe} downloads during {task}, which failed"
    fix: >-
      'build --fetch' and mirrors do not cover this: the task needs the network, and any proxy in
      lower-case https_proxy. BitBake keeps it offline unless the recipe sets {task}[network] = "1";
      better still, put the download in SRC_URI
    host_fault: true
    source: >-
      CMake, git, Bazel and pip; https://github.com/sifiveinc/freedom-u-sdk/issues/174 and
      https://github.com/NobuoTsukamoto/meta-tensorflow-lite/issues/79
  target-without-sources:
    patterns: ['CMake can ?not determine linker language for target: (?P<target>\S+)']
    summary: CMake found no source file for its target {target}
    fix: >-
      if {target} is downloaded during do_configure, see in the task's log whether that ended, then
      clean {recipe} and build again
    source: CMake; https://github.com/compulab-yokneam/meta-bsp-imx8mp/issues/3
