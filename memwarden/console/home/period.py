"""The days and the agent that Home is about."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Aggregate, Count, Q, QuerySet
from django.db.models.functions import TruncDate
from django.urls import reverse
from django.utils import formats, timezone
from django_stubs_ext import StrOrPromise

from foundation.tenants.models import Agent
from memwarden.console.shell.charts import Chart


@dataclass(frozen=True)
class Figure:
    label: StrOrPromise
    value: str
    note: StrOrPromise
    url: str
    tone: str = ""


@dataclass(frozen=True)
class Plot:
    title: StrOrPromise
    chart: Chart
    url: str


@dataclass(frozen=True)
class Period:
    length: int
    agent: Agent | None

    @cached_property
    def days(self) -> list[date]:
        return [timezone.localdate() - timedelta(days=ago) for ago in reversed(range(self.length))]

    @property
    def labels(self) -> list[str]:
        return [formats.date_format(day, "MONTH_DAY_FORMAT") for day in self.days]

    def whose(self, path: str = "agent") -> Q:
        return Q(**{path: self.agent}) if self.agent else Q()

    def rows(self, path: str = "agent") -> Q:
        """Filters rows down to the period, and to the agent at the end of `path`."""
        start = datetime.combine(self.days[0], time(), timezone.get_current_timezone())
        return Q(created_at__gte=start) & self.whose(path)

    def daily(self, rows: QuerySet[Any], by: str, total: Aggregate | None = None) -> dict[Any, list[int]]:
        """For each value of the column `by`, a count (or another total) for each day."""
        grouped = rows.order_by().values_list(by, TruncDate("created_at")).annotate(total=total or Count("*"))
        found = Counter({(name, day): value for name, day, value in grouped})
        return {name: [found[name, day] for day in self.days] for name in sorted({name for name, _ in found})}

    def link(self, url_name: str, by_id: str = "", **query: Any) -> str:
        """A page takes the agent's name; a list takes its id, under the lookup `by_id`."""
        if self.agent:
            query |= {f"{by_id}__id__exact": self.agent.id} if by_id else {"agent": self.agent.slug}
        return reverse(url_name, query=query)


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
