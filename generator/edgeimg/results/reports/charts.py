"""The geometry of the page's charts. Positions and lengths are in percent of a chart's width."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from edgeimg.results.record import Run
from edgeimg.results.reports.outcome import BoardView, average_us

_ENGINES = ("npu", "gpu", "cpu")
_OTHER = "other"
_NAMED_OPERATORS = 4  # on each engine


class Segment(NamedTuple):
    engine: str
    label: str
    share: float
    start: float


class Bar(NamedTuple):
    run: Run
    engine: str
    length: float | None  # None where nothing was measured
    p95: float | None
    speed_up: float | None
    segments: list[Segment]


class ModelChart(NamedTuple):
    """One model on every board, on one scale that starts at zero."""

    model: str
    sha256: str
    end_us: float
    groups: list[tuple[BoardView, list[Bar]]]

    @property
    def engines(self) -> list[str]:
        drawn = {bar.engine for _, bars in self.groups for bar in bars if bar.length is not None}
        return [engine for engine in (*_ENGINES, _OTHER) if engine in drawn]

    @property
    def has_p95(self) -> bool:
        return any(bar.p95 for _, bars in self.groups for bar in bars)

    @property
    def profiled(self) -> list[tuple[BoardView, list[Bar]]]:
        kept = ((board, [bar for bar in bars if bar.segments]) for board, bars in self.groups)
        return [(board, bars) for board, bars in kept if bars]


def model_charts(boards: Sequence[BoardView]) -> list[ModelChart]:
    models = dict.fromkeys((run.model, run.sha256) for board in boards for run in board.record.runs)
    return [_chart(model, sha256, boards) for model, sha256 in models]


def _chart(model: str, sha256: str, boards: Sequence[BoardView]) -> ModelChart:
    def runs_on(board: BoardView) -> list[Run]:
        runs = (run for run in board.record.runs if (run.model, run.sha256) == (model, sha256))
        return sorted(runs, key=lambda run: average_us(run) or math.inf)

    found = [(board, runs) for board in boards if (runs := runs_on(board))]
    timed = [run for _, runs in found for run in runs if average_us(run)]
    end = _round_up(max((max(run.avg_us or 0, run.p95_us or 0) for run in timed), default=1))
    groups = [(board, [_bar(board, run, end) for run in runs]) for board, runs in found]
    return ModelChart(model, sha256, end, groups)


def _round_up(value: float) -> float:
    """The end of an axis, whose half is a round number too."""
    decade = 10.0 ** math.floor(math.log10(value))
    ends = (step * decade for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10, 12))
    return next(end for end in ends if end >= value)


def _bar(board: BoardView, run: Run, end_us: float) -> Bar:
    average = average_us(run)
    length = round(100 * average / end_us, 2) if average else None
    p95 = round(100 * run.p95_us / end_us, 2) if average and run.p95_us else None
    return Bar(run, _engine(run.engine), length, p95, board.speed_up(run), time_spent(run))


def _engine(name: str | None) -> str:
    return name if name and name in _ENGINES else _OTHER


def time_spent(run: Run) -> list[Segment]:
    """Split a run's time by operator if it has a profile, else by engine. The CPU comes last."""
    if not run.ok:
        return []
    parts = _by_operator(run) or _by_engine(run)
    segments, start = [], 0.0
    for engine, label, share in sorted(parts, key=lambda part: part[0] == "cpu"):
        segments.append(Segment(engine, label, share, round(100 * start, 2)))
        start += share
    return segments


def _by_operator(run: Run) -> list[tuple[str, str, float]]:
    total = sum(step.avg_us for step in run.steps)
    accelerator = _OTHER if run.engine == "cpu" else _engine(run.engine)
    shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for step in run.steps:
        if step.avg_us:
            shares[accelerator if step.accelerated else "cpu"][step.operator] += step.avg_us / total
    parts = []
    for engine, operators in shares.items():
        ranked = sorted(operators.items(), key=lambda item: -item[1])
        if len(rest := ranked[_NAMED_OPERATORS:]) > 1:
            lumped = (f"{len(rest)} other operators", sum(share for _, share in rest))
            ranked[_NAMED_OPERATORS:] = [lumped]
        parts += [(engine, label, share) for label, share in ranked]
    return parts


def _by_engine(run: Run) -> list[tuple[str, str, float]]:
    whole = max(sum(run.shares.values()), 1)  # a vendor's rounded shares may exceed it
    return [
        (_engine(name), "" if name in _ENGINES else name, share / whole)
        for name, share in run.shares.items()
        if share
    ]
