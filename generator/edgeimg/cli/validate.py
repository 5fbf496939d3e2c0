"""`edgeimg validate`"""

import click

from edgeimg.cli.common import boards, output
from edgeimg.cli.common.options import flag, repeated_flag
from edgeimg.util.text import Names


@click.command("validate", epilog="Example: edgeimg validate --host 192.168.7.2 --junit lab.xml")
@boards.flags
@flag("--threads N", "CPU threads. Default: 1.", click.IntRange(1, 256), default=1)
@flag("--build-id ID", "The build to expect. Default: the last one here.")
@repeated_flag("--allow-unknown CHECK", "Pass although this check, or kind of check, is unknown")
@flag("--no-vendor-tests", "Leave the vendor's own tests out.")
def command(
    given: boards.BoardFlags,
    threads: int,
    build_id: str | None,
    allow_unknown: Names,
    no_vendor_tests: bool,
) -> int:
    """Prove over SSH that the models run on the accelerator, correctly and fast enough."""
    from edgeimg.validation.validate import validate

    held = given.hold_boards()
    allowed = allow_unknown + held.allow_unknown
    how = given.board_options(held, [threads])
    subjects, writer = given.subjects(held, build_id), given.writer("validate")
    vendor = not no_vendor_tests
    result = validate(held.hosts, subjects, how, allow_unknown=allowed, vendor_tests=vendor)
    writer.finish(result, allowed)
    if given.as_json:
        output.report(result.as_dict())
    return result.exit_code
