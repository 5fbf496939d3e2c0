"""`outputs:<model>`: the accelerator computes what the original model computes on the CPU."""

from collections.abc import Callable, Mapping
from typing import Any

from edgeimg.checks import Check, Status
from edgeimg.validation import choices
from edgeimg.validation.board_run import BoardRun
from edgeimg.validation.checks import NOT_TESTED, check_named
from edgeimg.validation.measuring import programs
from edgeimg.validation.measuring.placement import by_delegate, failure_in
from edgeimg.validation.models_under_test import ModelUnderTest
from edgeimg.validation.runners import runner_for

# Outputs of zeros give at least 1. An NPU's 8-bit sums round differently in every layer.
TOLERANCE_8_BIT, TOLERANCE_OTHERWISE = 0.15, 0.05
MAX_ACCURACY_LOSS = 0.02
MAX_MISSED = 0.7  # of the change from sample to sample; a fixed answer misses all of it
ROUNDING_MARGIN = 2  # times the difference between two of the CPU's own kernels

_FINE = ("float32", "float16", "16x8")
_OWN_INPUTS = "give the model real samples as 'inputs'"


def outputs_check(board: BoardRun, model: ModelUnderTest, placement: Check) -> Check:
    check = check_named("outputs", model.name)
    if placement.status not in ("pass", "unknown"):
        return check("unknown", NOT_TESTED)
    if not model.accelerator and "min_accuracy" not in model.expect:
        return check("skip", "It runs on the CPU, which is the reference.")
    has_python, backends = board.inventory.has_python, choices.cpu_backends(board, model)
    on_cpu = [backend for backend in backends if has_python(backend, model.original)]
    backend = choices.main_backend(board, model) or next(iter(on_cpu), None)
    if backend and backend.delegate.stable:
        detail = "Python cannot load this kind of delegate, and its benchmark gives no outputs."
        return check("unknown", detail, "test them with a command of your own")
    if model.original.graph.compiled_for:
        fix = "give the original model as 'path', and this file as 'compiled'"
        return check("unknown", "There is no original to run on the CPU.", fix)
    if not (backend and on_cpu and has_python(backend, model.to_run)):
        detail = "The image has no Python module of the runtime, with NumPy, to compute them."
        return check("unknown", detail, "add it to the test image")

    board.progress(f"the outputs of {model.name}")
    threads = board.options.threads[0]
    reference = next((cpu for cpu in on_cpu if cpu.loader is backend.loader), on_cpu[0])
    original = programs.Job(model.original, reference, threads)
    tested = programs.Job(model.to_run, backend, threads, locate=True)
    output = programs.compare(board, tested, original, model.inputs)
    # This also refuses a run that fell back, in which the CPU would agree with itself.
    if failure := failure_in(output, board.options.seconds):
        return check("fail", " ".join(failure.reasons), failure.fix)
    if "outputs" not in output.facts:
        return check("unknown", f"The comparison gave no answer: {output.log[-300:]}")
    if backend.accelerator:
        # Python may have another runtime than the benchmark tool that showed the placement.
        found = by_delegate(backend, model.to_run.graph, model.original.graph, output)
        if found.status == "fail":
            detail = f"In Python the CPU did the work. {' '.join(found.reasons)}"
            return check("fail", detail, "use the module and the delegate of one image")

    def rounding() -> list[float]:
        runner = runner_for(model.original.graph.format)
        if not (runner and runner.has_reference_kernels):
            return []
        job = original._replace(reference_kernels=True)
        facts = programs.compare(board, job, original, model.inputs).facts
        return [port["error"] or 0 for port in facts.get("outputs", ())]

    return check(*judge_outputs(model, output.facts, rounding))


def judge_outputs(
    model: ModelUnderTest, facts: Mapping[str, Any], rounding: Callable[[], list[float]]
) -> tuple[Status, str, str]:
    """The check's status, detail and fix, from the facts of the probe's comparison.

    `rounding` gives each output's error between two of the CPU's kernels, where it can.
    """
    is_fine = model.original.graph.quantization in _FINE
    tolerance = model.expect.get("tolerance", TOLERANCE_OTHERWISE if is_fine else TOLERANCE_8_BIT)
    inputs = f"{facts['samples']} {'of your' if model.inputs else 'seeded'} inputs"
    versions = "check that the compiler, the driver and the firmware are of one release"
    if broken := [port["name"] for port in facts["outputs"] if port["error"] is None]:
        return "fail", f"On {inputs}, {broken[0]} has values that are no numbers.", versions
    if stuck := [port["name"] for port in facts["outputs"] if port["stuck"]]:
        detail = f"Wrong numbers in {stuck[0]}. On {inputs} it never changes, and the CPU's does."
        return "fail", detail, versions
    worst = max(facts["outputs"], key=lambda port: port["error"])
    detail = (
        f"On {inputs}, the outputs differ from the CPU's by {worst['error']:.1%} of their spread "
        f"(limit {100 * tolerance:g}%)."
    )
    is_over = worst["error"] > tolerance
    own = rounding() if is_over and "tolerance" not in model.expect else []
    is_rounding = bool(own) and all(
        port["error"] <= max(tolerance, ROUNDING_MARGIN * error)
        for port, error in zip(facts["outputs"], own, strict=True)
    )
    if is_over and not is_rounding:
        fix = versions if model.inputs else f"{versions}; to be sure, {_OWN_INPUTS}"
        return "fail", f"Wrong numbers in {worst['name']}. {detail}", fix

    if right := facts["right"]:
        count, least = facts["samples"], model.expect.get("min_accuracy")
        accuracy, before = right["tested"] / count, right["reference"] / count
        detail += f" Accuracy is {accuracy:.1%}, and {before:.1%} on the CPU."
        if least is not None and accuracy < least:
            fix = versions if before >= least else "check the model, the inputs and their labels"
            return "fail", f"{detail} It must be {100 * least:g}%.", fix
        lost = right["reference"] - right["tested"]
        if least is None and lost > max(1, MAX_ACCURACY_LOSS * count):
            return "fail", f"{detail} The accelerator costs accuracy.", versions
    if is_rounding:
        detail += f" That may be rounding: two of the CPU's own kernels differ by {max(own):.1%}."
        fix = "set the model's 'tolerance', and hold it to 'min_accuracy' if you have labels"
        return "unknown", detail, fix if model.inputs else f"{_OWN_INPUTS}, or a 'tolerance'"
    varied = [port for port in facts["outputs"] if not port["flat"]]
    missed = [port["missed"] for port in varied if port["missed"] is not None]
    if not varied or (facts["samples"] > 1 and min(missed, default=1) > MAX_MISSED):
        detail = f"On {inputs}, the CPU's outputs hardly vary, so a wrong answer would look right."
        return "unknown", detail, f"{_OWN_INPUTS}, which differ from each other"
    return "pass", detail, ""
