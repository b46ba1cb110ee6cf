"""What a reviewer reads before deciding on a rule, and how well the thresholds serve."""

from typing import Literal
from uuid import UUID

from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import PEOPLE, Actor
from governance.policies.sections.rules import RuleThresholds
from governance.rules.calibration import Agreement, agreement, what_if
from governance.rules.models import Evidence, readable_rules
from governance.rules.neighbours import clashes_of, conflicts_of, merge_offers
from governance.rules.replay import Shadowing, replay, shadowing
from governance.rules.voting import votes_on
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.api.feedback import FeedbackAnswer
from memwarden.serving.inputs import ForAgent


class Vote(BaseModel):
    vote: Literal["support", "oppose"]
    basis: str
    feedback: FeedbackAnswer

    @classmethod
    def of(cls, evidence: Evidence) -> "Vote":
        vote: Literal["support", "oppose"] = "support" if evidence.supports else "oppose"
        return cls(vote=vote, basis=evidence.basis, feedback=FeedbackAnswer.of(evidence.feedback))


class RuleEvidence(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, id: UUID, query: Paged) -> Page[Vote]:
        """The votes that count towards the rule's score."""
        votes = votes_on(readable_rules().get(id=id))
        return self.page(votes.select_related("feedback__agent", "feedback__space"), query, Vote.of)


class ReplayAnswer(BaseModel):
    drafts: int
    flagged: int
    edited: int
    fixed: int = Field(description="Of those edited, how many lost the violation.")
    rejected: int
    approved: int
    examples: list[UUID] = Field(description="Feedback whose draft it would have flagged.")


class Briefing(BaseModel):
    replay: ReplayAnswer | None = Field(description="Null for a rule with no machine check.")
    shadow: Shadowing | None = Field(description="Outputs checked while it ran in shadow.")
    conflicts: list[UUID]
    merge_offers: list[UUID]
    policy_clashes: list[str]


class RuleReview(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, id: UUID) -> Briefing:
        """The replay over past feedback, and the rules and policy entries that bear on this rule."""
        rule = readable_rules().get(id=id)
        past = replay(rule)
        return Briefing(
            replay=past and ReplayAnswer(**vars(past) | {"examples": [item.id for item in past.examples]}),
            shadow=shadowing(rule),
            conflicts=[other.id for other in conflicts_of(rule)],
            merge_offers=[other.id for other in merge_offers(rule)],
            policy_clashes=clashes_of(rule),
        )


class CalibrationAnswer(BaseModel):
    thresholds: list[Agreement]


class Calibration(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: ForAgent) -> CalibrationAnswer:
        """Scores against reviewers' decisions, at each threshold."""
        return CalibrationAnswer(
            thresholds=agreement(actor.agent_named(query.agent) if query.agent else None)
        )


class Supposition(ForAgent):
    rules: RuleThresholds = Field(description="The `rules` section of a policy.")


class SupposedRule(BaseModel):
    id: UUID
    ready_now: bool
    ready: bool
    score: float


class Supposed(BaseModel):
    candidates: list[SupposedRule]


class WhatIf(Endpoint):
    @operation(PEOPLE, writes=False)
    def post(self, actor: Actor, body: Supposition) -> Supposed:
        """Today's candidates under other thresholds. Nothing is stored."""
        return Supposed(
            candidates=[
                SupposedRule(
                    id=each.rule.id, ready_now=each.rule.ready, ready=each.then.ready, score=each.then.score
                )
                for each in what_if(actor.agent_named(body.agent), body.rules)
            ]
        )


urlpatterns = [
    path("rules/calibration", Calibration.as_view()),
    path("rules/what-if", WhatIf.as_view()),
    path("rules/<uuid:id>/evidence", RuleEvidence.as_view()),
    path("rules/<uuid:id>/review", RuleReview.as_view()),
]
