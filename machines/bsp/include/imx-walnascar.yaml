# What both walnascar releases take from NXP's imx-6.12.49-2.2.0.xml (nxp-imx/imx-manifest).
series: walnascar
open_login: [allow-empty-password, allow-root-login, empty-root-password]
has_unpackdir: true
repos:
  poky:
    url: https://git.yoctoproject.org/poky
    branch: walnascar
    commit: d0b46a6624ec9c61c47270745dd0b2d5abbe6ac1
  meta-openembedded:
    url: https://github.com/openembedded/meta-openembedded
    branch: walnascar
    commit: 07330a98cf93806b7a4e0170a541b94962ff3960
  meta-freescale:
    url: https://github.com/Freescale/meta-freescale
    branch: walnascar
    commit: 3d2781ad200846183ee3f3391f49512d0ef1b529
  meta-freescale-ml:
    url: https://github.com/Freescale/meta-freescale-ml
    branch: walnascar
    commit: e55df3c0f515ba62fcc2cc4c8ddee80b99706a40
layers:
  core: {repo: poky, path: meta}
  yocto: {repo: poky, path: meta-poky}
  openembedded-layer: {repo: meta-openembedded, path: meta-oe}
  multimedia-layer: {repo: meta-openembedded, path: meta-multimedia}
  meta-python: {repo: meta-openembedded, path: meta-python}
  freescale-layer: {repo: meta-freescale}
runtimes:
  litert:
    title: LiteRT
    packages: [litert]
    python_module: ai_edge_litert
    xnnpack:
      recipe: litert
      variable: EXTRA_OECMAKE
      enabled: -DTFLITE_ENABLE_XNNPACK=on
      disabled: -DTFLITE_ENABLE_XNNPACK=OFF
      default: true
