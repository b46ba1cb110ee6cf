"""Where a rule applies: one subject, an agent, a team or the tenant, and optionally one scene."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self
from uuid import UUID

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from foundation.tenants.models import Agent


class Level(models.TextChoices):
    SUBJECT = "subject", _("One subject")
    AGENT = "agent", _("The agent")
    TEAM = "team", _("The agent's team")
    TENANT = "tenant", _("Every agent")


def targets_of(agent: Agent) -> dict[Level, UUID]:
    """The ids under which rules for all of this agent's subjects are kept."""
    return {Level.AGENT: agent.id, Level.TEAM: agent.team_id, Level.TENANT: agent.tenant_id}


@dataclass(frozen=True)
class Reach:
    level: Level
    target_id: UUID
    scene: str = ""

    @classmethod
    def of(cls, owner: Agent | Space, scene: str = "") -> Self:
        return cls(Level.AGENT if isinstance(owner, Agent) else Level.SUBJECT, owner.id, scene)

    @cached_property
    def agents(self) -> list[Agent]:
        reached = {
            Level.SUBJECT: Q(id__in=Space.objects.filter(id=self.target_id).values("agent")),
            Level.AGENT: Q(id=self.target_id),
            Level.TEAM: Q(team=self.target_id),
            Level.TENANT: Q(),
        }
        return list(Agent.objects.filter(reached[self.level]).order_by("slug"))

    def rows(self, through: str = "") -> Q:
        """Filters runs or feedback down to those within it."""
        column = {
            Level.SUBJECT: "space",
            Level.AGENT: "agent",
            Level.TEAM: "agent__team",
            Level.TENANT: "agent__tenant",
        }[self.level]
        within = Q(**{through + column: self.target_id})
        return within & Q(**{f"{through}scene": self.scene}) if self.scene else within

    def overlapping(self) -> Q:
        """Filters rules down to those that could be served together with one of this reach."""
        targets = {target for agent in self.agents for target in targets_of(agent).values()}
        near = Q(current__target_id__in=targets | {self.target_id})
        if self.level != Level.SUBJECT:
            near |= Q(current__level=Level.SUBJECT, agent__in=self.agents)
        return near & Q(current__scene__in=["", self.scene]) if self.scene else near
