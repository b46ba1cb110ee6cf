from pydantic import Field

from governance.policies.sections.base import Section


class MemorySettings(Section):
    """When conversations become memories."""

    after_turns: int = Field(
        5,
        ge=1,
        le=1000,
        title="Turns before extraction",
        description="A language model reads a subject's messages once they have written this many new ones.",
    )
    after_idle_minutes: int = Field(
        10,
        ge=1,
        le=1440,
        title="Idle minutes before extraction",
        description="Or once they have been silent this long. The built-in engine waits for neither.",
    )
    summarise_every: int = Field(
        10,
        ge=2,
        le=1000,
        title="Messages between summaries",
        description="A thread's summary is brought up to date after this many new messages.",
    )
