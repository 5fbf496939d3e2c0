"""`edgeimg check`"""

from typing import Any

import click

from edgeimg import checks
from edgeimg.bitbake.check.run import CheckReport, check
from edgeimg.bitbake.workspace import RunOptions
from edgeimg.cli.common import options, output, running
from edgeimg.cli.common.options import flag, repeated_flag
from edgeimg.plan.plan import Plan
from edgeimg.util.paths import display_path
from edgeimg.util.text import Names


@click.command("check", epilog="Example: edgeimg check --machine imx93-frdm --layers ~/imx/sources")
@options.choice_of_trees
@running.flags
@flag("--sdk", "Resolve the SDK as well.")
@repeated_flag("--allow-unknown CLAIM", "Pass although this claim, or kind of claim, is unknown")
def command(
    trees: options.Trees, run: RunOptions, image: str | None, sdk: bool, allow_unknown: Names
) -> int:
    """Check the manifest against real BitBake, compiling nothing."""
    plans = trees.plans()
    for plan in plans:
        plan.image(image)
    running.regenerate(plans, force=trees.force, keep_edits=True)

    def check_board(plan: Plan) -> dict[str, Any]:
        report = check(plan, run, image=image, sdk=sdk, allow_unknown=allow_unknown)
        if not trees.as_json:
            _describe(plan, report)
        output.faults("warning", checks.near_misses(allow_unknown, report.claims))
        return {
            "passed": report.passed,
            "claims": [vars(claim) for claim in report.claims],
            "images": [{"name": name, **counts} for name, counts in report.counts.items()],
            "log": display_path(report.log),
        }

    exit_code = running.for_each_board(plans, check_board, trees.as_json)
    if not (exit_code or trees.as_json):
        output.faults("warning", dict.fromkeys(fault for plan in plans for fault in plan.warnings))
        output.next_step(trees.same_again("build", {"--image": image, **running.same_options(run)}))
    return exit_code


def _describe(plan: Plan, report: CheckReport) -> None:
    width = min(max(len(claim.name) for claim in report.claims), 40)
    for claim in report.claims:
        detail = claim.detail + (f"\nfix: {claim.fix}" if claim.fix else "")
        detail = detail.replace("\n", "\n" + " " * 10)
        output.say(f"{output.label(claim.status, 7)} {claim.name:{width}}  {detail}")
    passing = sum(claim.status == "pass" for claim in report.claims)
    verdict = "passed" if report.passed else "failed"
    summary = f"{verdict}: {passing} of {len(report.claims)} claims hold"
    board = f"{plan.manifest.machine} on {plan.manifest.release}"
    output.say(f"{board} {summary}. Log: {display_path(report.log)}")
