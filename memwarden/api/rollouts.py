from datetime import datetime
from uuid import UUID

from django.urls import path
from pydantic import BaseModel, ConfigDict, Field

from foundation.access.actors import PEOPLE, Actor
from governance.rollouts.comparison import Metric, Verdict
from governance.rollouts.effect import effect_of
from governance.rollouts.models import Rollout
from memwarden.api.endpoint import Endpoint, Page, Paged, operation


class Read(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class RolloutsQuery(Paged):
    target: UUID | None = Field(None, description="The id of a rule, say.")


class RolloutEntry(Read):
    id: UUID
    target_kind: str
    target_id: UUID
    version_id: UUID
    baseline_id: UUID | None
    percent: int
    agent_ids: list[UUID]
    created_at: datetime
    ended_at: datetime | None


class PhaseEntry(Read):
    percent: int
    agent_ids: list[UUID]
    created_at: datetime


class RateEntry(Read):
    value: float | None
    hits: int
    total: int
    units: int
    interval: tuple[float, float] | None = Field(
        description="95%; null where there are too few units to say."
    )


class ComparisonEntry(Read):
    metric: Metric
    verdict: Verdict
    p_worse: float
    exposed: RateEntry
    control: RateEntry
    before: RateEntry
    after: RateEntry


class RolloutAnswer(RolloutEntry):
    phases: list[PhaseEntry]
    verdict: Verdict
    measured_at: datetime
    metrics: list[ComparisonEntry]


class Rollouts(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: RolloutsQuery) -> Page[RolloutEntry]:
        """The rollouts of rules, personas and policies, newest first."""
        rows = Rollout.objects.filter(target_id=query.target) if query.target else Rollout.objects.all()
        return self.page(rows, query, RolloutEntry.model_validate)


class OneRollout(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, id: UUID) -> RolloutAnswer:
        """A rollout with its phases and its effect."""
        rollout = Rollout.objects.get(id=id)
        effect = effect_of(rollout)
        return RolloutAnswer(
            **dict(RolloutEntry.model_validate(rollout)),
            phases=list(map(PhaseEntry.model_validate, rollout.phases.all())),
            verdict=effect.verdict,
            measured_at=effect.as_of,
            metrics=list(map(ComparisonEntry.model_validate, effect.comparisons)),
        )


urlpatterns = [path("rollouts", Rollouts.as_view()), path("rollouts/<uuid:id>", OneRollout.as_view())]
