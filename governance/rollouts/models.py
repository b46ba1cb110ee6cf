from uuid import UUID

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.tenants.models import TenantRecord, User
from governance.rollouts.assignment import Arm, arm


class Rollout(TenantRecord):
    """One version on its way to being served. `percent` and `agent_ids` repeat its last phase."""

    target_kind = models.CharField(max_length=64)
    target_id = models.UUIDField(db_index=True)
    version_id = models.UUIDField()
    # What the control is served; None for nothing.
    baseline_id = models.UUIDField(null=True)
    percent = models.PositiveSmallIntegerField(_("percentage"))
    # Empty for every agent that the target reaches.
    agent_ids = ArrayField(models.UUIDField(), default=list)
    ended_at = models.DateTimeField(null=True)
    # The watch's last look: when, how many verdicts and outcomes it read, and what it found.
    looked_at = models.DateTimeField(null=True)
    observed = models.PositiveIntegerField(default=0)
    comparisons = models.JSONField(default=list)
    # The tenant's latest verdict or outcome when the watch last asked for news.
    newest_seen = models.UUIDField(null=True)

    not_personal = ("target_kind", "comparisons")

    class Meta:
        verbose_name = _("rollout")
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "target_id"], condition=Q(ended_at=None), name="one_open_rollout"
            ),
            models.CheckConstraint(condition=Q(percent__lte=100), name="rollout_is_a_percentage"),
        ]

    def arm_of(self, agent_id: UUID, unit: UUID) -> Arm:
        """An agent that is left out stays in shadow: no draw put it there, so it is no control."""
        if self.agent_ids and agent_id not in self.agent_ids:
            return Arm.SHADOW
        return arm(self.id, unit, self.percent)


class Phase(TenantRecord):
    rollout = models.ForeignKey(Rollout, models.PROTECT, related_name="phases")
    percent = models.PositiveSmallIntegerField(_("percentage"))
    agent_ids = ArrayField(models.UUIDField(), default=list)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    class Meta:
        ordering = ["created_at", "id"]
        triggers = [pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete)]
