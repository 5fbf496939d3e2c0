"""Where a run's time went, from benchmark_model's operator profile."""

import re
from typing import NamedTuple

_REGULAR_RUNS = "Operator-wise Profiling Info for Regular Benchmark Runs"
# The type may hold spaces and commas, and a terminal may have turned the tabs into spaces.
_ROW = re.compile(
    r"^\s*(?P<type>\S.*?)\s+(?:-?[\d.]+\s+)?[\d.]+\s+(?P<ms>\d+(?:\.\d+)?)\s+[\d.]+%\s+[\d.]+%\s+"
    r"-?[\d.]+\s+(?P<calls>\d{1,9})\s+(?P<name>.*)$"
)
CPU_DELEGATE = re.compile(r"(?i)[xy]nnpack|flex")


class ProfileStep(NamedTuple):
    """One node of a profiled run, with its time."""

    operator: str
    avg_us: float
    accelerated: bool
    node: int | None = None  # its number in the model, where the profile gives it


def read_profile(text: str) -> tuple[ProfileStep, ...]:
    _, _, regular = text.partition(_REGULAR_RUNS)
    table = regular.partition("Top by Computation Time")[0]
    rows = [row for line in table.split("\n") if "%" in line and (row := _ROW.match(line[:600]))]
    steps = []
    for row in rows:
        kind, name = row["type"], row["name"].strip()
        # Rows named Delegate/... are the inner operators of XNNPACK, or of the GPU delegate.
        is_inner = name.startswith("Delegate/")
        is_kernel = "delegate" in kind.lower() and not is_inner and not CPU_DELEGATE.search(kind)
        on_gpu = is_inner and "XNNPACK delegate" not in text and "GPU delegate kernels" in text
        number = re.search(r"\]:(\d{1,9})$", name)
        node = int(number[1]) if number and not is_kernel and not is_inner else None
        microseconds = 1000 * float(row["ms"]) * max(int(row["calls"]), 1)
        steps.append(ProfileStep(kind, round(microseconds, 2), is_kernel or on_gpu, node))
    return tuple(steps)


def accelerated_share(steps: tuple[ProfileStep, ...]) -> float | None:
    total = sum(step.avg_us for step in steps)
    return sum(step.avg_us for step in steps if step.accelerated) / total if total else None


def on_cpu(steps: tuple[ProfileStep, ...]) -> dict[str, float]:
    """The microseconds that each kind of operator took on the CPU, the longest first."""
    times: dict[str, float] = {}
    for step in steps:
        if not step.accelerated:
            times[step.operator] = times.get(step.operator, 0) + step.avg_us
    return dict(sorted(times.items(), key=lambda item: -item[1]))


def summary(steps: tuple[ProfileStep, ...]) -> str | None:
    """A sentence on the accelerator's share of the time and the CPU's slowest operators."""
    share, left = accelerated_share(steps), on_cpu(steps)
    if share is None or not left:
        return None
    names = ", ".join(f"{name} ({us / 1000:.2f} ms)" for name, us in list(left.items())[:4])
    return f"The accelerator has {share:.0%} of the time. On the CPU: {names}."
