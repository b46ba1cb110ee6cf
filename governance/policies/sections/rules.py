from pydantic import Field

from governance.policies.sections.base import Section


class RuleThresholds(Section):
    """When a candidate rule is ready for review."""

    min_score: float = Field(0.66, ge=0, le=1, title="Lowest score")
