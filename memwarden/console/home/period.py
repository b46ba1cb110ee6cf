"""The days and the agent that Home is about, and the shape of one of its figures."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django import forms
from django.contrib.postgres.fields import ArrayField
from django.db.models import Aggregate, Count, DateTimeField, Func, IntegerField, Q, QuerySet, Value
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from foundation.tenants.models import Agent
from memwarden.console.shell.charts import Chart, Series, figure
from memwarden.console.shell.forms import Narrowing, agent_field

USUAL_DAYS = 30


@dataclass(frozen=True)
class Figure:
    """One value for the whole period, and the same day by day."""

    label: StrOrPromise
    value: str
    note: StrOrPromise
    url: str
    chart: Chart
    bars: bool = False
    tone: str = ""


@dataclass(frozen=True)
class Period:
    length: int
    agent: Agent | None

    @cached_property
    def days(self) -> list[date]:
        return [timezone.localdate() - timedelta(days=ago) for ago in reversed(range(self.length))]

    @cached_property
    def midnights(self) -> list[datetime]:
        """When each day starts, by the viewer's clock."""
        return [datetime.combine(day, time(), timezone.get_current_timezone()) for day in self.days]

    @cached_property
    def labels(self) -> list[str]:
        return [formats.date_format(day, str(_("M j"))) for day in self.days]

    def whose(self, path: str = "agent") -> Q:
        return Q(**{path: self.agent}) if self.agent else Q()

    def rows(self, path: str = "agent") -> Q:
        """Filters rows down to the period, and to the agent at the end of `path`."""
        return Q(created_at__gte=self.midnights[0]) & self.whose(path)

    def daily(self, rows: QuerySet[Any], by: Any, total: Aggregate | None = None) -> dict[Any, list[int]]:
        """For each value of the column or expression `by`, a count (or another total) for each day."""
        starts = Value(self.midnights, ArrayField(DateTimeField()))
        day = Func("created_at", starts, function="width_bucket", output_field=IntegerField())
        grouped = rows.order_by().values_list(by, day).annotate(total=total or Count("*"))
        found = Counter({(name, day - 1): value for name, day, value in grouped})
        names = sorted({name for name, _day in found})
        return {name: [found[name, day] for day in range(self.length)] for name in names}

    def by_day(self, dated: Iterable[tuple[datetime, Any]]) -> list[list[Any]]:
        days: list[list[Any]] = [[] for _day in self.days]
        for when, value in dated:
            days[bisect_right(self.midnights, when) - 1].append(value)
        return days

    def sums(self, *series: Sequence[int]) -> list[int]:
        return [sum(day) for day in zip([0] * self.length, *filter(None, series), strict=True)]

    def rate(
        self, label: str, parts: Sequence[int], wholes: Sequence[int], note: str, url: str, *beside: Series
    ) -> Figure:
        """`note` names the `part` and the `whole`."""
        part, whole = sum(parts), sum(wholes)
        chart = Chart(self.labels, [Series(label, weekly_shares(parts, wholes)), *beside], percent=True)
        value = figure(share(part, whole), percent=True)
        return Figure(label, value, note % {"part": part, "whole": whole}, url, chart)

    def total(
        self, label: str, daily: dict[Any, list[int]], note: str, url: str, *, tone: str = ""
    ) -> Figure:
        """`daily` has a stack of bars for each name. The tone holds only if there is anything."""
        chart = Chart(self.labels, [Series(name, values) for name, values in daily.items()])
        count = sum(map(sum, daily.values()))
        return Figure(label, figure(count), note, url, chart, bars=True, tone=tone if count else "")

    def page(self, url_name: str, **query: Any) -> str:
        """A page of ours takes the agent's name and the first day."""
        whose = {"agent": self.agent.slug} if self.agent else {}
        return reverse(url_name, query=query | whose | {"since": self.days[0]})

    def same_for(self, url_name: str) -> str:
        """For a page that has a `PeriodFilter`."""
        whose = {"agent": self.agent.slug} if self.agent else {}
        return reverse(url_name, query=whose | ({} if self.length == USUAL_DAYS else {"days": self.length}))

    def listing(self, model: Any, path: str = "agent", **query: Any) -> str:
        """A list takes lookups."""
        whose = {f"{path}__id__exact": self.agent.id} if self.agent else {}
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"
        return reverse(name, query=query | whose | {"created_at__gte": self.midnights[0]})


class PeriodFilter(Narrowing):
    agent = agent_field(required=False)
    days = forms.TypedChoiceField(
        label=_("Period"),
        required=False,
        coerce=int,
        choices=[("", _("Last 30 days")), ("7", _("Last 7 days")), ("90", _("Last 90 days"))],
    )

    def period(self) -> Period:
        return Period(self.chosen("days") or USUAL_DAYS, self.chosen("agent"))


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def shares(parts: Sequence[int], wholes: Sequence[int]) -> list[float | None]:
    return [share(part, whole) for part, whole in zip(parts, wholes, strict=True)]


def weekly_shares(parts: Sequence[int], wholes: Sequence[int]) -> list[float | None]:
    """Each day with the six before it: one day alone has too few for a rate to mean much."""
    weeks = [slice(max(0, day - 6), day + 1) for day in range(len(wholes))]
    return [share(sum(parts[week]), sum(wholes[week])) for week in weeks]
