"""The policy that holds for an agent, with its team's floor. None of this queries once it is warm."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import F, Q

from foundation.audit.caching import until_next_change
from foundation.tenants.models import Agent
from governance.authored.assignment import Offer
from governance.policies.document import PolicyDocument
from governance.policies.floor import on_floor
from governance.policies.models import Policy, PolicyVersion


@dataclass(frozen=True, slots=True)
class ServedPolicy:
    version_ids: list[UUID]
    """The agent's version, then the team's if it has one."""
    document: PolicyDocument
    text: str
    arms: dict[str, str] = field(default_factory=dict)


def policy_in_force(agent: Agent) -> ServedPolicy:
    return policy_of(offer.live_id for offer in _offers(agent.id) if offer.live_id)


def policy_for(agent: Agent, unit: UUID) -> ServedPolicy:
    version_ids: list[UUID] = []
    arms: dict[str, str] = {}
    for offer in _offers(agent.id):
        version_id, arm = offer.version_for(agent.id, unit)
        version_ids += [version_id] if version_id else []
        arms |= arm
    served = policy_of(version_ids)
    return ServedPolicy(served.version_ids, served.document, served.text, arms)


def policy_of(version_ids: Iterable[UUID]) -> ServedPolicy:
    return _combined(tuple(version_ids))


@until_next_change
def _combined(version_ids: tuple[UUID, ...]) -> ServedPolicy:
    versions = PolicyVersion.objects.select_related("head").in_bulk(version_ids)
    own, *floor = (versions[version_id].parsed for version_id in version_ids)
    document = on_floor(own, floor[0]) if floor else own
    return ServedPolicy(list(version_ids), document, document.render())


@until_next_change
def _offers(agent_id: UUID) -> list[Offer]:
    policies = Policy.objects.filter(Q(agent=agent_id) | Q(team__agents=agent_id)).distinct()
    return [Offer.of(policy) for policy in policies.order_by(F("team").asc(nulls_first=True))]
