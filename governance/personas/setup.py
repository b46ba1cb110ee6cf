from foundation.access.actors import ADMINS, SYSTEM, Actor
from foundation.audit.log import change
from foundation.tenants.models import Agent
from governance.authored.lifecycle import start_with_defaults
from governance.personas.models import Persona


def ensure_persona(actor: Actor, agent: Agent) -> Persona:
    with change(actor, ADMINS | SYSTEM):
        if not (persona := Persona.objects.filter(agent=agent).first()):
            start_with_defaults(actor, persona := Persona(agent=agent))
    return persona
