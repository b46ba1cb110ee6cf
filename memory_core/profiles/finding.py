"""Finding a subject's portrait and a team's doctrine, or else what the portrait waits for."""

from django.utils.translation import gettext as _

from foundation.spaces.models import Space
from foundation.spaces.scope import Scope, Subject, find_space
from foundation.tenants.models import Team
from memory_core.profiles.material import live_topics_of
from memory_core.profiles.models import Profile
from memory_core.profiles.sources import portrait_owner, team_as_subject
from memory_core.topics.material import durable_memories, unfiled_memories
from prompts_registry.models import Generation


def portrait_of(scope: Scope) -> Profile | None:
    return _in(find_space(portrait_owner(scope.agent), scope.subject), Profile.Kind.PORTRAIT)


def doctrine_of(team: Team) -> Profile | None:
    return _in(find_space(team, team_as_subject(team)), Profile.Kind.DOCTRINE)


def _in(space: Space | None, kind: str) -> Profile | None:
    return Profile.objects.filter(space=space, kind=kind).first() if space else None


def waiting_for(scope: Scope) -> str:
    """Why the subject has no live portrait."""
    space = find_space(scope.agent, scope.subject)
    if not space:
        return _("There is no profile yet: it waits for the subject's first messages.")
    homes = [space, find_space(portrait_owner(scope.agent), Subject.of(space))]
    attempts = Generation.objects.filter(
        space__in=filter(None, homes), stage__in=("l1", "l2", "l3"), trial=False
    )
    last = attempts.order_by("created_at").last()
    if last and last.error:
        return _("There is no profile yet: it waits for stage %(stage)s, which failed. %(error)s") % {
            "stage": last.stage,
            "error": last.error,
        }
    if not durable_memories(space).exists():
        return _("There is no profile yet: it waits for a lasting memory, such as a fact or a preference.")
    if unfiled_memories(space).exists() or not live_topics_of(Space.objects.filter(id=space.id)).exists():
        return _("There is no profile yet: it waits for the subject's memories to be filed into topics.")
    return _("There is no profile yet: it waits to be written from the subject's topics.")
