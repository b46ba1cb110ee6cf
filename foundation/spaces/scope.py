"""Whose memory a call is about, and the spaces that follow from it."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from foundation.audit.caching import until_next_change
from foundation.compiled import CompiledQuery, Slot
from foundation.errors import Conflict
from foundation.spaces.models import LIBRARY, Space
from foundation.spaces.triggers import ERASED_SQLSTATE
from foundation.tenants.models import Agent, Team


@dataclass(frozen=True, slots=True)
class Subject:
    name: str
    type: str = "user"

    @classmethod
    def account_of(cls, agent: Agent) -> "Subject":
        return cls(agent.slug, "account")

    @classmethod
    def of(cls, space: Space) -> "Subject":
        return cls(space.subject, space.subject_type)


THE_LIBRARY = Subject("", LIBRARY)


@dataclass(frozen=True, slots=True)
class Scope:
    agent: Agent
    subject: Subject
    scene: str = ""

    @property
    def tenant_id(self) -> UUID:
        return self.agent.tenant_id

    @property
    def is_own_account(self) -> bool:
        return self.subject == Subject.account_of(self.agent)


class SpaceErased(Conflict):
    def __init__(self) -> None:
        super().__init__(_("The subject was erased meanwhile."), field="subject")


def is_erasure(error: BaseException) -> bool:
    """Whether a write failed because its space has been erased, as seen by us or by the database."""
    return isinstance(error, SpaceErased) or getattr(error.__cause__, "sqlstate", None) == ERASED_SQLSTATE


_named = Q(subject_type=Slot("type"), subject=Slot("name"))
_of_agent = CompiledQuery(lambda: Space.objects.filter(_named, agent=Slot("owner")))
_of_team = CompiledQuery(lambda: Space.objects.filter(_named, team=Slot("owner")))
_locked = CompiledQuery(lambda: Space.objects.select_for_update(no_key=True).filter(id=Slot("id")))
_readable = CompiledQuery(
    lambda: Space.objects.filter(
        _named & (Q(agent__any=Slot("agents")) | Q(team=Slot("sharing_team")))
        | Q(subject_type=LIBRARY, subject="") & (Q(agent=Slot("agent")) | Q(team=Slot("team")))
    )
)


def find_space(owner: Agent | Team, subject: Subject) -> Space | None:
    query = _of_agent if isinstance(owner, Agent) else _of_team
    return next(iter(query(owner=owner.id, type=subject.type, name=subject.name)), None)


def ensure_space(owner: Agent | Team, subject: Subject) -> Space:
    while not (space := find_space(owner, subject)):
        new = Space(subject_type=subject.type, subject=subject.name)
        setattr(new, "agent" if isinstance(owner, Agent) else "team", owner)
        Space.objects.bulk_create([new], ignore_conflicts=True)
    return space


def lock_space(space_id: UUID) -> Space:
    """Writers of one space take turns; readers never wait. A job calls this again before it commits."""
    found: list[Space] = _locked(id=space_id)
    if not found:
        raise SpaceErased
    return found[0]


@until_next_change
def sharing_agent_ids(team_id: UUID) -> list[UUID]:
    """The agents that pool their memory in this team; none unless the team has opted in."""
    return list(Agent.objects.filter(team=team_id, team__shares_memory=True).values_list("id", flat=True))


def readable_spaces(scope: Scope) -> list[Space]:
    """The agent's space, its teammates' and the team's where they share, and the two libraries."""
    agent = scope.agent
    sharing = sharing_agent_ids(agent.team_id)
    return _readable(
        type=scope.subject.type,
        name=scope.subject.name,
        agents=sharing or [agent.id],
        sharing_team=agent.team_id if sharing else None,
        agent=agent.id,
        team=agent.team_id,
    )
