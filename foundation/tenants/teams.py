"""Creating and changing teams and agents. A new agent also needs what `workflows.provisioning` gives it."""

from django.dispatch import Signal
from django.utils.translation import gettext as _

from foundation.access.actors import ADMINS, SYSTEM, Actor
from foundation.audit.log import audit, change
from foundation.errors import Conflict
from foundation.tenants.models import Agent, Team
from foundation.validation import validate

# Sent with `team`, inside the change, when the agents that pool their memory in it may have changed.
sharing_changed = Signal()


def create_team(actor: Actor, *, slug: str, shares_memory: bool = False) -> Team:
    with change(actor, ADMINS | SYSTEM):
        team = Team(slug=slug, shares_memory=shares_memory)
        _save_new(team)
        audit(actor, "team.created", team, shares_memory=shares_memory)
    return team


def set_sharing(actor: Actor, team: Team, *, shares_memory: bool) -> None:
    with change(actor, ADMINS | SYSTEM):
        team.refresh_from_db()
        if team.shares_memory != shares_memory:
            team.shares_memory = shares_memory
            team.save()
            audit(actor, "team.sharing_changed", team, shares_memory=shares_memory)
            sharing_changed.send(Team, team=team)


def add_agent(actor: Actor, *, team: Team, slug: str, description: str = "") -> Agent:
    with change(actor, ADMINS | SYSTEM):
        agent = Agent(team=team, slug=slug, description=description)
        _save_new(agent)
        audit(actor, "agent.created", agent, agent=agent, team=team.id)
    return agent


def update_agent(actor: Actor, agent: Agent, *, team: Team, description: str) -> None:
    """The name stays: callers, and the agent's own account, are known by it."""
    with change(actor, ADMINS | SYSTEM):
        agent.refresh_from_db()
        former = agent.team
        agent.team, agent.description = team, description
        validate(agent)
        agent.save()
        audit(actor, "agent.changed", agent, agent=agent, team=team.id)
        if former != team:
            sharing_changed.send(Team, team=former)
            sharing_changed.send(Team, team=team)


def _save_new(row: Team | Agent) -> None:
    validate(row)
    if type(row).objects.filter(slug=row.slug).exists():
        raise Conflict(_("This name is taken."), field="slug")
    row.save()
