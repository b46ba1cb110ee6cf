"""The profiles that a context carries."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import F, Q

from foundation.audit.caching import until_next_change
from foundation.compiled import CompiledQuery, Slot
from foundation.spaces.models import Space
from foundation.spaces.scope import Scope, sharing_agent_ids
from foundation.versions import IS_LIVE
from memory_core.profiles.models import Profile, ProfileVersion
from memory_core.profiles.sources import follows_doctrine


class ServedProfile(NamedTuple):
    version_id: UUID
    text: str


_live = CompiledQuery(
    lambda: (
        ProfileVersion.objects.filter(
            IS_LIVE,
            Q(head__space=Slot("space"), head__kind=Profile.Kind.PORTRAIT)
            | Q(head__space=Slot("doctrine"), head__kind=Profile.Kind.DOCTRINE),
        )
        .order_by(F("head__kind"))
        .values_list("id", "text")
    )
)


def profiles_for(scope: Scope, spaces: Sequence[Space]) -> list[ServedProfile]:
    """The team's doctrine, where the agent follows one, and then the subject's portrait."""
    agent = scope.agent
    owner = (None, agent.team_id) if sharing_agent_ids(agent.team_id) else (agent.id, None)
    home = next((s.id for s in spaces if (s.agent_id, s.team_id) == owner and not s.is_library), None)
    doctrine = _doctrine_space(agent.team_id) if follows_doctrine(agent) else None
    if not (home or doctrine):
        return []
    return [ServedProfile(*row) for row in _live(space=home, doctrine=doctrine)]


def profile_texts(version_ids: Iterable[UUID]) -> dict[UUID, str]:
    """Leaves out what has been forgotten or erased."""
    return dict(ProfileVersion.objects.filter(id__in=version_ids).exclude(text="").values_list("id", "text"))


@until_next_change
def _doctrine_space(team_id: UUID) -> UUID | None:
    """A doctrine has nothing to serve until its first approval, which is audited."""
    doctrines = Profile.objects.filter(space__team=team_id, kind=Profile.Kind.DOCTRINE)
    return doctrines.values_list("space", flat=True).first()
