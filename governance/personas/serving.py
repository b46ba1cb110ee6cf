"""The persona that a context carries. None of this queries once it is warm."""

from dataclasses import dataclass, field
from uuid import UUID

from foundation.audit.caching import until_next_change
from foundation.tenants.models import Agent
from governance.authored.assignment import Offer
from governance.personas.models import Persona, PersonaVersion


@dataclass(frozen=True, slots=True)
class ServedPersona:
    version_id: UUID
    text: str
    arms: dict[str, str] = field(default_factory=dict)


def persona_for(agent: Agent, unit: UUID) -> ServedPersona:
    version_id, arms = _offer(agent.id).version_for(agent.id, unit)
    assert version_id, "An agent's persona is live from its first version."
    return ServedPersona(version_id, persona_of(version_id).text, arms)


@until_next_change
def persona_of(version_id: UUID) -> ServedPersona:
    version = PersonaVersion.objects.select_related("head").get(id=version_id)
    return ServedPersona(version_id, version.parsed.render())


@until_next_change
def _offer(agent_id: UUID) -> Offer:
    return Offer.of(Persona.objects.get(agent=agent_id))
