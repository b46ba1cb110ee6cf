from pydantic import Field

from governance.policies.sections.base import Section


class Retention(Section):
    """How long each layer is kept."""

    episode_days: int = Field(30, ge=1, le=3650, title="Episodes (days)")
