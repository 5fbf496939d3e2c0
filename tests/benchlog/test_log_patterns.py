"""The `log:` key of an accelerator's file."""

from pathlib import Path

import pytest

from edgeimg import InputError, judge_log
from edgeimg.catalog.log_patterns import FAILURE
from edgeimg.util.paths import MACHINES
from rig.vendor import write

HEAD = "version: 1\ntitle: Acme NPU\nengine: npu\n"
ACME = r"""
log:
  delegates:
    acme:
      match: ^acme-run
      engine: npu
      engine_if: {gpu: ["core: shader"]}
  failures: {no-memory: 'E\d+ arena exhausted'}
  figures: {avg: "lap {ms}$", count: "laps: {count}"}
  ran_whole: ^acme-run done
"""
RUN = "acme-run 2.1\nlaps: 40\nlap 1.25\nacme-run done\n"
ETHOS = """STARTING!
EthosuDelegate: 3 nodes delegated out of 3 nodes with 1 partitions.
Inference timings in us: Init: 5, First inference: 9, Warmup (avg): 9, Inference (avg): 2
"""


def accelerator(text, name="acme", project="."):
    write(Path(project, f"machines/accelerators/{name}.yaml"), text)
    return str(write(Path(project, "edgeimg.yaml"), "version: 1\n"))


def test_a_new_accelerator_needs_only_its_file(edgeimg):
    file, log = accelerator(HEAD + ACME, project="product"), write(Path("run.log"), RUN)
    assert edgeimg("verdict", log, "--json").json["placement"] == "unknown"
    result = edgeimg("verdict", log, "-c", file, "--expect", "Acme", "--json")
    assert result.code == 0, result.out
    found = [result.json[key] for key in ("placement", "engine", "delegate", "avg_us")]
    assert found == ["full", "npu", "acme", 1250]
    assert judge_log(RUN, project_file=file).timings.count == 40
    assert judge_log(RUN + "core: shader\n", project_file=file).engine == "gpu"
    failed = judge_log(RUN + "E12 arena exhausted\n", project_file=file)
    assert failed.placement == "error"
    assert failed.reasons[0].startswith('The memory ran out: "E12 arena exhausted". Fix: use')


@pytest.mark.parametrize("kind", FAILURE.choices)
def test_each_kind_of_failure_has_a_cause_and_a_fix(kind):
    accelerator(f"{HEAD}log: {{failures: {{{kind}: (?i)oops}}}}")
    assert ': "Oops". Fix: ' in judge_log(ETHOS + "Oops\n").reasons[-1]


@pytest.mark.parametrize(
    "text", [HEAD, "extends: ethos-u65\ntitle: Mine", "device: /dev/draft", "kernel_log: ["]
)
def test_a_file_without_patterns_changes_no_verdict(text):
    before = judge_log(ETHOS, "ethosu")
    for file in MACHINES.glob("accelerators/*.yaml"):
        accelerator(text, file.stem)
    assert judge_log(ETHOS, "ethosu") == before
    assert (before.placement, before.engine) == ("full", "npu")


def test_machines_is_read_without_a_project_file_too():
    Path(accelerator(HEAD + "log: {failures: {failed: Oops}}")).unlink()
    assert judge_log(ETHOS + "Oops\n").placement == "error"


@pytest.mark.parametrize(
    "content",
    [b"# the log: why\ntitle: [", b"\xff\0", b"extends: nothing", b"- a", None],
)
def test_a_faulty_file_does_not_matter_in_a_project_without_patterns(content):
    before = judge_log(ETHOS)
    accelerator(HEAD, "other")
    draft = Path("machines/accelerators/draft.yaml")
    if content is None:
        draft.mkdir()
    else:
        draft.write_bytes(content)
    assert judge_log(ETHOS) == before


@pytest.mark.parametrize("part", ["common", "parts/common"])
def test_patterns_may_come_from_a_part_and_are_never_dropped(part):
    accelerator("log: {failures: {failed: Oops}}", part)
    accelerator(f"{HEAD}extends: {part}")
    assert judge_log(ETHOS + "Oops\n").placement == "error"
    accelerator(f"extends: {part}\ntitle: [")
    with pytest.raises(InputError, match="not valid YAML"):
        judge_log(ETHOS + "Oops\n")


def test_a_later_list_of_devices_does_not_hide_a_run_on_the_cpu():
    names = "NNAPI accelerator name: [nnapi-reference]\nNNAPI accelerator name: [apunn]\n"
    assert judge_log(ETHOS.replace("EthosuDelegate", f"{names}NNAPI delegate")).engine == "cpu"


def test_a_project_may_change_a_built_in_delegate():
    accelerator("extends: ethos-u65\nlog: {delegates: {ethosu: {engine: gpu}}}", "ethos-u65")
    assert judge_log(ETHOS).engine == "gpu"


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("{delegates: {acme: {match: '('}}}", "not a regular expression"),
        ("{failures: {no-memroy: x}}", "did you mean 'no-memory'"),
        ("{figures: {avg: 'lap (.*)'}}", "does not say where the number is"),
        ("{figures: {avg: '{ms} {ms}'}}", "does not say where the number is"),
        ("{figures: {avg: '[{ms}]'}}", "not a regular expression"),
        ("{unsupported: x}", "this has 0 groups, and needs 1"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_line(edgeimg, log, cause):
    accelerator(f"{HEAD}log: {log}")
    result = edgeimg("verdict", write(Path("run.log"), RUN))
    assert result.code == 2, result.out
    assert "acme.yaml:4" in result.err
    assert cause in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"run": 2}, "the log has 1 run, so no run 2"),
        ({"project_file": "nowhere.yaml"}, "no such file"),
    ],
)
def test_a_bad_argument_is_an_input_error(arguments, cause):
    with pytest.raises(InputError, match=cause):
        judge_log(ETHOS, **arguments)


@pytest.mark.parametrize("expect", ["ethos", ""])
def test_an_unknown_expectation_is_refused_by_the_command_and_unmet_in_the_library(edgeimg, expect):
    assert judge_log(ETHOS, expect).ran
    assert not judge_log(ETHOS, expect).meets(expect)
    result = edgeimg("verdict", write(Path("run.log"), ETHOS), "--expect", expect)
    assert result.code == 2, result.out
    assert ("did you mean 'ethosu'" if expect else "there is no engine or delegate") in result.err
