"""`edgeimg bench`"""

from itertools import chain

import click

from edgeimg.cli.common import boards, output
from edgeimg.cli.common.options import flag, repeated_flag


def _counts(text: str) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() and len(part) < 4 and 1 <= int(part) <= 256 for part in parts):
        raise click.BadParameter("give numbers from 1 to 256, such as 1,2,4.")
    return [*map(int, parts)]


@click.command("bench", epilog="Example: edgeimg bench --host evk --threads 1,4 --html bench.html")
@boards.flags
@flag("--threads N,...", "CPU threads. Default: 1.", _counts, multiple=True)
@repeated_flag("--engine NAME", "Only this engine, accelerator, runtime or backend", name="engines")
def command(
    given: boards.BoardFlags, threads: tuple[list[int], ...], engines: tuple[str, ...]
) -> int:
    """Measure each model on each engine, over SSH."""
    from edgeimg.validation.bench import bench

    held = given.hold_boards()
    how = given.board_options(held, chain(*threads))
    subjects, writer = given.subjects(held), given.writer("bench")
    result = bench(held.hosts, subjects, how, engines=engines)
    writer.finish(result)
    if given.as_json:
        output.report(result.as_dict())
    return result.exit_code
