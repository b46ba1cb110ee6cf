from typing import Any

from pydantic import Field

from governance.policies.sections.base import Section


def share(default: int, title: str) -> Any:
    return Field(default, ge=0, le=100, title=title, description="Its share of the budget, in per cent.")


class Budgets(Section):
    """How a context's tokens are shared out. Room that one slot leaves flows to the others."""

    total: int = Field(
        6000, ge=100, le=1_000_000, title="Tokens", description="For a call that names no budget."
    )
    model_window: int = Field(
        128_000,
        ge=100,
        le=10_000_000,
        title="Model window",
        description="Input and output together never exceed it.",
    )
    output_reserve: int = Field(
        1000,
        ge=0,
        le=1_000_000,
        title="Output reserve",
        description="The part of the window kept for the reply.",
    )
    persona: int = share(20, "Persona")
    rules: int = share(25, "Rules")
    profile: int = share(15, "Profile")
    recent_turns: int = share(20, "Thread summary and recent turns")
    tool_results: int = share(8, "Tool results")
    memories: int = share(25, "Recalled memories and messages")
    documents: int = share(12, "Documents")
    episodes: int = share(5, "The agent's recent outputs")
