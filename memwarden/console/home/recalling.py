"""Home's figures on what contexts carried."""

from collections.abc import Callable

from django.db.models import Q
from django.utils.translation import gettext as _

from governance.feedback.models import Feedback, Verdict
from memory_core.summaries.models import Summary
from memwarden.console.home.period import Figure, Period, share, shares, weekly_shares
from memwarden.console.home.sampling import Sample, Sampled
from memwarden.console.runs.snapshot import SLOTS
from memwarden.console.shell.charts import Chart, Series, figure
from memwarden.console.subjects.summaries import measured_summaries, tokens_in

LATEST_SUMMARIES = 60
MOST_AGENTS_APART = 8


def recall(sample: Sample) -> list[Figure]:
    is_empty = _daily(sample, lambda run: not (run.slot_tokens["memories"] or run.slot_tokens["documents"]))
    return [_precision(sample.period), _of_runs(sample, _("No result"), is_empty, only="empty")]


def contexts(sample: Sample) -> list[Figure]:
    period, holds = sample.period, sample.holds_today
    return [
        _token_mix(sample),
        _of_runs(sample, _("Truncated"), _daily(sample, lambda run: run.cut_count > 0), only="cut"),
        period.rate(
            _("Stale hits"),
            _daily(sample, lambda run: sum(holds.get(each) is False for each in run.served_ids)),
            _daily(sample, lambda run: sum(each in holds for each in run.served_ids)),
            _("%(part)d of %(whole)d served memories have since ended"),
            period.same_for("admin:stale_hits"),
        ),
        _compression(period),
    ]


def runs_by_agent(sample: Sample) -> Figure:
    period = sample.period
    by_agent = {sample.agents[agent_id]: counts for agent_id, counts in sample.counts.items()}
    if len(by_agent) > MOST_AGENTS_APART:
        by_agent = {_("All agents"): period.sums(*by_agent.values())}
    return period.total(_("Runs"), by_agent, _("Contexts served"), period.page("admin:runs"))


def _of_runs(sample: Sample, label: str, parts: list[int], *, only: str) -> Figure:
    note, url = _("%(part)d of %(whole)d runs"), sample.period.page("admin:runs", only=only)
    return sample.period.rate(label, parts, _daily(sample, lambda run: 1), note, url)


def _daily(sample: Sample, measure: Callable[[Sampled], int]) -> list[int]:
    sums = [0] * sample.period.length
    for run in sample.runs:
        sums[run.day] += measure(run)
    return sums


def _precision(period: Period) -> Figure:
    """People judge the output, not each item in it, so runs that recalled nothing are shown to compare."""
    judged = Feedback.objects.filter(period.rows())
    is_approved = Q(verdict=Verdict.APPROVED)
    (approved, verdicts), (approved_without, verdicts_without) = (
        (period.sums(daily.get(True, [])), period.sums(*daily.values()))
        for daily in (period.daily(judged.filter(had_recall=side), is_approved) for side in (True, False))
    )
    note = _("People judge outputs, not what was recalled: %(part)d of %(whole)d with recall were approved")
    without = Series(_("Approved without recall"), weekly_shares(approved_without, verdicts_without))
    url = period.listing(Feedback, recalled="something")
    return period.rate(_("Retrieval precision, estimated"), approved, verdicts, note, url, without)


def _token_mix(sample: Sample) -> Figure:
    period, runs, series, total = sample.period, _daily(sample, lambda run: 1), [], 0
    for slot, name in SLOTS.items():
        tokens = _daily(sample, lambda run, slot=slot: run.slot_tokens[slot])  # type: ignore[misc]
        total += sum(tokens)
        series.append(Series(name, [mean and round(mean) for mean in shares(tokens, runs)]))
    mean, note = share(total, sum(runs)), _("Tokens in an average context")
    chart, url = Chart(period.labels, series), period.page("admin:runs")
    return Figure(_("Token mix"), figure(mean and round(mean)), note, url, chart, bars=True)


def _compression(period: Period) -> Figure:
    latest = measured_summaries().filter(period.rows("space__agent")).order_by("-id")[:LATEST_SUMMARIES]
    days = period.by_day((summary.created_at, summary) for summary in latest if summary.covered_tokens)
    return period.rate(
        _("Summary size"),
        [sum(map(tokens_in, day)) for day in days],
        [sum(summary.covered_tokens for summary in day) for day in days],
        _("%(part)d tokens stand for %(whole)d"),
        period.listing(Summary, "space__agent"),
    )
