"""A rollout's effect, read from the feedback and outcomes of the runs that it reached."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import itemgetter
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.utils import timezone
from pydantic import TypeAdapter

from governance.feedback.models import Feedback
from governance.rollouts.assignment import Arm
from governance.rollouts.comparison import Comparison, Metric, Verdict, compare, gravest
from governance.rollouts.models import Phase, Rollout
from governance.rollouts.owners import OWNERS
from governance.rollouts.rates import Observation
from governance.rollouts.reports import Span, count_reports, read_reports
from governance.runs.models import Outcome, Run

BEFORE = timedelta(days=30)
_MOST_MEASURED_ON_DEMAND = 200

COMPARISONS = TypeAdapter(list[Comparison])

Timed = tuple[datetime, Metric, Observation]


@dataclass(frozen=True)
class Effect:
    comparisons: list[Comparison]
    as_of: datetime
    # How many verdicts and outcomes of its phases were read.
    observed: int

    @property
    def verdict(self) -> Verdict:
        return gravest(self.comparisons)


def version_of(rollout: Rollout) -> Any:
    return _versions_of([rollout]).get(rollout.version_id)


def runs_before(rollout: Rollout) -> QuerySet[Run]:
    """Those that it would have reached, in the month before anyone was exposed."""
    reach = _reach(rollout, version_of(rollout))
    return _before(rollout, reach, _spans(rollout, reach, timezone.now())).runs()


def runs_in(rollout: Rollout, *arms: Arm) -> QuerySet[Run]:
    runs = Run.objects.filter(_reach(rollout, version_of(rollout)), created_at__gte=rollout.created_at)
    return runs.alias(arm=KeyTextTransform(str(rollout.id), "arms")).filter(arm__in=[a.value for a in arms])


def observation_counts(rollouts: Sequence[Rollout]) -> list[int]:
    """Each rises when `measure` has something new to read. Prefetch the phases."""
    versions, now = _versions_of(rollouts), timezone.now()
    return count_reports(
        [_spans(each, _reach(each, versions.get(each.version_id)), now) for each in rollouts]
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
        return Effect(COMPARISONS.validate_python(rollout.comparisons), rollout.looked_at, rollout.observed)
    return measure(rollout)


def measure(rollout: Rollout) -> Effect:
    version, now = version_of(rollout), timezone.now()
    violates = OWNERS[rollout.target_kind].yardstick(version) if version else bool
    reach = _reach(rollout, version)
    spans = _spans(rollout, reach, now)
    before: list[Timed] = []
    during: list[Timed] = []
    observed = 0
    for span in [_before(rollout, reach, spans), *spans]:
        verdicts, outcomes = (read_reports(model, span, rollout.id) for model in (Feedback, Outcome))
        (during if span.percent else before).extend(_observe(verdicts, outcomes, span.percent, violates))
        observed += len(verdicts) + len(outcomes) if span.percent else 0
    during.sort(key=itemgetter(0))

    def only(metric: Metric, found: list[Timed]) -> list[Observation]:
        return [observation for _, of, observation in found if of is metric]

    comparisons = [compare(metric, only(metric, during), only(metric, before)) for metric in Metric]
    return Effect(comparisons, now, observed)


def _versions_of(rollouts: Sequence[Rollout]) -> dict[UUID, Any]:
    ids, kinds = [each.version_id for each in rollouts], {each.target_kind for each in rollouts}
    found = (OWNERS[kind].versions._default_manager.filter(id__any=ids) for kind in kinds)
    return {version.pk: version for versions in found for version in versions}


def _reach(rollout: Rollout, version: Any) -> Q:
    return OWNERS[rollout.target_kind].reach(version) if version else Q(agent__any=[])


def _spans(rollout: Rollout, reach: Q, now: datetime) -> list[Span]:
    """Each percentage that has held, with the runs of both arms at that time."""
    phases = list(rollout.phases.all())
    ends = [*(phase.created_at for phase in phases[1:]), rollout.ended_at or now]
    return [
        Span(reach & _of_its_agents(phase), phase.created_at, max(phase.created_at, end), phase.percent)
        for phase, end in zip(phases, ends, strict=True)
        if phase.percent
    ]


def _before(rollout: Rollout, reach: Q, spans: list[Span]) -> Span:
    reach, end = (spans[0].reach, spans[0].start) if spans else (reach, rollout.ended_at or timezone.now())
    return Span(reach, end - BEFORE, end)


def _of_its_agents(phase: Phase) -> Q:
    """Told by the agent, since a run's arms are slow to read where there are hundreds of rules."""
    return Q(agent__any=phase.agent_ids) if phase.agent_ids else Q()


def _observe(
    verdicts: list[Any], outcomes: list[Any], percent: int, violates: Callable[[str], bool]
) -> Iterator[Timed]:
    def in_an_arm(rows: list[Any]) -> Iterator[Any]:
        for at, unit, arm, *rest in rows:
            if not percent or arm in (Arm.EXPOSED, Arm.CONTROL):
                yield at, unit, arm == Arm.EXPOSED, *rest

    for at, unit, exposed, verdict in in_an_arm(verdicts):
        yield at, Metric.EDIT, Observation(unit, verdict == "edited", exposed, percent)
        yield at, Metric.APPROVAL, Observation(unit, verdict == "approved", exposed, percent)
    for at, unit, exposed, status, output in in_an_arm(outcomes):
        yield at, Metric.FAILURE, Observation(unit, status == "failed", exposed, percent)
        if output:
            yield at, Metric.VIOLATION, Observation(unit, violates(output), exposed, percent)
