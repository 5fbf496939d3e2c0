version: 1
title: NXP i.MX 93 EVK
yocto_machine: imx93-11x11-lpddr4x-evk
aliases: [imx93evk]
accelerators: [ethos-u65]
default_release: walnascar-community
releases:
  scarthgap-6.6.36:
    evidence: resolved
    evidence_note: poky and meta-arm were read from public copies with upstream's commit ids.
  walnascar-6.12.49:
    evidence: documented
    evidence_note: >-
      The pins are from NXP's manifest. No checkout of meta-imx at this tag could be had, so
      'edgeimg check' has not been run.
  walnascar-community:
    evidence: resolved
    evidence_note: poky was read from a public copy with upstream's commit ids.
