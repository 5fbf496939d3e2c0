"""`edgeimg ci`"""

from pathlib import Path

import click

from edgeimg.ci.pipeline import FILES, compare_pipeline, plan_pipeline, write_pipeline
from edgeimg.cli.ci import build, lab
from edgeimg.cli.common import group, options, output
from edgeimg.cli.common.options import flag
from edgeimg.util.paths import display_path


def _write_command(server: str) -> click.Command:
    @click.command(
        server,
        help=f"Write {FILES[server]} for the project's boards and lab.",
        epilog=f"Example: edgeimg ci {server} --check",
    )
    @options.config
    @options.out_flag
    @flag("--check", "Write nothing; exit 1 if the file differs.", name="only_check")
    @flag("--force", "Overwrite the file although it was edited.")
    @options.json_flag
    def write(config: Path | None, out: Path, only_check: bool, force: bool, as_json: bool) -> int:
        pipeline = plan_pipeline(server, config, out=out)
        drift = compare_pipeline(pipeline) if only_check else write_pipeline(pipeline, force=force)
        name, differs = display_path(pipeline.file), bool(drift.diff)
        same: dict[str, object] = {"-c": config, "--out": out}
        if not only_check:
            output.faults("warning", pipeline.warnings)
        if as_json:
            report = {
                "file": name,
                "written": differs and not only_check,
                "drift": differs and only_check,
                "diff": drift.diff if only_check else None,
                "machines": pipeline.machines,
                "lab": pipeline.lab,
            }
            output.report({**report, "warnings": output.faults_as_json(pipeline.warnings)})
        elif not differs:
            output.say(f"{name} is up to date")
            output.next_step(options.command_line("gen", same | {"--check": True}))
        elif only_check:
            output.say(f"{drift.diff}{name} differs from the project")
            same["--force"] = drift.by_user
            output.next_step(options.command_line(f"ci {server}", same))
        else:
            tested = f", and tests on {', '.join(pipeline.lab)}" if pipeline.lab else ""
            output.say(f"Wrote {name}, which builds {', '.join(pipeline.machines)}{tested}.")
            output.next_step("commit it with the trees that 'edgeimg gen' writes")
        return int(differs and only_check)

    return write


@click.group(
    "ci",
    cls=group.Group,
    commands=[*map(_write_command, FILES), build.command, lab.command],
    epilog="Example: edgeimg ci github",
)
def command() -> None:
    """Write a pipeline for GitHub or GitLab, or run one of its jobs."""
