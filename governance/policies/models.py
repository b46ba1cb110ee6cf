from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.tenants.models import Agent, Team
from governance.authored.models import Authored, AuthoredVersion
from governance.policies.document import PolicyDocument
from governance.reviews.models import Risk


class Policy(Authored):
    """An agent's own, or the floor that a team sets for its agents."""

    agent = models.OneToOneField(Agent, models.PROTECT, null=True, related_name="+", verbose_name=_("agent"))
    team = models.OneToOneField(Team, models.PROTECT, null=True, related_name="+", verbose_name=_("team"))

    kind = "policy"
    schema = PolicyDocument
    risk = Risk.HIGH

    class Meta:
        verbose_name = _("policy")
        verbose_name_plural = _("policies")
        constraints = [
            models.CheckConstraint(
                condition=Q(agent__isnull=True) ^ Q(team__isnull=True), name="policy_has_one_owner"
            )
        ]

    @property
    def owner(self) -> Agent | Team:
        return self.agent or self.team  # type: ignore[return-value]


class PolicyVersion(AuthoredVersion):
    head = models.ForeignKey(Policy, models.PROTECT, related_name="versions")
