from pydantic import Field

from governance.policies.sections.base import Section


class Retention(Section):
    """How long things are kept."""

    episode_days: int = Field(
        30,
        ge=1,
        le=3650,
        title="Episodes (days)",
        description="A memory of a passing event expires after this long.",
    )
