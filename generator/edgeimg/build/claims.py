"""One statement of the manifest, with what was found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Claim:
    name: str
    status: Literal["pass", "fail", "unknown"]
    detail: str
    fix: str = ""
