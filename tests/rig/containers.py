"""What a container engine saves."""

import io
import json
import tarfile


def image_archive(file, architecture="arm64"):
    config = {"os": "linux", "architecture": architecture, "rootfs": {"diff_ids": ["a", "b"]}}
    with tarfile.open(file, "w") as archive:
        for name, content in {"manifest.json": [{"Config": "c"}], "c": config}.items():
            member = tarfile.TarInfo(name)
            member.size = len(data := json.dumps(content).encode())
            archive.addfile(member, io.BytesIO(data))
