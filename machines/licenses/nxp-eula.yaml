version: 1
title: NXP Software License Agreement
text: meta-imx/LICENSE.txt, or meta-freescale/EULA without meta-imx
variable: ACCEPT_FSL_EULA
value: "1"
