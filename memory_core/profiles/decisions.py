"""What people decide about a profile: bringing an old version back, and reviewing a doctrine."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from foundation.access.actors import REVIEWERS, Actor
from foundation.audit.log import audit, change
from foundation.errors import Conflict
from foundation.spaces.scope import lock_space
from governance.reviews.decisions import decide
from governance.reviews.models import Decision, Risk
from memory_core.profiles.models import Profile, ProfileVersion
from prompts_registry.lineage import derive


def waiting_doctrines() -> QuerySet[Profile]:
    undecided = Q(basis__isnull=False) & (Q(live=None) | ~Q(live=F("basis")))
    return Profile.objects.filter(undecided, kind=Profile.Kind.DOCTRINE).select_related("space__team")


def roll_back_profile(actor: Actor, profile: Profile, *, version: int, to: int) -> ProfileVersion:
    """`version` is the latest that the person saw. A doctrine then waits for review again."""
    with _deciding(actor, profile, version):
        old = profile.version(to)
        if to in profile.withdrawn:
            raise Conflict(_("That version rests on something that has since been withdrawn."), field="to")
        restored: ProfileVersion = profile.roll_back(
            to, publish=not profile.is_doctrine, space=profile.space, based_on=to, author_id=actor.user_id
        )
        profile.basis = restored.number
        derive(profile.space, {restored.ref: [old.ref]})
        audit(actor, "profile.rolled_back", profile, agent=profile.space.agent, version=profile.latest, to=to)
    return restored


def review_doctrine(actor: Actor, profile: Profile, *, version: int, approve: bool, reason: str = "") -> None:
    """After a rejection, the next draft starts from what is live and from topics that change after now."""
    with _deciding(actor, profile, version):
        if not (profile.is_doctrine and profile.basis == version and profile.awaits_review):
            raise Conflict(_("This version is not waiting for review."), field="version")
        decision = Decision.APPROVED if approve else Decision.REJECTED
        decide(
            actor, profile.version(version), decision, risk=Risk.LOW, reason=reason, space_id=profile.space_id
        )
        profile.live = profile.basis = version if approve else profile.live
        audit(actor, f"doctrine.{decision}", profile, version=version)


@contextmanager
def _deciding(actor: Actor, profile: Profile, version: int) -> Iterator[None]:
    with change(actor, REVIEWERS):
        lock_space(profile.space_id)
        profile.refresh_from_db()
        profile.expect(version)
        yield
        profile.epoch += 1
        profile.save()
