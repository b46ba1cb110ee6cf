from itertools import product
from math import prod
from uuid import UUID

import pytest

from benchmarks.rollouts import Scenario, simulate, verdict_of
from governance.rollouts.assignment import Arm, arm
from governance.rollouts.comparison import Metric, Verdict, compare
from governance.rollouts.rates import Observation, rate_of
from governance.rollouts.sequential import p_value


def runs(count, rate, *, exposed, percent=50):
    """One observation a unit, with hits spread evenly."""
    return [
        Observation((exposed, percent, n), int((n + 1) * rate) > int(n * rate), exposed, percent)
        for n in range(count)
    ]


def split(count, served, control):
    pairs = zip(runs(count, served, exposed=True), runs(count, control, exposed=False), strict=True)
    return [seen for pair in pairs for seen in pair]


def exposed_units(rollout, percent):
    return {n for n in range(2000) if arm(UUID(int=rollout), UUID(int=n), percent) is Arm.EXPOSED}


def test_raising_the_percentage_only_adds_units():
    none, tenth, half, everyone = (exposed_units(1, percent) for percent in (0, 10, 50, 100))
    assert set() == none < tenth < half < everyone == set(range(2000))
    assert len(tenth) == pytest.approx(200, abs=40)
    assert len(half) == pytest.approx(1000, abs=70)


def test_two_rollouts_draw_independently():
    assert len(exposed_units(1, 50) & exposed_units(2, 50)) == pytest.approx(500, abs=60)


def test_independent_observations_get_the_wilson_interval():
    assert rate_of(runs(100, 0.2, exposed=True)).interval == pytest.approx((0.133, 0.289), abs=0.002)


def test_repeats_by_the_same_units_do_not_narrow_the_interval():
    once = runs(20, 0.5, exposed=True)
    assert rate_of(once * 50).interval == pytest.approx(rate_of(once).interval)


def test_nine_units_are_too_few_to_say_however_much_they_report():
    rate = rate_of(runs(9, 0.5, exposed=True) * 100)
    assert (rate.total, rate.units, rate.interval) == (900, 9, None)


def test_over_every_possible_draw_the_p_value_is_small_no_more_often_than_it_says():
    level = 0.8
    chances = {10: 0.3, 40: 0.4, 90: 0.3}  # A draw below 30, below 70, and above.
    alarms = 0
    for draws in product(chances, repeat=7):
        seen = [
            Observation(unit, unit % 2 == 0, draw < percent, percent)
            for percent in [30] * 8 + [70] * 8
            for unit, draw in enumerate(draws)
        ]
        alarms += prod(map(chances.get, draws)) * (p_value(seen) <= level)
    assert 0 < alarms <= level


def test_a_later_look_never_takes_evidence_back():
    seen = simulate(Scenario(60, 1500, (20, 60), harm=0.3), seed=1)[Metric.EDIT]
    looks = [p_value(seen[:count]) for count in range(500, 2001, 100)]
    assert looks[-1] < 0.5
    assert looks == pytest.approx(sorted(looks, reverse=True))


@pytest.mark.parametrize(
    ("metric", "served", "control", "verdict"),
    [
        (Metric.EDIT, 0.5, 0.2, Verdict.WORSE),
        (Metric.EDIT, 0.2, 0.5, Verdict.BETTER),
        (Metric.APPROVAL, 0.2, 0.5, Verdict.WORSE),
        (Metric.FAILURE, 0.2, 0.2, Verdict.NO_DIFFERENCE),
    ],
)
def test_the_verdict_knows_which_way_is_worse(metric, served, control, verdict):
    assert compare(metric, split(150, served, control), []).verdict is verdict


def test_one_loud_subject_cannot_get_a_rollout_stopped():
    loud = [Observation("loud", True, True, 50)] * 2000
    assert compare(Metric.EDIT, split(40, 0.2, 0.2) + loud, []).verdict is Verdict.NO_DIFFERENCE


def test_a_plain_harm_among_few_subjects_is_only_suspect():
    assert compare(Metric.EDIT, split(4, 1, 0) * 50, []).verdict is Verdict.SUSPECT


def test_without_a_control_a_rise_is_only_suspect():
    before = runs(300, 0.2, exposed=False, percent=0)
    assert compare(Metric.EDIT, runs(300, 0.6, exposed=True, percent=100), before).verdict is Verdict.SUSPECT
    assert (
        compare(Metric.EDIT, runs(300, 0.2, exposed=True, percent=100), before).verdict is Verdict.NO_CONTROL
    )


def test_unequal_subjects_are_seldom_stopped_for_nothing():
    assert sum(verdict_of(Scenario(30, 500), seed) is Verdict.WORSE for seed in range(40)) <= 2


def test_an_edit_rate_that_rises_from_20_to_35_is_caught_within_1000_verdicts():
    assert sum(verdict_of(Scenario(None, harm=0.15), seed) is Verdict.WORSE for seed in range(20)) >= 18


def test_a_few_early_failures_raise_no_suspicion():
    before = runs(500, 0.02, exposed=False, percent=0)
    verdicts = [
        compare(Metric.FAILURE, runs(n, 1, exposed=True, percent=100), before).verdict for n in (9, 10)
    ]
    assert verdicts == [Verdict.TOO_FEW, Verdict.SUSPECT]
