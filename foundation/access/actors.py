"""Who is acting, and what their role lets them do."""

from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from foundation.errors import Forbidden, Invalid, NotFound
from foundation.logs import note_tenant
from foundation.tenants.current import NoTenant, Row, current_tenant_id
from foundation.tenants.models import Agent, Membership


class Role(StrEnum):
    ADMIN = "admin"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"
    AGENT = "agent"
    SYSTEM = "system"  # Jobs and the operator's commands. It has no right that a function does not name.


ADMINS = frozenset({Role.ADMIN})
REVIEWERS = ADMINS | {Role.REVIEWER}
PEOPLE = REVIEWERS | {Role.AUDITOR}
WRITERS = REVIEWERS | {Role.AGENT}
EVERYONE = PEOPLE | {Role.AGENT}
SYSTEM = frozenset({Role.SYSTEM})


@dataclass(frozen=True, slots=True)
class Actor:
    tenant_id: UUID
    role: Role
    user_id: UUID | None = None
    agent: Agent | None = None
    key_id: UUID | None = None
    read_only: bool = False
    trusted_writer: bool = False
    # The head of the tenant's audit chain when the key was checked, which saves asking for it again.
    audit_head: str | None = None

    @classmethod
    def system(cls) -> "Actor":
        return cls(current_tenant_id(), Role.SYSTEM, trusted_writer=True)

    @classmethod
    def of(cls, member: Membership) -> "Actor":
        note_tenant(member.tenant_id)
        return cls(member.tenant_id, Role(member.role), user_id=member.user_id, trusted_writer=True)

    def require(self, roles: frozenset[Role]) -> None:
        if self.tenant_id != current_tenant_id():
            raise NoTenant("The actor belongs to another tenant than the open one.")
        if self.role not in roles:
            raise Forbidden(_("The %(role)s role may not do this.") % {"role": self.role})

    def require_write(self, roles: frozenset[Role]) -> None:
        self.require(roles)
        if self.read_only:
            raise Forbidden(_("This key is read-only."))

    def own(self, rows: QuerySet[Row], agent_field: str = "agent") -> QuerySet[Row]:
        """An agent sees its own rows only; a person sees the tenant's."""
        return rows.filter(**{agent_field: self.agent}) if self.agent else rows

    def agent_named(self, slug: str | None) -> Agent:
        """An agent is always itself; a person says which agent they mean."""
        if self.agent:
            if slug and slug != self.agent.slug:
                raise Forbidden(_("An agent's key acts for that agent only."), field="agent")
            return self.agent
        if not slug:
            raise Invalid(_("Name the agent."), field="agent")
        if agent := Agent.objects.filter(slug=slug).first():
            return agent
        raise NotFound(_("There is no such agent."), field="agent")
