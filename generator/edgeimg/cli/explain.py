"""`edgeimg explain`"""

import sys
from pathlib import Path

import click

from edgeimg.benchlog.log_text import read_log
from edgeimg.bitbake.logs.explain import Explanation, explain_log
from edgeimg.catalog import Catalog
from edgeimg.cli.common import options, output

_MAX_OTHERS = 5


@click.command(
    "explain", epilog="Example: edgeimg explain build/imx93-frdm/logs/build-20260131-220000.log"
)
@click.argument("log", type=options.PATH)
@options.json_flag
def command(log: Path, as_json: bool) -> int:
    """Name the cause and the fix from a failed build's log. - is standard input."""
    text = read_log(sys.stdin.buffer if str(log) == "-" else log)
    explanation = explain_log(text, Catalog.beside(None))
    if as_json:
        output.report(vars(explanation))
    else:
        _describe(explanation)
        if explanation.status == "explained":
            output.next_step("fix that, and run edgeimg build again")
    return 1 if explanation.status == "unknown" else 0


def _describe(found: Explanation) -> None:
    output.say(f"{output.label(found.cause or found.status)}: {found.summary}")
    for line in found.lines:
        output.say(f"    {line}")
    recipes = " ".join(found.to_clean)
    others = found.other_failures
    more = f" and {len(others) - _MAX_OTHERS} more" if len(others) > _MAX_OTHERS else ""
    facts = {
        "recipe": found.recipe,
        "task": found.task,
        "task log": found.task_log,
        "also failed": ", ".join(others[:_MAX_OTHERS]) + more,
        "fix": found.fix,
        "clean first": f"'bitbake -c clean {recipes}' in 'kas shell'" if recipes else None,
    }
    output.table([(f"{name}:", value) for name, value in facts.items() if value], "  ")
