version: 1
title: NXP i.MX 8M Plus EVK
yocto_machine: imx8mp-lpddr4-evk
aliases: [imx8mpevk]
accelerators: [vip8000]
default_release: walnascar-community
releases:
  scarthgap-6.6.36:
    evidence: documented
    evidence_note: "'edgeimg check' has not been run for this board on these pins."
  walnascar-6.12.49:
    evidence: documented
  walnascar-community:
    evidence: resolved
