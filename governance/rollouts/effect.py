"""A rollout's effect, read from the feedback and outcomes of the runs that it reached."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import itemgetter
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.utils import timezone
from pydantic import TypeAdapter

from governance.feedback.models import Feedback
from governance.rollouts.assignment import Arm
from governance.rollouts.comparison import Comparison, Metric, Verdict, compare, gravest
from governance.rollouts.models import Phase, Rollout
from governance.rollouts.owners import OWNERS
from governance.rollouts.rates import Observation
from governance.runs.models import Outcome, Run

BEFORE = timedelta(days=30)
# Of verdicts, and of outcomes: the first so many of each phase, and the last so many before the first.
MOST_PER_PHASE, MOST_BEFORE = 10_000, 1_000
_MOST_MEASURED_ON_DEMAND = 200

COMPARISONS = TypeAdapter(list[Comparison])

Timed = tuple[datetime, Metric, Observation]


@dataclass(frozen=True)
class Effect:
    comparisons: list[Comparison]
    as_of: datetime

    @property
    def verdict(self) -> Verdict:
        return gravest(self.comparisons)


def version_of(rollout: Rollout) -> Any:
    return OWNERS[rollout.target_kind].versions._default_manager.filter(pk=rollout.version_id).first()


def runs_before(rollout: Rollout) -> QuerySet[Run]:
    """Those that it would have reached, in the month before anyone was exposed."""
    first = rollout.phases.filter(percent__gt=0).first()
    start = first.created_at if first else rollout.ended_at or timezone.now()
    runs = _reached(rollout).filter(created_at__gte=start - BEFORE, created_at__lt=start)
    return _of_its_agents(first, runs) if first else runs


def runs_in(rollout: Rollout, *arms: Arm) -> QuerySet[Run]:
    runs = _reached(rollout).alias(arm=KeyTextTransform(str(rollout.id), "arms"))
    return runs.filter(created_at__gte=rollout.created_at, arm__in=[arm.value for arm in arms])


def observation_count(rollout: Rollout) -> int:
    """Rises when `measure` has something new to read."""
    return sum(
        records.filter(run__in=runs)[:MOST_PER_PHASE].count()
        for _, runs in _phases(rollout)
        for records in (Feedback.objects.all(), Outcome.objects.all())
    )


def newest_observation() -> UUID | None:
    """The id of the tenant's latest verdict or outcome."""
    newest = (
        model.objects.order_by("-id").values_list("id", flat=True).first() for model in (Feedback, Outcome)
    )
    return max(filter(None, newest), default=None)


def effect_of(rollout: Rollout) -> Effect:
    """For showing. A small rollout is measured now; a large one answers from the watch's last look."""
    if rollout.looked_at and rollout.observed > _MOST_MEASURED_ON_DEMAND:
        return Effect(COMPARISONS.validate_python(rollout.comparisons), rollout.looked_at)
    return measure(rollout)


def measure(rollout: Rollout) -> Effect:
    version, now = version_of(rollout), timezone.now()
    violates = OWNERS[rollout.target_kind].yardstick(version) if version else bool
    before = list(_observe(rollout, runs_before(rollout), 0, violates))
    during = [
        seen for percent, runs in _phases(rollout) for seen in _observe(rollout, runs, percent, violates)
    ]
    during.sort(key=itemgetter(0))

    def only(metric: Metric, found: list[Timed]) -> list[Observation]:
        return [observation for _, of, observation in found if of is metric]

    return Effect([compare(metric, only(metric, during), only(metric, before)) for metric in Metric], now)


def _reached(rollout: Rollout) -> QuerySet[Run]:
    version = version_of(rollout)
    return Run.objects.filter(OWNERS[rollout.target_kind].reach(version)) if version else Run.objects.none()


def _phases(rollout: Rollout) -> Iterator[tuple[int, QuerySet[Run]]]:
    """Each percentage that has held, with the runs of both arms at that time."""
    phases, reached = list(rollout.phases.all()), _reached(rollout)
    ends = [*(phase.created_at for phase in phases[1:]), rollout.ended_at or timezone.now()]
    for phase, end in zip(phases, ends, strict=True):
        if phase.percent:
            runs = reached.filter(created_at__gte=phase.created_at, created_at__lt=end)
            yield phase.percent, _of_its_agents(phase, runs)


def _of_its_agents(phase: Phase, runs: QuerySet[Run]) -> QuerySet[Run]:
    """Told by the agent, since a run's arms are slow to read where there are hundreds of rules."""
    return runs.filter(agent__in=phase.agent_ids) if phase.agent_ids else runs


def _observe(
    rollout: Rollout, runs: QuerySet[Run], percent: int, violates: Callable[[str], bool]
) -> Iterator[Timed]:
    order, most = ("created_at", MOST_PER_PHASE) if percent else ("-created_at", MOST_BEFORE)
    shared = ("created_at", "run__unit", KeyTextTransform(str(rollout.id), "run__arms"))

    def rows(records: QuerySet[Any], *columns: str) -> Iterator[Any]:
        read = records.filter(id__in=records.filter(run__in=runs).order_by(order, "id").values("id")[:most])
        for at, unit, arm, *rest in read.order_by(order, "id").values_list(*shared, *columns):
            if not percent or arm in (Arm.EXPOSED, Arm.CONTROL):
                yield at, unit, arm == Arm.EXPOSED, *rest

    for at, unit, exposed, verdict in rows(Feedback.objects.all(), "verdict"):
        yield at, Metric.EDIT, Observation(unit, verdict == "edited", exposed, percent)
        yield at, Metric.APPROVAL, Observation(unit, verdict == "approved", exposed, percent)
    for at, unit, exposed, status, output in rows(Outcome.objects.all(), "status", "output"):
        yield at, Metric.FAILURE, Observation(unit, status == "failed", exposed, percent)
        if output:
            yield at, Metric.VIOLATION, Observation(unit, violates(output), exposed, percent)
