import pytest

from governance.policies.sections.rules import RuleThresholds
from governance.rules.scoring import Tally, standing


def stands(*counts, single_subject=False, **thresholds):
    return standing(Tally(*counts), RuleThresholds(**thresholds), single_subject=single_subject)


@pytest.mark.parametrize(
    ("support", "oppose", "score"), [(0, 0, 0), (1, 0, 0.38), (4, 0, 0.71), (8, 2, 0.60)]
)
def test_the_score_is_the_one_sided_wilson_lower_bound(support, oppose, score):
    assert round(stands(support, oppose).score, 2) == score


def test_readiness_takes_the_score_three_drafts_and_two_people():
    assert stands(4, 0, 3, 2).ready
    assert stands(3, 0, 3, 2).votes_needed == 1
    assert stands(4, 0, 2, 2).drafts_needed == 1
    assert stands(4, 0, 4, 1).people_needed == 1
    assert stands(4, 0, 4, 1, single_subject=True).ready


@pytest.mark.parametrize("oppose", [0, 1, 7, 50_000])
def test_the_votes_needed_are_the_fewest_that_reach_the_score(oppose):
    needed = stands(1, oppose).votes_needed
    assert stands(needed, oppose).score < 0.66 <= stands(1 + needed, oppose).score


def test_one_vote_is_never_ready_under_any_policy():
    assert not stands(1, 0, 1, 1, single_subject=True, min_score=0, min_drafts=2).ready
