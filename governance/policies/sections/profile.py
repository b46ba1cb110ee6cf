from typing import Literal

from pydantic import Field

from governance.policies.sections.base import Section


class ProfileSettings(Section):
    """When the profile is refreshed, and what is written beside it."""

    mode: Literal["chat", "code"] = Field(
        "chat",
        title="Mode",
        description="In code mode the team's operating doctrine is written too, and served once approved.",
    )
    after_memories: int = Field(
        20,
        ge=1,
        le=10000,
        title="New memories before a refresh",
        description="A refresh changes the system message, so frequent ones cost a provider's prompt cache.",
    )
    after_minutes: int = Field(
        60,
        ge=1,
        le=43200,
        title="Minutes before a refresh",
        description="The longest that a changed topic waits to reach the profile.",
    )
