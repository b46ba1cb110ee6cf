"""A team's policy is a floor: an agent's can tighten it and never loosen it."""

from collections.abc import Callable
from typing import Any

from governance.policies.document import PolicyDocument


def _both(floor: list[str], own: list[str]) -> list[str]:
    return list(dict.fromkeys([*floor, *own]))


def _sooner(floor: int, own: int) -> int:
    """0 days means for ever."""
    return min(floor or own, own or floor)


# How the stricter of two values is found. Every other setting only tunes: there the agent's value holds,
# and the team's stands in where the agent has kept the default.
STRICTER: dict[str, Callable[[Any, Any], Any]] = {
    "conduct.instructions": _both,
    "conduct.forbidden_topics": _both,
    "conduct.forbidden_claims": _both,
    "conduct.actions_needing_approval": _both,
    "retention.episode_days": min,
    "retention.message_days": _sooner,
    "retention.memory_days": _sooner,
    "retention.run_days": _sooner,
    "retention.feedback_days": _sooner,
    "rules.confidence": max,
    "rules.min_score": max,
    "rules.min_drafts": max,
    "rules.min_people": max,
    "rules.min_people_for_subject": max,
    "rules.evidence_days": min,
    "rules.stale_days": min,
    "privacy.pseudonymise_contacts": max,
    "privacy.mask_chats": max,
}


def on_floor(own: PolicyDocument, floor: PolicyDocument) -> PolicyDocument:
    defaults, sections = PolicyDocument(), {}
    for name, section in own:
        values = {}
        for setting, value in section:
            teams = getattr(getattr(floor, name), setting)
            if stricter := STRICTER.get(f"{name}.{setting}"):
                values[setting] = stricter(teams, value)
            elif value == getattr(getattr(defaults, name), setting):
                values[setting] = teams
        sections[name] = section.model_copy(update=values)
    return own.model_copy(update=sections)
