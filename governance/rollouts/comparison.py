"""What a rollout did to each rate, and whether that is reason to stop it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from governance.rollouts.rates import FEWEST_UNITS, Observation, Rate, rate_of, wilson
from governance.rollouts.sequential import p_value

FALSE_STOP_RATE = 0.05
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
    exposed = rate_of([seen for seen in split if seen.exposed])
    control = rate_of([seen for seen in split if not seen.exposed])
    earlier, after = rate_of(before), rate_of([seen for seen in during if seen.exposed])
    everyone = rate_of([seen for seen in during if seen.percent == 100])

    p_worse, p_better = p_value(split), p_value([seen._replace(hit=not seen.hit) for seen in split])
    if metric is Metric.APPROVAL:
        p_worse, p_better = p_better, p_worse
    level = FALSE_STOP_RATE / len(Metric)
    units = min(exposed.units, control.units)

    if units >= FEWEST_UNITS and p_worse <= level:
        verdict = Verdict.WORSE
    elif _looks_worse(metric, everyone, earlier if earlier.total else control) or (
        units < _AMPLE_UNITS and _looks_worse(metric, exposed, control if control.total else earlier)
    ):
        verdict = Verdict.SUSPECT
    elif units >= FEWEST_UNITS:
        verdict = Verdict.BETTER if p_better <= level else Verdict.NO_DIFFERENCE
    else:
        verdict = Verdict.NO_CONTROL if everyone.units >= FEWEST_UNITS else Verdict.TOO_FEW
    return Comparison(metric, exposed, control, earlier, after, p_worse, verdict)


def gravest(comparisons: Sequence[Comparison]) -> Verdict:
    return min((comparison.verdict for comparison in comparisons), key=list(Verdict).index)


def _looks_worse(metric: Metric, rate: Rate, reference: Rate) -> bool:
    """Counts observations as if they were independent: enough to ask a person, never enough to act."""
    higher, lower = (reference, rate) if metric is Metric.APPROVAL else (rate, reference)
    if higher.value is None or lower.value is None:
        return False
    return wilson(higher.value, higher.total, _Z_99)[0] > wilson(lower.value, lower.total, _Z_99)[1]
