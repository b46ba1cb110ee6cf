from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from foundation.tenants.models import Agent, TenantRecord


class Erasure(TenantRecord):
    """The receipt for an erasure. It does not say whom it was about."""

    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", verbose_name=_("agent"))
    space_ids = ArrayField(models.UUIDField())
    held_by_other_agents = models.BooleanField(_("other agents still hold some"))
    counts = models.JSONField(default=dict)
    finished_at = models.DateTimeField(_("finished"), null=True)

    not_personal = ("counts",)

    class Meta:
        verbose_name = _("erasure")
        verbose_name_plural = _("erasures")

    def __str__(self) -> str:
        return f"{self.created_at:%Y-%m-%d %H:%M:%S}"
