"""Catches the names of licences that would stop a build at its QA or its SBOM."""

import re

from edgeimg.errors import Fault, InputError, Where, quote

# OE-Core has no text by these names, or calls them obsolete. Either can stop a build at its end.
_VAGUE = r"(?i)[AL]?GPL[-v]?[\d.]*\+?|(Apache|MPL)[-v]?\d?|BSD"
_USUAL = ("Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "MIT", "MPL-2.0", "Proprietary")


def refuse_unknown(expression: str, where: Where | None) -> None:
    usual = {name.lower(): name for name in _USUAL}
    for name in expression.split():
        if re.fullmatch(_VAGUE, name):
            fix = "give its whole SPDX name, like GPL-2.0-only, LGPL-2.1-or-later or Apache-2.0"
        elif usual.get(name.lower(), name) != name:
            fix = f"write {usual[name.lower()]}"
        else:
            continue
        message = f"Yocto does not take {quote(name)} for a licence's name"
        raise InputError(Fault(message, fix, where))
