"""Deploy folders with the names that each vendor's build gives, and small made-up contents."""

import io
import json
import random
import tarfile
from pathlib import Path

from rig.images import Disk
from rig.vendor import write

FOLDER = Path("deploy")
ST_LAYOUT = "flashlayout_demo-image/optee/FlashLayout_sdcard_stm32mp257f-dk-optee.tsv"
ST_ROWS = """\
#Opt Id Name Type IP Offset Binary
- 0x01 fsbl-boot Binary none 0x0 arm-trusted-firmware/usb.stm32
P 0x04 fsbl1 Binary mmc0 0x00004400 arm-trusted-firmware/sdcard.stm32
P 0x08 fip-a FIP mmc0 0x00044400 fip/fip.bin
PED 0x0A u-boot-env ENV mmc0 0x00144400 none
P 0x10 rootfs FileSystem mmc0 0x00244400 demo-image-stm32mp25-disco.rootfs.ext4
""".replace(" ", "\t")


def noise(name, size=5000):
    file = FOLDER / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(random.Random(name).randbytes(size))


def nxp(machine="imx8mp-lpddr4-evk", packing="gz", image="demo-image"):
    noise("imx-boot")
    stem = f"{FOLDER}/{image}-{machine}.rootfs"
    write(Path(f"{stem}.build-id.json"), json.dumps({"version": 1, "build_id": f"id-{image}"}))
    return Disk().save(packing, name=f"{stem}.wic")


def genio(overlays=("gpu-mali", "apusys", "video", "display-dp")):
    stem = "demo-image-genio-700-evk"
    for name in ("bl2.img", "lk.bin", *(f"devicetree/{name}.dtbo" for name in overlays)):
        noise(name)
    names = ("DESCRIPTION", "DISTRO", "DISTRO_NAME", "DISTRO_VERSION", "DISTRO_FEATURES")
    facts = dict.fromkeys(names, "x") | {"MACHINE": "genio-700-evk", "KERNEL_DEVICETREE": "a.dtb"}
    partitions = {"mmc0": None, "mmc0boot0": "bl2.img", "mmc0boot1": "u-boot-env.bin"}
    groups = {"all": {"erase": list(partitions), "flash": list(partitions)}}
    for name, text in {
        "demo-image.env": 'IMAGE_BASENAME="demo-image"\nMACHINE="genio-700-evk"\n',
        f"{stem}.manifest": "busybox armv8a 1\n",
        f"{stem}.testdata.json": json.dumps(facts),
        "rity.json": json.dumps({"partitions": partitions, "groups": groups}),
        "u-boot-initial-env": "boot_conf=#conf-a.dtb\nlist_dtbo=\n",
    }.items():
        write(FOLDER / name, text)
    (image := FOLDER / f"{stem}.wic.img").write_bytes(Disk().sparse())
    return image


def st():
    for line in ST_ROWS.splitlines()[1:]:
        if (name := line.split()[-1]) != "none":
            noise(name, 300_001 if name.endswith(".ext4") else 5000)
    return write(FOLDER / ST_LAYOUT, ST_ROWS)


def toradex(extra=(), *, without=(), contents=(), **changes):
    """`extra` are further TarInfos. Gives the archive, and its files by name."""
    chance = random.Random(0)
    files = {"root.tar.zst": chance.randbytes(700_000), "imx-boot": chance.randbytes(5000)}
    files["LA_OPT_NXP_SW.html"] = b"<p>terms</p>"
    files.update(contents)
    description = {
        "config_format": "3",
        "autoinstall": True,
        "license": "LA_OPT_NXP_SW.html",
        "supported_product_ids": ["0089"],
        "blockdevs": [
            {"name": "emmc", "partitions": [{"content": {"filename": "root.tar.zst"}}]},
            {"name": "emmc-boot0", "content": {"rawfiles": [{"filename": "imx-boot"}]}},
        ],
        **changes,
    }
    kept = {key: value for key, value in description.items() if value is not None}
    files["image.json"] = json.dumps(kept).encode()
    FOLDER.mkdir(exist_ok=True)
    with tarfile.open(file := FOLDER / "demo-image-verdin-imx95-Tezi.tar", "w") as archive:
        for name in (name for name in files if name not in without):
            entry = tarfile.TarInfo(f"demo-image-verdin-imx95-Tezi_7.0/{name}")
            entry.size = len(files[name])
            archive.addfile(entry, io.BytesIO(files[name]))
        for entry in extra:
            archive.addfile(entry)
    return file, files
