"""What a rollout did to each rate, and whether that is reason to stop it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import sqrt
from statistics import fmean, variance

from governance.rollouts.rates import FEWEST_UNITS, Observation, Rate, rate_of, wilson
from governance.rollouts.sequential import p_value

FALSE_STOP_RATE = 0.05
# The share of new observations that is worth another look. Only a split can prove harm.
GROWTH_IN_A_SPLIT, GROWTH_WITHOUT_CONTROL = 0.01, 0.1
# An arm smaller than this can hide a real harm from the test for good, so people are told of what it shows.
_AMPLE_UNITS = 30
_Z_99 = 2.576


class Metric(StrEnum):
    EDIT = "edit"
    APPROVAL = "approval"
    VIOLATION = "violation"
    FAILURE = "failure"


class Verdict(StrEnum):
    """From the gravest down."""

    WORSE = "worse"
    SUSPECT = "suspect"
    BETTER = "better"
    NO_DIFFERENCE = "no_difference"
    NO_CONTROL = "no_control"
    TOO_FEW = "too_few"


@dataclass(frozen=True)
class Comparison:
    metric: Metric
    exposed: Rate
    control: Rate
    before: Rate
    after: Rate
    p_worse: float
    verdict: Verdict


def compare(metric: Metric, during: Sequence[Observation], before: Sequence[Observation]) -> Comparison:
    """`during` holds both arms in order of arrival. Only times that had a control count towards the arms."""
    split = [seen for seen in during if seen.percent < 100]
    served, controls = [seen for seen in split if seen.exposed], [seen for seen in split if not seen.exposed]
    everyone = [seen for seen in during if seen.percent == 100]
    exposed, control = rate_of(served), rate_of(controls)

    p_worse, p_better = p_value(split), p_value([seen._replace(hit=not seen.hit) for seen in split])
    if metric is Metric.APPROVAL:
        p_worse, p_better = p_better, p_worse
    level = FALSE_STOP_RATE / len(Metric)
    units = min(exposed.units, control.units)

    if units >= FEWEST_UNITS and p_worse <= level:
        verdict = Verdict.WORSE
    elif _worse_than_before(metric, everyone, before or controls) or (
        units < _AMPLE_UNITS
        and (_worse_than_before(metric, served, before) or _worse_than_control(metric, served, controls))
    ):
        verdict = Verdict.SUSPECT
    elif units >= FEWEST_UNITS:
        verdict = Verdict.BETTER if p_better <= level else Verdict.NO_DIFFERENCE
    else:
        verdict = Verdict.NO_CONTROL if rate_of(everyone).units >= FEWEST_UNITS else Verdict.TOO_FEW
    return Comparison(metric, exposed, control, rate_of(before), rate_of(served + everyone), p_worse, verdict)


def gravest(comparisons: Sequence[Comparison]) -> Verdict:
    return min((comparison.verdict for comparison in comparisons), key=list(Verdict).index)


def _worse_than_before(metric: Metric, after: Sequence[Observation], before: Sequence[Observation]) -> bool:
    """Enough to ask a person, never enough to act. Known units are held to their own past."""
    units = {seen.unit for seen in after}
    own = [seen for seen in before if seen.unit in units]
    return _far_worse(metric, after, own if len(own) >= min(len(after), len(before)) / 4 else before)


def _worse_than_control(
    metric: Metric, served: Sequence[Observation], controls: Sequence[Observation]
) -> bool:
    """The gap must also stand out from how much units differ among themselves."""
    if not _far_worse(metric, served, controls):
        return False
    ours, theirs = _unit_rates(served), _unit_rates(controls)
    if min(len(ours), len(theirs)) < 2:
        return False
    error = sqrt(variance(ours) / len(ours) + variance(theirs) / len(theirs))
    return abs(fmean(ours) - fmean(theirs)) > _Z_99 * error


def _far_worse(metric: Metric, these: Sequence[Observation], those: Sequence[Observation]) -> bool:
    higher, lower = (those, these) if metric is Metric.APPROVAL else (these, those)
    # The watch looks after each of the first reports, and one early failure would be enough for an alert.
    is_enough = len(these) >= FEWEST_UNITS and bool(those)
    return is_enough and _loose_interval(higher)[0] > _loose_interval(lower)[1]


def _loose_interval(observations: Sequence[Observation]) -> tuple[float, float]:
    """Counts observations as if they were independent."""
    return wilson(fmean(seen.hit for seen in observations), len(observations), _Z_99)


def _unit_rates(observations: Sequence[Observation]) -> list[float]:
    hits = defaultdict(list)
    for seen in observations:
        hits[seen.unit].append(seen.hit)
    return [fmean(each) for each in hits.values()]
