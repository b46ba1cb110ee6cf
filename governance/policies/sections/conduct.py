from pydantic import Field

from governance.policies.sections.base import Section


class Conduct(Section):
    """What the agent may say and do."""

    forbidden_topics: list[str] = Field(
        [], title="Forbidden topics", description="Never discussed or recalled."
    )
    forbidden_claims: list[str] = Field([], title="Forbidden claims", description="Never stated.")
    actions_needing_approval: list[str] = Field([], title="Actions that need approval")
