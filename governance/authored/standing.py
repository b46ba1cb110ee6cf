"""Where each version of a persona or a policy stands. It follows from the reviews and rollouts."""

from collections.abc import Sequence
from typing import TypeVar

from django.db import models
from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _

from governance.authored.models import Authored, AuthoredVersion
from governance.reviews.models import Decision, Review
from governance.rollouts.models import Rollout

V = TypeVar("V", bound=AuthoredVersion)


class Standing(models.TextChoices):
    DRAFT = "draft", _("Waiting for approval")
    SHADOW = "shadow", _("In shadow")
    SPLIT = "split", _("In a split")
    LIVE = "live", _("Live")
    EARLIER = "earlier", _("Was live")
    REJECTED = "rejected", _("Rejected")
    WITHDRAWN = "withdrawn", _("Withdrawn")
    SUPERSEDED = "superseded", _("Replaced by a later draft")

    @property
    def is_current(self) -> bool:
        return self in (Standing.DRAFT, Standing.SHADOW, Standing.SPLIT, Standing.LIVE)


def standings(head: Authored, versions: Sequence[AuthoredVersion]) -> list[Standing]:
    ids = [version.id for version in versions]
    rollouts = {
        each.version_id: each for each in Rollout.objects.filter(target_id=head.id, version_id__in=ids)
    }
    rejections = Review.objects.filter(target_id=head.id, decision=Decision.REJECTED)
    rejected = set(rejections.values_list("version_id", flat=True))

    def standing(version: AuthoredVersion) -> Standing:
        if version.number == head.live:
            return Standing.LIVE
        if rollout := rollouts.get(version.id):
            if not rollout.ended_at:
                return Standing.SPLIT if rollout.percent else Standing.SHADOW
            return (
                Standing.EARLIER if rollout.percent == 100 and not rollout.agent_ids else Standing.WITHDRAWN
            )
        if version.restores or (version.number == 1 and head.agent):
            return Standing.EARLIER
        if version.id in rejected:
            return Standing.REJECTED
        return Standing.DRAFT if version.number == head.latest else Standing.SUPERSEDED

    return [standing(version) for version in versions]


def standing_of(version: AuthoredVersion) -> Standing:
    return standings(version.head, [version])[0]


def waiting_drafts(model: type[V]) -> QuerySet[V]:
    """For `PersonaVersion` or `PolicyVersion`: the drafts that someone has to decide on, oldest first."""
    latest = model.objects.filter(number=F("head__latest"))
    undecided = latest.exclude(
        id__in=Review.objects.filter(target_id=models.OuterRef("head")).values("version_id")
    )
    unserved = undecided.filter(models.Q(head__live=None) | models.Q(head__live__lt=F("number")))
    return unserved.select_related("head__agent", "author").order_by("created_at")
