"""Who may decide on a version, and the record of what they decided. The owning app acts on it."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from foundation.access.actors import ADMINS, REVIEWERS, Actor
from foundation.errors import Forbidden, Invalid
from foundation.tenants.models import Membership
from foundation.versions import Head
from governance.reviews.models import Decision, Review, Risk

LONGEST_REASON = 2000


def bar_to_approval(actor: Actor, *, author_id: UUID | None, risk: str) -> str | None:
    """Why this actor may not approve such a version, or None if they may."""
    roles = ADMINS if risk == Risk.HIGH else REVIEWERS
    if actor.role not in REVIEWERS:
        return _("Only a reviewer or an admin approves.")
    if actor.role not in roles:
        return _("This is high-risk, so an admin must approve it.")
    others = Membership.objects.filter(role__in=roles, user__is_active=True).exclude(user=actor.user_id)
    if author_id == actor.user_id and others.exists():
        return _("You wrote this, so someone else must approve it.")
    return None


def decide(
    actor: Actor,
    version: Any,
    decision: Decision,
    *,
    risk: str,
    reason: str = "",
    space_id: UUID | None = None,
) -> Review:
    """Call inside `change`, with any `foundation.versions.Version`. The caller checks the step and audits."""
    reason = reason.replace("\0", "").strip()
    if decision == Decision.APPROVED and (
        bar := bar_to_approval(actor, author_id=version.author_id, risk=risk)
    ):
        raise Forbidden(bar)
    if decision in (Decision.REJECTED, Decision.RETIRED) and not reason:
        raise Invalid(_("Give a reason."), field="reason")
    if len(reason) > LONGEST_REASON:
        raise Invalid(_("Use %(most)d characters at most.") % {"most": LONGEST_REASON}, field="reason")
    return Review.objects.create(
        space_id=space_id,
        target_kind=version.head._meta.label_lower,
        target_id=version.head_id,
        version_id=version.id,
        number=version.number,
        risk=risk,
        author_id=version.author_id,
        decision=decision,
        reviewer_id=actor.user_id,
        reason=reason,
    )


def reviews_of(head: Head) -> QuerySet[Review]:
    """Oldest first."""
    return Review.objects.filter(target_id=head.pk).select_related("reviewer").order_by("created_at", "id")
