"""Results for the tests of reports. Every figure is made up."""

from pathlib import Path

from edgeimg.benchlog.profile import ProfileStep
from edgeimg.checks import Check
from edgeimg.results.record import BoardResult, Problem, Result, Run


def npu(avg_us=1000.0, **changes):
    usual = {"model": "digits", "sha256": "ab" * 32, "route": "ethos-u65", "threads": 1}
    usual |= {"program": "benchmark_model", "ok": True, "placement": "full", "engine": "npu"}
    return Run(**usual | {"avg_us": avg_us, "std_us": 10.0, "count": 100} | changes)


def cpu(avg_us=8000.0, **changes):
    return npu(avg_us, **{"route": "cpu", "placement": "cpu", "engine": "cpu"} | changes)


def fallback(**changes):
    usual = {"ok": False, "placement": "none", "route": "vx", "reasons": ("It took no nodes.",)}
    figures = dict.fromkeys(("p95_us", "first_us", "memory_mb"), 777.0)
    return cpu(777.0, steps=(ProfileStep("FALLEN", 777.0, False),), **usual | figures | changes)


def board(*runs, **changes):
    usual = {"host": "lab.1", "machine": "imx93-frdm", "release": "scarthgap", "passed": True}
    return BoardResult(runs=runs, **usual | changes)


def result(*boards, **changes):
    usual = {"kind": "bench", "edgeimg": "0.1", "started": "2026-01-02T03:04:05+00:00"}
    return Result(boards=boards, **usual | {"passed": True} | changes)


def save(content, name="r.json"):
    Path(name).write_text(content.to_json())
    return name


FULL = result(
    board(
        npu(
            steps=(
                ProfileStep("EthosuDelegate", 900.0, True),
                ProfileStep("SOFTMAX", 100.0, False, 3),
            ),
            temperatures_c={"soc": -12.5},
            log="Größe\n",
            p95_us=1100.0,
            first_us=2500.0,
            memory_mb=4.25,
        ),
        cpu(),
        cpu(4000.0, route="xnnpack"),
        fallback(),
        checks=(Check("board", "pass", "It is."), Check("device", "fail", "No node.", "load it")),
        errors=(Problem("The connection dropped.", "check the power"),),
        passed=False,
    ),
    passed=False,
)
