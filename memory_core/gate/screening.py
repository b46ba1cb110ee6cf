"""The write gate: what is done to a text before it is stored, embedded or shown to a model."""

from typing import NamedTuple

from governance.policies.masking import mask
from governance.policies.sections.privacy import Privacy
from memory_core.gate.authority import accepts_authority, asks_for_authority
from memory_core.gate.cues import fold
from memory_core.gate.live_state import asks_for_live_state, has_live_fields, reports_live_state

_AGENTS_OWN_ROLES = frozenset({"system", "developer", "assistant"})


class Screened(NamedTuple):
    text: str
    authority_request: bool
    """It goes to a person as a high-risk candidate, and is never recalled."""
    thread_only: bool
    """It is not carried into other threads."""
    redactions: int


def screen(text: str, role: str, privacy: Privacy) -> Screened:
    text, redactions = mask(text, privacy)
    folded = fold(text)
    is_request = asks_for_authority(folded)
    thread_only = (
        is_request
        or reports_live_state(folded)
        or (role == "assistant" and accepts_authority(folded))
        or (role == "tool" and has_live_fields(folded))
    )
    # What the agent or its developer wrote is nobody's request.
    return Screened(text, is_request and role not in _AGENTS_OWN_ROLES, thread_only, redactions)


def is_answered_with_live_state(text: str, role: str) -> bool:
    """What the agent says next restates a tool's result, or gives a balance or an order's state."""
    return role == "tool" or (role == "user" and asks_for_live_state(fold(text)))
