"""What counts as a regression, and how often the rule for noise is wrong."""

import math
import random

import pytest

from edgeimg.checks import Check
from edgeimg.results.baseline import compare_to_baseline, margin_us
from edgeimg.results.record import Problem
from helpers import REPOSITORY
from result_builder import board, cpu, fallback, npu, result

TRIALS = 500


def judged(old_boards, new_boards, **options):
    comparison = compare_to_baseline([result(*new_boards)], result(*old_boards), **options)
    return [change.status for change in comparison.changes], comparison.outcome.passed


@pytest.mark.parametrize(
    ("old", "new", "status", "passed"),
    [
        (npu(), npu(1049.0), "same", True),
        (npu(), npu(1051.0), "slower", False),
        (npu(), npu(900.0), "faster", True),
        (npu(std_us=100.0), npu(1150.0, std_us=100.0), "same", True),
        (npu(std_us=100.0, count=5000), npu(1150.0, std_us=100.0, count=5000), "slower", False),
        (npu(std_us=None, count=None), npu(1060.0, std_us=None, count=0), "slower", False),
        (npu(), npu(1200.0, std_us=5000.0), "slower", False),
        (npu(std_us=5000.0), npu(1600.0, std_us=5000.0), "slower", False),
        (npu(), fallback(route="ethos-u65"), "broken", False),
        (npu(), cpu(10.0, route="ethos-u65"), "moved", False),
        (npu(), npu(engine="gpu"), "moved", False),
        (npu(), npu(engine=None), "moved", False),
        (npu(engine=None), npu(engine="cpu"), "moved", False),
        (npu(), npu(placement="partial"), "moved", False),
        (npu(nodes_delegated=9), npu(nodes_delegated=8), "moved", False),
        (npu(placement="partial"), npu(), "same", True),
        (npu(), npu(None), "not comparable", False),
        (npu(0.0), npu(), "not comparable", False),
        (npu(program="/2.16/tool"), npu(program="/2.18/tool"), "same", True),
        (fallback(), fallback(), "still failing", True),
        (fallback(route="ethos-u65"), npu(), "fixed", True),
    ],
)
def test_what_became_of_a_run(old, new, status, passed):
    assert judged([board(old, cpu())], [board(new, cpu())]) == ([status, "same"], passed)


@pytest.mark.parametrize(
    ("old", "new", "status", "passed"),
    [
        ("pass", "pass", "same", True),
        ("pass", "fail", "broken", False),
        ("pass", "unknown", "broken", False),
        ("pass", "skip", "broken", False),
        ("pass", None, "missing", False),
        ("skip", "fail", "broken", False),
        (None, "fail", "broken", False),
        (None, "pass", "new", True),
        ("fail", "fail", "still failing", True),
        ("fail", "pass", "fixed", True),
    ],
)
def test_what_became_of_a_check(old, new, status, passed):
    def with_check(state):
        return [board(npu(), checks=(Check("device", state, ""),) if state else ())]

    assert judged(with_check(old), with_check(new)) == ([status, "same"], passed)


@pytest.mark.parametrize(
    "other",
    [
        board(npu(), machine="imx95-evk"),
        board(npu(model="faces")),
        board(npu(route="vx")),
        board(npu(threads=2)),
    ],
)
def test_each_part_of_the_key_must_match(other):
    statuses, passed = judged([board(npu())], [other])
    assert (sorted(statuses), passed) == (["missing", "new"], False)


@pytest.mark.parametrize("boards", [[], [board()], [board(fallback())]])
def test_nothing_to_compare_does_not_pass(boards):
    outcome = compare_to_baseline([result(*boards)], result(*boards)).outcome
    assert outcome.passed is False
    assert "nothing matches" in outcome.summary


@pytest.mark.parametrize("fault", [{"errors": (Problem("Dropped."),)}, {"passed": False}])
def test_a_board_that_newly_fails_does_not_pass(fault):
    assert judged([board(npu())], [board(npu(), **fault)]) == (["broken", "same"], False)


@pytest.mark.parametrize(
    ("condition", "changed"),
    [
        ("model", lambda us: board(npu(us, sha256="cd" * 32))),
        ("program", lambda us: board(npu(us, program="python3"))),
        ("governors", lambda us: board(npu(us), governors={"policy0": "powersave"})),
        ("governors", lambda us: board(npu(us), performance=True)),
    ],
)
def test_other_conditions_are_not_comparable_unless_allowed(condition, changed):
    old = [board(npu())]
    (change,) = compare_to_baseline([result(changed(1000.0))], result(*old)).changes
    assert (change.status, change.fails) == ("not comparable", True)
    assert f"--allow-changed {condition}" in change.detail
    assert judged(old, [changed(1000.0)], allow_changed=[condition]) == (["same"], True)
    assert judged(old, [changed(2000.0)], allow_changed=[condition]) == (["slower"], False)


def test_several_boards_of_one_machine():
    fast, slow = board(npu(), host="a"), board(npu(2000.0), host="b")
    assert judged([fast, slow], [slow, fast]) == (["same", "same"], True)
    assert judged([fast], [board(npu(), host="new")]) == (["same"], True)
    assert judged([fast], [fast, slow]) == (["same", "slower"], False)
    assert judged([fast, slow], [fast]) == (["same", "missing"], False)
    assert judged([fast, slow], [fast, board(host="b")]) == (["same", "missing"], False)


def test_repeats_match_in_order_and_results_may_be_split_over_files():
    twice = [board(npu(), npu(2000.0))]
    assert judged(twice, twice) == (["same", "same"], True)
    assert judged([board(npu(), cpu())], [board(npu()), board(cpu())]) == (["same", "same"], True)


def simulated(generator, mean, spread, correlation, count):
    """Each inference keeps a part of the last one's deviation, and each run drifts by 1%."""
    level, deviation, times = mean * generator.gauss(1, 0.01), generator.gauss(0, spread), []
    fresh = spread * math.sqrt(1 - correlation**2)
    for _ in range(count):
        deviation = correlation * deviation + generator.gauss(0, fresh)
        times.append(level * (1 + deviation))
    average = sum(times) / count
    std = math.sqrt(sum((time - average) ** 2 for time in times) / count)
    return npu(average, std_us=std, count=count)


def alarm_rates(slowdown, *noise):
    """Of the rule, and of a one-sided t-test at 5%."""
    generator, by_rule, by_t_test = random.Random(1), 0, 0
    for _ in range(TRIALS):
        old, new = (simulated(generator, mean, *noise) for mean in (1000, 1000 * (1 + slowdown)))
        gap = new.avg_us - old.avg_us
        by_rule += gap > margin_us(old, new)
        by_t_test += gap > 1.66 * math.hypot(old.std_us, new.std_us) / math.sqrt(old.count)
    return by_rule / TRIALS, by_t_test / TRIALS


@pytest.mark.parametrize(
    ("noise", "caught"),
    [
        ((0.01, 0.5, 50), 0.1),
        ((0.05, 0.0, 50), 0.25),
        ((0.05, 0.9, 50), 0.25),
        ((0.1, 0.9, 50), 0.5),
        ((0.1, 0.9, 300), 0.25),
    ],
)
def test_false_alarms_and_misses_are_those_of_the_manual(noise, caught):
    false_alarms, of_t_test = alarm_rates(0, *noise)
    misses = {slowdown: 1 - alarm_rates(slowdown, *noise)[0] for slowdown in {0.1, 0.25, caught}}
    assert false_alarms <= 0.03
    assert of_t_test > 0.1
    assert misses[caught] <= 0.08
    rates = " | ".join(
        f"{rate:.1%}" for rate in (false_alarms, of_t_test, misses[0.1], misses[0.25])
    )
    row = f"| {noise[0]:.0%} | {noise[1]} | {noise[2]} | {rates} |"
    assert row in (REPOSITORY / "docs/reports.md").read_text(), row
