"""Home's figures on what contexts carried. They read the latest runs only, so their cost has a ceiling."""

from collections import Counter
from typing import Any

from django.db.models import OuterRef, Subquery, Sum
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from foundation.tenants.models import Agent
from governance.feedback.models import Feedback, Verdict
from governance.runs.models import Run
from memory_core.memories.models import Memory
from memory_core.summaries.models import Summary
from memory_core.threads.models import Message
from memwarden.console.home.governing import rate
from memwarden.console.home.period import Figure, Period, Plot, share
from memwarden.console.runs.snapshot import SLOTS
from memwarden.console.shell.charts import Chart, Series, figure

LATEST_RUNS = 300
LATEST_SUMMARIES = 20
MOST_AGENTS_APART = 8


def recall(period: Period) -> tuple[list[Figure], list[tuple[Any, int]]]:
    """The figures, and the tokens that an average context spends on each slot."""
    newest = Run.objects.filter(period.rows()).order_by("-created_at" if period.agent else "-id")
    runs = list(newest.values_list("id", "slot_tokens", "cut_count", "served_ids", named=True)[:LATEST_RUNS])
    recalling = [
        run.id for run in runs if run.slot_tokens.get("memories") or run.slot_tokens.get("documents")
    ]
    verdicts = list(Feedback.objects.filter(run__in=recalling).values_list("verdict", flat=True))
    served = Counter(served_id for run in runs for served_id in run.served_ids)
    statuses = dict(Memory.objects.filter(id__in=served).values_list("id", "status"))
    stale = sum(served[memory] for memory, status in statuses.items() if status != Memory.Status.ACTIVE)
    of_runs = _("%(part)d of the latest %(whole)d runs")
    figures = [
        rate(
            _("Retrieval precision"),
            verdicts.count(Verdict.APPROVED),
            len(verdicts),
            _("%(part)d of %(whole)d verdicts approve, where something was recalled"),
            period.link("admin:runs", only="judged"),
        ),
        rate(
            _("No result"),
            len(runs) - len(recalling),
            len(runs),
            of_runs,
            period.link("admin:runs", only="empty"),
        ),
        rate(
            _("Stale hits"),
            stale,
            sum(served[memory] for memory in statuses),
            _("%(part)d of %(whole)d served memories have since ended"),
            period.link("admin:memories_memory_changelist", "space__agent", status__exact="retired"),
        ),
        rate(
            _("Truncated"),
            sum(bool(run.cut_count) for run in runs),
            len(runs),
            of_runs,
            period.link("admin:runs", only="cut"),
        ),
        _compression(period),
    ]
    mix = [
        (name, round(sum(run.slot_tokens.get(slot, 0) for run in runs) / len(runs)))
        for slot, name in SLOTS.items()
        if runs
    ]
    return figures, mix


def _compression(period: Period) -> Figure:
    covered = Message.objects.filter(thread=OuterRef("thread"), seq__lte=OuterRef("through"))
    original = Subquery(covered.values("thread").annotate(size=Sum(Length("text"))).values("size"))
    summaries = Summary.objects.filter(period.rows("space__agent"), current=True).order_by("-id")
    sizes = summaries.values_list(Length("text"), original)[:LATEST_SUMMARIES]
    kept = share(sum(short for short, _long in sizes), sum(long or 0 for _short, long in sizes))
    url = period.link("admin:spaces_space_changelist", "agent")
    return Figure(_("Summary size"), figure(kept, percent=True), _("Of the conversation that it covers"), url)


def runs_by_day(period: Period) -> Plot:
    names = dict(Agent.objects.values_list("id", "slug"))
    # Scoped through the tenant's agents, so that the index on agent and time answers by itself.
    daily = period.daily(Run.across_tenants.filter(period.rows(), agent__in=names), "agent")
    series = [Series(names[agent_id], counts) for agent_id, counts in daily.items()]
    if len(series) > MOST_AGENTS_APART:
        series = [Series(_("All agents"), [sum(day) for day in zip(*daily.values(), strict=True)])]
    return Plot(_("Runs"), Chart(period.labels, series), period.link("admin:runs"))
