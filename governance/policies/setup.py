from foundation.access.actors import ADMINS, SYSTEM, Actor
from foundation.audit.log import change
from foundation.tenants.models import Agent, Team
from governance.authored.lifecycle import start_with_defaults
from governance.policies.models import Policy


def ensure_policy(actor: Actor, agent: Agent) -> Policy:
    with change(actor, ADMINS | SYSTEM):
        if not (policy := Policy.objects.filter(agent=agent).first()):
            start_with_defaults(actor, policy := Policy(agent=agent))
    return policy


def team_policy(team: Team) -> Policy:
    """Unsaved, and without versions, until someone drafts one."""
    return Policy.objects.filter(team=team).first() or Policy(team=team)
