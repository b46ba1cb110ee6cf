from uuid import UUID

from django.urls import path
from pydantic import BaseModel

from foundation.access.actors import EVERYONE, Actor
from governance.policies.document import PolicyDocument
from governance.policies.models import Policy, PolicyVersion
from governance.policies.serving import policy_in_force
from memwarden.api.authored import routes_of
from memwarden.api.endpoint import Endpoint, operation
from memwarden.serving.inputs import ForAgent


class LivePolicy(BaseModel):
    id: UUID
    version: int
    team_version: int | None
    text: str
    document: PolicyDocument


class PolicyInForce(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: ForAgent) -> LivePolicy:
        """The agent's live policy, with its team's floor applied."""
        served = policy_in_force(actor.agent_named(query.agent))
        versions = PolicyVersion.objects.in_bulk(served.version_ids)
        own, *floor = (versions[version_id] for version_id in served.version_ids)
        return LivePolicy(
            id=own.id,
            version=own.number,
            team_version=floor[0].number if floor else None,
            text=served.text,
            document=served.document,
        )


urlpatterns = [path("policy", PolicyInForce.as_view()), *routes_of(Policy)]
