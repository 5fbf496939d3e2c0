"""The folders of what each release offered and stored."""

import json
import shutil
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/commands.json"))


def recorded(release, name):
    return json.loads((HERE / release / name).read_text())


def entries(name):
    """Each release, with each key of its file."""
    return [(release, key) for release in RELEASES for key in recorded(release, name)]


def restore(release, name):
    """Copies a stored folder into the current one."""
    shutil.copytree(HERE / release / "stored" / name, Path(), dirs_exist_ok=True)


def with_rare_fields(file):
    """A copy of a stored result, with the documented fields that the test board leaves empty."""
    result = json.loads(file.read_text())
    (board,) = result["boards"]
    step = {"operator": "RELU", "avg_us": 1.5, "accelerated": False, "node": 4}
    board["runs"][0] |= {"steps": [step], "shares": {"npu": 0.75, "cpu": 0.25}, "p99_us": 9.5}
    board["errors"] = [{"message": "the connection was lost", "fix": "check the cable"}]
    result["allowed_unknown"] = ["device"]
    (copy := file.with_stem("rare")).write_text(json.dumps(result))
    return copy


def lost(old, new, place=""):
    """What `old` holds and `new` does not. A map may have gained keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from lost(value, new[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from lost(*pair, f"{place}[{number}]")
    elif old != new:
        yield f"{place} was {old!r}, and is {new!r}"
