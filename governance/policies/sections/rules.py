from typing import Literal

from pydantic import Field

from governance.policies.sections.base import Section


class RuleThresholds(Section):
    """When a candidate rule is ready for review, and when a live one comes back for it."""

    method: Literal["wilson_lower_bound"] = Field(
        "wilson_lower_bound",
        title="Scoring method",
        description="The score is the one-sided Wilson lower bound on the share of supporting votes.",
    )
    confidence: float = Field(
        0.9, ge=0.5, le=0.999, title="Confidence", description="Of that bound. Higher asks for more votes."
    )
    min_score: float = Field(
        0.66, ge=0, le=0.99, title="Lowest score", description="4 of 4 votes score 0.71; 8 of 10 score 0.60."
    )
    min_drafts: int = Field(
        3, ge=2, le=1000, title="Different drafts", description="The drafts on which a rule needs support."
    )
    min_people: int = Field(
        2, ge=1, le=100, title="Different people", description="The people whose support a rule needs."
    )
    min_people_for_subject: int = Field(
        1,
        ge=1,
        le=100,
        title="Different people, for one subject",
        description="The same, for a rule about a single subject.",
    )
    evidence_days: int = Field(
        180, ge=1, le=3650, title="Evidence counts for (days)", description="Older feedback has no vote."
    )
    stale_days: int = Field(
        180,
        ge=1,
        le=3650,
        title="Review again after (days)",
        description="An active rule with no new support and no decision for this long comes back for review.",
    )
