"""A rollout's effect, read from the feedback and outcomes of the runs that it reached."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.db.models import QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.utils import timezone

from governance.rollouts.assignment import Arm
from governance.rollouts.comparison import Comparison, Metric, Verdict, compare, gravest
from governance.rollouts.models import Rollout
from governance.rollouts.owners import OWNERS
from governance.rollouts.rates import Observation
from governance.runs.models import Outcome, Run

BEFORE = timedelta(days=30)
# Of verdicts, and of outcomes: the first so many of the rollout, and the last so many before it.
MOST_DURING, MOST_BEFORE = 20_000, 2_000

Observations = dict[Metric, list[Observation]]


@dataclass(frozen=True)
class Effect:
    rollout: Rollout
    comparisons: list[Comparison]

    @property
    def verdict(self) -> Verdict:
        return gravest(self.comparisons)


def version_of(rollout: Rollout) -> Any:
    return OWNERS[rollout.target_kind].versions._default_manager.filter(pk=rollout.version_id).first()


def runs_of(rollout: Rollout) -> tuple[QuerySet[Run], QuerySet[Run]]:
    """The runs before anyone was exposed, and those since that fell in either arm."""
    version = version_of(rollout)
    if version is None:
        return Run.objects.none(), Run.objects.none()
    reached = Run.objects.filter(OWNERS[rollout.target_kind].reach(version))
    first = rollout.phases.filter(percent__gt=0).first()
    start = first.created_at if first else rollout.ended_at or timezone.now()
    before = reached.filter(created_at__gte=start - BEFORE, created_at__lt=start)
    during = reached.alias(arm=KeyTextTransform(str(rollout.id), "arms")).filter(
        created_at__range=(start, rollout.ended_at or timezone.now()), arm__in=[Arm.EXPOSED, Arm.CONTROL]
    )
    return before.filter(agent__in=rollout.agent_ids) if rollout.agent_ids else before, during


def effect_of(rollout: Rollout) -> Effect:
    version = version_of(rollout)
    violates = OWNERS[rollout.target_kind].yardstick(version) if version else bool
    earlier, later = runs_of(rollout)
    before = _observe(rollout, earlier, violates, "-created_at", MOST_BEFORE)
    during = _observe(rollout, later, violates, "created_at", MOST_DURING)
    return Effect(rollout, [compare(metric, during[metric], before[metric]) for metric in Metric])


def _observe(
    rollout: Rollout, runs: QuerySet[Run], violates: Callable[[str], bool], order: str, most: int
) -> Observations:
    phases = list(rollout.phases.exclude(percent=0))
    starts = [phase.created_at for phase in phases]
    found: Observations = {metric: [] for metric in Metric}

    def rows(records: QuerySet[Any], *columns: str) -> Any:
        arm = KeyTextTransform(str(rollout.id), "run__arms")
        ordered = records.filter(run__in=runs).order_by(order, "id")
        return ordered.values_list("run__unit", "run__created_at", arm, *columns)[:most].iterator()

    def note(unit: Any, at: Any, arm: str | None, hits: dict[Metric, bool]) -> None:
        place = bisect_right(starts, at)
        percent = phases[place - 1].percent if place else 0
        for metric, hit in hits.items():
            found[metric].append(Observation(unit, hit, arm == Arm.EXPOSED, percent))

    for unit, at, arm, verdict in rows(apps.get_model("feedback.Feedback").objects.all(), "verdict"):
        note(unit, at, arm, {Metric.EDIT: verdict == "edited", Metric.APPROVAL: verdict == "approved"})
    for unit, at, arm, status, output in rows(Outcome.objects.all(), "status", "output"):
        judged = {Metric.VIOLATION: violates(output)} if output else {}
        note(unit, at, arm, {Metric.FAILURE: status == Outcome.Status.FAILED} | judged)
    return found
