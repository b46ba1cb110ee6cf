"""Reading the verdicts and outcomes of runs. The watch does it for every rollout, so queries are compiled."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import F, Func, OuterRef, Q, QuerySet, Subquery, TextField, Value

from foundation.compiled import CompiledQuery, Slot
from foundation.spaces.models import spaces_being_erased
from governance.feedback.models import Feedback
from governance.runs.models import Outcome, Run

# Of verdicts, and of outcomes: the first so many of each phase, and the last so many before the first.
MOST_PER_PHASE, MOST_BEFORE = 10_000, 1_000

_COLUMNS: dict[Any, tuple[str, ...]] = {Feedback: ("verdict",), Outcome: ("status", "output")}
_kept = lru_cache(maxsize=512)


class Span(NamedTuple):
    """The runs that a rollout reached while one percentage held. 0% stands for the time before it."""

    reach: Q
    start: Any
    end: Any
    percent: int = 0

    def runs(self) -> QuerySet[Run]:
        return Run.objects.filter(self.reach, created_at__gte=self.start, created_at__lt=self.end)


def read_reports(model: Any, span: Span, rollout_id: UUID) -> list[Any]:
    """Rows of when it came, the run's unit and arm, and then the verdict, or the status and output."""
    reader = _reader(model, span.reach, is_before=not span.percent)
    return reader(start=span.start, end=span.end, rollout=str(rollout_id))


def count_reports(spans_of_each: Sequence[Sequence[Span]]) -> list[int]:
    """How many rows each one's spans would read. Time that several share is counted once."""
    edges: dict[Q, set[datetime]] = defaultdict(set)
    for span in chain(*spans_of_each):
        edges[span.reach] |= {span.start, span.end}
    so_far: dict[Q, list[dict[datetime, int]]] = defaultdict(list)
    for reach, unordered in edges.items():
        times = sorted(unordered)
        for model in _COLUMNS:
            counts = (len(_counter(model, reach)(start=start, end=end)) for start, end in pairwise(times))
            so_far[reach].append(dict(zip(times, accumulate(counts, initial=0), strict=True)))
    return [
        sum(min(by[span.end] - by[span.start], MOST_PER_PHASE) for span in spans for by in so_far[span.reach])
        for spans in spans_of_each
    ]


def _reports(model: Any, reach: Q) -> QuerySet[Any]:
    # Scoped through the runs. With stale statistics, the tenant's own index would be read again for each run.
    runs = Span(reach, Slot("start"), Slot("end")).runs()
    reports: QuerySet[Any] = model.across_tenants.filter(run__in=runs)
    return reports.exclude(space__in=spaces_being_erased())


@_kept
def _counter(model: Any, reach: Q) -> CompiledQuery:
    return CompiledQuery(lambda: _reports(model, reach).values_list(Value(1))[:MOST_PER_PHASE])


@_kept
def _reader(model: Any, reach: Q, *, is_before: bool) -> CompiledQuery:
    order, most = ("-created_at", MOST_BEFORE) if is_before else ("created_at", MOST_PER_PHASE)
    # A run's arms are slow to read where there are hundreds of rules. A subquery waits until after the limit.
    of_run = Func(F("arms"), Slot("rollout"), function="jsonb_extract_path_text", output_field=TextField())
    arm = (
        Value("")
        if is_before
        else Subquery(Run.across_tenants.filter(id=OuterRef("run")).values_list(of_run))
    )
    columns = ("created_at", "run__unit", arm, *_COLUMNS[model])
    return CompiledQuery(lambda: _reports(model, reach).order_by(order, "id").values_list(*columns)[:most])
