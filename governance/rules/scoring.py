"""From votes to a score, and from a score to readiness."""

from dataclasses import dataclass
from statistics import NormalDist

from governance.policies.sections.rules import RuleThresholds
from governance.rollouts.rates import wilson


@dataclass(frozen=True, slots=True)
class Tally:
    """`drafts` and `people` count the different ones among the supporting votes."""

    support: int = 0
    oppose: int = 0
    drafts: int = 0
    people: int = 0


@dataclass(frozen=True, slots=True)
class Standing:
    """A score, and how many more supporting votes, drafts and people readiness takes."""

    score: float
    votes_needed: int
    drafts_needed: int
    people_needed: int

    @property
    def ready(self) -> bool:
        return not (self.votes_needed or self.drafts_needed or self.people_needed)


def wilson_lower_bound(support: int, votes: int, confidence: float) -> float:
    if not support:
        return 0.0
    return wilson(support / votes, votes, NormalDist().inv_cdf(confidence))[0]


def standing(tally: Tally, thresholds: RuleThresholds, *, single_subject: bool) -> Standing:
    def score_with(more: int) -> float:
        support = tally.support + more
        return wilson_lower_bound(support, support + tally.oppose, thresholds.confidence)

    too_few, enough = -1, 0
    while score_with(enough) < thresholds.min_score:
        too_few, enough = enough, 2 * enough + 1
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (middle, enough) if score_with(middle) < thresholds.min_score else (too_few, middle)
    people = thresholds.min_people_for_subject if single_subject else thresholds.min_people
    return Standing(
        score=score_with(0),
        votes_needed=enough,
        drafts_needed=max(0, thresholds.min_drafts - tally.drafts),
        people_needed=max(0, people - tally.people),
    )
