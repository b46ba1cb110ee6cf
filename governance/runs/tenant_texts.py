"""The texts in a run that are the tenant's rather than the subject's: policy, persona and rules."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from governance.personas.serving import persona_of
from governance.policies.serving import policy_of
from governance.rules.serving import rule_texts


def tenant_texts(
    policy_ids: Sequence[UUID], persona_id: UUID | None, rule_ids: Iterable[UUID]
) -> dict[UUID, str]:
    """By the id that a manifest gives each. A run that came in a subject's export names no policy here."""
    texts = rule_texts(rule_ids)
    if policy_ids:
        texts[policy_ids[0]] = policy_of(policy_ids).text
    if persona_id:
        texts[persona_id] = persona_of(persona_id).text
    return texts
