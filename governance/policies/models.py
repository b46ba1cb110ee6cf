from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.tenants.models import Agent, Team
from foundation.versions import IS_LIVE
from governance.authored.models import Authored, AuthoredVersion
from governance.policies.document import PolicyDocument
from governance.policies.floor import on_floor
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

    def in_force(self, document: PolicyDocument) -> PolicyDocument:
        floors = PolicyVersion.objects.filter(IS_LIVE).select_related("head")
        floor = floors.filter(head__team=self.agent.team_id).first() if self.agent else None
        return on_floor(document, floor.parsed) if floor else document


class PolicyVersion(AuthoredVersion):
    head = models.ForeignKey(Policy, models.PROTECT, related_name="versions")
