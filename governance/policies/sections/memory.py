from pydantic import Field

from governance.policies.sections.base import Section


class MemorySettings(Section):
    """When conversations become memories."""

    after_turns: int = Field(5, ge=1, le=1000, title="Turns before extraction")
