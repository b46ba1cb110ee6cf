from django.db import models
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import SpaceRecord, space_key
from foundation.spaces.personal import PersonalText
from foundation.tenants.models import User


class Risk(models.TextChoices):
    LOW = "low", _("Low")
    HIGH = "high", _("High")


class Decision(models.TextChoices):
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")
    RETIRED = "retired", _("Retired")
    REOPENED = "reopened", _("Reopened")


class Review(SpaceRecord):
    """One decision on one version. It has a space where its reason may speak of that subject."""

    space = space_key(null=True)
    target_kind = models.CharField(max_length=64)
    target_id = models.UUIDField(db_index=True)
    version_id = models.UUIDField()
    number = models.PositiveIntegerField(_("version"))
    risk = models.CharField(_("risk"), max_length=8, choices=Risk)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    decision = models.CharField(_("decision"), max_length=16, choices=Decision)
    # None where the system decided, which it never does to approve.
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    reason = PersonalText(_("reason"), blank=True)

    not_personal = ("target_kind",)
    outlives_erasure = True

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=~models.Q(decision="approved", reviewer=None), name="only_a_person_approves"
            )
        ]
