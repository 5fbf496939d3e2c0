extends: scarthgap-6.6.36
repos:
  meta-arm:
    commit: 35af4deb040daa395df3316cf7ca2ce7df6a5e27
    url: https://git.example.invalid/meta-arm
  meta-clang:
    commit: e3d09aba381aa87fb366a7b5f8a7f3c2f6c9c4ab
    url: https://git.example.invalid/meta-clang
  meta-freescale:
    commit: ebe80c486cb0fc98d6faa2f9ed537588b0037b3f
    url: https://git.example.invalid/meta-freescale
  meta-freescale-distro:
    commit: bd1ebbb75f4fa91e731fd882ca12fa4f1e528fe0
    url: https://git.example.invalid/meta-freescale-distro
  meta-imx:
    commit: a6a006f5dad3dca37b7962467df09dfe8dd09ccb
    url: https://git.example.invalid/meta-imx
  meta-imx-frdm:
    commit: c795c8569fb35c8f7898fcc1aba7951faadc7849
    url: https://git.example.invalid/meta-imx-frdm
  meta-openembedded:
    commit: 559dc558c13eeea4a1c60dd89e68f6c4412007c3
    url: https://git.example.invalid/meta-openembedded
  meta-qt6:
    commit: 36ec73b525ddcf0ade95341460ff798f49b79af2
    url: https://git.example.invalid/meta-qt6
  meta-security:
    commit: 370870b7a42de7d0d17695d6e8922eb5e3d3ba66
    url: https://git.example.invalid/meta-security
  meta-virtualization:
    commit: 7af1250df480339825006297e74db3c6e9cc1d6b
    url: https://git.example.invalid/meta-virtualization
  poky:
    commit: d86d6f58907a1be6a2ae193fcfa299314350056f
    url: https://git.example.invalid/poky
