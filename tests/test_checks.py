"""The one pass rule."""

import pytest

from edgeimg.checks import Check, not_passing


@pytest.mark.parametrize(
    ("status", "allowed", "passes"),
    [
        ("pass", [], True),
        ("skip", [], True),
        ("warning", [], True),
        ("fail", ["outputs", "outputs:digits"], False),
        ("unknown", [], False),
        ("unknown", ["outputs:faces", "outputs:", "digits"], False),
        ("unknown", ["Outputs"], True),
        ("unknown", ["outputs:DIGITS"], True),
    ],
)
def test_only_an_unknown_can_be_excused(status, allowed, passes):
    check = Check("outputs:digits", status, "")
    assert not_passing([check], allowed) == ([] if passes else [check])
