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
    message_days: int = Field(
        0,
        ge=0,
        le=36500,
        title="Messages (days)",
        description="Messages are deleted this long after they were recorded, with their summaries. "
        "The memories drawn from them stay. 0 keeps them.",
    )
    memory_days: int = Field(
        0,
        ge=0,
        le=36500,
        title="Memories (days)",
        description="A memory that is not pinned is deleted this long after it was recorded or last said, "
        "and leaves topics and profiles. 0 keeps them.",
    )
    run_days: int = Field(
        0,
        ge=0,
        le=36500,
        title="Runs (days)",
        description="Runs are deleted after this long, with their queries and outcomes. "
        "0 keeps them as long as messages.",
    )
    feedback_days: int = Field(
        0,
        ge=0,
        le=36500,
        title="Feedback (days)",
        description="Feedback is deleted after this long, and rules lose its votes. 0 keeps it.",
    )
