from pydantic import Field

from governance.policies.sections.base import Section


class ProfileSettings(Section):
    """When topics and the profile are refreshed."""

    after_memories: int = Field(20, ge=1, le=10000, title="New memories before a refresh")
