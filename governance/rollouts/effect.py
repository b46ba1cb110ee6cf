"""A rollout's effect, read from the feedback and outcomes of the runs that it reached."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.utils import timezone
from pydantic import TypeAdapter

from governance.feedback.models import Feedback
from governance.rollouts.assignment import Arm
from governance.rollouts.comparison import Comparison, Metric, Verdict, compare, gravest
from governance.rollouts.models import Rollout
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
    return runs.filter(agent__in=first.agent_ids) if first and first.agent_ids else runs


def runs_in(rollout: Rollout, *arms: Arm) -> QuerySet[Run]:
    runs = _reached(rollout).alias(arm=KeyTextTransform(str(rollout.id), "arms"))
    return runs.filter(created_at__gte=rollout.created_at, arm__in=[arm.value for arm in arms])


def observation_count(rollout: Rollout) -> int:
    """Rises exactly when `measure` has something new to read."""
    return sum(
        records.filter(run__in=runs)[:MOST_PER_PHASE].count()
        for _, runs in _phases(rollout)
        for records in (Feedback.objects.all(), Outcome.objects.all())
    )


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
    phases, runs = list(rollout.phases.all()), runs_in(rollout, Arm.EXPOSED, Arm.CONTROL)
    ends = [*(phase.created_at for phase in phases[1:]), rollout.ended_at or timezone.now()]
    for phase, end in zip(phases, ends, strict=True):
        if phase.percent:
            yield phase.percent, runs.filter(created_at__gte=phase.created_at, created_at__lt=end)


def _observe(
    rollout: Rollout, runs: QuerySet[Run], percent: int, violates: Callable[[str], bool]
) -> Iterator[Timed]:
    order, most = ("created_at", MOST_PER_PHASE) if percent else ("-created_at", MOST_BEFORE)
    shared = ("created_at", "run__unit", KeyTextTransform(str(rollout.id), "run__arms"))

    def rows(records: QuerySet[Any], *columns: str) -> Any:
        return records.filter(run__in=runs).order_by(order, "id").values_list(*shared, *columns)[:most]

    for at, unit, arm, verdict in rows(Feedback.objects.all(), "verdict"):
        yield at, Metric.EDIT, Observation(unit, verdict == "edited", arm == Arm.EXPOSED, percent)
        yield at, Metric.APPROVAL, Observation(unit, verdict == "approved", arm == Arm.EXPOSED, percent)
    for at, unit, arm, status, output in rows(Outcome.objects.all(), "status", "output"):
        yield at, Metric.FAILURE, Observation(unit, status == "failed", arm == Arm.EXPOSED, percent)
        if output:
            yield at, Metric.VIOLATION, Observation(unit, violates(output), arm == Arm.EXPOSED, percent)
