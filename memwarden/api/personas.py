from uuid import UUID

from django.urls import path
from pydantic import BaseModel

from foundation.access.actors import EVERYONE, Actor
from governance.personas.document import PersonaDocument
from governance.personas.models import Persona
from memwarden.api.authored import routes_of
from memwarden.api.endpoint import Endpoint, operation
from memwarden.serving.inputs import ForAgent


class LivePersona(BaseModel):
    id: UUID
    version: int
    text: str
    document: PersonaDocument


class PersonaInForce(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: ForAgent) -> LivePersona:
        """The agent's live persona."""
        live = Persona.objects.get(agent=actor.agent_named(query.agent)).live_version()
        return LivePersona(id=live.id, version=live.number, text=live.text, document=live.parsed)


urlpatterns = [path("persona", PersonaInForce.as_view()), *routes_of(Persona)]
