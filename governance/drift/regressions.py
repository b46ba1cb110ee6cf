"""The watch over open rollouts."""

from collections.abc import Iterator
from datetime import timedelta
from uuid import UUID

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import change
from foundation.tenants.models import Agent
from governance.drift.alerts import RUNS_SHOWN, raise_alert
from governance.drift.models import Alert
from governance.drift.style import Finding
from governance.rollouts.assignment import Arm
from governance.rollouts.comparison import GROWTH_IN_A_SPLIT, GROWTH_WITHOUT_CONTROL, Comparison, Verdict
from governance.rollouts.effect import (
    COMPARISONS,
    measure,
    newest_observation,
    observation_counts,
    runs_before,
    runs_in,
    version_of,
)
from governance.rollouts.models import Rollout
from governance.rollouts.owners import OWNERS
from governance.rollouts.wording import figures
from governance.runs.models import Run

# With no control, a change this long after the rollout is no longer laid at its door.
WATCHED_WITHOUT_CONTROL = timedelta(days=30)


def watched_rollouts() -> QuerySet[Rollout]:
    serving = Rollout.objects.filter(ended_at=None, percent__gt=0).alias(changed=Max("phases__created_at"))
    return serving.filter(Q(percent__lt=100) | Q(changed__gt=timezone.now() - WATCHED_WITHOUT_CONTROL))


def rollouts_with_news() -> Iterator[Rollout]:
    """Asks each nothing until the tenant has a new verdict or outcome."""
    newest = newest_observation()
    if newest and (asked := list(watched_rollouts().exclude(newest_seen=newest).prefetch_related("phases"))):
        for rollout, count in zip(asked, observation_counts(asked), strict=True):
            if _has_news(rollout, count):
                yield rollout
        with change(Actor.system(), SYSTEM):
            Rollout.objects.filter(id__any=[each.id for each in asked]).update(newest_seen=newest)


def _has_news(rollout: Rollout, count: int) -> bool:
    """The test keeps its peak, so a look that waits for more is late but misses nothing."""
    growth = GROWTH_IN_A_SPLIT if rollout.percent < 100 else GROWTH_WITHOUT_CONTROL
    return abs(count - rollout.observed) > rollout.observed * growth


def look_at(rollout: Rollout) -> None:
    """Stops what is proven worse, where its owner allows that. Alerts once on a suspicion, once on proof."""
    effect, actor = measure(rollout), Actor.system()
    still_open = Rollout.objects.filter(id=rollout.id, ended_at=None)
    comparisons = COMPARISONS.dump_python(effect.comparisons, mode="json")
    found = {"looked_at": effect.as_of, "observed": effect.observed, "comparisons": comparisons}
    if effect.verdict not in (Verdict.WORSE, Verdict.SUSPECT):
        still_open.update(**found)
        return
    with change(actor, SYSTEM):
        if still_open.update(**found):
            _report(actor, rollout, [each for each in effect.comparisons if each.verdict is effect.verdict])


def _report(actor: Actor, rollout: Rollout, moved: list[Comparison]) -> None:
    proven = moved[0].verdict is Verdict.WORSE
    if Alert.objects.filter(rollout=rollout, proven__gte=proven).exists():
        return
    stop = OWNERS[rollout.target_kind].stop if proven else None
    exposed = runs_in(rollout, Arm.EXPOSED)
    agents = list(Agent.objects.filter(id__in=exposed.values("agent"))[:2])
    raise_alert(
        actor,
        Alert.Kind.REGRESSION,
        [_finding(each) for each in moved],
        agent=agents[0] if len(agents) == 1 else None,
        rollout=rollout,
        before_run_ids=_latest(runs_in(rollout, Arm.CONTROL)) or _latest(runs_before(rollout)),
        after_run_ids=_latest(exposed),
        proven=proven,
        stopped=bool(stop),
    )
    if stop:
        stop(version_of(rollout), " ".join(map(figures, moved)))


def _finding(comparison: Comparison) -> Finding:
    if comparison.verdict is Verdict.WORSE:
        unserved, served = comparison.control, comparison.exposed
    else:
        unserved, served = (
            comparison.before if comparison.before.total else comparison.control,
            comparison.after,
        )
    return Finding(comparison.metric.value, unserved.value, served.value or 0.0)


def _latest(runs: QuerySet[Run]) -> list[UUID]:
    return list(runs.order_by("-created_at").values_list("id", flat=True)[:RUNS_SHOWN])
