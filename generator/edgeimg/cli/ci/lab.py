"""`edgeimg ci lab`"""

from pathlib import Path

import click

from edgeimg.cli.common import options, output, progress, reporting, ssh
from edgeimg.cli.common.options import flag
from edgeimg.flash.request import FlashRequest
from edgeimg.util.paths import display_path


@click.command("lab", epilog="Example: edgeimg ci lab frdm-1 --yes")
@click.argument("name")
@options.config
@options.out_flag
@options.work_dir_flag
@flag("-y --yes", "Do not ask before overwriting the board.")
@options.json_flag
def command(
    name: str, config: Path | None, out: Path, work_dir: Path, yes: bool, as_json: bool
) -> int:
    """Flash a board of the lab with the collected image, validate it, and write the reports."""
    from edgeimg.ci.lab_job import run_lab_job

    over_ssh = ssh.ssh_options()
    request = FlashRequest(lab=name, project_file=config, out=out, work_dir=work_dir, ssh=over_ssh)
    with progress.flash_callbacks(yes=yes, as_json=True) as callbacks:
        job = run_lab_job(request, callbacks)
    result, comparison, directory = job.result, job.comparison, display_path(job.directory)
    has_regressed = bool(comparison and not comparison.outcome.passed)
    if as_json:
        verdict = {"passed": result.passed and not has_regressed, "folder": directory}
        against = comparison.outcome._asdict() if comparison else None
        output.report(verdict | {"validation": result.as_dict(), "comparison": against})
    else:
        reporting.show([result], comparison)
        output.say(f"\nThe reports are in {directory}.")
        same = {"--lab": job.station, "-c": config, "--out": out, "--work-dir": work_dir}
        output.next_step(options.command_line("bench" if result.passed else "validate", same))
    return result.exit_code or int(has_regressed)
