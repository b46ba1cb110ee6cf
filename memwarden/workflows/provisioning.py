"""Making tenants, agents and people that work at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from foundation.access.actors import ADMINS, SYSTEM, Actor, Role
from foundation.access.keys import WEAKEST_FIRST, issue_key
from foundation.access.members import add_member, change_role
from foundation.audit.log import change
from foundation.errors import Conflict
from foundation.tenants.current import use_tenant
from foundation.tenants.models import Agent, Membership, Team, Tenant, User
from foundation.tenants.teams import add_agent, create_team
from foundation.validation import validate
from governance.personas.setup import ensure_persona
from governance.policies.setup import ensure_policy

DEFAULT_TEAM = "default"
FIRST_ADMIN = "admin"


@contextmanager
def operating(tenant: str) -> Iterator[Actor]:
    """One change by the operator, in a tenant that is created if it is missing."""
    validate(Tenant(slug=tenant))
    with transaction.atomic(), use_tenant(Tenant.objects.get_or_create(slug=tenant)[0].id):
        operator = Actor.system()
        with change(operator, SYSTEM):
            yield operator


def create_agent(actor: Actor, *, team: Team, slug: str, description: str = "") -> Agent:
    with change(actor, ADMINS | SYSTEM):
        agent = add_agent(actor, team=team, slug=slug, description=description)
        ensure_policy(actor, agent)
        ensure_persona(actor, agent)
    return agent


def ensure_agent(actor: Actor, *, slug: str, team: str | None = None) -> Agent:
    if agent := Agent.objects.filter(slug=slug).first():
        if team and agent.team.slug != team:
            raise Conflict(f"Agent {slug} is in team {agent.team}. Move it in the console.", field="team")
        return agent
    return create_agent(actor, team=ensure_team(actor, team or DEFAULT_TEAM), slug=slug)


def ensure_team(actor: Actor, slug: str) -> Team:
    return Team.objects.filter(slug=slug).first() or create_team(actor, slug=slug)


def agent_key(*, tenant: str, agent: str, team: str | None = None) -> str:
    with operating(tenant) as operator:
        return issue_key(operator, ensure_agent(operator, slug=agent, team=team), trusted_writer=True)[1]


def person_token(*, tenant: str, user: str, role: str) -> str:
    """A token may be weaker than its person's membership; asking for a stronger one raises the membership."""
    with operating(tenant) as operator:
        member = Membership.objects.filter(user__username=user).first()
        member = member or add_member(operator, username=user, role=Role(role))
        change_role(operator, member, max(Role(role), Role(member.role), key=WEAKEST_FIRST.index))
        return issue_key(operator, member, role=Role(role), trusted_writer=True)[1]


def first_admin(password: str, *, tenant: str) -> bool:
    """Lets `admin` sign in, unless that was done before."""
    known = User.objects.filter(username=FIRST_ADMIN).first()
    if known and known.has_usable_password():
        return False
    with operating(tenant) as operator:
        member = Membership.objects.filter(user__username=FIRST_ADMIN).first()
        user = (member or add_member(operator, username=FIRST_ADMIN, role=Role.ADMIN)).user
        user.set_password(password)
        user.save()
    return True
