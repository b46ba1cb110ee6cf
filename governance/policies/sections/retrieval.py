from pydantic import Field

from governance.policies.sections.base import Section


class Retrieval(Section):
    """How much is considered for a context."""

    most_recalled: int = Field(
        60, ge=0, le=500, title="Items considered", description="The best matches that may enter a context."
    )
    most_recent_turns: int = Field(
        40,
        ge=0,
        le=100,
        title="Recent turns",
        description="The thread's last messages that may enter a context.",
    )
    excerpt_tokens: int = Field(
        110,
        ge=20,
        le=10_000,
        title="Excerpt length",
        description="A longer recalled message is cut to its best sentences.",
    )
    most_episodes: int = Field(
        5,
        ge=0,
        le=50,
        title="Recent outputs",
        description="Shown to the agent, so that it does not repeat itself.",
    )
    episode_hours: int = Field(
        168,
        ge=1,
        le=8760,
        title="Recent outputs expire after (hours)",
        description="Older outputs are not shown.",
    )
